//! Finds values that no sensor measured: the numbers that programs write for "missing", and wild leaps.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::{extremes::Extremes, gaps};

/// The largest `f32`, netCDF's fill value and the largest `f64`. Files round them.
const SENTINELS: [f64; 3] = [f32::MAX as f64, 9.969e36, f64::MAX];
/// These can be real, so they count only where they dwarf the rest of their channel.
const NINES: [f64; 5] = [999.0, 9999.0, 99_999.0, 999_999.0, 9_999_999.0];
/// The same goes for the ends of 16 bits, at which a sensor sticks.
const RAILS: [f64; 3] = [32_767.0, 32_768.0, 65_535.0];
/// A value is wild if it lies this many widths outside its channel's usual range.
const WILD: f64 = 20.0;
/// A new recording leaves the training range by far if it lies this many widths outside it.
const FAR: f64 = 3.0;
/// A spike that rises and falls lasts at most this many frames.
const SPIKE_FRAMES: usize = 3;

/// One value of a trial, as it was recorded.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) input: usize,
    pub(crate) frame: usize,
    pub(crate) value: f64,
}

/// The channel with NaN for its sentinels, if it has any.
pub(crate) fn without_sentinels(values: &[f64], extremes: Extremes, with_rails: bool) -> Option<Vec<f64>> {
    let is_huge = |value: f64| SENTINELS.iter().any(|sentinel| (value.abs() / sentinel - 1.0).abs() < 0.01);
    let top = extremes.magnitude();
    let is_filler = (NINES.contains(&top) || with_rails && RAILS.contains(&top)) && {
        let rest = values.iter().map(|value| value.abs()).filter(|&size| size < top).fold(0.0, f64::max);
        rest > 0.0 && top > WILD * rest
    };
    let is_sentinel = |value: f64| is_huge(value) || is_filler && value.abs() == top;
    let has_any = (is_filler || top > 1e36) && values.iter().any(|&value| is_sentinel(value));
    has_any.then(|| values.iter().map(|&value| if is_sentinel(value) { f64::NAN } else { value }).collect())
}

/// Where a channel's training values lie, in its prepared unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bounds {
    /// The range without the few recordings that reach furthest, which may be the corrupt ones.
    pub(crate) usual: Extremes,
    /// The range of all recordings.
    seen: Extremes,
    /// Neither range counts as narrower than this.
    pub(crate) least_width: f64,
}

impl Bounds {
    /// From the range of each training sample; `None` if there is none.
    pub(crate) fn new(each: impl Iterator<Item = Extremes>) -> Option<Self> {
        let (mut lows, mut highs): (Vec<f64>, Vec<f64>) = each.map(|one| (one.low(), one.high())).unzip();
        let set_aside = (lows.len() / 4).min(3) + lows.len() / 1000;
        (!lows.is_empty()).then(|| {
            let low = *lows.select_nth_unstable_by(set_aside, f64::total_cmp).1;
            let high = *highs.select_nth_unstable_by(set_aside, |a, b| b.total_cmp(a)).1;
            let seen = Extremes::of(&lows).with(Extremes::of(&highs));
            Self { usual: Extremes::of(&[low, high]).rounded(), seen: seen.rounded(), least_width: 0.0 }
        })
    }

    /// How many widths of `range` these values lie outside it.
    fn excess(&self, range: Extremes, values: Extremes) -> f64 {
        (range.low() - values.low()).max(values.high() - range.high()) / self.width(range)
    }

    fn width(&self, range: Extremes) -> f64 {
        (2.0 * range.spread()).max(self.least_width)
    }

    fn is_wild(&self, values: Extremes) -> bool {
        self.excess(self.usual, values) > WILD
    }

    /// Whether the values are wild for a channel that usually moves.
    pub(crate) fn is_absurd(&self, values: Extremes) -> bool {
        self.usual.spread() > 0.0 && self.is_wild(values)
    }

    /// Whether some training recording has such values.
    pub(crate) fn saw_absurd(&self) -> bool {
        self.is_absurd(self.seen)
    }

    /// Whether no movement leads from one value to the other within a frame.
    pub(crate) fn is_leap(&self, from: f64, to: f64) -> bool {
        (to - from).abs() > WILD * self.width(self.usual)
    }

    /// Whether the values are well outside what training saw.
    pub(crate) fn is_unseen(&self, values: Extremes) -> bool {
        self.excess(self.seen, values) > 0.25
    }

    /// Whether the values are far outside what training saw, or wild for a channel that usually moves.
    pub(crate) fn is_far(&self, values: Extremes) -> bool {
        self.excess(self.seen, values) > FAR || self.is_absurd(values)
    }

    /// The runs that leap from near the usual range to wild values, and back: a few frames with a wild peak, or up to
    /// `longest` that are all wild.
    pub(crate) fn spikes(&self, values: &[f64], extremes: Extremes, scale: f64, longest: usize) -> Vec<Range<usize>> {
        if !self.is_wild(extremes.scaled(scale)) {
            return Vec::new();
        }
        let is_outside = |value: f64| self.excess(self.usual, Extremes::of(&[value * scale])) > 1.0;
        let mut runs: Vec<Range<usize>> = gaps::runs_where(values, is_outside).collect();
        // A channel that is often outside the range is not spiking. It is somewhere else.
        let is_rare = 4 * runs.iter().map(Range::len).sum::<usize>() <= values.len();
        runs.retain(|run| {
            let wild = values[run.clone()].iter().filter(|&value| self.is_wild(Extremes::of(&[value * scale]))).count();
            is_rare && (run.len() <= SPIKE_FRAMES && wild > 0 || run.len() <= longest && wild == run.len())
        });
        runs
    }
}
