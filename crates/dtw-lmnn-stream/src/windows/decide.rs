//! Turns scored windows into events, without looking ahead.
//!
//! Many windows around a movement score well, and the best should stand for them all. So a candidate waits a little for
//! a better one that overlaps it, and longer while the ridge thinks that a movement is still going on.

use std::ops::Range;

use crate::{event::Mark, windows::window::Windows};

/// A candidate waits on while "a movement is going on" has at least this share of its own output.
const GOING_ON: f32 = 0.8;

/// A window, and its best class.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub(crate) mark: Mark,
    /// The ridge's output: near 1 for a whole event, and near 0 for none.
    pub(crate) output: f32,
}

/// What the ridge says of the windows that end at one tick.
#[derive(Debug, Clone)]
pub(crate) struct WindowScores {
    pub(crate) end: usize,
    pub(crate) candidates: Vec<Candidate>,
    /// Near 1 if a movement is well under way and not over.
    pub(crate) going_on: f32,
}

impl WindowScores {
    /// From each window's outputs. Only those that reach `least` become candidates.
    pub(crate) fn new(end: usize, scored: impl ExactSizeIterator<Item = (Range<usize>, Vec<f32>)>, least: f32) -> Self {
        let (mut scores, count) = (Self { end, candidates: Vec::new(), going_on: 0.0 }, scored.len() as f32);
        for (frames, mut outputs) in scored {
            scores.going_on += outputs.pop().unwrap_or(0.0) / count;
            let best = outputs.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let best = best.filter(|&(_, output)| output >= least);
            scores.candidates.extend(best.map(|(class, output)| Candidate { mark: Mark { class, frames }, output }));
        }
        scores
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Decider {
    least: f32,
    /// The fewest and the most ticks that a candidate waits.
    wait: [usize; 2],
    waiting: Vec<Candidate>,
    /// The ticks of the latest event.
    latest: Range<usize>,
}

impl Decider {
    /// A decider for candidates whose output reaches `least`.
    pub(crate) fn new(windows: &Windows, least: f32) -> Self {
        Self { least, wait: [windows.median / 10, windows.median], waiting: Vec::new(), latest: 0..0 }
    }

    /// The events that these scores decide, in order.
    pub(crate) fn push(&mut self, scores: &WindowScores) -> Vec<Candidate> {
        let is_new = |one: &&Candidate| one.output >= self.least && follows(&self.latest, &one.mark.frames);
        self.waiting.extend(scores.candidates.iter().filter(is_new).cloned());
        let [fewest, most] = self.wait;
        self.decide(|one| {
            scores.end - one.mark.frames.end >= if scores.going_on < GOING_ON * one.output { fewest } else { most }
        })
    }

    /// Decides all that wait, and starts on a new run.
    pub(crate) fn finish(&mut self) -> Vec<Candidate> {
        let events = self.decide(|_| true);
        self.latest = 0..0;
        events
    }

    fn decide(&mut self, is_ripe: impl Fn(&Candidate) -> bool) -> Vec<Candidate> {
        let mut events = Vec::new();
        while let Some(mut event) = self.next().filter(|one| is_ripe(one)).cloned() {
            let frames = event.mark.frames.clone();
            self.waiting.retain(|other| follows(&frames, &other.mark.frames));
            event.mark.frames.start = frames.start.max(self.latest.end);
            self.latest = frames;
            events.push(event);
        }
        events
    }

    /// The best candidate; or the best of those before it, and so on.
    fn next(&self) -> Option<&Candidate> {
        let best_before = |later: Option<&Candidate>| {
            let is_before = |one: &&Candidate| later.is_none_or(|later| follows(&one.mark.frames, &later.mark.frames));
            self.waiting.iter().filter(is_before).max_by(|a, b| a.output.total_cmp(&b.output))
        };
        std::iter::successors(best_before(None), |&later| best_before(Some(later))).last()
    }
}

/// Whether `later` can be the event after `earlier`. They may share a quarter of the shorter, since ends are vague.
fn follows(earlier: &Range<usize>, later: &Range<usize>) -> bool {
    4 * earlier.end.saturating_sub(later.start) <= earlier.len().min(later.len())
}
