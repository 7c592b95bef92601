//! Finding, trimming and filling missing values.

use std::ops::Range;

use dtw_lmnn_core::ChannelKind;
use serde::{Deserialize, Serialize};

use crate::GapPolicy;

/// The longest gap that is filled by default: this many seconds, but no fewer frames than this.
const SHORT_GAP: (f64, usize) = (0.2, 10);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GapRules {
    pub(crate) max_gap: Option<usize>,
    pub(crate) policy: GapPolicy,
    pub(crate) trim: bool,
    /// Numbers such as 3.4e38 are gaps.
    #[serde(default)]
    pub(crate) sentinels: bool,
    /// Frames are placed by their own times, and time that passes without a frame is a gap.
    #[serde(default)]
    pub(crate) own_times: bool,
    /// Wild values are bridged for as long as any short gap is, and not only for a spike's few frames. The ends of a
    /// 16-bit range are sentinels too.
    #[serde(default)]
    pub(crate) wild_stretches: bool,
}

impl GapRules {
    /// The most frames that are filled. Nothing says that a channel of unknown kind is smooth, so by default none are.
    pub(crate) fn limit(&self, kind: ChannelKind, rate: Option<f64>) -> usize {
        if kind == ChannelKind::Other { self.max_gap.unwrap_or(0) } else { self.short(rate) }
    }

    /// The most frames that are filled in a smooth channel, and in any channel whose gap the file does not show as one.
    pub(crate) fn short(&self, rate: Option<f64>) -> usize {
        let (seconds, frames) = SHORT_GAP;
        self.max_gap.unwrap_or(rate.map_or(frames, |rate| frames.max((rate * seconds).round() as usize)))
    }

    /// Whether a gap at the edge of such a channel is taken for the subject coming into view.
    pub(crate) fn trims_for(&self, kind: ChannelKind) -> bool {
        kind != ChannelKind::Other || self.max_gap.is_some()
    }
}

pub(crate) fn has_gaps(values: &[f64]) -> bool {
    // Without an early exit, this runs in SIMD.
    values.iter().fold(false, |found, value| found | value.is_nan())
}

/// The runs of NaN.
pub(crate) fn runs(values: &[f64]) -> impl Iterator<Item = Range<usize>> {
    runs_where(values, f64::is_nan)
}

/// The runs of values that pass a test.
pub(crate) fn runs_where(values: &[f64], test: impl Fn(f64) -> bool + Copy) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    values.chunk_by(move |&a, &b| test(a) == test(b)).filter_map(move |run| {
        end += run.len();
        test(run[0]).then(|| end - run.len()..end)
    })
}

/// The frames in which the subject is in view, or all if it never is.
///
/// Frames without any value go first. Then markers appear one by one, so the trial starts at the first frame that sees
/// the most of `markers`. That frame is sought only in the first third of the time that half of them are in view:
/// a marker that comes later has a long gap, and must not cost the trial its beginning. The end is found likewise.
pub(crate) fn in_view(frames: usize, markers: &[&[f64]], others: &[&[f64]]) -> Range<usize> {
    let mut seen = vec![0_usize; frames];
    for channel in if markers.is_empty() { others } else { markers } {
        seen.iter_mut().zip(*channel).for_each(|(seen, value)| *seen += usize::from(!value.is_nan()));
    }
    let most = seen.iter().copied().max().unwrap_or(0);
    let enough = if markers.is_empty() { 1 } else { most.div_ceil(2) };
    let first = seen.iter().position(|&count| count >= enough).unwrap_or(0);
    let last = seen.iter().rposition(|&count| count >= enough).unwrap_or(frames - 1);
    let edge = if markers.is_empty() { 0 } else { (last - first) / 3 };
    // Of equal frames, `max_by_key` returns the last that it meets.
    let start = (first..=first + edge).rev().max_by_key(|&frame| seen[frame]).unwrap_or(first);
    let end = (last - edge..=last).max_by_key(|&frame| seen[frame]).unwrap_or(last);
    start..end + 1
}

/// Bridges each gap with a straight line; a gap at an edge takes the nearest value.
pub(crate) fn fill(mut values: Vec<f64>) -> Vec<f64> {
    if !has_gaps(&values) {
        return values;
    }
    for gap in runs(&values).collect::<Vec<_>>() {
        let (before, after) = (gap.start.checked_sub(1).map(|at| values[at]), values.get(gap.end).copied());
        let Some((from, to)) = before.or(after).zip(after.or(before)) else { break };
        let step = (to - from) / (gap.len() + 1) as f64;
        values[gap].iter_mut().zip(1..).for_each(|(value, n)| *value = from + step * f64::from(n));
    }
    values
}

/// Fills these gaps alone, as [`fill`] would.
pub(crate) fn bridge(values: &mut [f64], gaps: &[Range<usize>]) {
    let filled = fill(values.to_vec());
    gaps.iter().for_each(|gap| values[gap.clone()].copy_from_slice(&filled[gap.clone()]));
}
