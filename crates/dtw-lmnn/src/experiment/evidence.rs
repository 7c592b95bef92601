//! Tests what the weights suggest, by training with a joint alone and without it.

use dtw_lmnn_core::Labels;
use serde::Serialize;

use super::{ChannelRelevance, run::Sharing, splits::SplitData, summary::Summary};
use crate::params::{Resolved, Selection};
use crate::{Error, order::ranking, progress::NoWarnings, progress::WholeJob};

/// How many joints are tested. Each takes a little longer than one `evaluate`.
const LEADING: usize = 3;
/// About their share of the time of `explain`.
pub(super) const EVIDENCE: f64 = 0.3;

/// What one leading joint is worth, on the same splits. It was picked on all the data, which flatters it a little.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointEvidence {
    /// The joint, or the channel if it has none.
    pub joint: String,
    /// The held-out accuracy with its channels alone.
    pub accuracy_alone: f64,
    /// The held-out accuracy with all other channels.
    pub accuracy_without: f64,
    /// The held-out answers that both rest on. In a large study those are a part, and both are shifted by how far that
    /// part's accuracy lies from the whole's.
    pub tested: usize,
}

pub(super) fn evidence(
    all: &SplitData,
    settings: &Resolved,
    sharing: &[Sharing],
    summary: &Summary,
    channels: &[ChannelRelevance],
    monitor: &WholeJob<'_>,
) -> Result<Vec<JointEvidence>, Error> {
    let in_every_fold =
        |one: &&ChannelRelevance| summary.studies.iter().all(|study| study.layout.find(&one.name).is_ok());
    let channels: Vec<&ChannelRelevance> = channels.iter().filter(in_every_fold).collect();
    let joints = Labels::new(channels.iter().map(|one| one.joint.as_ref().unwrap_or(&one.name)));
    let weight = |&at: &usize| if settings.shrinkage > 0.0 { channels[at].gain } else { channels[at].relevance };
    let weights: Vec<f64> = joints.members().iter().map(|members| members.iter().map(weight).sum()).collect();

    let accuracy = |joint: usize, alone: bool| {
        let kept = channels.iter().zip(joints.ids()).filter(|&(_, &own)| (own == joint) == alone);
        let names: Vec<String> = kept.map(|(channel, _)| channel.name.clone()).collect();
        let rank = settings.rank.map(|rank| rank.min(names.len() * summary.layout.views.names().len()));
        let settings = Resolved { selection: Selection::Channels(names), rank, ..settings.unobserved() };
        monitor.begin(EVIDENCE / (2 * LEADING) as f64);
        let right = all.run(
            &settings,
            summary.sizes.splits,
            sharing,
            &NoWarnings(monitor),
            |fitted, test, monitor| test.count_right(fitted, monitor),
            |_| Ok(()),
        )?;
        Ok::<_, Error>(summary.share(right.iter().sum()))
    };
    let test = |joint: usize| {
        let (accuracy_alone, accuracy_without) = (accuracy(joint, true)?, accuracy(joint, false)?);
        Ok(JointEvidence {
            joint: joints.names()[joint].clone(),
            accuracy_alone,
            accuracy_without,
            tested: summary.tested as usize,
        })
    };
    ranking(&weights)
        .into_iter()
        .filter(|&joint| weights.len() > 1 && weights[joint] > 0.0)
        .take(LEADING)
        .map(test)
        .collect()
}
