//! Turns a prediction's scores into probabilities.

use dtw_lmnn_core::{Monitor, Series};
use nalgebra::DMatrix;

use super::{ExamplePredictor, rejection::far_distance};
use crate::Error;

/// The share of known samples that may lie beyond the distance from which "far" is measured.
const OUTLYING: f64 = 0.05;

impl ExamplePredictor {
    /// Samples × classes.
    pub(crate) fn probabilities(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<DMatrix<f64>, Error> {
        let calibration = self.examples.calibration.as_ref();
        let (calibration, temperature) =
            calibration.and_then(|all| Some((all, all.temperature?))).ok_or_else(no_temperature)?;
        let far = far_distance(calibration, OUTLYING);
        let rows = self.reference.map(queries, monitor, |at, row| {
            let (class, prediction) = self.answer(queries[at].name(), row)?;
            // A vote is as clear far away as nearby, but nothing that was held out says how often it is right there.
            let remoteness = (prediction.neighbours[0].distance / far).max(1.0);
            Ok(probabilities(prediction.scores, class, temperature * remoteness * remoteness))
        })?;
        Ok(DMatrix::from_row_iterator(rows.len(), self.labels().names().len(), rows.into_iter().flatten()))
    }
}

pub(super) fn no_temperature() -> Error {
    Error::setting(
        "probabilities need held-out scores, and this model has none; train it again with calibration, on classes that \
         have two examples, from different groups if there are groups",
    )
}

/// The answer may have won a tie, or be a class that was just added, so it is first brought level with the best.
pub(super) fn probabilities(mut scores: Vec<f64>, answer: usize, temperature: f64) -> Vec<f64> {
    scores[answer] = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut shares = softmax(&scores, temperature);
    shares[answer] = shares[answer].next_up().min(1.0);
    shares
}

/// The softmax of `scores / temperature`.
pub(crate) fn softmax(scores: &[f64], temperature: f64) -> Vec<f64> {
    let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weights: Vec<f64> = scores.iter().map(|score| ((score - best) / temperature).exp()).collect();
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}
