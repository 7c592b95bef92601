//! Averages the folds' measurements.

use std::collections::HashMap;

use dtw_lmnn_core::{Channel, Labels};
use dtw_lmnn_prepare::Caption;

use super::study::{FoldStudy, Sizes, joint_of, mirror_of};
use super::{ChannelPoint, ChannelRelevance, DimsPoint, JointRelevance, JointTest, ViewRelevance, mean_and_variance};
use crate::{data::Layout, order::normalised, train::Weights};

pub(super) fn joints(channels: &[ChannelRelevance]) -> Vec<JointRelevance> {
    let jointed: Vec<&ChannelRelevance> = channels.iter().filter(|channel| channel.joint.is_some()).collect();
    let joints = Labels::new(jointed.iter().flat_map(|channel| &channel.joint));
    let sums = |of: &dyn Fn(&ChannelRelevance) -> f64| {
        normalised(joints.members().iter().map(|members| members.iter().map(|&at| of(jointed[at])).sum()).collect())
    };
    let (plain, unregularized) = (sums(&|one| one.relevance), sums(&|one| one.relevance_unregularized));
    let gains = sums(&|one| one.gain);
    let joint = |(at, name): (usize, &String)| JointRelevance {
        name: name.clone(),
        relevance: plain[at],
        relevance_unregularized: unregularized[at],
        gain: gains[at],
    };
    joints.names().iter().enumerate().map(joint).collect()
}

/// The folds' measurements. A fold may have dropped a channel, so they meet by name in `layout`, that of all samples.
pub(super) struct Summary {
    pub(super) studies: Vec<FoldStudy>,
    pub(super) layout: Layout,
    pub(super) sizes: Sizes,
    /// The test samples of the splits that have curves.
    pub(super) tested: f64,
    /// The accuracy of all splits less that of those. It is added to each of their accuracies, so that these compare with
    /// the overall one.
    pub(super) offset: f64,
}

impl Summary {
    pub(super) fn accuracy(&self, right: impl Fn(&FoldStudy) -> usize) -> f64 {
        self.share(self.with_curves().iter().map(right).sum())
    }

    /// The accuracy that so many `right` answers in the splits with curves stand for.
    pub(super) fn share(&self, right: usize) -> f64 {
        (right as f64 / self.tested + self.offset).clamp(0.0, 1.0)
    }

    pub(super) fn with_curves(&self) -> &[FoldStudy] {
        &self.studies[..self.sizes.splits]
    }

    /// Each channel's mean and standard deviation over folds, given a fold's profile.
    fn over_folds(&self, profile: impl Fn(&FoldStudy) -> Vec<f64>) -> Vec<(f64, f64)> {
        let folds: Vec<HashMap<&str, f64>> = self
            .studies
            .iter()
            .map(|study| study.layout.channels.iter().map(Channel::name).zip(profile(study)).collect())
            .collect();
        let of = |channel: &Channel| {
            mean_and_variance(folds.iter().map(|fold| fold.get(channel.name()).copied().unwrap_or(0.0)))
        };
        self.layout.channels.iter().map(of).map(|(mean, variance)| (mean, variance.sqrt())).collect()
    }

    pub(super) fn channels(&self, captions: Vec<Caption>) -> Vec<ChannelRelevance> {
        let profiles: [fn(&Weights) -> &[f64]; 3] = [|w| &w.regularized, |w| &w.unregularized, |w| &w.scale_free];
        let [plain, unregularized, scale_free] = profiles
            .map(|profile| self.over_folds(|study| normalised(study.layout.by_channel(profile(&study.weights)))));
        let of_view = |view: &String| {
            self.over_folds(|FoldStudy { layout, weights: Weights { regularized: weights, .. }, .. }| {
                let largest = layout.by_channel(weights).into_iter().fold(f64::MIN_POSITIVE, f64::max);
                let own = layout
                    .views
                    .iter()
                    .zip(weights)
                    .map(|(name, weight)| if name == view { weight / largest } else { 0.0 });
                layout.by_channel(&own.collect::<Vec<_>>())
            })
        };
        let views: Vec<_> = self.layout.views.names().iter().map(of_view).collect();
        let even = self.even_relevance();
        let gain = |at: usize| (plain[at].0 - even).max(0.0);
        let gain_by_view = |at: usize| {
            let excess = || views.iter().map(|view| (view[at].0 - even / views.len() as f64).max(0.0));
            let total = excess().sum::<f64>().max(f64::MIN_POSITIVE);
            excess().map(|excess| gain(at) * (excess / total)).collect()
        };
        let describe = |(at, (channel, caption)): (usize, (&Channel, Caption))| ChannelRelevance {
            name: channel.name().into(),
            joint: caption.joint.clone(),
            caption,
            relevance: plain[at].0,
            std: plain[at].1,
            relevance_unregularized: unregularized[at].0,
            std_unregularized: unregularized[at].1,
            relevance_scale_free: scale_free[at].0,
            std_scale_free: scale_free[at].1,
            by_view: views.iter().map(|view| view[at].0).collect(),
            gain: gain(at),
            gain_by_view: gain_by_view(at),
            p_value: None,
            significant: false,
            when: Vec::new(),
            range: Vec::new(),
            curves: Vec::new(),
        };
        self.layout.channels.iter().zip(captions).enumerate().map(describe).collect()
    }

    pub(super) fn views(&self, channels: &[ChannelRelevance]) -> Vec<ViewRelevance> {
        let share = |view: usize, parts: fn(&ChannelRelevance) -> &Vec<f64>| {
            let total = channels.iter().flat_map(parts).sum::<f64>().max(f64::MIN_POSITIVE);
            channels.iter().map(|channel| parts(channel)[view]).sum::<f64>() / total
        };
        let describe = |(at, name): (usize, &String)| ViewRelevance {
            name: name.clone(),
            share: share(at, |channel| &channel.by_view),
            gain_share: share(at, |channel| &channel.gain_by_view),
        };
        self.layout.views.names().iter().enumerate().map(describe).collect()
    }

    pub(super) fn even_relevance(&self) -> f64 {
        let total =
            |study: &FoldStudy| normalised(study.layout.by_channel(&study.weights.regularized)).iter().sum::<f64>();
        mean_and_variance(self.studies.iter().map(|study| total(study) / study.live_channels.max(1.0))).0
    }

    fn rank(&self) -> usize {
        self.studies.iter().map(|study| study.eigenvalues.len()).max().unwrap_or(0)
    }

    pub(super) fn eigenvalues(&self) -> Vec<f64> {
        let totals: Vec<f64> = self.studies.iter().map(|study| study.eigenvalues.iter().sum()).collect();
        let shares = |at: usize| {
            self.studies
                .iter()
                .zip(&totals)
                .map(move |(study, total)| study.eigenvalues.get(at).map_or(0.0, |value| value / total))
        };
        (0..self.rank()).map(|at| mean_and_variance(shares(at)).0).collect()
    }

    pub(super) fn dims_curve(&self) -> Vec<DimsPoint> {
        let point = |(at, &dims): (usize, &usize)| {
            let of = |study: &FoldStudy| study.dims_curve.get(at).copied().unwrap_or_default();
            let train_accuracy = mean_and_variance(self.with_curves().iter().map(|study| of(study).0)).0;
            DimsPoint { dims: dims.min(self.rank()), train_accuracy, test_accuracy: self.accuracy(|study| of(study).1) }
        };
        let mut points: Vec<DimsPoint> =
            self.sizes.dims.iter().enumerate().map(point).filter(|point| point.dims > 0).collect();
        points.dedup_by_key(|point| point.dims);
        points
    }

    pub(super) fn channel_curve(&self) -> Vec<ChannelPoint> {
        let point = |(at, &channels): (usize, &usize)| {
            let [accuracy, accuracy_unregularized] =
                [0, 1].map(|profile| self.accuracy(|study| study.selections[profile].right[at]));
            ChannelPoint { channels, accuracy, accuracy_unregularized }
        };
        self.sizes.channels.iter().enumerate().map(point).collect()
    }

    pub(super) fn joint_tests(&self, selected: &[usize]) -> Vec<JointTest> {
        let test = |joint: &String| {
            let mirror = mirror_of(joint, &self.layout.channels);
            // A fold that did not select the joint loses nothing with it.
            let accuracy = |changed: fn(&(usize, Option<usize>)) -> Option<usize>| {
                self.accuracy(|study| {
                    study.joints.get(joint).and_then(changed).unwrap_or(study.selections[0].right_when_chosen())
                })
            };
            JointTest {
                joint: joint.clone(),
                accuracy_dropped: accuracy(|right| Some(right.0)),
                mirror: mirror.map(Into::into),
                accuracy_mirrored: mirror.map(|_| accuracy(|right| right.1)),
            }
        };
        Labels::new(selected.iter().map(|&at| joint_of(&self.layout.channels[at]))).names().iter().map(test).collect()
    }
}
