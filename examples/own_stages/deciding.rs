//! The stage that turns distances into a class.

use std::sync::Arc;

use dtw_lmnn::knn::{Classifier, Decision, Error, FittedClassifier, Training};

/// Answers the class whose members are nearest on average.
#[derive(Debug, Default)]
pub(crate) struct NearestOnAverage {
    members: Vec<Vec<usize>>,
}

impl NearestOnAverage {
    pub(crate) const ID: &str = "example/nearest-on-average";

    pub(crate) fn restore(state: &[u8]) -> Result<Self, Error> {
        serde_json::from_slice(state).map(|members| Self { members }).map_err(|_| Error::Damaged)
    }
}

impl Classifier for NearestOnAverage {
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        Ok(Arc::new(Self { members: training.labels().members() }))
    }
}

impl FittedClassifier for NearestOnAverage {
    fn predict(&self, distances: &[f64]) -> Result<Decision, Error> {
        let score = |members: &Vec<usize>| {
            Some(-members.iter().map(|&at| distances.get(at)).sum::<Option<f64>>()? / members.len() as f64)
        };
        let scores: Vec<f64> = self.members.iter().map(score).collect::<Option<_>>().ok_or(Error::Damaged)?;
        let class = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
        Ok(Decision::new(class, scores))
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), serde_json::to_vec(&self.members).ok()?))
    }
}
