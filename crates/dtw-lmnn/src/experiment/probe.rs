//! What `explain` measures on one fold. The test samples only ever score what the training samples chose.

use std::collections::{BTreeMap, BTreeSet};

use dtw_lmnn_core::{Channel, Monitor};
use dtw_lmnn_features::prepare::mirror;
use dtw_lmnn_knn::Knn;

use crate::learn::{Learned, Trained, normalised, ranking, shortest_keeping_accuracy};
use crate::{Error, layout::Layout, progress::Quiet, settings::Plan, subset::Fold};

/// One fold's measurements. Accuracies on the test samples are counts of right answers.
pub(super) struct Probe {
    pub(super) layout: Layout,
    /// For each feature: regularised, unregularised and scale-free.
    pub(super) weights: [Vec<f64>; 3],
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
#[derive(Clone)]
pub(super) struct Curve {
    pub(super) right: Vec<usize>,
    pub(super) chosen: usize,
}

/// The points at which curves are measured.
pub(super) struct Sizes {
    pub(super) dims: Vec<usize>,
    pub(super) channels: Vec<usize>,
}

pub(super) fn joint_of(channel: &Channel) -> &str {
    channel.joint().unwrap_or(channel.name())
}

/// The joint on the other side of the body.
pub(super) fn mirror_of<'a>(joint: &str, channels: &'a [Channel]) -> Option<&'a str> {
    let joints: Vec<&str> = channels.iter().map(joint_of).collect();
    mirror(joint, &joints).map(|at| joints[at])
}

/// Learns on sets of channels, each set once.
struct Trials<'a> {
    fold: &'a Fold<'a>,
    plan: Plan,
    monitor: Quiet<'a>,
    /// The training accuracy and the right answers.
    known: BTreeMap<BTreeSet<usize>, (f64, usize)>,
}

impl Trials<'_> {
    fn score(&mut self, channels: BTreeSet<usize>, learned: Option<&Learned>) -> Result<(f64, usize), Error> {
        let (train, plan, monitor) = (&self.fold.train, &self.plan, &self.monitor);
        if let Some(&score) = self.known.get(&channels) {
            return Ok(score);
        }
        if channels.is_empty() {
            let commonest = train
                .labels
                .members()
                .into_iter()
                .rev()
                .max_by_key(Vec::len)
                .and_then(|members| train.labels.get(members[0]));
            return Ok((0.0, self.fold.truth.iter().filter(|&truth| Some(truth) == commonest).count()));
        }
        let metric = match learned {
            Some(learned) => learned.metric()?,
            None => Learned::new(plan, train, Some(&Vec::from_iter(channels.clone())), monitor)?.metric()?,
        };
        let score = (train.leave_one_out(plan.k, &metric, monitor)?, self.fold.score(plan, &metric, monitor)?);
        self.known.insert(channels, score);
        Ok(score)
    }

    fn curve(&mut self, order: &[usize], sizes: &[usize]) -> Result<Curve, Error> {
        let scores = sizes.iter().map(|&size| self.score(order.iter().copied().take(size).collect(), None));
        let (training, right): (Vec<f64>, _) = scores.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        Ok(Curve { right, chosen: shortest_keeping_accuracy(&training) })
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
            let mirrored = swapped.map(|swapped| self.score(swapped, None)).transpose()?;
            results.insert(joint.to_owned(), (self.score(rest, None)?.1, mirrored.map(|(_, right)| right)));
        }
        Ok(results)
    }
}

impl Probe {
    pub(super) fn new(
        fold: &Fold<'_>,
        trained: &Trained,
        sizes: &Sizes,
        joint_tests: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (Trained { plan, learned, .. }, layout) = (trained, fold.train.aligned.store.layout());
        let weights = [learned.weights(), learned.unregularized_weights(), learned.scale_free_weights()];

        let knn = Knn::new(plan.k)?;
        let voting = plan.changed(|given| given.with_classifier(knn));
        let point =
            |metric| Ok((fold.train.leave_one_out(plan.k, &metric, monitor)?, fold.score(&voting, &metric, monitor)?));
        let (eigenvalues, cuts) = learned.cuts(&sizes.dims)?;
        let dims_curve = cuts.into_iter().map(point).collect::<Result<_, Error>>()?;

        let mut trials = Trials { fold, plan: plan.inner(), monitor: Quiet(monitor), known: BTreeMap::new() };
        trials.score((0..layout.channels.len()).collect(), Some(learned))?;
        let orders = [0, 1].map(|profile| ranking(&layout.by_channel(&weights[profile])));
        let selections = [trials.curve(&orders[0], &sizes.channels)?, trials.curve(&orders[1], &sizes.channels)?];
        let selected: Vec<usize> = orders[0].iter().copied().take(sizes.channels[selections[0].chosen]).collect();
        let joints = if joint_tests { trials.joints(&selected, &layout.channels)? } else { BTreeMap::new() };

        let live = learned.unlearned_metric()?.weights().map(|weight| f64::from(weight > 0.0));
        let live_channels = normalised(layout.by_channel(live.as_slice())).iter().sum();
        let (spread_of_sizes, dims) = (learned.spread_of_sizes(), learned.dims);
        Ok(Self { layout, weights, live_channels, spread_of_sizes, eigenvalues, dims, dims_curve, selections, joints })
    }
}
