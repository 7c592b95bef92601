//! Finds recordings that are copies of each other.

use dtw_lmnn_core::{Labels, Recording};

use crate::base::extremes::{Extremes, quantile};

/// A copy's values are within this share of each channel's range, which allows for saving it with fewer digits.
const TOLERANCE: f64 = 1e-3;
/// Each recording is compared with this many whose fingerprints come next. Those of copies are nearly equal.
const NEIGHBOURS: usize = 32;

/// A label for each recording, which its copies share. Their channels may be in another order.
pub fn copies<'a>(recordings: impl IntoIterator<Item = &'a Recording>) -> Labels {
    let all: Vec<Values> = recordings.into_iter().map(Values::of).collect();
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by(|&a, &b| all[a].shape.cmp(&all[b].shape).then(all[a].fingerprint.total_cmp(&all[b].fingerprint)));
    let mut originals: Vec<usize> = (0..all.len()).collect();
    for (place, &at) in order.iter().enumerate() {
        let mut before = order[..place].iter().rev().take(NEIGHBOURS);
        originals[at] = before.find(|&&other| all[at].is_like(&all[other])).map_or(at, |&other| originals[other]);
    }
    Labels::new(originals)
}

struct Values<'a> {
    /// The numbers of frames and of channels.
    shape: [usize; 2],
    /// Each channel's values and tolerance, in the order of their names.
    channels: Vec<(&'a [f64], f64)>,
    /// A sum of the values with irregular weights.
    fingerprint: f64,
}

impl<'a> Values<'a> {
    fn of(recording: &'a Recording) -> Self {
        let mut named: Vec<_> =
            recording.channels().iter().zip(recording.values().chunks(recording.frames())).collect();
        named.sort_by_key(|(channel, _)| channel.name());
        let channels: Vec<_> = named.into_iter().map(|(_, values)| (values, tolerance(values))).collect();
        let weight =
            |at: u32| f64::from(at.wrapping_mul(at).wrapping_mul(0x9e37_79b9).cast_signed()) / f64::from(u32::MAX);
        let values = channels.iter().flat_map(|(values, _)| *values).zip(1..).filter(|(value, _)| !value.is_nan());
        let fingerprint = values.map(|(value, at)| value * weight(at)).sum();
        Self { shape: [recording.frames(), channels.len()], channels, fingerprint }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.shape == other.shape
            && self.channels.iter().zip(&other.channels).all(|(&(own, ours), &(others, theirs))| {
                own.iter().zip(others).all(|(a, b)| (a - b).abs() <= ours.max(theirs) || a.is_nan() && b.is_nan())
            })
    }
}

/// How far a copy's values may be from these: a share of their range, or what rounding them to decimals has lost.
fn tolerance(values: &[f64]) -> f64 {
    // A corrupt value must not widen the range.
    let mut some: Vec<f64> =
        values.iter().copied().step_by(values.len().div_ceil(64)).filter(|x| !x.is_nan()).collect();
    let range =
        (2.0 * Extremes::of(values).spread()).min(20.0 * (quantile(&mut some, 0.75) - quantile(&mut some, 0.25)));
    let is_rounded_to = |step: &f64| some.iter().all(|value| (value / step - (value / step).round()).abs() < 1e-6);
    let step = [0.1, 0.01, 0.001].into_iter().find(is_rounded_to).filter(|step| 10.0 * step < range);
    (TOLERANCE * range).max(step.map_or(0.0, |step| 0.501 * step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_found_among_many_with_fewer_digits_or_its_channels_in_another_order() {
        let wave = |seed: u32| Vec::from_iter((1..30).map(|frame| f64::from(frame * frame * seed).sin()));
        let rounded = |seed| Vec::from_iter(wave(seed).iter().map(|value| (value * 1e4).round() / 1e4));
        let recording = |names, values| Recording::from_channels("r", names, &Vec::from(values)).unwrap();
        let mut all = Vec::from_iter((1..=500).map(|seed| recording(["x", "y"], [wave(seed), wave(seed + 500)])));
        all.push(recording(["y", "x"], [rounded(507), rounded(7)]));
        all.push(recording(["x", "y"], [wave(7), wave(508)]));
        assert_eq!(copies(&all).ids()[499..], [499, 6, 500]);
    }

    #[test]
    fn coarse_rounding_hides_no_copy_and_a_corrupt_value_makes_none() {
        let wave = |seed: u32, edit: fn(f64) -> f64, first: f64| {
            let values = [first].into_iter().chain((1..30).map(|frame| edit(f64::from(frame * frame * seed).sin())));
            Recording::from_channels("r", ["x"], &[Vec::from_iter(values)]).unwrap()
        };
        let all = [
            wave(1, |x| x, 0.0),
            wave(1, |x| (x * 100.0).round() / 100.0, 0.0),
            wave(2, |x| x, 1e6),
            wave(3, |x| x, 1e6),
        ];
        assert_eq!(copies(&all).ids(), [0, 0, 1, 2]);
    }
}
