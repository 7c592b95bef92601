//! A saved model of any kind, for a program that opens whatever file it is given.

use std::sync::Arc;

use dtw_lmnn_core::{Monitor, Recording, Silent, Table};
use dtw_lmnn_prepare::Preparer;
use dtw_lmnn_templates::Assessment;
use nalgebra::DMatrix;
use serde::Serialize;

use crate::format::STREAM_MAGIC;
use crate::stream::{self, Cut, StreamModel};
use crate::{Data, Error, Estimate, Model, Prediction, Regressor};

/// A model of classes, of a stream or of a number. Each job that its kind cannot do is an [`Error::Mismatch`].
#[derive(Debug, Clone)]
pub struct AnyModel {
    pub(crate) kind: Kind,
    monitor: Arc<dyn Monitor>,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Classes(Box<Model>),
    Stream(StreamModel),
    Number(Box<Regressor>),
}

/// What [`AnyModel::predict`] gives.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// From a model of classes.
    Class(Prediction),
    /// From a model of a number.
    Number(Estimate),
}

impl AnyModel {
    /// Restores a model of any kind and format that has only built-in stages.
    ///
    /// # Errors
    /// As [`Model::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let kind = if bytes.starts_with(STREAM_MAGIC) {
            Kind::Stream(stream::from_bytes(bytes)?)
        } else if Regressor::recognises(bytes) {
            Kind::Number(Regressor::from_bytes(bytes)?.into())
        } else {
            Kind::Classes(Model::from_bytes(bytes)?.into())
        };
        Ok(Self { kind, monitor: Arc::new(Silent) })
    }

    /// Sets who hears of its warnings.
    #[must_use]
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        let kind = match self.kind {
            Kind::Classes(model) => Kind::Classes(model.with_monitor(monitor.clone()).into()),
            other => other,
        };
        Self { kind, monitor }
    }

    /// As [`Model::with_rejection`].
    ///
    /// # Errors
    /// As that, or unless it is a model of classes.
    pub fn with_rejection(self, share: f64) -> Result<Self, Error> {
        let model = self.classifier("reject a share")?.clone().with_rejection(share)?;
        Ok(Self { kind: Kind::Classes(model.into()), ..self })
    }

    /// What it answers by: `templates`, `examples`, `stream` or `regression`.
    pub fn kind(&self) -> &'static str {
        match &self.kind {
            Kind::Classes(model) if model.templates().is_empty() => "examples",
            Kind::Classes(_) => "templates",
            Kind::Stream(_) => "stream",
            Kind::Number(_) => "regression",
        }
    }

    /// The classes that it knows, in the order of a prediction's scores.
    pub fn classes(&self) -> &[String] {
        match &self.kind {
            Kind::Classes(model) => model.labels().names(),
            Kind::Stream(model) => model.classes(),
            Kind::Number(_) => &[],
        }
    }

    /// The channels, or the table's columns, that it needs.
    pub fn inputs(&self) -> Vec<String> {
        match (&self.kind, self.preparer()) {
            (Kind::Classes(model), None) => model.channels(),
            (Kind::Number(model), None) => model.channels(),
            (_, preparer) => preparer.map(Preparer::inputs).unwrap_or_default(),
        }
    }

    /// How recordings are prepared; `None` for a model of a feature table.
    pub fn preparer(&self) -> Option<&Preparer> {
        match &self.kind {
            Kind::Classes(model) => model.preparer(),
            Kind::Stream(model) => Some(model.preparer()),
            Kind::Number(model) => model.preparer(),
        }
    }

    /// The class or the number of one movement. A model of a feature table takes its row as a recording of one frame.
    ///
    /// # Errors
    /// If the recording cannot be prepared, or this is a stream model.
    pub fn predict(&self, recording: &Recording) -> Result<Answer, Error> {
        let row = self.preparer().is_none().then(|| as_row(recording)).transpose()?;
        let data = row.as_ref().map_or(recording.into(), Data::Table);
        let answer = match &self.kind {
            Kind::Number(model) => model.predict_each(data, &*self.monitor)?.pop().transpose()?.map(Answer::Number),
            _ => self.classifier("predict")?.predict(data)?.pop().map(Answer::Class),
        };
        answer.ok_or(Error::NoSamples)
    }

    /// Compares one movement with the norm of the class that its label names, or else of the one that it fits best.
    ///
    /// # Errors
    /// If the model has no norms or no such class, or the recording cannot be prepared.
    pub fn compare(&self, recording: &Recording) -> Result<Assessment, Error> {
        self.check_label(recording)?;
        self.classifier("compare")?.assess(std::slice::from_ref(recording), &[])?.pop().ok_or(Error::NoSamples)
    }

    /// The repetitions in a whole take, of the class that its label names, or else of the one that it holds most of.
    /// Among other movements, only those count that a spotter would report.
    ///
    /// # Errors
    /// If the model has no templates or no such class, or the take cannot be prepared.
    pub fn count(&self, take: &Recording) -> Result<Cut, Error> {
        self.check_label(take)?;
        Ok(self.for_streams()?.count(take, &*self.monitor)?)
    }

    /// The model that spots its classes in a stream.
    ///
    /// # Errors
    /// As [`Model::for_streams`], or if this is a model of a number.
    pub fn for_streams(&self) -> Result<StreamModel, Error> {
        match &self.kind {
            Kind::Stream(model) => Ok(model.clone()),
            _ => self.classifier("spot or count")?.for_streams(),
        }
    }

    fn classifier(&self, job: &str) -> Result<&Model, Error> {
        match &self.kind {
            Kind::Classes(model) => Ok(model),
            Kind::Stream(_) => Err(Error::Mismatch(format!("a stream model cannot {job}; it spots and counts"))),
            Kind::Number(_) => Err(Error::Mismatch(format!("a model of a number cannot {job}; it only predicts"))),
        }
    }

    fn check_label(&self, recording: &Recording) -> Result<(), Error> {
        let unknown = recording.label().filter(|label| !self.classes().iter().any(|class| class == label));
        unknown.map_or(Ok(()), |label| Err(Error::unknown("class", label, self.classes().iter().map(String::as_str))))
    }
}

fn as_row(recording: &Recording) -> Result<Table, Error> {
    let (values, frames) = (recording.values(), recording.frames());
    if frames != 1 {
        return Err(Error::Mismatch(format!("a model of a feature table takes one row, not {frames}")));
    }
    let columns = recording.channels().iter().map(|channel| channel.name().into()).collect();
    Ok(Table::new(DMatrix::from_row_slice(1, values.len(), values))?.with_columns(columns)?)
}
