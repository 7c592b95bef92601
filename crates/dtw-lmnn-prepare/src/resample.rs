//! Changing the frame rate.

use std::f64::consts::PI;

use dtw_lmnn_core::{Recording, Setting, hint, limits::MAX_FRAMES};
use serde::{Deserialize, Serialize};

use crate::{Error, gaps::GapRules, trial::Trial};

/// Rates this close are one rate: clocks drift, and files round their frame times.
const SAME_RATE: f64 = 0.02;
/// The low-pass filter, a sinc under a Hann window, in new frames: its half-width, and its cut-off in cycles a frame.
/// Together they put the stop band at the new Nyquist frequency.
const FILTER: (f64, f64) = (6.0, 0.375);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Timing {
    /// Frames per second, before downsampling.
    pub(crate) rate: Option<f64>,
    /// The user chose the rate, so a recording that names none cannot be assumed to have it.
    pub(crate) is_chosen: bool,
    pub(crate) downsample: usize,
}

pub(crate) fn round_to_three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().ok().filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value)
}

pub(crate) fn same_rate(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() <= SAME_RATE
}

impl Timing {
    /// Brings channel-major `values`, in the frames of the trial's window, to the prepared rate.
    pub(crate) fn apply(&self, mut values: Vec<f64>, trial: &Trial, rules: &GapRules) -> Result<Vec<f64>, Error> {
        let (step, frames) = self.step(trial, rules)?;
        if let Some(clock) = trial.clock(rules) {
            values = clock.even_out(&values, frames);
        }
        Ok(resample(values, frames, step))
    }

    /// How many evenly spaced frames of the trial make one prepared frame, and how many it has.
    pub(crate) fn step(&self, trial: &Trial, rules: &GapRules) -> Result<(f64, usize), Error> {
        let recording = &trial.recording;
        let frames = trial.clock(rules).map_or(Ok(trial.window.len()), |clock| clock.even_frames(recording.name()))?;
        let ratio = match (if rules.own_times { recording.frame_rate() } else { mean_rate(recording) }, self.rate) {
            (Some(own), Some(rate)) if !same_rate(own, rate) => own / rate,
            (None, Some(rate)) if self.is_chosen => {
                let advice = hint![Setting::FrameRate.to(rate), "; ", Setting::Downsample, " needs none"];
                return Err(Error::mismatch(recording.name(), hint!["it has no frame rate to convert to ", advice]));
            }
            _ => 1.0,
        };
        // A frame time of .0083333 must not cost a trial its last frame.
        let ratio = if (ratio / ratio.round() - 1.0).abs() < 1e-4 { ratio.round() } else { ratio };
        let step = (ratio * self.downsample as f64).clamp(f64::MIN_POSITIVE, f64::from(u32::MAX));
        match length(frames, step) {
            ..=MAX_FRAMES => Ok((step, frames)),
            frames => Err(Error::TooManyFrames { recording: recording.name().into(), frames }),
        }
    }
}

/// The rate as preparers of release 0.1 were fitted on it: from the mean step, and only if every step is near that.
fn mean_rate(recording: &Recording) -> Option<f64> {
    let rate = recording.frame_rate()?;
    let Some(times @ [first, .., last]) = recording.times() else { return Some(rate) };
    let steps = (times.len() - 1) as f64;
    let (step, is_near) = ((last - first) / steps, |a: f64, b: f64| (a - b).abs() < b / 2.0);
    let whole = step.recip().round();
    let is_whole = (whole.recip() - step).abs() * steps <= 6e-4_f64.min(step / 4.0);
    times.windows(2).all(|pair| is_near(pair[1] - pair[0], step)).then_some(if is_whole { whole } else { step.recip() })
}

fn length(frames: usize, step: f64) -> usize {
    (((frames - 1) as f64 / step + 1e-9) as usize).saturating_add(1)
}

/// Samples channel-major `values` every `step` frames: through a low-pass filter if that is more than one, and else
/// along straight lines.
fn resample(values: Vec<f64>, frames: usize, step: f64) -> Vec<f64> {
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
