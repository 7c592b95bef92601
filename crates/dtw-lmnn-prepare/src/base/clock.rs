//! Recordings whose frames are not evenly spaced in time.

use std::ops::Range;

use dtw_lmnn_core::{Recording, limits::MAX_FRAMES};

use crate::Error;

/// Frames count as evenly spaced if each is within this many seconds of its place, or this share of a frame. Files
/// often round their times to a millisecond.
const ROUNDING: (f64, f64) = (0.001_01, 0.05);

/// The uneven times of some frames, and the rate that they should have.
pub(crate) struct Clock<'a> {
    times: &'a [f64],
    rate: f64,
    /// The recording's frame that has the first of the times.
    start: usize,
}

/// Time that passed without a frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dropout {
    /// The frame before it, counted from 1.
    pub(crate) after: usize,
    /// How many frames are missing.
    pub(crate) frames: usize,
    pub(crate) seconds: f64,
}

impl<'a> Clock<'a> {
    /// `None` if the frames are evenly spaced, or their times or rate are not known.
    pub(crate) fn uneven(recording: &'a Recording, frames: Range<usize>) -> Option<Self> {
        let (start, times, rate) = (frames.start, &recording.times()?[frames], recording.frame_rate()?);
        let step = (times.last()? - times[0]) / (times.len() - 1) as f64;
        let slack = ROUNDING.0.max(ROUNDING.1 / rate);
        let is_off = |(frame, time): (usize, &f64)| (time - times[0] - frame as f64 * step).abs() > slack;
        times.iter().enumerate().any(is_off).then_some(Self { times, rate, start })
    }

    pub(crate) fn longest_dropout(&self) -> Option<Dropout> {
        let steps = self.times.windows(2).map(|pair| pair[1] - pair[0]);
        let (at, step) = steps.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let frames = ((step * self.rate).round() as usize).checked_sub(1)?;
        Some(Dropout { after: self.start + at + 1, frames, seconds: step - 1.0 / self.rate })
    }

    /// How many frames each dropout lacks. A step that lacks only one may be a late frame, and does not count.
    pub(crate) fn missing_frames(&self) -> impl Iterator<Item = usize> {
        let missing = |pair: &[f64]| (((pair[1] - pair[0]) * self.rate).round() as usize).saturating_sub(1);
        self.times.windows(2).map(missing).filter(|&frames| frames > 1)
    }

    /// How many evenly spaced frames cover the same time.
    pub(crate) fn even_frames(&self, name: &str) -> Result<usize, Error> {
        let duration = self.times[self.times.len() - 1] - self.times[0];
        match ((duration * self.rate).round() as usize).saturating_add(1) {
            found @ ..=MAX_FRAMES => Ok(found),
            found => {
                let (name, what) = (name.into(), "frames once its dropouts are filled");
                Err(dtw_lmnn_core::Error::Limit { name, what, found, limit: MAX_FRAMES }.into())
            }
        }
    }

    /// Samples channel-major `values` at this many evenly spaced times, along straight lines.
    pub(crate) fn even_out(&self, values: &[f64], frames: usize) -> Vec<f64> {
        let (times, mut before) = (self.times, 0);
        let place = |frame: usize| {
            // Counting from the first time keeps the precision of a clock that started decades ago.
            let (time, elapsed) = (frame as f64 / self.rate, |at: usize| times[at] - times[0]);
            while before + 2 < times.len() && elapsed(before + 1) <= time {
                before += 1;
            }
            let step = (elapsed(before + 1) - elapsed(before)).max(f64::MIN_POSITIVE);
            (before, ((time - elapsed(before)) / step).min(1.0))
        };
        let places: Vec<(usize, f64)> = (0..frames).map(place).collect();
        let mut even = Vec::with_capacity(values.len() / times.len() * frames);
        for channel in values.chunks(times.len()) {
            even.extend(places.iter().map(|&(at, share)| channel[at] + share * (channel[at + 1] - channel[at])));
        }
        even
    }
}
