use std::{cmp::Reverse, fmt};

use dtw_lmnn_core::{Labels, Target};
use rand::{rngs::Xoshiro256PlusPlus, seq::SliceRandom};
use serde::Serialize;

use crate::{Error, check_count, group_classes, shuffle::generator};

const MAX_REPEATS: usize = 10_000;
/// The most samples in all splits together: 400 MB of indexes.
const MAX_PLACES: usize = 50_000_000;

/// The samples to train on and those to test, each in ascending order.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The training samples.
    pub train: Vec<usize>,
    /// The test samples.
    pub test: Vec<usize>,
}

impl Split {
    /// Splits `samples` samples by a test of each index.
    pub fn new(samples: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..samples).partition(|&sample| is_test(sample));
        Self { train, test }
    }

    /// A split of your own, of indexes below `samples`. They may come in any order, and need not cover all samples.
    ///
    /// # Errors
    /// If a list is empty, or an index is past the end, repeated, or in both lists.
    pub fn from_indexes(samples: usize, mut train: Vec<usize>, mut test: Vec<usize>) -> Result<Self, Error> {
        train.sort_unstable();
        test.sort_unstable();
        let split = Self { train, test };
        split.check(samples).map(|()| split)
    }

    /// Checks that it is a split of `samples` samples, as [`from_indexes`](Self::from_indexes) would make.
    ///
    /// # Errors
    /// As for `from_indexes`, or if a list is out of order.
    pub fn check(&self, samples: usize) -> Result<(), Error> {
        for (part, list) in [("training", &self.train), ("test", &self.test)] {
            let fault = match (list.last(), list.windows(2).find(|two| two[0] >= two[1])) {
                (None, _) => "is empty".into(),
                (_, Some(two)) if two[0] == two[1] => format!("repeats index {}", two[0]),
                (_, Some(two)) => format!("has index {} before {}", two[0], two[1]),
                (Some(&last), _) if last >= samples => format!("has index {last}, but there are {samples} samples"),
                _ => continue,
            };
            return Err(Error::Input(format!("a split's {part} set {fault}")));
        }
        match self.test.iter().find(|index| self.train.binary_search(index).is_ok()) {
            Some(index) => Err(Error::Input(format!("a split has index {index} in both its training and test sets"))),
            None => Ok(()),
        }
    }
}

/// How samples were split. It prints as a phrase.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Protocol {
    /// Stratified cross-validation.
    #[non_exhaustive]
    Folds {
        /// The folds of each repeat.
        folds: usize,
        /// The repeats.
        repeats: usize,
        /// Whether groups were kept apart.
        grouped: bool,
    },
    /// Each group was the test set once.
    #[non_exhaustive]
    LeaveOneGroupOut {
        /// The number of groups.
        groups: usize,
    },
    /// Stratified random splits.
    #[non_exhaustive]
    Holdout {
        /// The share of samples, or of groups, that each split tests.
        share: f64,
        /// The number of splits.
        repeats: usize,
        /// Whether groups were kept apart.
        grouped: bool,
    },
    /// The user gave the test set.
    FixedTest,
    /// The user gave the splits.
    Given {
        /// The number of splits.
        splits: usize,
    },
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let apart = |grouped| if grouped { ", groups kept apart" } else { "" };
        match *self {
            Self::Folds { folds, repeats, grouped } => {
                write!(f, "{repeats} × stratified {folds}-fold cross-validation{}", apart(grouped))
            }
            Self::LeaveOneGroupOut { groups } => write!(f, "leave-one-group-out over {groups} groups"),
            Self::Holdout { share, repeats, grouped } => {
                write!(f, "{repeats} × a random split that holds out {}%{}", (share * 100.0) as f32, apart(grouped))
            }
            Self::FixedTest => f.write_str("a fixed test set"),
            Self::Given { splits: 1 } => f.write_str("a given split"),
            Self::Given { splits } => write!(f, "{splits} given splits"),
        }
    }
}

dtw_lmnn_core::settings! {
    /// Makes seeded splits that share out the target's [strata](Target::strata). The default is 10 folds, once.
    ///
    /// Splits depend on the order of the samples, and never on the names of classes or groups.
    #[derive(Debug, Clone, Copy, PartialEq)]
    pub struct Splitter {
        /// Makes one random split a repeat, which tests this share of the samples, or of the groups.
        holdout: Option<f64> = None, with_holdout(share: f64) => Some(share);
        /// Repeats with fresh shuffles, up to 10,000 times. Leaving one sample or group out runs once.
        repeats: usize = 1, with_repeats(repeats: usize) => repeats;
        /// Sets the seed; 0 by default.
        seed: u64 = 0, with_seed(seed: u64) => seed;

        ..
        folds: usize = 10;
    }
}

impl Splitter {
    /// Cross-validates over this many folds; at least 2. More folds than samples leave one sample out.
    pub fn with_folds(self, folds: usize) -> Self {
        Self { folds, holdout: None, ..self }
    }

    /// Splits the samples, keeping `groups` apart. With no more groups than folds, it leaves one group out.
    ///
    /// # Errors
    /// If a setting is out of range, there are fewer than two samples or groups, or splits × samples passes 50 million.
    pub fn split(&self, target: &impl Target, groups: Option<&Labels>) -> Result<(Protocol, Vec<Split>), Error> {
        self.deal(&target.strata(), groups.unwrap_or(&Labels::new(0..target.samples())), groups.is_some())
    }

    /// Splits samples that have no groups. Those that share a label in `copies` stay together.
    ///
    /// # Errors
    /// As [`split`](Self::split).
    pub fn split_with_copies(&self, target: &impl Target, copies: &Labels) -> Result<(Protocol, Vec<Split>), Error> {
        self.deal(&target.strata(), copies, false)
    }

    fn deal(&self, labels: &Labels, units: &Labels, grouped: bool) -> Result<(Protocol, Vec<Split>), Error> {
        self.validate()?;
        let units = Units::new(labels, units, if grouped { "groups" } else { "different samples" })?;
        let count = units.members.len();
        // Leaving one out gives the same splits each time, and counting them again would only fake certainty.
        let repeats = if self.holdout.is_none() && count <= self.folds { 1 } else { self.repeats };
        let splits = repeats.saturating_mul(if self.holdout.is_some() { 1 } else { self.folds.min(count) });
        if splits.saturating_mul(labels.len()) > MAX_PLACES {
            let job = format!("{splits} splits of {} samples", labels.len());
            return Err(Error::Setting(format!(
                "{job} pass the limit of {MAX_PLACES} in all; use fewer folds or repeats"
            )));
        }
        let orders = (0..repeats as u64).map(|repeat| units.shuffled(&mut generator(self.seed, repeat)));
        let split = |folds: &[usize], fold| Split::new(labels.len(), |sample| folds[units.of_sample[sample]] == fold);
        if let Some(share) = self.holdout {
            let splits = orders.map(|order| split(&hold_out(&order, share), 1)).collect();
            return Ok((Protocol::Holdout { share, repeats, grouped }, splits));
        }
        if grouped && count <= self.folds {
            let own: Vec<usize> = (0..count).collect();
            return Ok((Protocol::LeaveOneGroupOut { groups: count }, own.iter().map(|&g| split(&own, g)).collect()));
        }
        let folds = self.folds.min(count);
        let assignments = orders.map(|order| units.assign(order, folds));
        let splits = assignments.flat_map(|assigned| (0..folds).map(move |fold| split(&assigned, fold))).collect();
        Ok((Protocol::Folds { folds, repeats, grouped }, splits))
    }

    fn validate(&self) -> Result<(), Error> {
        let fault = match self.holdout {
            Some(share) if !(share > 0.0 && share < 1.0) => {
                format!("the holdout must lie between 0 and 1, not {share}")
            }
            _ if self.folds < 2 => format!("there must be at least 2 folds, not {}", self.folds),
            _ if !(1..=MAX_REPEATS).contains(&self.repeats) => {
                format!("there must be 1 to {MAX_REPEATS} repeats, not {}", self.repeats)
            }
            _ => return Ok(()),
        };
        Err(Error::Setting(fault))
    }
}

/// What is dealt to folds as a whole: groups, or else samples with their copies.
struct Units<'a> {
    labels: &'a Labels,
    members: Vec<Vec<usize>>,
    of_sample: Vec<usize>,
    /// Each unit's class, when all have a single one.
    classes: Option<Labels>,
}

impl<'a> Units<'a> {
    fn new(labels: &'a Labels, units: &Labels, what: &str) -> Result<Self, Error> {
        check_count(what, labels.len(), units.len())?;
        if units.names().len() < 2 {
            return Err(Error::Input(format!("splitting needs at least 2 {what}, not {}", units.names().len())));
        }
        let classes = group_classes(labels, units);
        Ok(Self { labels, members: units.members(), of_sample: units.ids().to_vec(), classes })
    }

    /// The units in random order, but class by class when each has one.
    fn shuffled(&self, generator: &mut Xoshiro256PlusPlus) -> Vec<usize> {
        let mut strata = self.classes.as_ref().map_or_else(|| vec![(0..self.members.len()).collect()], Labels::members);
        strata.iter_mut().for_each(|stratum| stratum.shuffle(generator));
        strata.concat()
    }

    /// Each unit's fold.
    fn assign(&self, mut order: Vec<usize>, folds: usize) -> Vec<usize> {
        let mut assigned = vec![0; order.len()];
        if self.classes.is_some() {
            // Dealing on across classes keeps both the folds' sizes and each class's counts within one of even.
            order.iter().enumerate().for_each(|(turn, &unit)| assigned[unit] = turn % folds);
            return assigned;
        }
        // Mixed groups go, largest first, to the fold that holds the least of their classes.
        order.sort_by_key(|&unit| Reverse(self.members[unit].len()));
        let mut counts = vec![vec![0_u64; self.labels.names().len()]; folds];
        for unit in order {
            let classes = || self.members[unit].iter().map(|&sample| self.labels.ids()[sample]);
            let load = |held: &[u64]| (classes().map(|class| held[class]).sum::<u64>(), held.iter().sum::<u64>());
            assigned[unit] = (0..folds).min_by_key(|&fold| load(&counts[fold])).unwrap_or(0);
            classes().for_each(|class| counts[assigned[unit]][class] += 1);
        }
        assigned
    }
}

/// Marks with 1 the units to test. They are spaced evenly along `order`, which gives each class its share.
fn hold_out(order: &[usize], share: f64) -> Vec<usize> {
    let count = order.len();
    let tested = ((share * count as f64).round() as usize).clamp(1, count - 1);
    let mut assigned = vec![0; count];
    for turn in 0..tested as u64 {
        assigned[order[((2 * turn + 1) * count as u64 / (2 * tested as u64)) as usize]] = 1;
    }
    assigned
}
