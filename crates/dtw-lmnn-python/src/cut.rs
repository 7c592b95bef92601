//! Cutting takes into repetitions.

use dtw_lmnn::{DtwLmnn, prepare::Preparation, stream::Cutter};
use dtw_lmnn_report::Report;
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::from_json;
use crate::experiment::{Reported, reported};
use crate::{data::Data, job::Job, stream::StreamModel};

/// It follows the `model`, or else the `examples`, or else finds what repeats.
#[pyfunction]
pub(crate) fn cut(
    py: Python<'_>,
    job: &Job,
    takes: &Data,
    model: Option<&StreamModel>,
    examples: Option<&Data>,
    preparation: &str,
    show_names: bool,
) -> PyResult<Reported> {
    let preparation: Preparation = from_json(preparation)?;
    let (cuts, page) = job.run(py, |monitor| {
        let plain = Cutter::default().with_preparation(preparation.clone()).with_monitor(monitor.clone());
        let settings = DtwLmnn::default().with_preparation(preparation).with_monitor(monitor.clone());
        let cutter = match (model, examples) {
            (Some(model), _) => plain.with_like(model.0.clone()),
            (None, Some(examples)) => settings.cutter_like(examples.recordings())?,
            (None, None) => plain,
        };
        let cuts = cutter.cut(takes.recordings())?;
        let page = Report::default().with_show_names(show_names).of_cuts(&cuts, &monitor.warnings());
        Ok((cuts, page))
    })?;
    reported(&json!({ "takes": cuts }), page)
}
