//! What a fit used, and how it went.

use dtw_lmnn_core::StopReason;
use serde::{Deserialize, Serialize};

/// What a fit came to use, after tuning, automatic choices and cheaper forms. It describes a result in words, and sets
/// nothing: [`Params`](crate::Params) are what repeats a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FitSummary {
    /// The [`Method`](crate::Method)'s name.
    pub method: String,
    /// The names of the views; empty for a table.
    pub views: Vec<String>,
    /// The distance's id; `None` for a table, or if it has none.
    pub distance: Option<String>,
    /// DTW's cost, when DTW is the distance.
    pub cost: Option<String>,
    /// DTW's band, likewise.
    pub band: Option<String>,
    /// DTW's precision, likewise.
    pub precision: Option<String>,
    /// The number of targets and votes. In an experiment with tuning, each fold has its own.
    pub k: usize,
    /// The weight of margin violations, likewise.
    pub c: f64,
    /// Whether k and c were tuned.
    pub tuned: bool,
    /// The most rows of L; `None` for full rank.
    pub rank: Option<usize>,
    /// Whether features were the roots of distances.
    pub roots: bool,
    /// Whether features were scaled.
    pub scaling: bool,
    /// λ over target pairs / features.
    pub shrinkage: f64,
    /// The rule for effective dimensions, or `custom` for a user's regulariser.
    pub effective_dims: String,
    /// The most times that targets were chosen.
    pub passes: usize,
    /// The classifier's id, if it has one, or `templates`. Every form of the kernel ridge is `kernel-ridge`.
    pub classifier: Option<String>,
    /// The seed of inner cross-validations.
    pub seed: u64,
    /// The length at which the built-in views aligned; `None` for every frame.
    pub frames: Option<usize>,
    /// The number of landmarks; `None` if queries are compared with all samples.
    pub landmarks: Option<usize>,
    /// The number of templates; `None` if queries are compared with samples.
    #[serde(default)]
    pub templates: Option<usize>,
}

/// How close the solver came to the optimum. The figures are for the scaled features, before regularisation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Optimum {
    /// The LMNN objective, with shrinkage if there is any.
    pub objective: f64,
    /// No metric has a lower objective for these targets. `None` without a certificate, as at a limited rank.
    pub lower_bound: Option<f64>,
    /// Why the solver stopped.
    pub stop_reason: StopReason,
    /// The iterations of the last pass.
    pub iterations: usize,
    /// Whether the figures cover all pairs. With sparse pairs, they cover only the kept ones.
    pub covers_all_pairs: bool,
}

impl Optimum {
    /// `(objective − lower_bound) / max(objective, 1)`.
    pub fn gap(&self) -> Option<f64> {
        self.lower_bound.map(|bound| (self.objective - bound) / self.objective.max(1.0))
    }
}
