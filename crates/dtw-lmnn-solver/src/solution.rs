use dtw_lmnn_core::{Metric, StopReason};

/// What a solver found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The best metric seen. It is zero if no other is better, and its L has a zero column for each feature that is
    /// zero on all pairs.
    pub metric: Metric,
    /// Its objective, over all triplets.
    pub objective: f64,
    /// No metric of the solver's kind has an objective below this. `None` without a certificate.
    pub lower_bound: Option<f64>,
    /// Why the solver stopped.
    pub stop_reason: StopReason,
    /// The number of steps taken.
    pub iterations: usize,
}

impl Solution {
    /// A solution with no bound, after no iterations.
    pub fn new(metric: Metric, objective: f64, stop_reason: StopReason) -> Self {
        Self { metric, objective, lower_bound: None, stop_reason, iterations: 0 }
    }

    /// Adds a certificate's bound.
    #[must_use]
    pub fn with_lower_bound(self, lower_bound: f64) -> Self {
        Self { lower_bound: Some(lower_bound), ..self }
    }

    /// `(objective − bound) / max(objective, 1)`: the most by which the objective could still fall.
    pub fn gap(&self) -> Option<f64> {
        self.lower_bound.map(|bound| gap(self.objective, bound))
    }
}

pub(crate) fn gap(objective: f64, bound: f64) -> f64 {
    (objective - bound) / objective.max(1.0)
}
