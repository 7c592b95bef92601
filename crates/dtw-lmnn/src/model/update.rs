//! Adds and removes examples, keeping the metric.

use std::{collections::HashSet, sync::Arc};

use dtw_lmnn_core::{Labels, Setting, hint};
use dtw_lmnn_knn::{Classifier, Knn, Training};
use dtw_lmnn_ridge::{KernelRidge, choose_landmarks};

use super::{Archive, Model};
use crate::data::{Data, LabelledData, PreparedSamples, check_classes};
use crate::order::{evenly, pairs_among, pick};
use crate::pairs::INNER_TESTS;
use crate::params::{Amount, auto_landmarks, knn_in_place_of_ridge};
use crate::predict::{Examples, ReferenceSet};
use crate::train::{KnownExamples, TrainedClassifier, with_first_of_each_class};
use crate::{Error, memory};

impl Archive {
    /// Only the `kept` examples, which ascend.
    pub(super) fn select(&self, kept: &[usize]) -> Self {
        let (old, labels) = (&self.examples, self.examples.labels.select(kept));
        let pairs =
            || kept.iter().enumerate().flat_map(|(place, &i)| kept[..place].iter().map(move |&j| pairs_among(i) + j));
        let surviving = |landmarks: &[usize]| landmarks.iter().filter_map(|at| kept.binary_search(at).ok()).collect();
        let examples = Examples {
            landmarks: old.landmarks.as_deref().map(|all| with_first_of_each_class(surviving(all), &labels)),
            labels,
            groups: old.groups.as_ref().map(|groups| groups.select(kept)),
            added: pick(&old.added, kept),
            calibration: old.calibration.as_ref().map(|calibration| calibration.select(kept)),
        };
        let distances = self.distances.as_ref().map(|old| pairs().map(|pair| old[pair]).collect());
        Self { samples: self.samples.select(kept), examples, distances }
    }
}

impl Model {
    /// A model that also knows these labelled samples, of old classes or new ones. The metric is not learned again;
    /// the classifier and the rejection thresholds follow.
    ///
    /// A model of templates gets further ones, and their class wins whenever one of them is the nearest. In any other
    /// model, a new class with fewer examples than k, three, or half the mean class, wins whenever one of them is the nearest,
    /// whatever the classifier's scores. Past 3,000 examples, kernel ridge moves to landmarks if they were left to
    /// [`Amount::Auto`], and otherwise gives way to kNN. With landmarks, every example is compared with them again.
    /// To learn again from this metric, see [`with_warm_start`](crate::DtwLmnn::with_warm_start).
    ///
    /// # Errors
    /// If a sample has no label or cannot be prepared, or the classifier cannot be refitted.
    pub fn add<'a>(&self, data: impl Into<Data<'a>>) -> Result<Self, Error> {
        let data = data.into();
        let (new, old, series) = (LabelledData::new(data)?, &self.archive.examples, self.prepare(data)?);
        let samples = self.archive.samples.with_series([&self.archive.samples.series[..], &series].concat());
        let labels = Labels::new(old.labels.iter().chain(new.labels.iter()));
        // Where the model has groups, a sample without one is a group of its own.
        let group_of = |at: usize| new.groups.as_ref().and_then(|groups| groups.get(at)).unwrap_or(series[at].name());
        let groups =
            old.groups.as_ref().map(|groups| Labels::new(groups.iter().chain((0..series.len()).map(group_of))));
        let added = [old.added.clone(), vec![true; series.len()]].concat();
        if let Some(own) = self.predictor.by_templates() {
            let examples = Examples { added, ..Examples::new(labels, groups) };
            return self.add_templates(own, &series, &new.labels, Archive { samples, examples, distances: None });
        }
        let landmarks = self.landmarks_after_adding(&labels, groups.as_ref())?;
        let mut examples = Examples { labels, groups, added, landmarks, calibration: None };

        let compared = examples.compared();
        memory::check(memory::floats(&[2, series.len(), compared.len()]), hint!["add fewer samples at a time"])?;
        let reference = ReferenceSet::new(&samples.select(&compared), self.metric())?;
        let rows = reference.rows(&series, &*self.monitor)?;
        if let Some(mut calibration) = old.calibration.clone() {
            let (labels, groups) = (&examples.labels, examples.groups.as_ref());
            let known = KnownExamples { labels, groups, is_added: &examples.added, compared: &compared };
            if old.landmarks.is_none() && examples.landmarks.is_some() {
                // The old probes were compared with every example, and queries no longer are.
                let added: Vec<usize> = (0..labels.len()).filter(|&at| examples.added[at]).collect();
                let probes = pick(&added, &evenly(added.len(), INNER_TESTS));
                calibration.probes.clear();
                calibration.add_probes(
                    &known,
                    &probes,
                    &reference.rows(&pick(&samples.series, &probes), &*self.monitor)?,
                );
            } else {
                let new: Vec<usize> = (old.labels.len()..labels.len()).collect();
                calibration.meet(&known, &new, &rows);
                calibration.add_probes(&known, &new, &rows);
            }
            examples.calibration = Some(calibration);
        }
        let to_earlier = rows.iter().enumerate().flat_map(|(at, row)| &row[..old.labels.len() + at]);
        let distances = self.archive.distances.as_ref().filter(|_| examples.landmarks.is_none());
        let distances = distances.map(|old| old.iter().chain(to_earlier).copied().collect());
        self.with_examples(samples, examples, distances)
    }

    /// The old landmarks stay. A new example joins them if a fresh choice among all examples picks it, or if the
    /// classifier would otherwise never see it.
    fn landmarks_after_adding(&self, labels: &Labels, groups: Option<&Labels>) -> Result<Option<Vec<usize>>, Error> {
        let asked = self.params().and_then(|params| params.landmarks);
        let count =
            if let Some(Amount::Count(count)) = asked { count } else { auto_landmarks(labels, self.settings().k) };
        let outgrown = labels.len() > KernelRidge::MAX_SAMPLES && asked.is_some_and(|asked| asked != Amount::All);
        let chosen = match self.landmarks() {
            Some(old) if !self.uses_ridge() => old.iter().copied().chain(self.labels().len()..labels.len()).collect(),
            Some(old) => {
                let new = choose_landmarks(labels, groups, count)?.into_iter().filter(|&at| at >= self.labels().len());
                old.iter().copied().chain(new).collect()
            }
            None if outgrown && self.uses_ridge() => choose_landmarks(labels, groups, count)?,
            None => return Ok(None),
        };
        Ok(Some(with_first_of_each_class(chosen, labels)))
    }

    fn uses_ridge(&self) -> bool {
        self.settings().classifier.as_deref() == Some(KernelRidge::ID)
    }

    /// A model without the examples of these names, as [`examples`](Self::examples) gives them.
    ///
    /// Templates that they were part of are made again.
    /// Where added examples share a name with earlier ones, as the rows of two tables may, only the added ones go.
    ///
    /// # Errors
    /// If a name is unknown, fewer than two classes would remain, or the classifier cannot be refitted.
    pub fn remove_examples(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        self.check_examples()?;
        let names = known("example", names, self.examples().collect())?;
        let added: HashSet<&str> = self
            .examples()
            .zip(&self.archive.examples.added)
            .filter(|(_, added)| **added)
            .map(|(name, _)| name)
            .collect();
        self.without(|at| {
            let name = self.archive.samples.series[at].name();
            names.contains(name) && (self.archive.examples.added[at] || !added.contains(name))
        })
    }

    /// A model without any example of these classes.
    ///
    /// # Errors
    /// As [`remove_examples`](Self::remove_examples).
    pub fn remove_classes(&self, classes: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let classes = known("class", classes, self.labels().names().iter().map(String::as_str).collect())?;
        if let Some(own) = self.predictor.by_templates() {
            return self.remove_templates(own, &classes);
        }
        self.without(|at| self.labels().get(at).is_some_and(|class| classes.contains(class)))
    }

    fn without(&self, goes: impl Fn(usize) -> bool) -> Result<Self, Error> {
        let kept: Vec<usize> = (0..self.labels().len()).filter(|&at| !goes(at)).collect();
        check_classes(&self.labels().select(&kept))?;
        if let Some(own) = self.predictor.by_templates() {
            return self.remake_templates(own, &kept);
        }
        let Archive { samples, examples, distances } = self.archive.select(&kept);
        self.with_examples(samples, examples, distances)
    }

    /// The same metric on other examples, given their condensed distances if the classifier uses those.
    fn with_examples(
        &self,
        samples: PreparedSamples,
        mut examples: Examples,
        distances: Option<Arc<[f64]>>,
    ) -> Result<Self, Error> {
        let (mut learning, monitor) = (self.learning.clone(), &*self.monitor);
        let classifier = match &examples.landmarks {
            Some(landmarks) if self.uses_ridge() => {
                let needed = memory::floats(&[examples.labels.len(), landmarks.len()]) / 2;
                memory::check(needed, hint!["train again with fewer ", Setting::Landmarks])?;
                let training = Training::new(&examples.labels).with_groups(examples.groups.as_ref())?;
                TrainedClassifier::on_landmarks(&samples, &training.with_monitor(monitor), landmarks, self.metric())?
            }
            None if self.uses_ridge() && examples.labels.len() > KernelRidge::MAX_SAMPLES => {
                learning.settings.classifier = Some(Knn::ID.into());
                // The ridge's temperature says nothing of votes.
                examples.calibration.iter_mut().for_each(|calibration| calibration.temperature = None);
                let knn = knn_in_place_of_ridge(learning.settings.k, monitor)?;
                TrainedClassifier { fitted: knn.fit(&Training::new(&examples.labels))?, distances: None }
            }
            _ => self.refit_classifier(&samples, &examples, distances)?,
        };
        learning.settings.landmarks = examples.landmarks.as_ref().map(Vec::len);
        let archive = Archive { samples, examples, distances: classifier.distances };
        let model = Self::by_examples(archive, self.metric(), classifier.fitted, learning)?;
        model.with_monitor(self.monitor.clone()).with_rejection(self.rejection())
    }

    /// The same kind of classifier on the compared examples. Distances that were not kept are computed if it asks.
    fn refit_classifier(
        &self,
        samples: &PreparedSamples,
        examples: &Examples,
        distances: Option<Arc<[f64]>>,
    ) -> Result<TrainedClassifier, Error> {
        let (compared, monitor) = (examples.compared(), &*self.monitor);
        let compute = || {
            let samples = samples.select(&compared);
            let to_earlier = |at: usize, row: &[f64]| Ok(row[..at].to_vec());
            Ok(ReferenceSet::new(&samples, self.metric())?.map(&samples.series, monitor, to_earlier)?.concat().into())
        };
        let give = || distances.clone().map_or_else(compute, Ok);
        let (labels, groups) =
            (examples.labels.select(&compared), examples.groups.as_ref().map(|all| all.select(&compared)));
        let training = Training::new(&labels).with_groups(groups.as_ref())?.with_distances(&give).with_monitor(monitor);
        let own = self.predictor.by_examples().ok_or(dtw_lmnn_knn::Error::NoRefit)?;
        Ok(TrainedClassifier { fitted: own.classifier.refit(&training)?, distances })
    }
}

/// The names as a set, if each is among `all`.
fn known(
    what: &'static str,
    names: impl IntoIterator<Item = impl AsRef<str>>,
    all: Vec<&str>,
) -> Result<HashSet<String>, Error> {
    let set: HashSet<&str> = all.iter().copied().collect();
    let check =
        |name: &str| if set.contains(name) { Ok(name.into()) } else { Err(Error::unknown(what, name, all.clone())) };
    names.into_iter().map(|name| check(name.as_ref())).collect()
}
