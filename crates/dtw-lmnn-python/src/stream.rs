//! Spotting, and subsequence DTW.

use std::{path::PathBuf, sync::Arc};

use dtw_lmnn::dtw::{self, Match};
use dtw_lmnn::stream::{self, Event, Span, Take, Trainer};
use dtw_lmnn::{DtwLmnn, Monitor, prepare::Preparation};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::errors::{from_json, raise};
use crate::experiment::{Reported, reported};
use crate::{dtw::Packed, job::Job, model::Model, read::Options, recording::Recording};

/// Label, start, stop, score, the frames pushed when it was decided, the count of its class, its quality, and its
/// findings as JSON.
type Found = (String, usize, usize, f64, usize, usize, Option<f64>, String);
/// Each event's label, start and stop.
type Marks = Vec<(Option<String>, usize, usize)>;
/// A recording, its events and its group.
type Marked<'py> = (PyRef<'py, Recording>, Marks, Option<String>);

fn found(events: Vec<Event>) -> Vec<Found> {
    let plain = |Event { label, frames, score, decided_at, count, quality, findings, .. }| {
        (label, frames.start, frames.end, score, decided_at, count, quality, serde_json::json!(findings).to_string())
    };
    events.into_iter().map(plain).collect()
}

fn to_takes(takes: Vec<Marked<'_>>) -> PyResult<Vec<Take>> {
    let take = |(recording, marks, group): Marked<'_>| {
        let whole = group.into_iter().fold(recording.0.clone(), dtw_lmnn::Recording::with_group);
        let span = |(label, start, stop): (Option<String>, usize, usize)| {
            label
                .into_iter()
                .fold(Span::new(format!("{}[{start}:{stop}]", whole.name()), start..stop), Span::with_label)
        };
        marks.into_iter().map(span).try_fold(Take::new(whole.clone()), Take::with_span).map_err(raise)
    };
    takes.into_iter().map(take).collect()
}

#[pyfunction]
pub(crate) fn read_takes(
    py: Python<'_>,
    job: &Job,
    path: PathBuf,
    options: &str,
) -> PyResult<Vec<(Recording, Marks, Option<String>)>> {
    let options: Options = from_json(options)?;
    let takes = job.run(py, |monitor| Ok(options.reader()?.with_monitor(monitor).read_takes(&path)?))?;
    let plain = |take: &Take| {
        let marks = take.spans().iter().map(|span| (span.label.clone(), span.frames.start, span.frames.end));
        let group = take.spans().iter().find_map(|span| span.group.as_deref()).or(take.recording().group());
        (Recording(take.recording().clone()), marks.collect(), group.map(String::from))
    };
    Ok(takes.iter().map(plain).collect())
}

#[derive(Deserialize)]
struct Training {
    preparation: Preparation,
    threshold: f64,
    background: Option<Vec<String>>,
    random_state: u64,
}

impl Training {
    fn trainer(self, monitor: Arc<dyn Monitor>) -> Trainer {
        let settings = DtwLmnn::default().with_preparation(self.preparation).with_seed(self.random_state);
        let trainer = settings.with_monitor(monitor).stream_trainer().with_threshold(self.threshold);
        self.background.into_iter().fold(trainer, Trainer::with_background)
    }
}

#[pyfunction]
pub(crate) fn evaluate_spotting(
    py: Python<'_>,
    job: &Job,
    training: &str,
    takes: Vec<Marked<'_>>,
    test: Option<Vec<Marked<'_>>>,
    folds: usize,
    show_names: bool,
) -> PyResult<Reported> {
    let (training, takes, test) = (from_json::<Training>(training)?, to_takes(takes)?, test.map(to_takes).transpose()?);
    let (evaluation, report) = job.run(py, |monitor| {
        let trainer = training.trainer(monitor.clone());
        let evaluation =
            test.map_or_else(|| trainer.evaluate(&takes, folds), |test| trainer.evaluate_on(&takes, &test))?;
        let report = dtw_lmnn_report::Report::default()
            .with_show_names(show_names)
            .of_spotting(&evaluation, &monitor.warnings());
        Ok((evaluation, report))
    })?;
    reported(&evaluation, report)
}

#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct StreamModel(pub(crate) stream::StreamModel);

#[pymethods]
impl StreamModel {
    #[staticmethod]
    fn fit(py: Python<'_>, job: &Job, training: &str, takes: Vec<Marked<'_>>) -> PyResult<Self> {
        let (training, takes) = (from_json::<Training>(training)?, to_takes(takes)?);
        job.run(py, |monitor| Ok(training.trainer(monitor).fit(&takes)?)).map(Self)
    }

    #[staticmethod]
    fn of_model(py: Python<'_>, job: &Job, model: &Model) -> PyResult<Self> {
        model.run(py, job, |model| model.for_streams()).map(Self)
    }

    #[staticmethod]
    fn load(py: Python<'_>, job: &Job, path: PathBuf) -> PyResult<Self> {
        job.run(py, |monitor| stream::load(path, monitor)).map(Self)
    }

    #[staticmethod]
    fn from_bytes(state: &[u8]) -> PyResult<Self> {
        stream::from_bytes(state).map(Self).map_err(raise)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| stream::save(&self.0, path)).map_err(raise)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        stream::to_bytes(&self.0).map_err(raise)
    }

    /// Its classes, its channels and its threshold.
    fn describe(&self) -> (Vec<String>, Vec<String>, f64) {
        (self.0.classes().into(), self.0.preparer().inputs(), self.0.threshold())
    }

    fn with_threshold(&self, threshold: f64) -> PyResult<Self> {
        self.0.clone().with_threshold(threshold).map(Self).map_err(raise)
    }

    fn spot(&self, py: Python<'_>, job: &Job, take: &Recording) -> PyResult<Vec<Found>> {
        job.run(py, |monitor| Ok(self.0.spot(&take.0, &*monitor)?)).map(found)
    }

    fn spotter(&self, channels: Vec<String>) -> PyResult<Spotter> {
        self.0.spotter(channels.iter().map(String::as_str)).map(Spotter).map_err(raise)
    }
}

#[pyclass(module = "dtw_lmnn._native")]
pub(crate) struct Spotter(stream::Spotter);

#[pymethods]
impl Spotter {
    /// Takes frames × channels, and perhaps a time for each frame.
    fn push(
        &mut self,
        py: Python<'_>,
        job: &Job,
        frames: PyReadonlyArray2<'_, f64>,
        times: Option<Vec<f64>>,
    ) -> PyResult<Vec<Found>> {
        let frames: Vec<Vec<f64>> = frames.as_array().outer_iter().map(|frame| frame.to_vec()).collect();
        let events = py.detach(|| self.0.push_chunk_at(&times.unwrap_or_default(), &frames));
        self.0.take_warnings().into_iter().for_each(|warning| job.warn(warning));
        events.map(found).map_err(raise)
    }

    /// The count of events, and the class and the phase of the movement that is under way.
    fn state(&self) -> (usize, Option<(String, f64)>) {
        (self.0.count(), self.0.phase().map(|now| (now.label, now.phase)))
    }

    fn finish(&mut self) -> Vec<Found> {
        found(self.0.finish())
    }
}

#[pyclass(module = "dtw_lmnn._native")]
pub(crate) struct Subsequence(dtw::Subsequence);

/// Each one's template, start, stop and distance.
fn matches(all: &[Match]) -> Vec<(usize, usize, usize, f64)> {
    all.iter().map(|one| (one.template, one.frames.start, one.frames.end, one.distance)).collect()
}

#[pymethods]
impl Subsequence {
    #[new]
    fn new(templates: Packed<'_>, cost: &str) -> PyResult<Self> {
        dtw::Subsequence::new(&templates.signals(&mut Vec::new())?, cost.parse().map_err(raise)?)
            .map(Self)
            .map_err(raise)
    }

    fn find(
        &self,
        py: Python<'_>,
        job: &Job,
        series: Packed<'_>,
        count: usize,
    ) -> PyResult<Vec<(usize, usize, usize, f64)>> {
        let mut copy = Vec::new();
        let series = series.signals(&mut copy)?;
        let all =
            job.run(py, |_| Ok(series.iter().map(|&one| self.0.find(one, count)).collect::<Result<Vec<_>, _>>()?))?;
        Ok(matches(&all.concat()))
    }

    fn push(&mut self, frame: PyReadonlyArray1<'_, f64>) -> PyResult<Vec<(usize, usize, usize, f64)>> {
        self.0.push(&frame.as_array().to_vec()).map(matches).map_err(raise)
    }
}
