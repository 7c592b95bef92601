//! From the frames of a stream to prepared frames at the model's rate, which are called ticks.

use std::ops::Range;

use dtw_lmnn_core::Recording;
use dtw_lmnn_prepare::{LivePreparer, Preparer};

use crate::Error;

/// Less than this much of a frame is rounding.
const SLIVER: f64 = 1e-9;

/// A long gap cuts a stream into runs. Ticks count from 0 in each.
#[derive(Debug, Clone)]
pub(crate) struct Feed {
    live: LivePreparer,
    /// What a whole frame of each channel adds to a tick, which has the mean of levels and the sum of travel.
    shares: Vec<f64>,
    /// The tick that is being gathered, and how many frames it has so far.
    tick: Vec<f64>,
    gathered: f64,
    /// The frames of the current run. Its end is the number of frames pushed.
    run: Range<usize>,
}

impl Feed {
    pub(crate) fn new(preparer: &Preparer, like: &Recording) -> Result<Self, Error> {
        let live = preparer.live(like)?;
        let share = |travels| if travels { 1.0 } else { live.step().recip() };
        let shares: Vec<f64> = preparer.travels().into_iter().map(share).collect();
        Ok(Self { live, tick: vec![0.0; shares.len()], shares, gathered: 0.0, run: 0..0 })
    }

    /// Hands over the ticks that this frame completes. In a long gap it returns `false`, and the caller must end the
    /// run and [`restart`](Self::restart).
    pub(crate) fn push(&mut self, frame: &[f64], mut on_tick: impl FnMut(&[f64])) -> bool {
        self.run.end += 1;
        let Some(prepared) = self.live.push(frame) else { return false };
        let mut left = 1.0_f64;
        while left > SLIVER {
            let part = left.min(self.live.step() - self.gathered);
            for ((sum, value), share) in self.tick.iter_mut().zip(&prepared).zip(&self.shares) {
                *sum += part * share * value;
            }
            (left, self.gathered) = (left - part, self.gathered + part);
            if self.gathered > self.live.step() - SLIVER {
                on_tick(&self.tick);
                self.clear_tick();
            }
        }
        true
    }

    /// Starts a new run with the next frame.
    pub(crate) fn restart(&mut self) {
        self.run.start = self.run.end;
        self.clear_tick();
    }

    fn clear_tick(&mut self) {
        self.tick.fill(0.0);
        self.gathered = 0.0;
    }

    pub(crate) fn columns(&self) -> &[usize] {
        self.live.columns()
    }

    /// The number of frames pushed.
    pub(crate) fn pushed(&self) -> usize {
        self.run.end
    }

    /// The stream's frames for these ticks of the current run; at least one.
    pub(crate) fn frames_of(&self, ticks: &Range<usize>) -> Range<usize> {
        let frame = |tick: usize| self.run.start + (tick as f64 * self.live.step()).round() as usize;
        let start = frame(ticks.start).min(self.run.end - 1);
        start..frame(ticks.end).clamp(start + 1, self.run.end)
    }

    /// The ticks for these frames, if the current run has nearly all of them.
    pub(crate) fn ticks_of(&self, frames: &Range<usize>) -> Option<Range<usize>> {
        let inside = frames.start.max(self.run.start)..frames.end.min(self.run.end);
        let tick = |frame: usize| ((frame - self.run.start) as f64 / self.live.step()).round() as usize;
        (5 * inside.len() >= 4 * frames.len()).then(|| tick(inside.start)..tick(inside.end))
    }
}

/// A recording's frames, one after another.
pub(crate) fn frames(recording: &Recording) -> impl Iterator<Item = Vec<f64>> {
    let frames = recording.frames();
    (0..frames).map(move |frame| recording.values().iter().skip(frame).step_by(frames).copied().collect())
}
