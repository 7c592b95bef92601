//! The ridge on all training samples.

use std::sync::Arc;

use dtw_lmnn_core::{Target, parallel::*};
use dtw_lmnn_knn::{Classifier, Error, FittedClassifier, Training};

use crate::regression::Regression;
use crate::search::{GRID_SHARPNESS, Settings, TYPICAL_TRIALS, Tally, Trial, grid, walk};
use crate::{FittedRidge, Watch, cannot_invert, median_of_positive};

/// Ridge regression of a target's outputs on the kernel `exp(−γ d)` at every training sample.
///
/// γ and the ridge are those with the least leave-one-out loss, found in closed form; whole groups are left out when
/// there are groups. DTW is no Euclidean distance, so the kernel can be indefinite: only ridges of at least twice its
/// most negative eigenvalue are considered. A class's score is near 1 for its own members and near 0 for others.
///
/// Fitting takes time in samples³, so it is refused past [`MAX_SAMPLES`](Self::MAX_SAMPLES).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct KernelRidge {
    is_balanced: bool,
}

impl KernelRidge {
    /// The id under which it is saved, unless it is balanced.
    pub const ID: &str = "kernel-ridge";
    pub(crate) const BALANCED_ID: &str = "balanced-ridge";
    /// The most training samples. [`LandmarkRidge`](crate::LandmarkRidge) takes any number.
    pub const MAX_SAMPLES: usize = 3_000;

    /// The ridge that tries a grid of twenty settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ridge that tries about four settings, and does not overlook rare classes.
    ///
    /// A ridge shrinks the scores of a class the more, the fewer members it has. So each class's scores are multiplied
    /// by the root of how much smaller it is than the largest, or by a lower power if the root would cost more than
    /// half a point of held-out accuracy. Classes of one size get no boost.
    pub fn balanced() -> Self {
        Self { is_balanced: true }
    }

    /// About the most memory that fitting takes, on the current thread pool.
    pub fn working_bytes(samples: usize) -> u64 {
        let matrices = 1 + 3 * current_num_threads().min(GRID_SHARPNESS.len()) as u64;
        (samples as u64).saturating_pow(2).saturating_mul(8 * matrices)
    }

    /// Fits it to any target.
    ///
    /// # Errors
    /// If there are no samples or too many, as [`Training::distances`], or if the monitor cancels.
    pub fn regress<T: Target>(&self, training: &Training<'_, T>) -> Result<FittedRidge, Error> {
        let (target, samples, most) = (training.target(), training.target().samples(), Self::MAX_SAMPLES);
        if !(1..=most).contains(&samples) {
            return Err(Error::Input(format!("kernel ridge takes 1 to {most} samples, not {samples}; use kNN")));
        }
        // Five steps find a ridge that is much too small. One that is a little too small does no harm.
        let (trials, power_steps) = if self.is_balanced { (TYPICAL_TRIALS, 5) } else { (4 * GRID_SHARPNESS.len(), 20) };
        let (distances, all) = (training.distances()?, Vec::from_iter(0..samples));
        let regression = Regression::new(&distances, target.outputs(&all), training.groups(), power_steps);
        let (watch, unit) = (Watch::new(training.monitor(), trials), median_of_positive(distances.iter().copied()));
        let fit = |settings: Settings| {
            let solved = regression.solve(settings.sharpness / unit, settings.ridge, &|| watch.go_on());
            watch.advance(1);
            let ((coefficients, held_out), mut tally) = (solved?, Tally::new(target));
            tally.add(target, &all, &held_out.transpose());
            Some(Trial { settings, coefficients, tally })
        };
        // No kernel has an eigenvalue as large as the number of samples, so the last resort suits any.
        let last_resort = || fit(Settings { sharpness: 1.0, ridge: 2.0 * samples as f64 });
        let best = if self.is_balanced {
            walk(fit).or_else(last_resort).map(Trial::boosted)
        } else {
            grid(fit).or_else(last_resort)
        };
        watch.finish()?;
        Ok(best.ok_or_else(cannot_invert)?.fitted(if self.is_balanced { Self::BALANCED_ID } else { Self::ID }, unit))
    }
}

impl Classifier for KernelRidge {
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        Ok(Arc::new(self.regress(training)?))
    }
}
