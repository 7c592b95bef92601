//! A number as the target.

use std::path::PathBuf;

use dtw_lmnn::{DtwLmnn, Params};
use pyo3::prelude::*;

use crate::errors::{from_json, raise};
use crate::{data::Data, job::Job};

/// The best value, its interval, and why it would be withheld.
type Answer = (f64, Option<[f64; 2]>, Option<String>);

#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct Regressor(dtw_lmnn::Regressor);

#[pymethods]
impl Regressor {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        dtw_lmnn::Regressor::from_bytes(state).map(Self).map_err(raise)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes().map_err(raise)?,))
    }

    #[staticmethod]
    fn fit(py: Python<'_>, job: &Job, params: &str, data: &Data) -> PyResult<Self> {
        let settings = DtwLmnn::from(from_json::<Params>(params)?);
        job.run(py, |monitor| settings.with_monitor(monitor).fit_regression(data)).map(Self)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        dtw_lmnn::Regressor::load(path).map(Self).map_err(raise)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raise)
    }

    /// The channels that it takes, or `None` if it takes a table; and the table's columns, if they have names.
    fn describe(&self) -> (Option<Vec<String>>, Option<Vec<String>>) {
        (self.0.preparer().map(|preparer| preparer.inputs()), self.0.columns().map(Vec::from))
    }

    fn predict(&self, py: Python<'_>, job: &Job, data: &Data) -> PyResult<Vec<Answer>> {
        let all =
            job.run(py, |monitor| self.0.predict_each(data, &*monitor)?.into_iter().collect::<Result<Vec<_>, _>>())?;
        Ok(all.into_iter().map(|one| (one.best, one.interval, one.reason)).collect())
    }
}
