//! Some of the aligned samples as a training set, without a copy of their pair features.

use std::sync::{Arc, OnceLock};

use dtw_lmnn_core::{Labels, Metric, Monitor, PairSource, PairView, Step};
use dtw_lmnn_knn::{Classifier, FittedClassifier, Knn, Splitter, Training};
use rayon::prelude::*;

use crate::aligned::{Aligned, Pairs};
use crate::{Error, index::Index, learn::evenly, progress::report, settings::Plan, store::Store};

const INNER_FOLDS: usize = 5;
/// An inner cross-validation stops once it has tested this many samples.
const INNER_TESTS: usize = 500;

#[derive(Clone)]
pub(crate) struct Subset<'a> {
    pub(crate) aligned: &'a Aligned,
    /// Indexes into `aligned`, ascending.
    pub(crate) samples: Vec<usize>,
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
}

/// Samples to compare with a [`Subset`].
pub(crate) enum Queries {
    /// Some of those that were aligned with it.
    Within(Vec<usize>),
    Apart(Store),
}

/// A training set, and the samples held out of it with their classes.
pub(crate) struct Fold<'a> {
    pub(crate) train: Subset<'a>,
    pub(crate) test: Queries,
    pub(crate) truth: Labels,
}

/// A classifier, and the training distances if it asked for them.
pub(crate) type Fitted = (Arc<dyn FittedClassifier>, Option<Arc<[f64]>>);

impl<'a> Subset<'a> {
    pub(crate) fn all(aligned: &'a Aligned, labels: Labels, groups: Option<Labels>) -> Self {
        Self { aligned, samples: (0..labels.len()).collect(), labels, groups }
    }

    /// A fold of the samples at these places of the subset.
    pub(crate) fn fold(&self, train: &[usize], test: &[usize]) -> Fold<'a> {
        let aligned_at = |places: &[usize]| places.iter().map(|&place| self.samples[place]).collect();
        let (labels, groups) = (self.labels.select(train), self.groups.as_ref().map(|groups| groups.select(train)));
        let train = Self { aligned: self.aligned, samples: aligned_at(train), labels, groups };
        Fold { train, test: Queries::Within(aligned_at(test)), truth: self.labels.select(test) }
    }

    /// Folds for choosing settings from the training data alone.
    pub(crate) fn inner_folds(&self, seed: u64) -> Result<Vec<Fold<'a>>, Error> {
        if self.samples.len() < 2 {
            return Ok(Vec::new());
        }
        let groups = self.groups.as_ref().filter(|groups| groups.names().len() > 1);
        let (_, splits) = Splitter::default().with_folds(INNER_FOLDS).with_seed(seed).split(&self.labels, groups)?;
        // One group tells little about the next, so with groups every fold runs.
        let count = if groups.is_some() { splits.len() } else { INNER_TESTS.div_ceil(splits[0].test.len()) };
        Ok(splits
            .iter()
            .take(count)
            .map(|split| self.fold(&split.train, &evenly(&split.test, 2 * INNER_TESTS)))
            .collect())
    }

    pub(crate) fn pairs(&self) -> Result<PairView<'a>, Error> {
        let view = PairView::new(self.aligned.source()?);
        Ok(if self.samples.len() == self.aligned.store.len() { view } else { view.with_samples(self.samples.clone())? })
    }

    /// Calls `answer` with each query's index and its distances to the subset.
    pub(crate) fn map<T: Send>(
        &self,
        queries: &Queries,
        metric: &Metric,
        monitor: &dyn Monitor,
        answer: impl Fn(usize, &[f64]) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let store = &self.aligned.store;
        let index = || Index::new(&store.select(&self.samples), metric);
        match (queries, &self.aligned.pairs) {
            (Queries::Within(queries), Pairs::Dense(pairs)) => {
                let row = |(at, &query): (usize, &usize)| answer(at, &held_row(pairs, metric, query, &self.samples));
                let answers = queries.par_iter().enumerate().map(row).collect();
                report(monitor, Step::Classifying, 1, 1).and(answers)
            }
            (Queries::Within(queries), _) => index()?.map(&store.select(queries), monitor, answer),
            (Queries::Apart(queries), _) => index()?.map(queries, monitor, answer),
        }
    }

    pub(crate) fn fit_classifier(&self, plan: &Plan, metric: &Metric, monitor: &dyn Monitor) -> Result<Fitted, Error> {
        let condensed = || match &self.aligned.pairs {
            Pairs::Dense(pairs) => {
                let row = |(at, &sample): (usize, &usize)| held_row(pairs, metric, sample, &self.samples[..at]);
                Ok(self.samples.par_iter().enumerate().flat_map_iter(row).collect())
            }
            _ => self.aligned.store.select(&self.samples).condensed(plan, metric, monitor),
        };
        let asked = OnceLock::new();
        let distances = || {
            let distances: Arc<[f64]> = condensed()?.into();
            Ok(asked.get_or_init(|| distances).clone())
        };
        let training = Training::new(&self.labels).with_groups(self.groups.as_ref())?;
        let classifier = plan.classifier(self.samples.len(), monitor)?;
        Ok((classifier.fit(&training.with_distances(&distances).with_monitor(monitor))?, asked.into_inner()))
    }

    /// The share of samples that kNN recognises from the others, or from those of other groups.
    /// The metric has seen them all, so it flatters.
    pub(crate) fn leave_one_out(&self, k: usize, metric: &Metric, monitor: &dyn Monitor) -> Result<f64, Error> {
        let knn = Knn::new(k)?.fit(&Training::new(&self.labels))?;
        let places = evenly(&(0..self.samples.len()).collect::<Vec<_>>(), 2 * INNER_TESTS);
        let groups = self.groups.as_ref().filter(|groups| groups.names().len() > 1).map(Labels::ids);
        let queries = Queries::Within(places.iter().map(|&place| self.samples[place]).collect());
        let right = self.map(&queries, metric, monitor, |at, row| {
            let own = |other: usize| groups.map_or(other == places[at], |groups| groups[other] == groups[places[at]]);
            let row: Vec<f64> =
                (0..row.len()).map(|other| if own(other) { f64::INFINITY } else { row[other] }).collect();
            Ok(knn.predict(&row)?.class == self.labels.ids()[places[at]])
        })?;
        Ok(right.iter().filter(|&&right| right).count() as f64 / right.len() as f64)
    }
}

/// The distances of one sample to others, from features that are all held.
fn held_row(pairs: &dyn PairSource, metric: &Metric, sample: usize, others: &[usize]) -> Vec<f64> {
    let mut features = vec![0.0; others.len() * pairs.features()];
    for (&other, vector) in others.iter().zip(features.chunks_mut(pairs.features())) {
        if other != sample {
            pairs.pair(sample, other, vector);
        }
    }
    metric.distances(&features)
}

/// The class that `classifier` gives a row of distances, checked against the training labels, and its scores.
pub(crate) fn classify(
    classifier: &dyn FittedClassifier,
    labels: &Labels,
    row: &[f64],
) -> Result<(usize, Vec<f64>), Error> {
    let (decision, classes) = (classifier.predict(row)?, labels.names().len());
    if decision.class >= classes || decision.scores.len() != classes {
        return Err(Error::Mismatch(format!("the classifier's answer does not fit the {classes} training classes")));
    }
    Ok((decision.class, decision.scores))
}

impl Fold<'_> {
    /// The class that `classifier` gives each test sample.
    pub(crate) fn predict(
        &self,
        classifier: &dyn FittedClassifier,
        metric: &Metric,
        monitor: &dyn Monitor,
    ) -> Result<Labels, Error> {
        let labels = &self.train.labels;
        let answer = |_, row: &[f64]| Ok(&labels.names()[classify(classifier, labels, row)?.0]);
        Ok(Labels::new(self.train.map(&self.test, metric, monitor, answer)?))
    }

    /// How many test samples the plan's classifier recognises under `metric`.
    pub(crate) fn score(&self, plan: &Plan, metric: &Metric, monitor: &dyn Monitor) -> Result<usize, Error> {
        let predicted = self.predict(&*self.train.fit_classifier(plan, metric, monitor)?.0, metric, monitor)?;
        Ok(predicted.iter().zip(self.truth.iter()).filter(|(predicted, truth)| predicted == truth).count())
    }
}
