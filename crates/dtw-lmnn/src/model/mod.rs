//! A fitted model, and what can be done with it.

mod calibration;
mod format;
mod predict;
mod reasons;
mod rejection;
mod stages;
mod update;

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Metric, Monitor, Silent};
use dtw_lmnn_features::{Feature, prepare::Preparer};
use dtw_lmnn_knn::FittedClassifier;
use serde::{Deserialize, Serialize};

pub(crate) use calibration::Calibration;
pub use predict::{Neighbour, Prediction};
pub use reasons::{Comparison, Reasons};
pub use stages::Stages;

use crate::{Error, Optimum, Settings, index::Index, learn::normalised, store::Store};

/// A learned distance, the examples that it compares with, and a classifier. From [`DtwLmnn::fit`](crate::DtwLmnn::fit).
///
/// It never changes, and is `Send + Sync`: updates return a new model. Its examples are laid out for the kernel once.
#[derive(Clone)]
pub struct Model {
    pub(crate) store: Store,
    pub(crate) monitor: Arc<dyn Monitor>,
    index: Arc<Index>,
    classifier: Arc<dyn FittedClassifier>,
    examples: Examples,
    learning: Learning,
    rejection: Option<rejection::Thresholds>,
}

/// What is known of each stored example, besides its values.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Examples {
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
    /// Whether it came after the metric was learned.
    pub(crate) added: Vec<bool>,
    /// Between all pairs, kept if the classifier used them, so that an update aligns only the new examples.
    pub(crate) distances: Option<Arc<[f64]>>,
    pub(crate) calibration: Option<Calibration>,
}

/// How the metric came about.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Learning {
    pub(crate) settings: Settings,
    /// The diagonal of M in the coordinates that the learner saw.
    pub(crate) weights: Vec<f64>,
    pub(crate) effective_dims: usize,
    pub(crate) optimum: Option<Optimum>,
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
    pub(crate) fn new(
        store: Store,
        metric: &Metric,
        classifier: Arc<dyn FittedClassifier>,
        examples: Examples,
        learning: Learning,
    ) -> Result<Self, Error> {
        let index = Arc::new(Index::new(&store, metric)?);
        Ok(Self { store, monitor: Arc::new(Silent), index, classifier, examples, learning, rejection: None })
    }

    /// Sets who hears of this model's progress and warnings, and may cancel its work. It is not saved.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }

    /// The metric, with L and M, on the unscaled [`features`](Self::features): any scaling is part of L.
    pub fn metric(&self) -> &Metric {
        self.index.metric()
    }

    /// What each column of L measures. A feature's channel is an index into [`channels`](Self::channels).
    pub fn features(&self) -> Vec<Feature> {
        let layout = self.store.layout();
        layout.owners.iter().zip(layout.views.iter()).map(|(&channel, view)| Feature::new(channel, view)).collect()
    }

    /// The names of the prepared channels, or of the table's columns.
    pub fn channels(&self) -> Vec<String> {
        self.store.layout().channels.iter().map(|channel| channel.name().into()).collect()
    }

    /// Each channel's relevance, from this one fit. [`Experiment::explain`](crate::Experiment::explain) says how far
    /// it can be trusted.
    pub fn relevance(&self) -> Vec<Relevance> {
        let profile = normalised(self.store.layout().by_channel(&self.learning.weights));
        self.channels().into_iter().zip(profile).map(|(name, relevance)| Relevance { name, relevance }).collect()
    }

    /// The class of each example. Its names give the order of a prediction's scores.
    pub fn labels(&self) -> &Labels {
        &self.examples.labels
    }

    /// The name of each example.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.store.len()).map(|example| self.store.name(example))
    }

    /// How recordings are prepared; `None` for a model of a feature table.
    pub fn preparer(&self) -> Option<&Preparer> {
        self.store.preparer()
    }

    /// The names by which a table's columns are matched; `None` for recordings, or if they are matched by place.
    pub fn columns(&self) -> Option<&[String]> {
        match &self.store {
            Store::Series { .. } => None,
            Store::Vectors(vectors) => vectors.columns.as_deref(),
        }
    }

    /// The settings as they were used.
    pub fn settings(&self) -> &Settings {
        &self.learning.settings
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
        out.field("examples", &self.store.len()).field("classes", &self.labels().names());
        out.field("settings", self.settings()).finish_non_exhaustive()
    }
}
