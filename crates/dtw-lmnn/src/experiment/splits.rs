//! The samples of an experiment and their splits, which all its methods share.

use std::collections::{BTreeSet, HashSet};

use dtw_lmnn_core::{Labels, Monitor, Setting, Silent, Target, Warning, WarningKind, hint, listed};
use dtw_lmnn_validation::{Protocol, Split, group_classes};

use super::Experiment;
use crate::data::{Data, FittedPreparation, LabelledData, Numbers, check_classes};
use crate::{Error, params::Resolved};

/// Where the test samples come from.
#[derive(Clone, Copy)]
pub(super) enum Testing<'a> {
    /// The experiment's own folds or holdouts.
    Drawn,
    /// A user's splits, which index the data as it was given.
    Given(&'a [Split]),
    TestSet(Data<'a>),
}

/// A kind of target that can be cross-validated.
pub(super) trait Evaluate: Target {
    /// The target of each sample.
    fn read(data: Data<'_>) -> Result<Self, Error>;

    /// These samples, then those of `other`.
    fn chain(&self, other: &Self) -> Self;
}

impl Evaluate for Labels {
    fn read(data: Data<'_>) -> Result<Self, Error> {
        data.labels()
    }

    fn chain(&self, other: &Self) -> Self {
        Self::new(self.iter().chain(other.iter()))
    }
}

impl Evaluate for Numbers {
    fn read(data: Data<'_>) -> Result<Self, Error> {
        data.numbers()
    }

    fn chain(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }
}

pub(super) struct SplitData<T = Labels> {
    /// The samples that every method can use, labelled by the target's strata.
    pub(super) data: LabelledData,
    /// A fixed test set, likewise. The splits and the target count its samples after those of `data`.
    pub(super) test_set: Option<LabelledData>,
    pub(super) target: T,
    pub(super) groups: Option<Labels>,
    /// What counts once in a test, and is never split: a group, or else a sample, with all copies of its samples.
    pub(super) units: Labels,
    pub(super) protocol: Protocol,
    pub(super) splits: Vec<Split>,
}

impl<T: Evaluate> SplitData<T> {
    pub(super) fn new(
        experiment: &Experiment,
        methods: &[Resolved],
        data: Data<'_>,
        testing: Testing<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (given, target) = read::<T>(data)?;
        let fit_each = |data: &LabelledData, monitor: &dyn Monitor| {
            let each = methods.iter().map(|method| FittedPreparation::new(&method.preparation, &data.raw, monitor));
            each.collect::<Result<Vec<_>, _>>()
        };
        let usable: Vec<_> = fit_each(&given, monitor)?.iter().map(|one| one.usable(&given, monitor)).collect();
        let kept = samples_where(&given, |at| usable.iter().all(|usable| usable[at]))?;
        check_classes(&given.labels.select(&kept))?;
        let mut data = given.select(&kept).without_a_single_group(monitor);
        let (mut target, mut test_set) = (target.select(&kept), None);
        if let Testing::TestSet(test) = testing {
            if test.is_table() != data.raw.recordings().is_empty() {
                return Err(Error::Mismatch(
                    "the training and test sets must both be recordings, or both tables".into(),
                ));
            }
            let (test, truth) = read::<T>(test)?;
            let usable = usable_tests(&test, &data, &fit_each(&data, &Silent)?, monitor)?;
            (target, test_set) = (target.chain(&truth.select(&usable)), Some(test.select(&usable)));
        }
        let copies = data.raw.copies(test_set.as_ref().map(|test| &test.raw));
        let count = copies.len() - copies.names().len();
        if count > 0 {
            let message = format!(
                "{count} of the {} samples are copies of others, and each counts as one with its original",
                copies.len()
            );
            monitor.warn(Warning::new(WarningKind::Duplicate, message));
        }
        let groups = groups_of(&data, test_set.as_ref()).filter(|_| experiment.groups);
        let named = groups.as_ref().filter(|_| test_set.as_ref().is_none_or(|test| test.groups.is_some()));
        let units = named.map_or_else(|| copies.clone(), |groups| groups.joined(&copies));

        let (protocol, splits) = match testing {
            Testing::Drawn if groups.is_some() => experiment.splitter.split(&target, Some(&units))?,
            Testing::Drawn => experiment.splitter.split_with_copies(&target, &copies)?,
            Testing::Given([]) => return Err(Error::setting("there must be at least one split")),
            Testing::Given(splits) => {
                let renumbered = |split: &Split| {
                    split.check(given.labels.len())?;
                    let places =
                        |side: &[usize]| Vec::from_iter(side.iter().filter_map(|at| kept.binary_search(at).ok()));
                    let train = places(&split.train);
                    let test = unseen(places(&split.test), &train, &copies, monitor)?;
                    Ok::<_, Error>(Split::from_indexes(kept.len(), train, test)?)
                };
                (Protocol::Given { splits: splits.len() }, splits.iter().map(renumbered).collect::<Result<_, _>>()?)
            }
            Testing::TestSet(_) => (Protocol::FixedTest, vec![Split::new(copies.len(), |sample| sample >= kept.len())]),
        };
        // Before a fixed test set, training keeps its groups as `fit` would.
        data.groups = data.groups.filter(|_| experiment.groups || test_set.is_some());
        let all = Self { data, test_set, target, groups, units, protocol, splits };
        all.check_flaws(monitor)?;
        Ok(all)
    }

    /// The groups, unless a fixed test set names none.
    pub(super) fn subjects(&self) -> Option<&Labels> {
        self.groups.as_ref().filter(|_| self.test_set.as_ref().is_none_or(|test| test.groups.is_some()))
    }

    /// The test samples of one split.
    pub(super) fn test_of(&self, split: usize) -> LabelledData {
        self.test_set.clone().unwrap_or_else(|| self.data.select(&self.splits[split].test))
    }

    /// The settings for every split: a channel that preparation drops for its gaps is dropped from all of them.
    pub(super) fn settle(&self, settings: &Resolved, monitor: &dyn Monitor) -> Result<Resolved, Error> {
        let mut settled = settings.clone();
        if !settings.method.takes_table() {
            settled.preparation = settings.preparation.settle(&self.recordings())?;
            if self.test_set.is_some()
                && settled.preparation != settings.preparation.settle(self.data.raw.recordings())?
            {
                let message = "channels are left out for gaps in the test set; a trained model would keep them";
                monitor.warn(Warning::new(WarningKind::Gaps, message));
            }
        }
        Ok(settled)
    }

    fn recordings(&self) -> Vec<dtw_lmnn_core::Recording> {
        [&self.data].into_iter().chain(&self.test_set).flat_map(|data| data.raw.recordings()).cloned().collect()
    }

    fn check_flaws(&self, monitor: &dyn Monitor) -> Result<(), Error> {
        if let Some(unseen @ [_, ..]) = self.target.classes().map(|classes| self.tested(classes, false)).as_deref() {
            let message = "these classes are tested where the training set lacks them, and cannot be recognised there";
            monitor.warn(Warning::new(WarningKind::UnseenClass, format!("{message}: {}", listed(unseen, 8))));
        }
        if let Some(shared @ [_, ..]) = self.groups.as_ref().map(|groups| self.tested(groups, true)).as_deref() {
            let message = format!("these groups are in both the training set and the test set: {}", listed(shared, 8));
            let groups = self.target.classes().zip(self.groups.as_ref());
            if groups.is_some_and(|(classes, groups)| group_classes(classes, groups).is_some())
                && self.test_set.as_ref().is_none_or(|test| test.groups.is_some())
            {
                let cause =
                    "; each has one class, so knowing the person gives the class away. Test on other people, or use ";
                return Err(Error::setting(hint![message, cause, Setting::MixGroups]));
            }
            monitor.warn(Warning::new(WarningKind::Groups, message));
        }
        Ok(())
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
}

/// The samples, labelled by the strata of their target, and that target.
fn read<T: Evaluate>(data: Data<'_>) -> Result<(LabelledData, T), Error> {
    let target = T::read(data)?;
    Ok((LabelledData::with_labels(data, target.strata().into_owned())?, target))
}

/// The group of each training sample and then of each test sample, unless neither set names any.
fn groups_of(data: &LabelledData, test: Option<&LabelledData>) -> Option<Labels> {
    let sets = [(data, "the training set")].into_iter().chain(test.map(|test| (test, "the test set")));
    let names = sets.flat_map(|(set, whole)| {
        (0..set.labels.len()).map(move |at| set.groups.as_ref().and_then(|groups| groups.get(at)).unwrap_or(whole))
    });
    (data.groups.is_some() || test.is_some_and(|test| test.groups.is_some())).then(|| Labels::of_groups(names))
}

/// The `test` samples that have no copy in `train`. One that has would flatter every method.
fn unseen(mut test: Vec<usize>, train: &[usize], copies: &Labels, monitor: &dyn Monitor) -> Result<Vec<usize>, Error> {
    let (trained, all): (HashSet<usize>, _) = (train.iter().map(|&at| copies.ids()[at]).collect(), test.len());
    test.retain(|&at| !trained.contains(&copies.ids()[at]));
    if test.is_empty() && all > 0 {
        return Err(Error::Mismatch(
            "every test sample is a copy of a training sample, so nothing is left to test".into(),
        ));
    }
    if test.len() < all {
        let message =
            format!("{} of the {all} test samples are copies of training samples, and are left out", all - test.len());
        monitor.warn(Warning::new(WarningKind::Duplicate, message));
    }
    Ok(test)
}

fn samples_where(data: &LabelledData, is_kept: impl Fn(usize) -> bool) -> Result<Vec<usize>, Error> {
    let kept: Vec<usize> = (0..data.labels.len()).filter(|&at| is_kept(at)).collect();
    if kept.is_empty() { Err(Error::NoSamples) } else { Ok(kept) }
}

/// The places of the `given` test samples that no preparation drops, and that are no copies of training samples.
fn usable_tests(
    given: &LabelledData,
    training: &LabelledData,
    preparations: &[FittedPreparation],
    monitor: &dyn Monitor,
) -> Result<Vec<usize>, Error> {
    let places = samples_where(given, |at| !preparations.iter().any(|one| one.drops(&given.raw, at)))?;
    let test = given.select(&places);
    preparations.iter().for_each(|preparation| preparation.review(&test.raw, monitor));
    let (all, dropped) = (given.labels.len(), given.labels.len() - test.labels.len());
    if dropped > 0 {
        let message = format!("{dropped} of the {all} test recordings are left out for their gaps");
        monitor.warn(Warning::new(WarningKind::Gaps, message));
    }
    let (copies, first) = (training.raw.copies(Some(&test.raw)), training.labels.len());
    let kept = unseen((first..copies.len()).collect(), &Vec::from_iter(0..first), &copies, monitor)?;
    Ok(kept.iter().map(|at| places[at - first]).collect())
}
