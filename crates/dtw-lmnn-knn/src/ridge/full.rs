//! The kernel ridge that tries every γ and ridge of a grid.

use std::sync::Arc;

use dtw_lmnn_core::parallel::*;

use super::expansion::{Fitted, Kind};
use super::regression::Regression;
use super::{Watch, cannot_invert, distances_of, median_of_positive};
use crate::{Classifier, Error, FittedClassifier, Training};

/// The values of γ that are tried, over the median training distance.
const SHARPNESS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// The ridges that are tried, from the largest down. The kernel's diagonal is 1.
const RIDGES: [f64; 4] = [1.0, 0.3, 0.1, 0.03];

/// Ridge regression of class indicators on the kernel `exp(−γ d)`.
///
/// γ and the ridge are those with the least leave-one-out loss, found in closed form; whole groups are left out when
/// there are groups. DTW is no Euclidean distance, so the kernel can be indefinite: only ridges of at least twice its
/// most negative eigenvalue are considered. A class's score is near 1 for its own members and near 0 for others.
///
/// Fitting takes time in samples³, so it is refused past [`MAX_SAMPLES`](Self::MAX_SAMPLES).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelRidge;

impl KernelRidge {
    /// The id under which it is saved.
    pub const ID: &str = "kernel-ridge";
    /// The most training samples.
    pub const MAX_SAMPLES: usize = 3_000;

    /// The classifier; it has no settings.
    pub fn new() -> Self {
        Self
    }

    /// About the most memory that fitting takes, on the current thread pool.
    #[doc(hidden)]
    pub fn working_bytes(samples: usize) -> u64 {
        let matrices = 1 + 3 * current_num_threads().min(SHARPNESS.len()) as u64;
        (samples as u64).saturating_pow(2).saturating_mul(8 * matrices)
    }

    /// Restores what [`FittedClassifier::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        Fitted::restore(Kind::Full, state)
    }
}

impl Classifier for KernelRidge {
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        let distances = distances_of(training)?;
        let regression = Regression::new(&distances, training.labels(), training.groups());
        let watch = Watch::new(training.monitor(), SHARPNESS.len());
        let (unit, go_on) = (median_of_positive(distances.iter().copied()), || watch.go_on());
        let try_width = |sharpness: &f64| {
            // Once a ridge is too small for the kernel, so are the rest.
            let fits: Vec<_> =
                RIDGES.iter().map_while(|&ridge| regression.fit(sharpness / unit, ridge, &go_on)).collect();
            watch.advance(1);
            fits
        };
        let fits: Vec<_> = SHARPNESS.par_iter().flat_map_iter(try_width).collect();
        let best = fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let best = best.or_else(|| regression.fit(1.0 / unit, regression.safe_ridge(), &go_on));
        watch.finish()?;
        Ok(Fitted::shared(Kind::Full, best.ok_or_else(cannot_invert)?.1))
    }
}
