use dtw_lmnn_core::Labels;
use serde::{Deserialize, Serialize};

/// What is known of each stored example, besides its values.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Examples {
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
    /// Whether it came after the metric was learned.
    pub(crate) added: Vec<bool>,
    /// The landmarks, ascending; `None` if there are none.
    pub(crate) landmarks: Option<Vec<usize>>,
    pub(crate) calibration: Option<Calibration>,
}

impl Examples {
    /// Examples that the metric was learned on.
    pub(crate) fn new(labels: Labels, groups: Option<Labels>) -> Self {
        Self { added: vec![false; labels.len()], labels, groups, landmarks: None, calibration: None }
    }

    pub(crate) fn none() -> Self {
        Self::new(Labels::new(0..0), None)
    }

    /// The examples that queries are compared with, ascending: the landmarks, or else all.
    pub(crate) fn compared(&self) -> Vec<usize> {
        self.landmarks.clone().unwrap_or_else(|| (0..self.labels.len()).collect())
    }
}

/// How examples look when they are new to the metric.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calibration {
    pub(crate) probes: Vec<Probe>,
    /// The divisor that turns the classifier's scores into probabilities; `None` if it is unknown.
    #[serde(default)]
    pub(crate) temperature: Option<f64>,
}

/// One example, used as a query against examples of other folds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub(crate) example: usize,
    /// An example of the class that it was taken for.
    pub(crate) voted: Option<usize>,
    /// Some of the nearest examples and their distances, nearest first.
    pub(crate) near: Vec<(usize, f64)>,
}

impl Calibration {
    /// Whether it names only examples below `count`, at real distances, and any temperature is positive.
    pub(crate) fn fits(&self, count: usize) -> bool {
        let is_real = |&(example, distance): &(usize, f64)| example < count && distance.is_finite() && distance >= 0.0;
        self.temperature.is_none_or(|temperature| temperature > 0.0)
            && self
                .probes
                .iter()
                .all(|probe| probe.example.max(probe.voted.unwrap_or(0)) < count && probe.near.iter().all(is_real))
    }
}
