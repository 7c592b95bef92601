//! Changing the frame rate.

use std::f64::consts::PI;

/// Rates this close are one rate: clocks drift, and files round their frame times.
const SAME_RATE: f64 = 0.02;
/// The low-pass filter, a sinc under a Hann window, in new frames: its half-width, and its cut-off in cycles a frame.
/// Together they put the stop band at the new Nyquist frequency.
const FILTER: (f64, f64) = (6.0, 0.375);

pub(crate) fn round_to_three_digits(value: f64) -> f64 {
    // Only whole powers of ten are exact.
    let decimals = 2.0 - value.abs().log10().floor();
    let scale = 10_f64.powi(decimals.abs() as i32);
    let rounded = if decimals < 0.0 {
        (value / scale).round_ties_even() * scale
    } else {
        (value * scale).round_ties_even() / scale
    };
    if rounded.is_finite() { rounded } else { value }
}

pub(crate) fn same_rate(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() <= SAME_RATE
}

pub(crate) fn length(frames: usize, step: f64) -> usize {
    (((frames - 1) as f64 / step + 1e-9) as usize).saturating_add(1)
}

/// Samples channel-major `values` every `step` frames: through a low-pass filter if that is more than one, and else
/// along straight lines.
pub(crate) fn resample(values: Vec<f64>, frames: usize, step: f64) -> Vec<f64> {
    if step == 1.0 {
        return values;
    }
    let (length, last) = (length(frames, step), frames as isize - 1);
    let mut resampled = vec![0.0; values.len() / frames * length];
    for new in 0..length {
        let time = new as f64 * step;
        let taps = taps(time, step, last);
        let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
        for (channel, resampled) in values.chunks(frames).zip(resampled.chunks_mut(length)) {
            // Filtering differences keeps a constant exact.
            let base = channel[(time as usize).min(frames - 1)];
            let sum: f64 = taps.iter().map(|&(frame, weight)| weight * (extended(channel, frame) - base)).sum();
            resampled[new] = base + sum / total;
        }
    }
    resampled
}

/// The frames around `time`, and their weights.
fn taps(time: f64, step: f64, last: isize) -> Vec<(isize, f64)> {
    let (half_width, cut_off) = FILTER;
    let reach = if step > 1.0 { half_width * step } else { 1.0 };
    let weight = |offset: f64| {
        if step < 1.0 {
            return 1.0 - offset.abs();
        }
        let phase = 2.0 * PI * cut_off * offset / step;
        (if phase == 0.0 { 1.0 } else { phase.sin() / phase }) * (1.0 + (PI * offset / reach).cos())
    };
    let radius = reach.min(last as f64);
    let frames = (time - radius).ceil() as isize..=((time + radius).floor() as isize).min(2 * last);
    frames.map(|frame| (frame, weight(frame as f64 - time))).collect()
}

/// The channel, continued past each end by its reflection through that end, which keeps a trend going.
fn extended(channel: &[f64], frame: isize) -> f64 {
    let edge = frame.clamp(0, channel.len() as isize - 1);
    if frame == edge {
        channel[edge as usize]
    } else {
        2.0 * channel[edge as usize] - channel[(2 * edge - frame) as usize]
    }
}
