//! Bringing series to one coarse length, and choosing that length.

use dtw_lmnn_core::Series;

use crate::Transform;

/// Training pairs × channels × frames² that a view usually spends.
const BUDGET: f64 = 1.5e8;
/// Fewer frames than these lose accuracy, and more seldom gain any.
const USUAL: (usize, usize) = (32, 128);
/// Series that oscillate may have twice the frames of the budget, within these bounds.
const OSCILLATING: (usize, usize) = (64, 1024);
/// When averaging leaves less than this share of their variance, series are blurred; and less than this, flat.
const BLURRED: f64 = 0.5;
const FLAT: f64 = 0.25;
/// Oscillation is judged on at most this many series, and this many channels of each.
const SAMPLE: usize = 16;

/// The length at which views should align `series`, when training aligns so many `pairs` of them. It sees no labels.
///
/// A job with few pairs and channels gets up to 128 frames, and a large one 32. Series whose oscillation that would blur
/// get more, up to 1,024. It is never more than the median series has.
pub fn coarse_frames(series: &[Series], pairs: u64) -> usize {
    let channels = series.first().map_or(1, |first| first.channels().len());
    let affordable = (BUDGET / (pairs.max(1) as f64 * channels as f64)).sqrt() as usize;
    let mut frames = affordable.clamp(USUAL.0, USUAL.1);
    if variance_left(series, frames) < BLURRED {
        frames = frames_to_follow(series).clamp(frames, (2 * affordable).clamp(OSCILLATING.0, OSCILLATING.1));
    }
    // DTW works in strips of eight frames.
    (frames - frames % 8).min(median_frames(series))
}

/// The length of the median series; 1 if there are none.
#[doc(hidden)]
pub fn median_frames(series: &[Series]) -> usize {
    let mut lengths: Vec<usize> = series.iter().map(Series::frames).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied().unwrap_or(1)
}

/// The share of each series that `frames` frames should stand for. It is 1, unless the series have so many cycles that
/// they would be averaged flat. Then a part of each, in which the cycles can be seen, says more.
pub(crate) fn share_to_keep(series: &[Series], frames: usize) -> f64 {
    if variance_left(series, frames) < FLAT { (frames as f64 / frames_to_follow(series) as f64).min(1.0) } else { 1.0 }
}

/// The share of the variance within series that is left at so many `frames`.
fn variance_left(series: &[Series], frames: usize) -> f64 {
    let mean_square = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
    let (mut resampler, mut left, mut all) = (Resampler::default(), 0.0, 0.0);
    for channel in sample(series).flatten() {
        (left, all) = (left + mean_square(resampler.resample(&channel, frames)), all + mean_square(&channel));
    }
    if all > 0.0 { left / all } else { 1.0 }
}

/// The z-scores of some channels of some series.
fn sample(series: &[Series]) -> impl Iterator<Item = Vec<Vec<f64>>> {
    let z_scores = |channel| {
        let mut scores = Vec::new();
        Transform::ZScore.apply(channel, 1.0, &mut scores);
        scores
    };
    series.iter().step_by(series.len().div_ceil(SAMPLE).max(1)).map(move |series| {
        series
            .values()
            .chunks(series.frames())
            .step_by(series.channels().len().div_ceil(SAMPLE))
            .map(z_scores)
            .collect()
    })
}

/// The frames that give each cycle of the strongest oscillation four or more, in three series out of four.
fn frames_to_follow(series: &[Series]) -> usize {
    let mut needs: Vec<usize> = sample(series).map(|channels| 2 * channels[0].len() / half_period(channels)).collect();
    needs.sort_unstable();
    needs.get(needs.len() * 3 / 4).copied().unwrap_or(0)
}

/// Of the widths 2, 4, 8…, the one at which the means of neighbouring windows differ most. Noise differs less at each
/// width than at the one before, so a width counts only if it differs more. With none, it is the largest number.
fn half_period(mut channels: Vec<Vec<f64>>) -> usize {
    let (mut best, mut before) = ((0.0, usize::MAX), f64::INFINITY);
    for width in (0..channels[0].len().ilog2()).map(|power| 1 << power) {
        let (count, mut change) = (channels[0].len() - width, 0.0);
        for means in &mut channels {
            change += means.iter().zip(&means[width..]).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() / count as f64;
            *means = means.iter().zip(&means[width..]).map(|(a, b)| (a + b) / 2.0).collect();
        }
        if change > before && change > best.0 {
            best = (change, width);
        }
        before = change;
    }
    best.1
}

/// Brings channels to another length. Each new frame is the mean of an equal share of the channel, or is interpolated
/// if the channel is the shorter.
#[derive(Default)]
#[doc(hidden)]
pub struct Resampler {
    /// The lengths, from and to, that `windows` are for. Nearly every call has those of the one before.
    lengths: (usize, usize),
    windows: Vec<Window>,
    out: Vec<f64>,
}

/// The frames that make one new frame. Those between the two ends count in full.
struct Window {
    first: (usize, f64),
    last: (usize, f64),
}

impl Resampler {
    pub fn resample(&mut self, channel: &[f64], frames: usize) -> &[f64] {
        if self.lengths != (channel.len(), frames) {
            self.lengths = (channel.len(), frames);
            self.windows = (0..frames).map(|frame| Window::new(frame, channel.len(), frames)).collect();
        }
        let full = frames as f64 / channel.len() as f64;
        self.out.clear();
        self.out.extend(self.windows.iter().map(|Window { first, last }| {
            let between = channel.get(first.0 + 1..last.0).unwrap_or_default();
            between.iter().fold(channel[first.0] * first.1 + channel[last.0] * last.1, |sum, value| sum + value * full)
        }));
        &self.out
    }
}

impl Window {
    /// For one `frame` of `to`, made from a channel of `from`.
    fn new(frame: usize, from: usize, to: usize) -> Self {
        if from <= to {
            let place = frame as f64 * (from - 1) as f64 / (to - 1).max(1) as f64;
            let (before, past) = (place as usize, place - (place as usize) as f64);
            return Self { first: (before, 1.0 - past), last: ((before + 1).min(from - 1), past) };
        }
        let [start, end] = [frame, frame + 1].map(|edge| edge as f64 * from as f64 / to as f64);
        let (first, last, full) = (start as usize, (end as usize).min(from - 1), to as f64 / from as f64);
        Self { first: (first, ((first + 1) as f64 - start) * full), last: (last, (end - last as f64) * full) }
    }
}
