//! The ranges of channels.

use serde::{Deserialize, Serialize};

/// Rounding noise is at most this share of the numbers that it came from.
const NOISE: f64 = 1e-12;

/// The least and the greatest of some values, gaps aside.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extremes(f64, f64);

impl Extremes {
    pub(crate) const NONE: Self = Self(f64::INFINITY, f64::NEG_INFINITY);

    pub(crate) fn of(values: &[f64]) -> Self {
        // Independent lanes let this run in SIMD.
        let (mut lows, mut highs) = ([Self::NONE.0; 4], [Self::NONE.1; 4]);
        let (chunks, rest) = values.as_chunks::<4>();
        for chunk in chunks {
            for lane in 0..4 {
                lows[lane] = if chunk[lane] < lows[lane] { chunk[lane] } else { lows[lane] };
                highs[lane] = if chunk[lane] > highs[lane] { chunk[lane] } else { highs[lane] };
            }
        }
        let lanes = (0..4).map(|lane| Self(lows[lane], highs[lane]));
        lanes.chain(rest.iter().map(|&value| Self(value, value))).fold(Self::NONE, Self::with)
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self(if other.0 < self.0 { other.0 } else { self.0 }, if other.1 > self.1 { other.1 } else { self.1 })
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    /// The range with its ends rounded outward, by at most 2% of it, so that a model holds no recording's own value.
    pub(crate) fn rounded(self) -> Self {
        let step = (self.spread() / 32.0).log2().floor().exp2();
        let rounded = Self((self.0 / step).floor() * step, (self.1 / step).ceil() * step);
        if step.is_normal() && rounded.is_finite() { rounded } else { self }
    }

    pub(crate) fn low(self) -> f64 {
        self.0
    }

    pub(crate) fn high(self) -> f64 {
        self.1
    }

    /// Whether there are values, and none has overflowed.
    pub(crate) fn is_finite(self) -> bool {
        self.0.is_finite() && self.1.is_finite()
    }

    /// Half the range, which cannot overflow. It is negative when there are no values.
    pub(crate) fn spread(self) -> f64 {
        self.1 / 2.0 - self.0 / 2.0
    }

    pub(crate) fn magnitude(self) -> f64 {
        self.1.max(-self.0)
    }
}

/// The largest spread that is only rounding noise among these channels.
///
/// Noise such as 1e-14 looks like any small signal, so it can be told only beside other channels. It is measured
/// against the median channel, or 1 if that is more, so that a few huge channels make no other one noise.
pub(crate) fn noise_floor(channels: impl Iterator<Item = Extremes> + Clone) -> f64 {
    let widest = channels.clone().map(Extremes::spread).fold(0.0, f64::max);
    let mut sizes: Vec<f64> = channels.map(Extremes::magnitude).filter(|&size| size > 0.0).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    NOISE * widest.min(sizes.get(sizes.len() / 2).map_or(1.0, |median| median.max(1.0)))
}

/// The value that this share of the others lie below; NaN if there are none.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}
