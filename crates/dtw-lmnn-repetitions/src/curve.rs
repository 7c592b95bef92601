//! Arithmetic on stretches of frames.

use std::ops::Range;

use dtw_lmnn_core::{Labels, stats};
use dtw_lmnn_features::Resampler;
use nalgebra::{DMatrix, DVector};

/// How far a channel's scale follows its own speed, and not that of its unit.
const OWN: f64 = 0.2;

/// Channels × frames.
pub type Frames = DMatrix<f64>;

/// The frames of `range`, stretched or squeezed to `length`.
pub(crate) fn stretched(all: &Frames, range: &Range<usize>, length: usize) -> Frames {
    let (channels, mut resampler) = (all.columns_range(range.clone()).transpose(), Resampler::default());
    let mut values = Vec::with_capacity(length * all.nrows());
    for channel in channels.as_slice().chunks(range.len()) {
        values.extend_from_slice(resampler.resample(channel, length));
    }
    DMatrix::from_row_slice(all.nrows(), length, &values)
}

/// Each frame mixed with its two neighbours.
pub(crate) fn smoothed(all: &Frames) -> Frames {
    DMatrix::from_fn(all.nrows(), all.ncols(), |channel, at| {
        let [before, after] = [at.saturating_sub(1), (at + 1).min(all.ncols() - 1)].map(|near| all[(channel, near)]);
        0.25 * (before + after) + 0.5 * all[(channel, at)]
    })
}

/// The change from each frame to the next.
pub(crate) fn steps(all: &Frames) -> Frames {
    let count = all.ncols().saturating_sub(1);
    all.columns(all.ncols() - count, count) - all.columns(0, count)
}

/// Each channel less its mean.
pub(crate) fn centred(mut all: Frames) -> Frames {
    let mean = all.column_mean();
    all.column_iter_mut().for_each(|mut frame| frame -= &mean);
    all
}

/// The cosine between the shapes of two stretches of one size.
pub(crate) fn correlation(a: &Frames, b: &Frames) -> f64 {
    let (a, b) = (centred(a.clone()), centred(b.clone()));
    a.dot(&b) / (a.norm() * b.norm()).max(f64::MIN_POSITIVE)
}

pub(crate) fn scaled(all: &Frames, scales: &DVector<f64>) -> Frames {
    DMatrix::from_fn(all.nrows(), all.ncols(), |channel, at| all[(channel, at)] * scales[channel])
}

pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    stats::sum_of([a, b], |[a, b]| (a - b) * (a - b)).sqrt()
}

/// A factor for each channel, which makes the speeds of different `units` alike. Within a unit, channels mostly keep their
/// proportions, so that the noise of one that hardly moves is not magnified.
pub(crate) fn scales<'a>(all: impl Iterator<Item = &'a Frames>, units: &Labels) -> DVector<f64> {
    let mut speeds = vec![0.0_f64; units.len()];
    for steps in all.map(steps).filter(|steps| steps.ncols() > 0) {
        for (speed, channel) in speeds.iter_mut().zip(steps.transpose().as_slice().chunks(steps.ncols())) {
            let (mean, deviation) = stats::mean_and_deviation(channel);
            *speed = speed.hypot(mean.hypot(deviation));
        }
    }
    let pooled = |own: &Vec<usize>| own.iter().fold(0.0, |sum, &at| speeds[at].hypot(sum)) / (own.len() as f64).sqrt();
    let pooled = Vec::from_iter(units.members().iter().map(pooled));
    let scale = |(speed, &unit): (&f64, &usize)| (speed.powf(OWN) * pooled[unit].powf(1.0 - OWN)).recip();
    let scales = speeds.iter().zip(units.ids()).map(scale).map(|scale| if scale.is_finite() { scale } else { 0.0 });
    DVector::from_iterator(units.len(), scales)
}
