//! What `explain` measures on one fold. The test samples only ever score what the training samples chose.

use std::collections::{BTreeMap, BTreeSet};

use dtw_lmnn_core::{Channel, Metric, Monitor};
use dtw_lmnn_prepare::mirror;

use super::run::TestSet;
use crate::order::{normalised, ranking};
use crate::params::{Resolved, Selection};
use crate::train::{self, Fitted, Weights, count_right, fewest_keeping_accuracy, leave_one_out};
use crate::{Error, data::Layout, progress::NoWarnings};

/// One fold's measurements. Accuracies on the test samples are counts of right answers.
pub(super) struct FoldStudy {
    pub(super) layout: Layout,
    pub(super) weights: Weights,
    /// The live features, counted in channels that have all their views.
    pub(super) live_channels: f64,
    pub(super) spread_of_sizes: f64,
    pub(super) eigenvalues: Vec<f64>,
    pub(super) dims: usize,
    /// For each number of dimensions: the training accuracy, and the right answers.
    pub(super) dims_curve: Vec<(f64, usize)>,
    /// Under the regularised ranking and the unregularised one.
    pub(super) selections: [Curve; 2],
    /// For each selected joint: the right answers without it, and with its mirror.
    pub(super) joints: BTreeMap<String, (usize, Option<usize>)>,
}

/// The right answers for each number of channels, and the place on it that the training samples chose.
#[derive(Clone, Default)]
pub(super) struct Curve {
    pub(super) right: Vec<usize>,
    pub(super) chosen: usize,
}

impl Curve {
    pub(super) fn right_when_chosen(&self) -> usize {
        self.right[self.chosen]
    }
}

/// The points at which curves are measured.
pub(super) struct Sizes {
    pub(super) dims: Vec<usize>,
    pub(super) channels: Vec<usize>,
    /// The curves are measured on the first so many splits.
    pub(super) splits: usize,
}

pub(super) fn joint_of(channel: &Channel) -> &str {
    channel.joint().unwrap_or(channel.name())
}

/// The joint on the other side of the body.
pub(super) fn mirror_of<'a>(joint: &str, channels: &'a [Channel]) -> Option<&'a str> {
    let joints: Vec<&str> = channels.iter().map(joint_of).collect();
    mirror(joint, &joints).map(|at| joints[at])
}

/// The leave-one-out accuracy on the training samples, and the right answers on the test samples.
type Score = (f64, usize);

fn score(fitted: &Fitted, test: &TestSet<'_>, monitor: &dyn Monitor) -> Result<Score, Error> {
    Ok((fitted.training_accuracy(monitor)?, test.count_right(fitted, monitor)?))
}

/// Fits a fold again with some of its channels, each set of them once.
struct ChannelTrials<'a> {
    whole: &'a Fitted,
    test: &'a TestSet<'a>,
    monitor: NoWarnings<'a>,
    /// By the channels, and whether they were aligned alone.
    known: BTreeMap<(BTreeSet<usize>, bool), Score>,
}

impl ChannelTrials<'_> {
    /// With `alone`, this scores the model of these channels. Otherwise the others are only masked.
    fn score(&mut self, channels: BTreeSet<usize>, alone: bool) -> Result<Score, Error> {
        let (Fitted { settings, set, landmarks, .. }, monitor) = (self.whole, &self.monitor);
        let (all, list) = (set.pool.preparation.channels(), Vec::from_iter(channels.clone()));
        let masking_differs = list.len() < all.len() && (landmarks.is_some() || !set.pool.keeps_channels_apart());
        let realigns = (alone || settings.uses_templates()) && masking_differs;
        let key = (channels, realigns);
        if let Some(&score) = self.known.get(&key) {
            return Ok(score);
        }
        let score = if list.is_empty() {
            let members = set.labels.members().into_iter().rev().max_by_key(Vec::len);
            let commonest = members.and_then(|members| set.labels.get(members[0]));
            (0.0, self.test.truth().iter().filter(|&truth| Some(truth) == commonest).count())
        } else if realigns {
            let selection = Selection::Channels(list.iter().map(|&at| all[at].name().into()).collect());
            let settings = Resolved { selection, tuning: None, ..settings.unobserved() };
            score(&train::fit(&settings, &self.whole.all, monitor)?, self.test, monitor)?
        } else {
            score(&train::fit(&settings.for_trials(), &set.masked(&list), monitor)?, self.test, monitor)?
        };
        self.known.insert(key, score);
        Ok(score)
    }

    /// The curve of the leading channels of `order`.
    fn curve(&mut self, order: &[usize], sizes: &[usize]) -> Result<Curve, Error> {
        let leading = |size: usize| order.iter().copied().take(size).collect::<BTreeSet<usize>>();
        let chosen =
            fewest_keeping_accuracy(&self.whole.set, sizes, |size, alone| Ok(self.score(leading(size), alone)?.0))?;
        let right = sizes.iter().map(|&size| {
            let alone = size == sizes[chosen] || self.known.contains_key(&(leading(size), true));
            Ok(self.score(leading(size), alone)?.1)
        });
        Ok(Curve { right: right.collect::<Result<_, Error>>()?, chosen })
    }

    fn joints(
        &mut self,
        selected: &[usize],
        channels: &[Channel],
    ) -> Result<BTreeMap<String, (usize, Option<usize>)>, Error> {
        let mut results = BTreeMap::new();
        for joint in selected.iter().map(|&at| joint_of(&channels[at])) {
            let (own, rest): (BTreeSet<usize>, BTreeSet<usize>) =
                selected.iter().partition(|&&at| joint_of(&channels[at]) == joint);
            let swapped = mirror_of(joint, channels).map(|mirror| {
                let alike = |a: &Channel, b: &Channel| (a.axis(), a.kind()) == (b.axis(), b.kind());
                let twin = |at: &usize| {
                    joint_of(&channels[*at]) == mirror && own.iter().any(|&one| alike(&channels[one], &channels[*at]))
                };
                (0..channels.len()).filter(twin).chain(rest.iter().copied()).collect()
            });
            let mirrored = swapped.map(|swapped| self.score(swapped, true)).transpose()?;
            results.insert(joint.to_owned(), (self.score(rest, true)?.1, mirrored.map(|(_, right)| right)));
        }
        Ok(results)
    }
}

impl FoldStudy {
    pub(super) fn new(
        fitted: &Fitted,
        test: &TestSet<'_>,
        sizes: &Sizes,
        joint_tests: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let Fitted { settings, set, learned, .. } = fitted;
        let (layout, weights) = (set.pool.layout(), learned.weights()?);
        let live = learned.unlearned_metric()?.weights().map(|weight| f64::from(weight > 0.0));
        let live_channels = normalised(layout.by_channel(live.as_slice())).iter().sum();
        let (spread_of_sizes, dims, (eigenvalues, cuts)) =
            (learned.spread_of_sizes(), learned.dims, learned.cuts(&sizes.dims)?);
        let (dims_curve, selections, joints) = Default::default();
        let mut study =
            Self { layout, weights, live_channels, spread_of_sizes, eigenvalues, dims, dims_curve, selections, joints };
        if test.split >= sizes.splits {
            return Ok(study);
        }

        let (layout, weights, queries) = (&study.layout, &study.weights, test.queries(set)?);
        let point = |metric: &Metric| {
            let right = count_right(&settings.with_knn(), set, metric, (&queries, test.truth()), monitor)?;
            Ok((leave_one_out(set, settings.k, metric, monitor)?, right))
        };
        study.dims_curve = cuts.iter().map(point).collect::<Result<_, Error>>()?;

        let known = BTreeMap::from([(((0..layout.channels.len()).collect(), false), score(fitted, test, monitor)?)]);
        let mut trials = ChannelTrials { whole: fitted, test, monitor: NoWarnings(monitor), known };
        let orders = [&weights.regularized, &weights.unregularized].map(|weights| ranking(&layout.by_channel(weights)));
        study.selections = [trials.curve(&orders[0], &sizes.channels)?, trials.curve(&orders[1], &sizes.channels)?];
        let selected: Vec<usize> = orders[0].iter().copied().take(sizes.channels[study.selections[0].chosen]).collect();
        if joint_tests {
            study.joints = trials.joints(&selected, &layout.channels)?;
        }
        Ok(study)
    }
}
