//! Bringing series to one coarse length, and choosing that length.

use dtw_lmnn_core::Series;

/// The cells of all training pairs that a job may spend on frames beyond the fewest.
const BUDGET: f64 = 2e8;
/// The usual range of the coarse length.
const USUAL: (usize, usize) = (32, 128);

/// The length at which views should align `series`, when training aligns so many `pairs` of them. It sees no labels.
pub fn coarse_frames(series: &[Series], pairs: u64) -> usize {
    let affordable = (BUDGET / pairs.max(1) as f64).sqrt() as usize;
    (affordable - affordable % 8).clamp(USUAL.0, USUAL.1).min(median_frames(series))
}

/// The length of the median series; 1 if there are none.
pub(crate) fn median_frames(series: &[Series]) -> usize {
    let mut lengths: Vec<usize> = series.iter().map(Series::frames).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied().unwrap_or(1)
}

/// The channel at `frames` frames: each is the mean of an equal share of it, or is interpolated if it has fewer.
pub(crate) fn resample(channel: &[f64], frames: usize) -> Vec<f64> {
    let last = channel.len() - 1;
    if channel.len() <= frames {
        let step = last as f64 / (frames - 1).max(1) as f64;
        let at = |place: f64| {
            let before = (place as usize).min(last);
            channel[before] + (place - before as f64) * (channel[last.min(before + 1)] - channel[before])
        };
        return (0..frames).map(|frame| at(frame as f64 * step)).collect();
    }
    // Time is counted in ticks: a given frame lasts `frames` of them, and a coarse frame `channel.len()`.
    let (mut out, mut sum, mut left) = (Vec::with_capacity(frames), 0.0, channel.len());
    let tick = 1.0 / channel.len() as f64;
    for &value in channel {
        let taken = frames.min(left);
        (sum, left) = (sum + value * (taken as f64 * tick), left - taken);
        if left == 0 {
            out.push(sum);
            (sum, left) = (value * ((frames - taken) as f64 * tick), channel.len() - (frames - taken));
        }
    }
    out
}
