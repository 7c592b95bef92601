//! Turns a prediction's scores into probabilities.

use nalgebra::DMatrix;

use super::{Model, rejection::far_distance};
use crate::{Error, data::Data, train::softmax};

/// The share of known samples that may lie beyond the distance from which "far" is measured.
const OUTLYING: f64 = 0.05;

impl Model {
    /// The probability of each class, samples × classes, in the order of [`labels`](Self::labels)'s names.
    ///
    /// It is the softmax of a prediction's scores, at the temperature that suited samples which were held out in
    /// training. Without groups, that holds only for new samples of the same subjects. For a sample that is far from
    /// every example, it fades to equal shares. The class that [`predict`](Self::predict) gives, or would give if it
    /// rejected none, always has the most.
    ///
    /// # Errors
    /// As `predict`, or if the model holds no temperature: it was trained without calibration, or by release 0.1.
    pub fn predict_proba<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        let calibration = self.examples.calibration.as_ref();
        let (calibration, temperature) = calibration.and_then(|all| Some((all, all.temperature?))).ok_or_else(|| {
            let cause = "probabilities need held-out scores, and this model has none; train it again with calibration, \
                         on classes that have two examples, from different groups if there are groups";
            Error::Setting(cause.into())
        })?;
        let (far, queries) = (far_distance(calibration, OUTLYING), self.prepare(data.into())?);
        let rows = self.reference.map(&queries, &*self.monitor, |at, row| {
            let (class, prediction) = self.answer(queries[at].name(), row)?;
            // A vote is as clear far away as nearby, but nothing that was held out says how often it is right there.
            let remoteness = (prediction.neighbours[0].distance / far).max(1.0);
            Ok(probabilities(prediction.scores, class, temperature * remoteness * remoteness))
        })?;
        Ok(DMatrix::from_row_iterator(rows.len(), self.labels().names().len(), rows.into_iter().flatten()))
    }
}

/// The answer may have won a tie, or be a class that was just added, so it is first brought level with the best.
fn probabilities(mut scores: Vec<f64>, answer: usize, temperature: f64) -> Vec<f64> {
    scores[answer] = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut shares = softmax(&scores, temperature);
    shares[answer] = shares[answer].next_up().min(1.0);
    shares
}
