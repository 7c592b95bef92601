//! What answers. Nothing here needs a solver, a file reader, threads or the examples that it does not compare with.

mod by_examples;
mod by_templates;
mod examples;
mod probability;
mod reference;
mod rejection;

use dtw_lmnn_core::{Labels, Metric, Monitor, Series};
use nalgebra::DMatrix;
use serde::Serialize;

use crate::{Error, data::PreparedSamples};
pub(crate) use by_examples::{ExamplePredictor, decide};
pub(crate) use by_templates::{TemplateFacts, TemplatePredictor};
pub(crate) use examples::{Calibration, Examples, Probe};
pub(crate) use probability::softmax;
pub(crate) use reference::ReferenceSet;

/// A model's answer for one sample.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The sample's name.
    pub sample: String,
    /// Its class; `None` if it is [unknown](crate::Model::with_rejection).
    pub label: Option<String>,
    /// Why it is unknown, such as that a channel is flat; `None` if it has a label.
    pub reason: Option<String>,
    /// The class that fits best, even if it is unknown.
    pub best: String,
    /// The classifier's score for each class, in the order of [`labels`](crate::Model::labels)'s names. Higher is likelier.
    pub scores: Vec<f64>,
    /// The k nearest of the [templates](crate::Model::templates), or else of the [landmarks](crate::Model::landmarks), or
    /// else of all examples. The nearest is first.
    pub neighbours: Vec<Neighbour>,
}

/// One of a model's examples or templates, seen from a query.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its place among [`examples`](crate::Model::examples). Templates are counted on from
    /// [`samples`](crate::Model::samples), so that no number means both.
    pub index: usize,
    /// Its name.
    pub sample: String,
    /// Its class.
    pub label: String,
    /// The learned distance `|L D|²`.
    pub distance: f64,
}

impl Prediction {
    fn new(sample: &str, best: &str, reason: Option<String>, scores: Vec<f64>, neighbours: Vec<Neighbour>) -> Self {
        Self {
            sample: sample.into(),
            label: reason.is_none().then(|| best.into()),
            reason,
            best: best.into(),
            scores,
            neighbours,
        }
    }
}

/// The half of a model that classifies.
#[derive(Clone)]
pub(crate) enum Predictor {
    ByExamples(ExamplePredictor),
    ByTemplates(TemplatePredictor),
}

impl Predictor {
    /// How a query is prepared and aligned, and any examples that it is compared with.
    pub(crate) fn compared(&self) -> &PreparedSamples {
        match self {
            Self::ByExamples(own) => &own.compared,
            Self::ByTemplates(own) => &own.compared,
        }
    }

    pub(crate) fn metric(&self) -> &Metric {
        match self {
            Self::ByExamples(own) => own.reference.metric(),
            Self::ByTemplates(own) => own.classifier.metric(),
        }
    }

    pub(crate) fn by_examples(&self) -> Option<&ExamplePredictor> {
        if let Self::ByExamples(own) = self { Some(own) } else { None }
    }

    pub(crate) fn by_templates(&self) -> Option<&TemplatePredictor> {
        if let Self::ByTemplates(own) = self { Some(own) } else { None }
    }

    /// The class of each example, or of each template.
    pub(crate) fn labels(&self) -> &Labels {
        match self {
            Self::ByExamples(own) => own.labels(),
            Self::ByTemplates(own) => own.classifier.classes(),
        }
    }

    pub(crate) fn predict(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<Vec<Prediction>, Error> {
        match self {
            Self::ByExamples(own) => own.predict(queries, monitor),
            Self::ByTemplates(own) => own.predict(queries, monitor),
        }
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        match self {
            Self::ByExamples(own) => own.examples.calibration.as_ref().is_some_and(|all| all.temperature.is_some()),
            Self::ByTemplates(own) => own.facts.temperature.is_some(),
        }
    }

    /// Samples × classes.
    pub(crate) fn probabilities(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<DMatrix<f64>, Error> {
        match self {
            Self::ByExamples(own) => own.probabilities(queries, monitor),
            Self::ByTemplates(own) => own.probabilities(queries, monitor),
        }
    }

    pub(crate) fn rejection(&self) -> f64 {
        match self {
            Self::ByExamples(own) => own.rejection(),
            Self::ByTemplates(own) => own.facts.rejection.unwrap_or(0.0),
        }
    }

    pub(crate) fn with_rejection(self, share: Option<f64>, monitor: &dyn Monitor) -> Result<Self, Error> {
        if let Some(share) = share.filter(|share| !(0.0..1.0).contains(share)) {
            return Err(Error::setting(format!(
                "the share to reject must be from 0 to below 1, such as 0.05, not {share}"
            )));
        }
        match self {
            Self::ByExamples(own) => own.with_rejection(share.unwrap_or(0.0), monitor).map(Self::ByExamples),
            Self::ByTemplates(own) => own.with_rejection(share, monitor).map(Self::ByTemplates),
        }
    }
}
