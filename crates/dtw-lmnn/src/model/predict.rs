use dtw_lmnn_core::Series;
use nalgebra::DMatrix;

use super::Model;
use crate::data::{Data, RawSamples, concatenated};
use crate::{Error, predict::Prediction};

impl Model {
    /// Classifies each sample, in order. Channels and named columns are matched by name.
    ///
    /// # Errors
    /// If any sample cannot be prepared, as when it lacks a channel or has a long gap.
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Prediction>, Error> {
        self.predictor.predict(&self.prepare(data.into())?, &*self.monitor)
    }

    /// Like [`predict`](Self::predict), but a sample that cannot be prepared fails alone.
    ///
    /// # Errors
    /// If the job as a whole fails, as when it is cancelled.
    pub fn predict_each<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Result<Prediction, Error>>, Error> {
        let raw = RawSamples::new(data.into())?;
        self.predictor.compared().preparation.review(&raw, &*self.monitor);
        let prepared = self.predictor.compared().preparation.apply_each(&raw)?;
        let mut answers =
            match self.predictor.predict(&prepared.iter().flatten().cloned().collect::<Vec<_>>(), &*self.monitor) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                answers => answers.unwrap_or_default().into_iter(),
            };
        // If the batch failed, some sample is to blame, as by overflowing. Only trying each alone tells which.
        let mut answer = |series| {
            answers.next().map_or_else(|| Ok(self.predictor.predict(&[series], &*self.monitor)?.remove(0)), Ok)
        };
        Ok(prepared.into_iter().map(|series| answer(series?)).collect())
    }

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
        self.predictor.probabilities(&self.prepare(data.into())?, &*self.monitor)
    }

    /// Says when predictions answer "unknown", with no label and a reason. The setting follows updates, and is saved.
    ///
    /// | `share` | Unknown is a sample that |
    /// |---|---|
    /// | `None`, the default | Is unlike anything that a model of templates was taught: flat, of another size, mirrored, or far away |
    /// | Above 0 | Is so, or is hardly nearer to its class than to others. About this share of known samples are too |
    /// | 0 | None is |
    ///
    /// The share is pooled over classes. Templates that were taught without groups allow for new subjects, and so
    /// reject fewer of the same ones; for other models it then holds only for the same subjects. The monitor is warned
    /// when there are too few examples for so small a share.
    ///
    /// # Errors
    /// If `share` is not in [0, 1), or is above 0 and the model was not calibrated.
    pub fn with_rejection(self, share: impl Into<Option<f64>>) -> Result<Self, Error> {
        Ok(Self { predictor: self.predictor.with_rejection(share.into(), &*self.monitor)?, ..self })
    }

    /// The share that [`with_rejection`](Self::with_rejection) set; 0 if it set none.
    pub fn rejection(&self) -> f64 {
        self.predictor.rejection()
    }

    /// `L x` for each row of a table, samples × rank, where Euclidean distance is the learned one.
    ///
    /// # Errors
    /// If the columns do not fit, or the model is of recordings. Their features belong to pairs, so L gives no
    /// coordinates; [`embed`](Self::embed) does.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        let rows = self.prepare(data.into())?;
        if self.preparer().is_some() {
            return Err(Error::Mismatch("only a feature table can be transformed; embed maps recordings".into()));
        }
        Ok(self.metric().project(&concatenated(&rows)).transpose())
    }

    /// New samples, prepared as the examples were.
    pub(super) fn prepare(&self, data: Data<'_>) -> Result<Vec<Series>, Error> {
        let raw = RawSamples::new(data)?;
        self.predictor.compared().preparation.review(&raw, &*self.monitor);
        self.predictor.compared().preparation.apply(&raw)
    }
}
