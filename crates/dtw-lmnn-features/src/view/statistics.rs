//! The few numbers that stand for a channel in a view without alignment. Channels come scaled to a deviation of 1.
//!
//! Quantiles and roughness take the frames of eight channels at once, a channel in each lane.

use fearless_simd::{f64x8, prelude::*};
use nalgebra::DMatrix;

use super::components::Components;
use crate::Transform;

pub(super) const QUANTILES: [f64; 7] = [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0];
/// A channel that changes by less than this is still: its rounding noise must not be magnified.
const STILL: f64 = 1e-3;

/// Each of the [`QUANTILES`], interpolated between the two nearest values.
#[inline(always)]
pub(super) fn quantiles<S: Simd>(frames: &mut [f64x8<S>], out: &mut Vec<[f64; 8]>) {
    sort(frames);
    for share in QUANTILES {
        let place = share * (frames.len() - 1) as f64;
        let (below, above) = (frames[place as usize], frames[place.ceil() as usize]);
        out.push((below + (above - below) * place.fract()).to_array());
    }
}

/// Sorts each lane by Batcher's merge exchange, whose comparisons do not depend on the values.
#[inline(always)]
fn sort<S: Simd>(values: &mut [f64x8<S>]) {
    let halvings = |from: usize, to: usize| (to.ilog2()..=from.ilog2()).rev().map(|power| 1_usize << power);
    let top = values.len().next_power_of_two().div_ceil(2);
    for run in halvings(top, 1) {
        // First the even runs meet their neighbours; then the odd ones meet runs ever nearer.
        let later = halvings(top, 2 * run).map(|reach| (run, reach - run));
        for (mut at, distance) in [(0, run)].into_iter().chain(later) {
            let parity = at;
            while at + distance < values.len() {
                let (a, b) = (values[at], values[at + distance]);
                (values[at], values[at + distance]) = (a.min(b), a.max(b));
                at += 1 + ((at + 1) & run ^ parity);
            }
        }
    }
}

/// At so many `widths` of 1, 2, 4… frames, the logarithm of the mean absolute difference between the means of
/// neighbouring windows. Once two windows no longer fit, the last figure is repeated.
#[inline(always)]
pub(super) fn roughness<S: Simd>(simd: S, mut means: &mut [f64x8<S>], widths: usize, out: &mut Vec<[f64; 8]>) {
    let (mut width, mut change) = (1, f64x8::splat(simd, 0.0));
    for _ in 0..widths {
        if means.len() > width {
            let (count, mut sum) = (means.len() - width, f64x8::splat(simd, 0.0));
            for at in 0..count {
                sum += (means[at + width] - means[at]).abs();
                means[at] = (means[at] + means[at + width]) * 0.5;
            }
            (means, width, change) = (&mut means[..count], 2 * width, sum / count as f64);
        }
        out.push((change + STILL).to_array().map(f64::ln));
    }
}

/// For each channel in turn, its correlation with each component, and then that of its derivative, which tells whether
/// it leads or lags. `values` holds channels of `frames` frames.
pub(super) fn correlations(values: Vec<f64>, frames: usize, components: &Components) -> Vec<f64> {
    let mut derivatives = Vec::with_capacity(values.len());
    // Per series and not per frame, so that `STILL` means the same at any frame rate.
    values.chunks(frames).for_each(|channel| Transform::Derivative.apply(channel, frames as f64, &mut derivatives));
    let (components, channels) = (standardised(components.of(&values)).transpose(), values.len() / frames);
    let [level, lead] =
        [values, derivatives].map(|values| &components * standardised(DMatrix::from_vec(frames, channels, values)));
    level
        .column_iter()
        .zip(lead.column_iter())
        .flat_map(|(level, lead)| level.into_iter().chain(lead))
        .copied()
        .collect()
}

/// Gives each column a mean of 0 and, unless it is still, a norm of 1.
fn standardised(mut columns: DMatrix<f64>) -> DMatrix<f64> {
    let least = STILL * (columns.nrows() as f64).sqrt();
    for mut column in columns.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
        column *= 1.0 / column.norm().max(least);
    }
    columns
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_network_sorts_every_lane_at_every_length() {
        let value = |at: usize, lane: usize| ((at * at * (2 * lane + 3) + 7 * at + lane) % 101) as f64;
        for length in (1..70).chain([127, 128, 129, 1000]) {
            let sorted: Vec<[f64; 8]> = dispatch!(Level::new(), simd => {
                let mut frames: Vec<_> = (0..length).map(|at| f64x8::from_fn(simd, |lane| value(at, lane))).collect();
                sort(&mut frames);
                frames.iter().map(|frame| frame.to_array()).collect()
            });
            for lane in 0..8 {
                let mut expected: Vec<f64> = (0..length).map(|at| value(at, lane)).collect();
                expected.sort_by(f64::total_cmp);
                assert!(sorted.iter().map(|frame| frame[lane]).eq(expected), "{length} frames");
            }
        }
    }
}
