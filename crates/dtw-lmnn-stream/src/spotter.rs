//! Spots events in one stream, frame by frame.

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Recording};

use crate::decide::{Candidate, Decider};
use crate::{Error, Event, StreamModel, feed::Feed, sums::Sums};

/// Takes a stream's frames, and gives each event as soon as it is decided. From [`StreamModel::spotter`].
///
/// It never looks ahead, so the events do not depend on how the stream is cut into chunks. Its memory does not grow.
/// Events come in order. NaN marks a gap: a short one is bridged, and a long one ends any open event.
#[derive(Debug, Clone)]
pub struct Spotter {
    channels: Arc<[Channel]>,
    feed: Feed,
    scan: Scan,
    lost: usize,
}

/// The search in the current run.
#[derive(Debug, Clone)]
struct Scan {
    model: StreamModel,
    sums: Sums,
    decider: Decider,
}

impl Spotter {
    pub(crate) fn new(model: StreamModel, like: &Recording) -> Result<Self, Error> {
        let (feed, lens) = (Feed::new(model.preparer(), like)?, &model.parts.lens);
        let sums = Sums::new(&lens.basis, lens.windows.reach());
        let decider = Decider::new(&lens.windows, model.least_output());
        Ok(Self { channels: like.channels().into(), feed, scan: Scan { model, sums, decider }, lost: 0 })
    }

    /// Takes the next frame, with a value for each of the stream's channels, and gives the events that are now decided.
    ///
    /// # Errors
    /// [`Error::Channels`] or [`Error::Infinite`]. The frame is then not counted, and the spotter can go on.
    pub fn push(&mut self, frame: &[f64]) -> Result<Vec<Event>, Error> {
        self.push_chunk(&[frame])
    }

    /// As [`push`](Self::push), for several frames.
    ///
    /// # Errors
    /// As `push`. None of the chunk's frames is then counted.
    pub fn push_chunk(&mut self, frames: &[impl AsRef<[f64]>]) -> Result<Vec<Event>, Error> {
        frames.iter().zip(self.frames() + 1..).try_for_each(|(values, frame)| self.check(values.as_ref(), frame))?;
        let mut events = Vec::new();
        for frame in frames {
            let mut decided = Vec::new();
            if self.feed.push(frame.as_ref(), |tick| decided.extend(self.scan.push(tick))) {
                events.extend(decided.iter().map(|one| self.event(one)));
            } else {
                self.lost += 1;
                events.extend(self.finish());
            }
        }
        Ok(events)
    }

    /// Decides what is still open, as at the end of the stream. More frames may follow, as they would a long gap.
    pub fn finish(&mut self) -> Vec<Event> {
        let events = self.scan.finish().iter().map(|one| self.event(one)).collect();
        self.feed.restart();
        events
    }

    /// The places in a frame of the values that the model takes. The others may be NaN throughout.
    #[doc(hidden)]
    pub fn columns(&self) -> &[usize] {
        self.feed.columns()
    }

    /// The number of frames pushed.
    pub fn frames(&self) -> usize {
        self.feed.pushed()
    }

    /// How many of them lay in long gaps, where nothing is spotted.
    pub fn frames_lost(&self) -> usize {
        self.lost
    }

    fn check(&self, values: &[f64], frame: usize) -> Result<(), Error> {
        if values.len() != self.channels.len() {
            return Err(Error::Channels { frame, expected: self.channels.len(), found: values.len() });
        }
        let infinite = values.iter().position(|value| value.is_infinite());
        infinite.map_or(Ok(()), |at| Err(Error::Infinite { frame, channel: self.channels[at].name().into() }))
    }

    fn event(&self, Candidate { mark, output }: &Candidate) -> Event {
        let (model, frames) = (&self.scan.model, self.feed.frames_of(&mark.frames));
        Event {
            label: model.classes()[mark.class].clone(),
            frames,
            score: model.score(*output),
            decided_at: self.frames(),
        }
    }
}

impl Scan {
    /// Takes a tick, and judges the windows whose context it completes.
    fn push(&mut self, tick: &[f64]) -> Vec<Candidate> {
        let lens = &self.model.parts.lens;
        self.sums.push_tick(&lens.basis, tick);
        self.judge(self.sums.ticks().saturating_sub(lens.windows.context))
    }

    /// Judges the last windows on the context that they have, and starts on a new run.
    fn finish(&mut self) -> Vec<Candidate> {
        let ticks = self.sums.ticks();
        let judged = ticks.saturating_sub(self.model.parts.lens.windows.context);
        let mut events: Vec<Candidate> = (judged + 1..=ticks).flat_map(|end| self.judge(end)).collect();
        events.extend(self.decider.finish());
        self.sums.clear();
        events
    }

    fn judge(&mut self, end: usize) -> Vec<Candidate> {
        let parts = &self.model.parts;
        self.decider.push(&parts.lens.judge((&self.sums, end), |_| &parts.weights, self.model.least_output()))
    }
}
