//! Comparing with a norm, exploring, and clustering.

use dtw_lmnn::{DtwLmnn, Explorer, prepare::Preparation};
use dtw_lmnn_report::{Report, norm};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::errors::{DataError, from_json, raise};
use crate::experiment::{Reported, reported};
use crate::{data::Data, job::Job, model::Model};

#[pyfunction]
pub(crate) fn fit_norm(py: Python<'_>, job: &Job, good: &Data, preparation: &str) -> PyResult<Model> {
    let settings = DtwLmnn::default().with_preparation(from_json(preparation)?);
    job.run(py, |monitor| settings.with_monitor(monitor).fit_norm(good.recordings())).map(Model)
}

/// With the `good` recordings, it learns from them again with the model's settings.
#[pyfunction]
pub(crate) fn compare(
    py: Python<'_>,
    job: &Job,
    data: &Data,
    model: &Model,
    good: Option<&Data>,
    cycles: bool,
    show_names: bool,
) -> PyResult<Reported> {
    let (found, page) = job.run(py, |monitor| {
        let (model, data) = (model.0.clone().with_monitor(monitor.clone()), data.recordings());
        let settings = DtwLmnn::from(model.params().cloned().unwrap_or_default()).with_monitor(monitor.clone());
        let found = match (good.map(Data::recordings), cycles) {
            (Some(good), true) => settings.compare_cycles(data, good),
            (Some(good), false) => settings.compare(data, good),
            (None, true) => model.compare_cycles(data),
            (None, false) => model.compare(data),
        }?;
        let page = Report::default().with_show_names(show_names).of_comparisons(&found, &monitor.warnings());
        Ok((found, page))
    })?;
    let mut result = serde_json::json!(found);
    result["limits"] = norm::limits(&found).into();
    reported(&result, page)
}

#[derive(Deserialize)]
struct Exploring {
    clusters: Option<usize>,
    preparation: Preparation,
    random_state: u64,
}

fn explorer(settings: &str) -> PyResult<Explorer> {
    let Exploring { clusters, preparation, random_state } = from_json(settings)?;
    let explorer = Explorer::default().with_preparation(preparation).with_seed(random_state);
    Ok(clusters.into_iter().fold(explorer, Explorer::with_clusters))
}

#[pyfunction]
pub(crate) fn explore(py: Python<'_>, job: &Job, data: &Data, settings: &str, show_names: bool) -> PyResult<Reported> {
    let explorer = explorer(settings)?;
    let (found, page) = job.run(py, |monitor| {
        let found = explorer.with_monitor(monitor.clone()).explore(data.recordings())?;
        let page = Report::default().with_show_names(show_names).of_exploration(&found, &monitor.warnings());
        Ok((found, page))
    })?;
    reported(&found, page)
}

#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct Clustering(dtw_lmnn::Clustering);

#[pymethods]
impl Clustering {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        ciborium::from_reader(state).map(Self).map_err(|cause| DataError::new_err(cause.to_string()))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        let mut state = Vec::new();
        ciborium::into_writer(&self.0, &mut state).map_err(|cause| DataError::new_err(cause.to_string()))?;
        Ok((state,))
    }

    #[staticmethod]
    fn fit(py: Python<'_>, job: &Job, data: &Data, settings: &str) -> PyResult<(Self, Vec<usize>)> {
        let explorer = explorer(settings)?;
        let (clustering, labels) = job.run(py, |monitor| explorer.with_monitor(monitor).cluster(data.recordings()))?;
        Ok((Self(clustering), labels))
    }

    fn distances(&self, py: Python<'_>, job: &Job, data: &Data) -> PyResult<Vec<Vec<f64>>> {
        job.run(py, |_| self.0.distances(data.recordings()))
    }

    /// The rounds that it took, and each template's channels.
    fn describe(&self) -> PyResult<(usize, Vec<Vec<Vec<f64>>>)> {
        let channels = |one: &dtw_lmnn::Series| one.values().chunks(one.frames()).map(Vec::from).collect();
        Ok((self.0.rounds(), self.0.templates().map_err(raise)?.iter().map(channels).collect()))
    }
}
