//! A number as the target. It stands where the label does.

use std::borrow::Cow;

use dtw_lmnn_core::{Labels, Monitor, Recording, Setting, Target, Warning, WarningKind, hint, listed, parse_number};
use nalgebra::DMatrix;

use super::Data;
use crate::{Error, order::pick};

/// Samples are sorted into at most so many ranges of the target, with at least so many in each.
const RANGES: usize = 4;
const FEWEST: usize = 4;
/// No target may be larger, so that its square is a number.
const LARGEST: f64 = 1e100;

/// A finite number for each sample.
#[derive(Debug, Clone)]
pub(crate) struct Numbers(pub(crate) Vec<f64>);

impl Target for Numbers {
    fn samples(&self) -> usize {
        self.0.len()
    }

    fn select(&self, samples: &[usize]) -> Self {
        Self(pick(&self.0, samples))
    }

    /// Ranges with about as many samples each. Equal values stay together.
    fn strata(&self) -> Cow<'_, Labels> {
        Cow::Owned(Labels::new(
            self.ranges((self.0.len() / FEWEST).clamp(2, RANGES)).iter().map(|range| format!("range {}", range + 1)),
        ))
    }

    fn outputs(&self, samples: &[usize]) -> DMatrix<f64> {
        DMatrix::from_vec(samples.len(), 1, pick(&self.0, samples))
    }
}

impl Numbers {
    /// In which of `count` ranges each lies, from the lowest.
    pub(crate) fn ranges(&self, count: usize) -> Vec<usize> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let twice_the_rank = |value: &f64| {
            sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value)
        };
        self.0.iter().map(|value| count * twice_the_rank(value) / (2 * sorted.len())).collect()
    }
}

impl Data<'_> {
    /// Whether these are recordings whose files call their labels a target: a manifest's column `target` of
    /// measurements, or a `.ts` file's `@targetLabel`.
    pub fn has_targets(self) -> bool {
        matches!(self, Self::Recordings(all) if all.iter().any(|one| one.target().is_some()))
    }

    /// The number that each sample's label stands for.
    pub(crate) fn numbers(self) -> Result<Numbers, Error> {
        let number = |label: &str| {
            let refusal = || Error::Mismatch(format!("the target '{label}' is not a number between -1e100 and 1e100"));
            parse_number(label).filter(|value| value.abs() <= LARGEST).ok_or_else(refusal)
        };
        Ok(Numbers(self.any_labels()?.iter().map(number).collect::<Result<_, _>>()?))
    }

    /// The recordings without those whose target is missing, if some but not all are. The monitor hears of them.
    pub(crate) fn with_known_targets(self, monitor: &dyn Monitor) -> Option<Vec<Recording>> {
        let Self::Recordings(all) = self else { return None };
        let (known, missing): (Vec<_>, Vec<_>) =
            all.iter().cloned().partition(|one| one.label().is_some_and(|label| !is_missing(label)));
        (!known.is_empty() && !missing.is_empty()).then(|| {
            let message = format!(
                "{} recordings have no target, and are left out: {}",
                missing.len(),
                listed(missing.iter().map(Recording::name), 8)
            );
            monitor.warn(Warning::new(WarningKind::Gaps, message));
            known
        })
    }
}

/// Whether a cell says that its value is unknown.
pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "nan", "null", "?", "-"].iter().any(|mark| cell.trim().eq_ignore_ascii_case(mark))
}

/// Measurements would be as many classes as samples.
pub(crate) fn refuse_measurements(labels: &Labels) -> Result<(), Error> {
    let count = labels.names().len();
    let cause = hint![
        format!("the labels are {count} different numbers, which are no classes; to predict them, use "),
        Setting::Target
    ];
    if Labels::new(labels.iter().filter(|label| !is_missing(label))).are_measurements() {
        Err(Error::setting(cause))
    } else {
        Ok(())
    }
}
