use std::collections::BTreeMap;

use dtw_lmnn_core::{Monitor, Series};
use dtw_lmnn_knn::nearest;
use dtw_lmnn_templates::{Answer, TemplateClassifier};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::probability::{no_temperature, probabilities};
use super::rejection::{check_held_out, uncalibrated};
use super::{Neighbour, Prediction};
use crate::{Error, data::PreparedSamples};

/// Answers by a query's costs against templates.
#[derive(Clone)]
pub(crate) struct TemplatePredictor {
    /// How a query is prepared and aligned. It has no series.
    pub(crate) compared: PreparedSamples,
    pub(crate) classifier: TemplateClassifier,
    pub(crate) facts: TemplateFacts,
    /// How many neighbours an answer lists.
    pub(crate) k: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TemplateFacts {
    /// How many recordings each class was taught by.
    pub(crate) counts: BTreeMap<String, usize>,
    pub(crate) is_calibrated: bool,
    /// The divisor that turns the scores into probabilities; `None` if it is unknown.
    pub(crate) temperature: Option<f64>,
    /// The share of known recordings to turn away. With `None` only what is unlike anything taught is, and with 0 nothing.
    pub(crate) rejection: Option<f64>,
}

impl TemplatePredictor {
    pub(crate) fn samples(&self) -> usize {
        self.facts.counts.values().fold(0, |sum, &count| sum.saturating_add(count))
    }

    pub(crate) fn answer(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<Vec<Answer>, Error> {
        Ok(self.classifier.answer(queries, self.facts.rejection.unwrap_or(0.0), monitor)?)
    }

    pub(crate) fn predict(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<Vec<Prediction>, Error> {
        Ok(queries
            .iter()
            .zip(self.answer(queries, monitor)?)
            .map(|(query, answer)| self.prediction(query, &answer))
            .collect())
    }

    pub(crate) fn prediction(&self, query: &Series, answer: &Answer) -> Prediction {
        let neighbours =
            nearest(&answer.distances, self.k.max(1)).into_iter().map(|at| self.neighbour(at, answer)).collect();
        let reason = answer.reason.clone().filter(|_| self.facts.rejection != Some(0.0));
        Prediction::new(
            query.name(),
            &self.classifier.classes().names()[answer.class],
            reason,
            answer.scores.clone(),
            neighbours,
        )
    }

    pub(crate) fn neighbour(&self, template: usize, answer: &Answer) -> Neighbour {
        let (sample, label) = (self.classifier.name(template), self.classifier.templates()[template].class().into());
        Neighbour {
            index: self.samples().saturating_add(template),
            sample,
            label,
            distance: answer.distances[template],
        }
    }

    pub(crate) fn series(&self, template: usize) -> Result<Series, Error> {
        Ok(self.classifier.series(template, self.compared.preparation.channels())?)
    }

    pub(super) fn probabilities(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<DMatrix<f64>, Error> {
        let temperature = self.facts.temperature.ok_or_else(no_temperature)?;
        // Nothing that was held out says how often the head is right far from the templates, or on what is unknown.
        let row = |answer: Answer| {
            let remoteness = answer.remoteness.max(if answer.reason.is_some() { 3.0 } else { 1.0 });
            probabilities(answer.scores, answer.class, temperature * remoteness * remoteness)
        };
        let rows = self.classifier.answer(queries, 0.0, monitor)?.into_iter().flat_map(row);
        Ok(DMatrix::from_row_iterator(queries.len(), self.classifier.classes().names().len(), rows))
    }

    pub(super) fn with_rejection(mut self, rejection: Option<f64>, monitor: &dyn Monitor) -> Result<Self, Error> {
        if let Some(share) = rejection.filter(|&share| share > 0.0) {
            self.facts.is_calibrated.then_some(()).ok_or_else(uncalibrated)?;
            check_held_out(self.classifier.held_out(), share, monitor)?;
        }
        self.facts.rejection = rejection;
        Ok(self)
    }
}
