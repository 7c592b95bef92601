//! The kernel ridge that searches briefly, and is fair to rare classes.

use std::sync::Arc;

use super::expansion::{Fitted, Kind};
use super::regression::Regression;
use super::search::{Settings, TYPICAL_TRIALS, Tally, Trial, search};
use super::{KernelRidge, Watch, cannot_invert, distances_of, median_of_positive};
use crate::{Classifier, Error, FittedClassifier, Training};

/// Enough to find a ridge that is much too small. One that is a little too small does no harm.
const POWER_STEPS: usize = 5;

/// [`KernelRidge`] that does not overlook rare classes, and tries about four settings in place of twenty.
///
/// A ridge shrinks the scores of a class the more, the fewer members it has. So each class's scores are multiplied by
/// the root of how much smaller it is than the largest, or by a lower power if the root would cost more than half a
/// point of held-out accuracy. Classes of one size get no boost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BalancedRidge;

impl BalancedRidge {
    /// The id under which it is saved.
    pub const ID: &str = "balanced-ridge";
    /// The most training samples. [`LandmarkRidge`](super::LandmarkRidge) takes any number.
    pub const MAX_SAMPLES: usize = KernelRidge::MAX_SAMPLES;

    /// The classifier; it has no settings.
    pub fn new() -> Self {
        Self
    }

    /// About the most memory that fitting takes.
    #[doc(hidden)]
    pub fn working_bytes(samples: usize) -> u64 {
        (samples as u64).saturating_pow(2).saturating_mul(8 * 4)
    }

    /// Restores what [`FittedClassifier::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        Fitted::restore(Kind::Balanced, state)
    }
}

impl Classifier for BalancedRidge {
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        let (distances, labels) = (distances_of(training)?, training.labels());
        let mut regression = Regression::new(&distances, labels, training.groups());
        regression.power_steps = POWER_STEPS;
        let watch = Watch::new(training.monitor(), TYPICAL_TRIALS);
        let unit = median_of_positive(distances.iter().copied());
        let fit = |Settings { sharpness, ridge }| {
            let solved = regression.solve(sharpness / unit, ridge, &|| watch.go_on());
            watch.advance(1);
            let ((coefficients, held_out), mut tally) = (solved?, Tally::new(labels));
            tally.add(labels.ids().iter().copied(), &held_out.transpose());
            Some(Trial { coefficients, tally })
        };
        let last_resort = Settings { sharpness: 1.0, ridge: regression.safe_ridge() };
        let best = search(fit).or_else(|| Some((last_resort, fit(last_resort)?)));
        watch.finish()?;
        let (settings, trial) = best.ok_or_else(cannot_invert)?;
        Ok(Fitted::shared(Kind::Balanced, trial.into_expansion(settings.sharpness / unit)))
    }
}
