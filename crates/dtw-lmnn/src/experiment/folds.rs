//! Runs a job on each split, aligning as seldom as is sound.

use std::collections::BTreeSet;

use dtw_lmnn_core::{Labels, Monitor, Recording, Series, Silent, Step, Warning, WarningKind};
use dtw_lmnn_features::prepare::{Preparer, inspect};
use dtw_lmnn_knn::{Protocol, Split};

use super::Experiment;
use crate::aligned::{Aligned, is_dense};
use crate::cohort::{Cohort, Raw};
use crate::progress::{report, run_each};
use crate::store::{Store, prepare};
use crate::subset::{Fold, Queries, Subset};
use crate::{Data, DtwLmnn, Error, learn::warn_of_small_classes, settings::Plan};

/// Labelled samples and their splits, which all methods share.
pub(super) struct Design {
    pub(super) cohort: Cohort,
    pub(super) protocol: Protocol,
    pub(super) splits: Vec<Split>,
}

impl Design {
    pub(super) fn new(
        experiment: &Experiment,
        first: &DtwLmnn,
        data: Data<'_>,
        test: Option<Data<'_>>,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let mut cohort = Cohort::for_training(data, &first.preparation, monitor)?;
        cohort.groups = cohort.groups.filter(|_| experiment.groups);
        let (protocol, splits) = match test {
            None => experiment.splitter.split(&cohort.labels, cohort.groups.as_ref())?,
            Some(test) => {
                let training = cohort.labels.len();
                cohort = followed_by(cohort, Cohort::new(test)?, first, monitor)?;
                (Protocol::FixedTest, vec![Split::new(cohort.labels.len(), |sample| sample >= training)])
            }
        };
        let design = Self { cohort, protocol, splits };
        design.warn_of_unseen_classes(monitor);
        if let Raw::Recordings(recordings) = &design.cohort.raw {
            // A recording that is tested against its own copy flatters every method.
            let warnings = inspect(recordings).warnings.into_iter();
            warnings.filter(|warning| warning.kind == WarningKind::Duplicate).for_each(|warning| monitor.warn(warning));
        }
        Ok(design)
    }

    /// The names that occur on the test side of a split and, as `trained` says, do or do not on its training side.
    fn tested<'a>(&self, names: &'a Labels, trained: bool) -> Vec<&'a str> {
        let mut found = BTreeSet::new();
        for split in &self.splits {
            let known: BTreeSet<usize> = split.train.iter().map(|&sample| names.ids()[sample]).collect();
            found.extend(
                split.test.iter().map(|&sample| names.ids()[sample]).filter(|id| known.contains(id) == trained),
            );
        }
        found.into_iter().map(|id| names.names()[id].as_str()).collect()
    }

    fn warn_of_unseen_classes(&self, monitor: &dyn Monitor) {
        if let unseen @ [_, ..] = &self.tested(&self.cohort.labels, false)[..] {
            let message = format!(
                "these classes are tested where the training set lacks them, and cannot be recognised there: {}",
                unseen.join(", ")
            );
            monitor.warn(Warning::new(WarningKind::UnseenClass, message));
        }
        if let Some(shared @ [_, ..]) = self.cohort.groups.as_ref().map(|groups| self.tested(groups, true)).as_deref() {
            let message = format!("these groups are in both the training set and the test set: {}", shared.join(", "));
            monitor.warn(Warning::new(WarningKind::Groups, message));
        }
    }

    /// The plan for every split: a channel that preparation drops for its gaps is dropped from all of them.
    pub(super) fn settle(&self, plan: &Plan) -> Result<Plan, Error> {
        let Raw::Recordings(recordings) = &self.cohort.raw else { return Ok(plan.clone()) };
        let preparation = plan.preparation.settle(recordings)?;
        Ok(plan.changed(|given| given.with_preparation(preparation)))
    }

    /// The result of `job` on each split, in order. It is also told the split's index.
    pub(super) fn run<T: Send>(
        &self,
        plan: &Plan,
        monitor: &dyn Monitor,
        job: impl Fn(usize, &Fold<'_>, &dyn Monitor) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.run_and(plan, monitor, job, |_| Ok(()))
    }

    /// Like [`run`](Self::run). `then` is shown all samples as one training set, if and while they are aligned together.
    pub(super) fn run_and<T: Send>(
        &self,
        plan: &Plan,
        monitor: &dyn Monitor,
        job: impl Fn(usize, &Fold<'_>, &dyn Monitor) -> Result<T, Error> + Sync,
        mut then: impl FnMut(&Subset<'_>) -> Result<(), Error>,
    ) -> Result<Vec<T>, Error> {
        let Cohort { raw, labels, groups } = &self.cohort;
        warn_of_small_classes(plan, self.splits.iter().map(|split| labels.select(&split.train)), monitor);
        let all: Vec<usize> = (0..self.splits.len()).collect();
        let apart = |&at: &usize, monitor: &dyn Monitor| {
            let [train, test] =
                [&self.splits[at].train, &self.splits[at].test].map(|samples| self.cohort.select(samples));
            let store = Store::fit(plan, &train.raw)?;
            let queries = Queries::Apart(store.encode(&test.raw)?);
            let aligned = Aligned::for_learning(plan, store, &train.labels, monitor)?;
            job(
                at,
                &Fold { train: Subset::all(&aligned, train.labels, train.groups), test: queries, truth: test.labels },
                monitor,
            )
        };
        let Raw::Recordings(recordings) = raw else { return run_each(&all, Step::Validating, monitor, apart) };
        let reusable =
            self.protocol != Protocol::FixedTest && !plan.maps()?.iter().any(|map| map.depends_on_training());
        let mut results = Vec::new();
        for (preparer, splits) in if reusable { self.by_preparation(plan, recordings, monitor)? } else { Vec::new() } {
            let store = Store::with_preparer(plan, preparer, recordings)?;
            if !is_dense(plan, store.len(), store.features()) {
                break;
            }
            let aligned = Aligned::dense(plan, store, monitor)?;
            let whole = Subset::all(&aligned, labels.clone(), groups.clone());
            let within = |&at: &usize, monitor: &dyn Monitor| {
                Ok((at, job(at, &whole.fold(&self.splits[at].train, &self.splits[at].test), monitor)?))
            };
            results.extend(run_each(&splits, Step::Validating, monitor, within)?);
            then(&whole)?;
        }
        // These align on their own, which is parallel and large, so they take turns.
        let done: BTreeSet<usize> = results.iter().map(|(at, _)| *at).collect();
        for at in all.into_iter().filter(|at| !done.contains(at)) {
            results.push((at, apart(&at, monitor)?));
        }
        results.sort_unstable_by_key(|(at, _)| *at);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Fits preparation to each training set, and gathers the splits for which it gives the same series; commonest first.
    fn by_preparation(
        &self,
        plan: &Plan,
        recordings: &[Recording],
        monitor: &dyn Monitor,
    ) -> Result<Vec<(Preparer, Vec<usize>)>, Error> {
        let mut kinds: Vec<(Vec<Preparer>, Vec<Series>, Vec<usize>)> = Vec::new();
        for (at, split) in self.splits.iter().enumerate() {
            let training: Vec<Recording> = split.train.iter().map(|&sample| recordings[sample].clone()).collect();
            let preparer = plan.preparation.fit(&training, &Silent)?;
            report(monitor, Step::Validating, 0, self.splits.len())?;
            if let Some((_, _, splits)) = kinds.iter_mut().find(|(known, _, _)| known.contains(&preparer)) {
                splits.push(at);
                continue;
            }
            let series = prepare(&preparer, recordings)?;
            match kinds.iter_mut().find(|(_, known, _)| *known == series) {
                Some((preparers, _, splits)) => {
                    preparers.push(preparer);
                    splits.push(at);
                }
                None => kinds.push((vec![preparer], series, vec![at])),
            }
        }
        kinds.sort_by_key(|(_, _, splits)| std::cmp::Reverse(splits.len()));
        Ok(kinds.into_iter().map(|(mut preparers, _, splits)| (preparers.swap_remove(0), splits)).collect())
    }
}

/// The training samples, then the test samples that preparation does not drop.
fn followed_by(train: Cohort, mut test: Cohort, settings: &DtwLmnn, monitor: &dyn Monitor) -> Result<Cohort, Error> {
    if let Raw::Recordings(recordings) = &train.raw {
        let (given, preparer) = (test.labels.len(), settings.preparation.fit(recordings, &Silent)?);
        test = test.without_dropped(&preparer)?;
        if let Raw::Recordings(recordings) = &test.raw {
            preparer.review(recordings, monitor);
        }
        if test.labels.len() < given {
            let message =
                format!("{} of the {given} test recordings are left out for their gaps", given - test.labels.len());
            monitor.warn(Warning::new(WarningKind::Gaps, message));
        }
    }
    let raw = match (&train.raw, &test.raw) {
        (Raw::Recordings(train), Raw::Recordings(test)) => Raw::Recordings([&train[..], test].concat()),
        (Raw::Vectors(train), Raw::Vectors(test)) => Raw::Vectors(train.join(&train.conform(test)?)),
        _ => return Err(Error::Mismatch("the training and test sets must both be recordings, or both tables".into())),
    };
    let test_groups = test.groups.unwrap_or_else(|| Labels::new(test.labels.iter().map(|_| "the test set")));
    let groups = train.groups.map(|groups| Labels::new(groups.iter().chain(test_groups.iter())));
    Ok(Cohort { raw, labels: Labels::new(train.labels.iter().chain(test.labels.iter())), groups })
}
