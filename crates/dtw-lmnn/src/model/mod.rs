//! A fitted model, and what can be done with it.

mod assess;
mod predict;
mod reasons;

#[cfg(feature = "train")]
mod archive;
#[cfg(feature = "train")]
mod embedding;
#[cfg(feature = "train")]
mod fit;
#[cfg(feature = "train")]
mod update;
#[cfg(feature = "train")]
mod update_templates;
#[cfg(feature = "train")]
pub(crate) use embedding::ClassicalMds;
#[cfg(feature = "train")]
pub use embedding::Embedding;
#[cfg(feature = "train")]
pub(crate) use update_templates::counts;

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Metric, Monitor, Silent};
use dtw_lmnn_features::Feature;
use dtw_lmnn_knn::FittedClassifier;
use dtw_lmnn_prepare::Preparer;
use dtw_lmnn_templates::{Template, TemplateClassifier};
use serde::{Deserialize, Serialize};

pub use reasons::{Comparison, Reasons};

use crate::data::PreparedSamples;
use crate::params::{FitSummary, Optimum, Params};
use crate::predict::{ExamplePredictor, Examples, Predictor, TemplateFacts, TemplatePredictor};
use crate::{Error, order::normalised};

/// A learned distance, the templates or examples that it compares with, and a classifier. From [`DtwLmnn::fit`](crate::DtwLmnn::fit).
///
/// It never changes, and is `Send + Sync`: updates return a new model. Its templates or examples are laid out for
/// the kernel once. It holds its training recordings until it is saved; see [`to_bytes`](Self::to_bytes).
#[derive(Clone)]
pub struct Model {
    pub(crate) predictor: Predictor,
    #[cfg(feature = "train")]
    pub(crate) archive: Archive,
    pub(crate) learning: Learning,
    pub(crate) monitor: Arc<dyn Monitor>,
}

/// Every training example, for searching and updating. It is empty in a model of templates that was saved without them.
/// A build that only predicts drops it on loading.
#[derive(Clone)]
pub(crate) struct Archive {
    pub(crate) samples: PreparedSamples,
    pub(crate) examples: Examples,
    /// Their condensed distances, if the classifier uses them. With these, an update aligns only its new examples.
    pub(crate) distances: Option<Arc<[f64]>>,
}

/// How the metric came about.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Learning {
    pub(crate) settings: FitSummary,
    #[cfg(feature = "train")]
    pub(crate) params: Option<Params>,
    /// Only training reads them.
    #[cfg(not(feature = "train"))]
    #[serde(skip_serializing)]
    params: Option<serde::de::IgnoredAny>,
    /// The diagonal of M in the coordinates that the learner saw.
    pub(crate) weights: Vec<f64>,
    pub(crate) effective_dims: usize,
    pub(crate) optimum: Option<Optimum>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
    /// Whether the archive is saved, with its names. Before format 3 it always was.
    #[serde(default = "always")]
    pub(crate) keeps_examples: bool,
}

fn always() -> bool {
    true
}

/// How much one channel weighs in a model.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Relevance {
    /// The channel, or the table's column.
    pub name: String,
    /// The diagonal of M, as the learner saw it, summed over the channel's features. The largest is 1.
    pub relevance: f64,
}

impl Model {
    pub(crate) fn by_examples(
        archive: Archive,
        metric: &Metric,
        classifier: Arc<dyn FittedClassifier>,
        learning: Learning,
    ) -> Result<Self, Error> {
        let predictor =
            ExamplePredictor::new(&archive.samples, metric, classifier, archive.examples.clone(), learning.settings.k)?;
        Ok(Self::new(Predictor::ByExamples(predictor), archive, learning))
    }

    pub(crate) fn by_templates(
        archive: Archive,
        classifier: TemplateClassifier,
        facts: TemplateFacts,
        mut learning: Learning,
    ) -> Self {
        learning.settings.templates = Some(classifier.templates().len());
        let (compared, k) = (archive.samples.with_series(Vec::new()), learning.settings.k);
        Self::new(Predictor::ByTemplates(TemplatePredictor { compared, classifier, facts, k }), archive, learning)
    }

    #[cfg_attr(not(feature = "train"), expect(unused_variables))]
    fn new(predictor: Predictor, archive: Archive, learning: Learning) -> Self {
        Self {
            predictor,
            #[cfg(feature = "train")]
            archive,
            learning,
            monitor: Arc::new(Silent),
        }
    }

    /// Sets who hears of this model's progress and warnings, and may cancel its work. It is not saved.
    #[must_use]
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }

    /// Attaches text that is saved with the model, and changes no answer. Python keeps the labels' types there.
    #[must_use]
    pub fn with_note(mut self, note: Option<String>) -> Self {
        self.learning.note = note;
        self
    }

    /// What [`with_note`](Self::with_note) attached.
    pub fn note(&self) -> Option<&str> {
        self.learning.note.as_deref()
    }

    /// Whether it was calibrated for [`predict_proba`](Self::predict_proba).
    pub fn has_probabilities(&self) -> bool {
        self.predictor.has_probabilities()
    }

    /// The metric, with L and M, on the unscaled [`features`](Self::features): any scaling is part of L.
    pub fn metric(&self) -> &Metric {
        self.predictor.metric()
    }

    /// What each column of L measures. A feature's channel is an index into [`channels`](Self::channels).
    pub fn features(&self) -> Vec<Feature> {
        let layout = self.predictor.compared().layout();
        layout.owners.iter().zip(layout.views.iter()).map(|(&channel, view)| Feature::new(channel, view)).collect()
    }

    /// The names of the prepared channels, or of the table's columns.
    pub fn channels(&self) -> Vec<String> {
        self.predictor.compared().layout().channel_names()
    }

    /// Each channel's relevance, from this one fit. [`Experiment::explain`](crate::Experiment::explain) says how far
    /// it can be trusted.
    pub fn relevance(&self) -> Vec<Relevance> {
        let profile = normalised(self.predictor.compared().layout().by_channel(&self.learning.weights));
        self.channels().into_iter().zip(profile).map(|(name, relevance)| Relevance { name, relevance }).collect()
    }

    /// The class of each example, or of each template if it holds no examples. Its names give the order of a prediction's scores.
    pub fn labels(&self) -> &Labels {
        #[cfg(feature = "train")]
        if !self.archive.examples.labels.is_empty() {
            return &self.archive.examples.labels;
        }
        self.predictor.labels()
    }

    /// The number of samples that it was taught by, whether or not it holds them.
    pub fn samples(&self) -> usize {
        self.predictor.by_templates().map_or(self.labels().len(), TemplatePredictor::samples)
    }

    /// The templates that queries are compared with; none if they are compared with examples.
    pub fn templates(&self) -> &[Template] {
        self.predictor.by_templates().map_or(&[], |own| own.classifier.templates())
    }

    /// The places among [`examples`](Self::examples) of the landmarks, with which alone `predict` and `why` compare a
    /// query; `None` if they compare it with all. `search` and `distances` always use all.
    pub fn landmarks(&self) -> Option<&[usize]> {
        self.predictor.by_examples()?.examples.landmarks.as_deref()
    }

    /// How recordings are prepared; `None` for a model of a feature table.
    pub fn preparer(&self) -> Option<&Preparer> {
        self.predictor.compared().preparation.preparer()
    }

    /// The names by which a table's columns are matched; `None` for recordings, or if they are matched by place.
    pub fn columns(&self) -> Option<&[String]> {
        self.predictor.compared().preparation.columns()
    }

    /// The settings as they were used.
    pub fn settings(&self) -> &FitSummary {
        &self.learning.settings
    }

    /// The settings that repeat its training, with the preset's values filled in. Your own stages are not among them.
    /// `None` for a model that was first saved in format 1.
    #[cfg(feature = "train")]
    pub fn params(&self) -> Option<&Params> {
        self.learning.params.as_ref()
    }

    /// The number of dimensions that the regulariser kept.
    pub fn effective_dims(&self) -> usize {
        self.learning.effective_dims
    }

    /// How close the solver came to the optimum; `None` if there was nothing to solve.
    pub fn optimum(&self) -> Option<&Optimum> {
        self.learning.optimum.as_ref()
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut out = f.debug_struct("Model");
        out.field("samples", &self.samples()).field("classes", &self.labels().names());
        out.field("settings", self.settings()).finish_non_exhaustive()
    }
}
