//! A fitted model.

use std::path::PathBuf;

use dtw_lmnn::{DtwLmnn, Error, Optimum, Params, nalgebra::DMatrix};
use pyo3::prelude::*;
use serde_json::json;

use crate::arrays::{Matrix, to_numpy};
use crate::errors::{from_json, raise, to_json};
use crate::{data::Data, job::Job};

/// A fitted model. It never changes: updates return a new one.
#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct Model(pub(crate) dtw_lmnn::Model);

impl Model {
    /// Runs `work` on this model, reporting to `job`.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: &Job,
        work: impl FnOnce(dtw_lmnn::Model) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        job.run(py, |monitor| work(self.0.clone().with_monitor(monitor)))
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(py: Python<'_>, job: &Job, params: &str, data: &Data) -> PyResult<Self> {
        let settings = DtwLmnn::from(from_json::<Params>(params)?);
        job.run(py, |monitor| settings.with_monitor(monitor).fit(data)).map(Self)
    }

    #[staticmethod]
    fn load(py: Python<'_>, job: &Job, path: PathBuf) -> PyResult<Self> {
        job.run(py, |_| dtw_lmnn::Model::load(path)).map(Self)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, job: &Job, state: &[u8]) -> PyResult<Self> {
        job.run(py, |_| dtw_lmnn::Model::from_bytes(state)).map(Self)
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf, note: Option<String>) -> PyResult<()> {
        self.run(py, job, |model| model.with_note(note).save(path))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).map_err(raise)
    }

    /// What an estimator shows as attributes, as JSON.
    fn describe(&self) -> PyResult<String> {
        let model = &self.0;
        to_json(&json!({
            "classes": model.labels().names(),
            "labels": model.labels().ids(),
            "samples": model.samples(),
            "examples": model.examples().collect::<Vec<_>>(),
            "inputs": model.preparer().map(|preparer| preparer.inputs()),
            "columns": model.columns(),
            "channels": model.relevance(),
            "optimum": model.optimum(),
            "gap": model.optimum().and_then(Optimum::gap),
            "settings": model.settings(),
            "params": model.params(),
            "rejection": model.rejection(),
            "has_probabilities": model.has_probabilities(),
            "note": model.note(),
        }))
    }

    /// L.
    fn components<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        to_numpy(py, &self.0.metric().l())
    }

    /// Each sample's best class, the reason why it is unknown if it is, and the samples × classes scores.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        job: &Job,
        data: &Data,
    ) -> PyResult<(Vec<String>, Vec<Option<String>>, Matrix<'py>)> {
        let predictions = self.run(py, job, |model| model.predict(data))?;
        let classes = self.0.labels().names().len();
        let scores = DMatrix::from_fn(predictions.len(), classes, |sample, class| predictions[sample].scores[class]);
        let (best, reasons) = predictions.into_iter().map(|prediction| (prediction.best, prediction.reason)).unzip();
        Ok((best, reasons, to_numpy(py, &scores)?))
    }

    fn predict_proba<'py>(&self, py: Python<'py>, job: &Job, data: &Data) -> PyResult<Matrix<'py>> {
        to_numpy(py, &self.run(py, job, |model| model.predict_proba(data))?)
    }

    /// The distances from the samples to the examples, or among the examples.
    fn distances<'py>(&self, py: Python<'py>, job: &Job, data: Option<&Data>) -> PyResult<Matrix<'py>> {
        let distances =
            |model: dtw_lmnn::Model| data.map_or_else(|| model.example_distances(), |data| model.distances(data));
        to_numpy(py, &self.run(py, job, distances)?)
    }

    /// The distance and the index of each sample's `k` nearest examples.
    fn search(&self, py: Python<'_>, job: &Job, data: &Data, k: usize) -> PyResult<Vec<(Vec<f64>, Vec<usize>)>> {
        let found = self.run(py, job, |model| model.search(data, k))?;
        Ok(found.iter().map(|nearest| nearest.iter().map(|one| (one.distance, one.index)).unzip()).collect())
    }

    fn why(&self, py: Python<'_>, job: &Job, data: &Data) -> PyResult<String> {
        to_json(&self.run(py, job, |model| model.why(data))?)
    }

    fn add(&self, py: Python<'_>, job: &Job, data: &Data) -> PyResult<Self> {
        self.run(py, job, |model| model.add(data)).map(Self)
    }

    fn remove_classes(&self, py: Python<'_>, job: &Job, classes: Vec<String>) -> PyResult<Self> {
        self.run(py, job, |model| model.remove_classes(classes)).map(Self)
    }

    /// With a share of 0, the model still tells what is unlike anything taught.
    fn with_rejection(&self, py: Python<'_>, job: &Job, share: f64) -> PyResult<Self> {
        self.run(py, job, |model| model.with_rejection((share != 0.0).then_some(share))).map(Self)
    }
}
