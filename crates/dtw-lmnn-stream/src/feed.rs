//! From the frames of a stream to prepared frames at the model's rate, which are called ticks.

use std::{collections::VecDeque, ops::Range};

use dtw_lmnn_core::{Recording, Series, Warning, WarningKind};
use dtw_lmnn_prepare::{LivePreparer, Preparer};

use crate::Error;
use crate::pace::{Length, Pace};

/// Less than this much of a tick is rounding.
const SLIVER: f64 = 1e-9;

/// A long gap or a pause cuts a stream into runs. Ticks count from 0 in each.
#[derive(Debug, Clone)]
pub(crate) struct Feed {
    live: LivePreparer,
    pace: Pace,
    /// A tick has the sum of the channels that travel, and the mean of the others.
    travels: Vec<bool>,
    /// How long the next frame lasts, and the prepared frame before it if that waits to learn its own length.
    length: Length,
    waiting: Option<Vec<f64>>,
    /// The tick that is being gathered, and how much of it there is so far.
    tick: Vec<f64>,
    gathered: f64,
    /// The frame at which each of the run's latest ticks starts, and how many earlier ones are forgotten.
    starts: VecDeque<usize>,
    forgotten: usize,
    /// How many ticks are remembered.
    memory: usize,
    pushed: usize,
    name: String,
    /// Of the first long gap or pause, until it is taken; and whether there has been one.
    first_break: (Option<Warning>, bool),
}

impl Feed {
    /// A body's heading is its mean over about `steady` ticks.
    pub(crate) fn new(preparer: &Preparer, like: &Recording, memory: usize, steady: f64) -> Result<Self, Error> {
        let (live, travels) = (preparer.live(like)?.with_steady_heading(steady), preparer.travels());
        Ok(Self {
            pace: Pace::new(&live, preparer.frame_rate(), like.frame_rate()),
            live,
            length: Length::Unknown,
            waiting: None,
            tick: vec![0.0; travels.len()],
            travels,
            gathered: 0.0,
            starts: [0].into(),
            forgotten: 0,
            memory,
            pushed: 0,
            name: like.name().into(),
            first_break: (None, false),
        })
    }

    /// Takes the time of the next frame, before the frame itself. After a pause it returns `false`, and the caller must
    /// end the run and [`restart`](Self::restart).
    pub(crate) fn advance(&mut self, time: Option<f64>) -> bool {
        self.length = self.pace.advance(time);
        if self.length == Length::AfterPause {
            self.warn_of_break(self.pushed + 1);
            self.live.forget();
        }
        self.length != Length::AfterPause
    }

    /// Hands over the ticks that this frame completes. In a long gap it returns `false`, as `advance` does.
    pub(crate) fn push(&mut self, frame: &[f64], mut on_tick: impl FnMut(&[f64])) -> bool {
        self.pushed += 1;
        let Some(prepared) = self.live.push(self.pushed - 1, frame) else {
            self.warn_of_break(self.pushed);
            return false;
        };
        let Length::Ticks(length) = self.length else {
            self.waiting = Some(prepared);
            return true;
        };
        if let Some(before) = self.waiting.take() {
            self.gather(self.pushed - 2, &before, length, &mut on_tick);
        }
        self.gather(self.pushed - 1, &prepared, length, &mut on_tick);
        true
    }

    /// Spreads the frame with this `number` over the `length` ticks that it lasts.
    fn gather(&mut self, number: usize, prepared: &[f64], length: f64, on_tick: &mut impl FnMut(&[f64])) {
        let mut left = length;
        while left > SLIVER * length.min(1.0) {
            let part = left.min(1.0 - self.gathered);
            for ((sum, value), &travels) in self.tick.iter_mut().zip(prepared).zip(&self.travels) {
                *sum += value * if travels { part / length } else { part };
            }
            (left, self.gathered) = (left - part, self.gathered + part);
            if self.gathered > 1.0 - SLIVER {
                on_tick(&self.tick);
                self.tick.fill(0.0);
                self.gathered = 0.0;
                self.starts.push_back(number + usize::from(left < length * (0.5 + SLIVER)));
                if self.starts.len() > self.memory {
                    self.starts.pop_front();
                    self.forgotten += 1;
                }
            }
        }
    }

    /// Counts frames of a long gap without looking at them.
    pub(crate) fn skip(&mut self, frames: usize) {
        self.pushed = self.pushed.saturating_add(frames).min(isize::MAX as usize);
    }

    /// Starts a new run with the next frame.
    pub(crate) fn restart(&mut self) {
        self.tick.fill(0.0);
        self.starts.clear();
        self.starts.push_back(self.pushed);
        (self.gathered, self.forgotten, self.waiting) = (0.0, 0, None);
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<Warning> {
        self.live.take_warnings().into_iter().chain(self.first_break.0.take()).collect()
    }

    fn warn_of_break(&mut self, frame: usize) {
        if !self.first_break.1 {
            let (name, cause) =
                (&self.name, self.live.missing().map(|input| format!(", with no {input}")).unwrap_or_default());
            let message =
                format!("{name} has a long gap or a pause at frame {frame}{cause}; nothing is found across one");
            self.first_break = (Some(Warning::new(WarningKind::Gaps, message)), true);
        }
    }

    /// The number of frames pushed.
    pub(crate) fn pushed(&self) -> usize {
        self.pushed
    }

    /// The stream's frames for these ticks of the current run; at least one.
    pub(crate) fn frames_of(&self, ticks: &Range<usize>) -> Range<usize> {
        let frame = |tick: usize| self.starts.get(tick.saturating_sub(self.forgotten)).copied().unwrap_or(self.pushed);
        let start = frame(ticks.start).min(self.pushed - 1);
        start..frame(ticks.end).max(start + 1)
    }

    /// The ticks for these frames, if the current run has nearly all of them and has forgotten none.
    pub(crate) fn ticks_of(&self, frames: &Range<usize>) -> Option<Range<usize>> {
        let inside = frames.start.max(self.starts[0])..frames.end.min(self.pushed);
        let tick = |frame: usize| self.starts.partition_point(|&start| start < frame);
        (!inside.is_empty() && 5 * inside.len() >= 4 * frames.len()).then(|| tick(inside.start)..tick(inside.end))
    }
}

/// Turns ticks into levels, by adding up the channels that travel.
#[derive(Debug, Clone)]
pub(crate) struct Levels(Vec<Option<f64>>);

impl Levels {
    pub(crate) fn new(preparer: &Preparer) -> Self {
        Self(preparer.travels().into_iter().map(|travels| travels.then_some(0.0)).collect())
    }

    pub(crate) fn push(&mut self, tick: &[f64]) -> Vec<f64> {
        let level = |(sum, &value): (&mut Option<f64>, &f64)| {
            *sum = sum.map(|sum| sum + value);
            sum.unwrap_or(value)
        };
        self.0.iter_mut().zip(tick).map(level).collect()
    }
}

/// Some levels, one frame after another, as a trial would be prepared; `None` if there are none, or they overflow.
pub(crate) fn movement<'a>(preparer: &Preparer, frames: impl Iterator<Item = &'a [f64]> + Clone) -> Option<Series> {
    let (first, mut values) = (frames.clone().next()?, Vec::new());
    for (channel, travels) in preparer.travels().into_iter().enumerate() {
        values.extend(frames.clone().map(|frame| frame[channel] - if travels { first[channel] } else { 0.0 }));
    }
    Series::from_channel_major("the movement", preparer.channels().clone(), values).ok()
}

/// Hands over the ticks of each run of a whole take, with the feed that knows their frames. It gives the feed's warnings.
pub(crate) fn each_run(
    preparer: &Preparer,
    take: &Recording,
    steady: f64,
    mut on_run: impl FnMut(&Feed, Vec<Vec<f64>>),
) -> Result<Vec<Warning>, Error> {
    let take = preparer.with_auxiliary_columns(take);
    let (mut feed, mut ticks) = (Feed::new(preparer, &take, usize::MAX, steady)?, Vec::new());
    let mut end_run = |feed: &mut Feed, ticks: Vec<Vec<f64>>| {
        if !ticks.is_empty() {
            on_run(feed, ticks);
        }
        feed.restart();
    };
    for (time, frame) in frames(&take) {
        if !feed.advance(time) {
            end_run(&mut feed, std::mem::take(&mut ticks));
        }
        if !feed.push(&frame, |tick| ticks.push(tick.to_vec())) {
            end_run(&mut feed, std::mem::take(&mut ticks));
        }
    }
    end_run(&mut feed, ticks);
    Ok(feed.take_warnings())
}

/// A recording's frames, one after another, each with its time in seconds if that is known.
pub(crate) fn frames(recording: &Recording) -> impl Iterator<Item = (Option<f64>, Vec<f64>)> {
    let (frames, times) = (recording.frames(), recording.frame_rate().and(recording.times()));
    let values = move |frame: usize| recording.values().iter().skip(frame).step_by(frames).copied().collect();
    (0..frames).map(move |frame| (times.map(|times| times[frame]), values(frame)))
}
