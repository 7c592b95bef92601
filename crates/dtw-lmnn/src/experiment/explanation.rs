use dtw_lmnn_curves::{ClassCurve, Contrast, DifferingPhase};
use dtw_lmnn_prepare::{Body, Caption};
use serde::Serialize;

use super::{Evaluation, JointEvidence, Movement};

/// Which channels tell the classes apart, and how far that can be trusted. From
/// [`Experiment::explain`](super::Experiment::explain).
///
/// Relevance is the diagonal of M as the learner saw it, summed over a channel's features, and scaled in each fold so
/// that the largest is 1. Some channel scores 1 even when labels mean nothing, so read it only if the method
/// [beats chance](super::MethodScore::beats_chance).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The accuracy with all channels, as the one method of an evaluation.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The accuracy of the same method on the same splits, with equal weights.
    pub accuracy_unlearned: f64,
    /// The corrected paired test of the two accuracies.
    pub p_value_unlearned: f64,
    /// The accuracy with and without each leading joint, if [asked for](super::Experiment::with_evidence).
    /// Empty if the method does not beat chance.
    pub evidence: Vec<JointEvidence>,
    /// What sets each class apart; `None` for a table.
    pub movement: Option<Movement>,
    /// The channels, in the order of the data.
    pub channels: Vec<ChannelRelevance>,
    /// The joints or markers; empty if channels have none.
    pub joints: Vec<JointRelevance>,
    /// The views, in the order of each channel's [`by_view`](ChannelRelevance::by_view).
    pub views: Vec<ViewRelevance>,
    /// The relevance of a channel if the same total weight were spread evenly over the live features, as before learning.
    pub even_relevance: f64,
    /// The sum over channels of the variance of relevance over folds.
    pub total_variance: f64,
    /// The same before regularisation.
    pub total_variance_unregularized: f64,
    /// Whether features differ so much in size that [`relevance_scale_free`](ChannelRelevance::relevance_scale_free)
    /// is the one to read.
    pub unequal_scales: bool,
    /// Sets of channels whose features nearly copy each other, and so share their relevance.
    pub near_copies: Vec<Vec<String>>,
    /// C's eigenvalues as shares of their sum, largest first, averaged over folds. Empty for a diagonal metric.
    pub eigenvalues: Vec<f64>,
    /// The median over folds of the dimensions that the regulariser kept.
    pub effective_dims: usize,
    /// Accuracy against the number of effective dimensions.
    pub dims_curve: Vec<DimsPoint>,
    /// Accuracy as the least relevant channels are removed and the metric is learned again.
    /// Where a fold considered selecting so many channels, they are aligned alone, as a model of them would be.
    /// Elsewhere shared-path views keep the path that all channels chose, which may flatter.
    pub channel_curve: Vec<ChannelPoint>,
    /// The most relevant channels, best first: as many as the median fold needed to keep its leave-one-out training
    /// accuracy. Empty if the method does not beat chance.
    pub selected: Vec<String>,
    /// The same before regularisation.
    pub selected_unregularized: Vec<String>,
    /// The test accuracy when each fold keeps only the channels that it selected itself, and aligns them alone.
    pub selected_accuracy: f64,
    /// The same before regularisation.
    pub selected_accuracy_unregularized: f64,
    /// One test for each joint of `selected`, if they were asked for.
    pub joint_tests: Vec<JointTest>,
    /// The number of shuffles behind each channel's p-value.
    pub permutations: usize,
    /// A front view of the skeleton or the markers, if there are any.
    #[serde(skip)]
    pub body: Option<Body>,
}

/// One channel's relevance, over folds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChannelRelevance {
    /// The channel.
    pub name: String,
    /// Its joint or marker.
    pub joint: Option<String>,
    /// How to name it and its unit for a reader.
    #[serde(flatten)]
    pub caption: Caption,
    /// The mean, after regularisation.
    pub relevance: f64,
    /// Its standard deviation.
    pub std: f64,
    /// The mean, before regularisation.
    pub relevance_unregularized: f64,
    /// Its standard deviation.
    pub std_unregularized: f64,
    /// The mean of the regularised profile when each weight is first multiplied by its feature's mean square.
    pub relevance_scale_free: f64,
    /// Its standard deviation.
    pub std_scale_free: f64,
    /// `relevance`, split by view.
    pub by_view: Vec<f64>,
    /// How far `relevance` passes [`even_relevance`](Explanation::even_relevance); 0 if it does not.
    pub gain: f64,
    /// `gain`, split among the views that pass their share of that level.
    pub gain_by_view: Vec<f64>,
    /// How often shuffled labels made any channel stand out so much, which allows for the number of channels.
    /// `None` without permutations.
    pub p_value: Option<f64>,
    /// Whether `p_value` is at most 0.05, and the method beats chance.
    pub significant: bool,
    /// The parts of the movement in which a class differs from the others, the clearest first.
    pub when: Vec<DifferingPhase>,
    /// The classes in which its range is wider or narrower, the clearest first.
    pub range: Vec<Contrast>,
    /// Each class's mean and spread, if it is one of the [`leading`](Movement::leading) channels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curves: Vec<ClassCurve>,
}

/// The relevance of a joint's channels, summed, and scaled so that the largest joint has 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointRelevance {
    /// The joint or marker.
    pub name: String,
    /// After regularisation.
    pub relevance: f64,
    /// Before regularisation.
    pub relevance_unregularized: f64,
    /// Of the channels' gains. Read this one under shrinkage, where the others mostly count a joint's channels.
    pub gain: f64,
}

/// The weight of one view.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ViewRelevance {
    /// The view.
    pub name: String,
    /// Its share of all relevance. The shares sum to 1.
    pub share: f64,
    /// Its share of all [gain](ChannelRelevance::gain).
    pub gain_share: f64,
}

/// kNN's accuracy with so many effective dimensions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DimsPoint {
    /// The dimensions kept.
    pub dims: usize,
    /// On the training folds, leaving one sample or group out of the vote.
    pub train_accuracy: f64,
    /// On the test folds.
    pub test_accuracy: f64,
}

/// The test accuracy when each fold keeps its own most relevant channels.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChannelPoint {
    /// The channels kept.
    pub channels: usize,
    /// When they are ranked by the regularised profile.
    pub accuracy: f64,
    /// When they are ranked by the profile before regularisation.
    pub accuracy_unregularized: f64,
}

/// What one selected joint is worth. Compare with [`selected_accuracy`](Explanation::selected_accuracy).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointTest {
    /// The joint, or the channel if it has none.
    pub joint: String,
    /// The test accuracy when its channels leave each fold's selection; chance where that leaves none.
    pub accuracy_dropped: f64,
    /// The joint on the other side of the body.
    pub mirror: Option<String>,
    /// The test accuracy when that joint's channels take their place.
    pub accuracy_mirrored: Option<f64>,
}

impl ChannelRelevance {
    /// With a relevance that has no parts and no spread, as a regressor's has.
    pub(super) fn plain(name: &str, caption: Caption, relevance: f64) -> Self {
        let (by_view, gain_by_view, p_value, when, range, curves) = Default::default();
        Self {
            name: name.into(),
            joint: caption.joint.clone(),
            caption,
            relevance,
            std: 0.0,
            relevance_unregularized: relevance,
            std_unregularized: 0.0,
            relevance_scale_free: relevance,
            std_scale_free: 0.0,
            by_view,
            gain: relevance,
            gain_by_view,
            p_value,
            significant: false,
            when,
            range,
            curves,
        }
    }

    /// Names the unit of those `channels` that match a pattern, such as `left_*`, and whose files state none.
    ///
    /// # Errors
    /// If the pattern matches no channel.
    pub fn name_unit(channels: &mut [Self], pattern: &str, unit: &str) -> Result<(), crate::Error> {
        let mut all = Vec::from_iter(channels.iter_mut().map(|channel| (&*channel.name, &mut channel.caption)));
        Ok(Caption::name_unit(&mut all, pattern, unit)?)
    }
}
