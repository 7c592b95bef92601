use std::sync::Arc;

use dtw_lmnn_core::{Labels, Metric, Monitor, Series};
use dtw_lmnn_knn::{Decision, FittedClassifier, nearest};

use super::{Examples, Neighbour, Prediction, ReferenceSet, rejection};
use crate::{Error, data::PreparedSamples};

/// Answers by a query's distances to stored examples.
#[derive(Clone)]
pub(crate) struct ExamplePredictor {
    /// The examples that queries are compared with, and how a query is prepared and aligned.
    pub(crate) compared: PreparedSamples,
    /// Their places among all examples.
    pub(crate) places: Arc<[usize]>,
    /// The same, laid out for the kernel.
    pub(crate) reference: Arc<ReferenceSet>,
    pub(crate) classifier: Arc<dyn FittedClassifier>,
    pub(crate) examples: Examples,
    /// How many neighbours an answer lists.
    pub(super) k: usize,
    pub(super) rejection: Option<rejection::Thresholds>,
    /// No value has this type, so the compiler drops every branch that is for such a predictor.
    #[cfg(not(feature = "every-model"))]
    pub(super) left_out: std::convert::Infallible,
}

impl ExamplePredictor {
    #[cfg(not(feature = "every-model"))]
    pub(crate) fn new(_: &PreparedSamples, _: &Metric, _: impl Sized, _: Examples, _: usize) -> Result<Self, Error> {
        Err(Error::LeftOut("compares with examples"))
    }

    /// Keeps those of `all` that queries are compared with.
    #[cfg(feature = "every-model")]
    pub(crate) fn new(
        all: &PreparedSamples,
        metric: &Metric,
        classifier: Arc<dyn FittedClassifier>,
        examples: Examples,
        k: usize,
    ) -> Result<Self, Error> {
        let places: Arc<[usize]> = examples.compared().into();
        let compared = all.select(&places);
        let reference = Arc::new(ReferenceSet::new(&compared, metric)?);
        Ok(Self { compared, places, reference, classifier, examples, k, rejection: None })
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.examples.labels
    }

    pub(crate) fn predict(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<Vec<Prediction>, Error> {
        self.reference.map(queries, monitor, |at, row| Ok(self.answer(queries[at].name(), row)?.1))
    }

    /// The class, even if it is rejected, and the prediction, from a sample's distances to the compared examples.
    pub(crate) fn answer(&self, sample: &str, row: &[f64]) -> Result<(usize, Prediction), Error> {
        let labels = self.labels();
        let neighbours: Vec<Neighbour> =
            nearest(row, self.k.max(1)).iter().map(|&at| self.neighbour(at, row)).collect();
        let Decision { class: voted, scores, .. } = decide(&*self.classifier, labels, row)?;
        let nearest = labels.ids()[neighbours[0].index];
        let class = if self.is_newly_taught(nearest) { nearest } else { voted };
        let by_class = || self.places.iter().map(|&example| labels.ids()[example]).zip(row.iter().copied());
        let known = self.rejection.as_ref().is_none_or(|thresholds| thresholds.accept(class, by_class()));
        let reason = (!known).then(|| "it fits no class well enough".into());
        Ok((class, Prediction::new(sample, &labels.names()[class], reason, scores, neighbours)))
    }

    /// Whether a class was added with too few examples to win a vote: fewer than k, three, or half the usual number.
    pub(super) fn is_newly_taught(&self, class: usize) -> bool {
        let members = || self.labels().ids().iter().zip(&self.examples.added).filter(|(id, _)| **id == class);
        let usual = self.labels().len() / self.labels().names().len();
        members().all(|(_, added)| *added) && members().count() < self.k.max(3).max(usual.div_ceil(2))
    }

    /// The compared example at this place in a `row` of distances.
    pub(crate) fn neighbour(&self, at: usize, row: &[f64]) -> Neighbour {
        Neighbour::new(self.places[at], &self.compared.series[at], self.labels(), row[at])
    }
}

impl Neighbour {
    pub(crate) fn new(index: usize, example: &Series, labels: &Labels, distance: f64) -> Self {
        Self { index, sample: example.name().into(), label: labels.get(index).unwrap_or_default().into(), distance }
    }
}

/// What `classifier` makes of a row of distances, checked against the training labels.
pub(crate) fn decide(classifier: &dyn FittedClassifier, labels: &Labels, row: &[f64]) -> Result<Decision, Error> {
    let (decision, classes) = (classifier.predict(row)?, labels.names().len());
    if decision.class >= classes || decision.scores.len() != classes {
        return Err(Error::Mismatch(format!("the classifier's answer does not fit the {classes} training classes")));
    }
    Ok(decision)
}
