//! Which windows are looked at, and the numbers that describe one.
//!
//! ```text
//!             context |                 window                  | context
//!     pose            |------------------ mean -----------------|
//!     shape   |-------|------|------|------|------|------|------|-------|    levels, less the pose
//!     travel  |-------|------|------|------|------|------|------|-------|
//!     speed   |-------|-------------|-------------|-------------|-------|
//! ```
//!
//! The bins stretch with the window, so a slow and a quick performance look alike. The context tells a whole movement
//! from a part of one.

use std::ops::Range;

use dtw_lmnn_core::limits::MAX_FRAMES;
use serde::{Deserialize, Serialize};

use crate::{windows::basis::Basis, windows::sums::Sums};

/// The number of lengths that are tried at each tick.
const LENGTHS: usize = 12;
const BINS: usize = 6;
const SPEED_BINS: usize = 3;

/// All in ticks.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Windows {
    /// Ascending.
    pub(crate) lengths: Vec<usize>,
    /// The length of the median event.
    pub(crate) median: usize,
    /// The context on each side. The part after the window is most of an event's delay.
    pub(crate) context: usize,
}

impl Windows {
    /// For events of these lengths, of which there is at least one, and for somewhat quicker and slower ones.
    pub(crate) fn fit(mut events: Vec<usize>) -> Self {
        events.sort_unstable();
        let (outliers, median) = (events.len() / 100, events[events.len() / 2]);
        let shortest = (0.8 * events[outliers] as f64).max(2.0);
        let longest = (1.2 * events[events.len() - 1 - outliers] as f64).max(shortest);
        let length = |at| (shortest * (longest / shortest).powf(at as f64 / (LENGTHS - 1) as f64)).round() as usize;
        let mut lengths: Vec<usize> = (0..LENGTHS).map(length).collect();
        lengths.dedup();
        Self { lengths, median, context: (median / 4).max(1) }
    }

    /// The windows that end here, and start within the run.
    pub(crate) fn ending_at(&self, end: usize) -> Vec<Range<usize>> {
        self.lengths.iter().filter_map(|&length| Some(end.checked_sub(length)?..end)).collect()
    }

    /// How far back the sums must reach.
    pub(crate) fn reach(&self) -> usize {
        self.lengths.iter().max().unwrap_or(&0) + 2 * self.context
    }

    /// The sizes of a description's blocks: pose, shape, travel, speed and length.
    pub(crate) fn blocks(basis: &Basis) -> [usize; 5] {
        let (levels, all) = (basis.levels, basis.components());
        [levels, (BINS + 2) * levels, (BINS + 2) * (all - levels), (SPEED_BINS + 2) * all, 1]
    }

    pub(crate) fn describe(&self, basis: &Basis, sums: &Sums, window: &Range<usize>) -> Vec<f32> {
        let (levels, all) = (basis.levels, basis.components());
        let mut out = Vec::with_capacity(Self::blocks(basis).iter().sum());
        let pose: Vec<f32> = sums.means(window.clone(), 0..levels).collect();
        out.extend(&pose);
        for bin in self.bins(window, BINS) {
            out.extend(sums.means(bin, 0..levels).zip(&pose).map(|(level, pose)| level - pose));
        }
        let length = window.len() as f32 / self.median as f32;
        for bin in self.bins(window, BINS) {
            out.extend(sums.means(bin, levels..all).map(|velocity| velocity * length));
        }
        for bin in self.bins(window, SPEED_BINS) {
            // The root keeps quick movements from drowning slow ones.
            out.extend(sums.means(bin, all..2 * all).map(f32::sqrt));
        }
        out.push(length.ln());
        out
    }

    /// The context before, `count` equal parts of the window, and the context after.
    fn bins(&self, window: &Range<usize>, count: usize) -> impl Iterator<Item = Range<usize>> {
        let edge = move |at: usize| match at {
            0 => window.start.saturating_sub(self.context),
            _ if at <= count + 1 => window.start + (window.len() * (at - 1) + count / 2) / count,
            _ => window.end + self.context,
        };
        (0..count + 2).map(move |at| edge(at)..edge(at + 1))
    }

    pub(crate) fn is_sound(&self) -> bool {
        (1..=LENGTHS).contains(&self.lengths.len())
            && self
                .lengths
                .iter()
                .chain([&self.median, &self.context])
                .all(|ticks| (1..=2 * MAX_FRAMES).contains(ticks))
    }
}
