//! Brings a trial to the prepared frame rate.

use dtw_lmnn_core::{Recording, Setting, hint, limits::MAX_FRAMES};

use crate::base::{
    gaps::GapRules,
    resample::{length, resample, same_rate},
};
use crate::{Error, apply::trial::Trial, state::Timing};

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
