//! Some capture systems write a hidden marker as (0, 0, 0).

use std::{borrow::Cow, collections::HashMap, ops::Range};

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{ChannelKind, Recording};

use crate::state::{Input, Point, Role};
use crate::{
    GapPolicy,
    base::gaps::{self, GapRules},
};

/// A marker that gets to the origin by this many times its own step was lost, and did not travel there.
const LEAP: f64 = 10.0;

/// The recording with NaN wherever one of its markers is hidden.
pub(crate) fn as_gaps(recording: &Recording, expected: impl Fn(usize) -> bool) -> Cow<'_, Recording> {
    let mut markers: HashMap<&str, Point> = HashMap::new();
    for (at, channel) in recording.channels().iter().enumerate().filter(|_| recording.skeleton().is_none()) {
        if let (ChannelKind::Position, Some(marker), Some(axis)) = (channel.kind(), channel.joint(), channel.axis()) {
            markers.entry(marker).or_default()[axis.index()] = Some(at);
        }
    }
    let (mut values, frames) = (Cow::Borrowed(recording.values()), recording.frames());
    for marker in markers.into_values().filter(|marker| marker.iter().all(Option::is_some)) {
        for frame in hidden_frames(recording, marker, &expected) {
            marker.iter().flatten().for_each(|column| values.to_mut()[column * frames + frame] = f64::NAN);
        }
    }
    match values {
        Cow::Borrowed(_) => Cow::Borrowed(recording),
        Cow::Owned(values) => recording.clone().with_values(values).map_or(Cow::Borrowed(recording), Cow::Owned),
    }
}

/// Does the same for the plain columns that are a body's joints, and returns whether it bridged a long gap.
///
/// Trackers lose a body for long, and nobody said that these columns are positions. So unless the user set a rule for
/// gaps, a run of zeros within the recording is bridged whatever its length.
pub(crate) fn mend_body(
    recording: &mut Cow<Recording>,
    inputs: &[Input],
    columns: &[Option<usize>],
    rules: &GapRules,
    expected: impl Fn(usize) -> bool,
) -> bool {
    let joint = |(at, input): (usize, &Input)| match input.role {
        Role::Joint(point) if point.iter().flatten().next() == Some(&at) => Some(point.map(|at| columns[at?])),
        _ => None,
    };
    let is_plain =
        |joint: &Point| joint.iter().flatten().any(|&c| recording.channels()[c].kind() == ChannelKind::Other);
    let joints: Vec<Point> = inputs.iter().enumerate().filter_map(joint).filter(is_plain).collect();
    if joints.is_empty() {
        return false;
    }
    let (mut values, frames) = (Cow::Borrowed(recording.values()), recording.frames());
    let is_empty = |&frame: &usize| joints.iter().flatten().flatten().all(|c| values[c * frames + frame] == 0.0);
    let empty_frames: Vec<usize> = (0..frames).filter(is_empty).collect();
    let limit = rules.short(recording.frame_rate());
    let (may_bridge, mut bridged) = (rules.policy == GapPolicy::Error && rules.max_gap.is_none(), false);
    for joint in &joints {
        let hidden = [hidden_frames(recording, *joint, &expected), empty_frames.clone()].concat();
        for column in joint.iter().flatten().filter(|_| !hidden.is_empty()) {
            let channel = &mut values.to_mut()[column * frames..][..frames];
            hidden.iter().for_each(|&frame| channel[frame] = f64::NAN);
            let is_long = |gap: &Range<usize>| gap.len() > limit && gap.start > 0 && gap.end < frames;
            let long: Vec<_> =
                gaps::runs(channel).filter(|gap| may_bridge && is_long(gap) && hidden.contains(&gap.start)).collect();
            gaps::bridge(channel, &long);
            bridged |= !long.is_empty();
        }
    }
    if let Cow::Owned(values) = values
        && let Ok(mended) = Recording::clone(recording).with_values(values)
    {
        *recording = Cow::Owned(mended);
    }
    bridged
}

/// The frames in which a point is at the origin, if it leaps to or from there. Also if it never leaves the origin,
/// though one of its channels is `expected` elsewhere.
fn hidden_frames(recording: &Recording, point: Point, expected: impl Fn(usize) -> bool) -> Vec<usize> {
    let axes = point.map(|column| recording.channel_values(column?));
    if !axes.iter().flatten().all(|values| values.contains(&0.0)) {
        return Vec::new();
    }
    let place = |frame: usize| Vector3::from(axes.map(|values| values.map_or(0.0, |values| values[frame])));
    let path: Vec<Vector3<f64>> = (0..recording.frames()).map(place).collect();
    let is_zero = |place: &Vector3<f64>| *place == Vector3::zeros();
    let leaps = |zero, next: &Vector3<f64>, beyond| is_zero(zero) && next.norm() > LEAP * next.metric_distance(beyond);
    let is_lost = path.iter().all(is_zero) && point.into_iter().flatten().any(expected)
        || path.windows(3).any(|w| leaps(&w[0], &w[1], &w[2]) || leaps(&w[2], &w[1], &w[0]));
    (0..path.len()).filter(|&frame| is_lost && is_zero(&path[frame])).collect()
}
