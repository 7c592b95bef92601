//! Adds and removes examples, keeping the metric.

use std::{collections::HashSet, sync::Arc};

use dtw_lmnn_core::Labels;
use dtw_lmnn_knn::{KernelRidge, Knn, Training};

use super::{Examples, Model};
use crate::cohort::{Cohort, check_classes};
use crate::memory::{self, floats};
use crate::store::{Store, pairs_among};
use crate::{Data, Error, index::Index, settings::knn_in_place_of_kernel};

impl Model {
    /// A model that also knows these labelled samples, of old classes or new ones. The metric is not learned again;
    /// the classifier and the rejection thresholds follow.
    ///
    /// A new class with fewer examples than k, three, or half the mean class, wins whenever one of them is the nearest,
    /// whatever the classifier's scores. Past 3,000 examples, kNN takes over from kernel ridge.
    /// To learn again from this metric, see [`with_warm_start`](crate::DtwLmnn::with_warm_start).
    ///
    /// # Errors
    /// If a sample has no label or cannot be prepared, or the classifier cannot be refitted.
    pub fn add<'a>(&self, data: impl Into<Data<'a>>) -> Result<Self, Error> {
        let data = data.into();
        let (new, old, encoded) = (Cohort::new(data)?, &self.examples, self.encode(data)?);
        let (first, store) = (self.store.len(), self.store.join(&encoded)?);
        memory::check(None, &[(floats(&[2, encoded.len(), store.len()]), "add fewer samples at a time")])?;
        let index = Index::new(&store, self.metric())?;
        let rows = index.map(&encoded, &*self.monitor, |_, row| Ok(row.to_vec()))?;

        // Where the model has groups, a sample without one is a group of its own.
        let group_of = |at: usize| new.groups.as_ref().and_then(|groups| groups.get(at)).unwrap_or(encoded.name(at));
        let earlier = rows.iter().enumerate().flat_map(|(at, row)| &row[..first + at]);
        let mut examples = Examples {
            labels: Labels::new(old.labels.iter().chain(new.labels.iter())),
            groups: old.groups.as_ref().map(|groups| Labels::new(groups.iter().chain((0..rows.len()).map(group_of)))),
            added: old.added.iter().copied().chain(rows.iter().map(|_| true)).collect(),
            distances: old.distances.as_ref().map(|distances| distances.iter().chain(earlier).copied().collect()),
            calibration: None,
        };
        let mut calibration = old.calibration.clone();
        calibration.iter_mut().for_each(|calibration| calibration.add(&examples, &rows));
        examples.calibration = calibration;
        self.with_examples(store, index, examples)
    }

    /// A model without the examples of these names, as [`examples`](Self::examples) gives them.
    ///
    /// Where added examples share a name with earlier ones, as the rows of two tables may, only the added ones go.
    ///
    /// # Errors
    /// If a name is unknown, fewer than two classes would remain, or the classifier cannot be refitted.
    pub fn remove_examples(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let names = known("example", names, self.examples().collect())?;
        let added: HashSet<&str> =
            self.examples().zip(&self.examples.added).filter(|(_, added)| **added).map(|(name, _)| name).collect();
        self.without(|at| {
            let name = self.store.name(at);
            names.contains(name) && (self.examples.added[at] || !added.contains(name))
        })
    }

    /// A model without any example of these classes.
    ///
    /// # Errors
    /// As [`remove_examples`](Self::remove_examples).
    pub fn remove_classes(&self, classes: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let classes = known("class", classes, self.labels().names().iter().map(String::as_str).collect())?;
        self.without(|at| self.labels().get(at).is_some_and(|class| classes.contains(class)))
    }

    fn without(&self, goes: impl Fn(usize) -> bool) -> Result<Self, Error> {
        let (old, kept): (_, Vec<usize>) = (&self.examples, (0..self.store.len()).filter(|&at| !goes(at)).collect());
        let labels = old.labels.select(&kept);
        check_classes(&labels)?;
        let pairs =
            || kept.iter().enumerate().flat_map(|(place, &i)| kept[..place].iter().map(move |&j| pairs_among(i) + j));
        let examples = Examples {
            labels,
            groups: old.groups.as_ref().map(|groups| groups.select(&kept)),
            added: kept.iter().map(|&at| old.added[at]).collect(),
            distances: old.distances.as_ref().map(|distances| pairs().map(|pair| distances[pair]).collect()),
            calibration: old.calibration.as_ref().map(|calibration| calibration.select(&kept)),
        };
        let store = self.store.select(&kept);
        let index = Index::new(&store, self.metric())?;
        self.with_examples(store, index, examples)
    }

    fn with_examples(&self, store: Store, index: Index, mut examples: Examples) -> Result<Self, Error> {
        let (mut learning, mut classifier) = (self.learning.clone(), self.classifier.clone());
        if learning.settings.classifier.as_deref() == Some(KernelRidge::ID) && store.len() > KernelRidge::MAX_SAMPLES {
            classifier =
                knn_in_place_of_kernel(learning.settings.k, &*self.monitor)?.fit(&Training::new(&examples.labels))?;
            (learning.settings.classifier, examples.distances) = (Some(Knn::ID.into()), None);
        }
        let distances = || {
            examples
                .distances
                .clone()
                .ok_or_else(|| "the classifier asks for distances that its first fit did not use".into())
        };
        let training = Training::new(&examples.labels).with_groups(examples.groups.as_ref())?;
        let classifier = classifier.refit(&training.with_distances(&distances).with_monitor(&*self.monitor))?;
        let monitor = self.monitor.clone();
        let model = Self { store, monitor, index: Arc::new(index), classifier, examples, learning, rejection: None };
        model.with_rejection(self.rejection.as_ref().map_or(0.0, |thresholds| thresholds.share))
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
