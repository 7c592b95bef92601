//! Spots events in one stream, frame by frame.

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Recording, Warning, WarningKind};

use crate::decide::{Candidate, Decider};
use crate::{Error, Event, StreamModel, feed::Feed, sums::Sums};

/// An event is decided well within this many of the longest window.
const MEMORY: usize = 8;

/// Takes a stream's frames, and gives each event as soon as it is decided. From [`StreamModel::spotter`].
///
/// It never looks ahead, so the events do not depend on how the stream is cut into chunks. Its memory does not grow.
/// Events come in order. NaN marks a gap: a short one is bridged, and a long one ends any open event, as a
/// pause in the frames' times does.
#[derive(Debug, Clone)]
pub struct Spotter {
    channels: Arc<[Channel]>,
    feed: Feed,
    scan: Scan,
    lost: usize,
    name: String,
    /// The first frame that lay in a long gap or came after a pause, and whether that has been warned of.
    first_break: Option<(usize, bool)>,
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
        let features = &model.parts.features;
        let feed = Feed::new(model.preparer(), like, MEMORY * (features.windows.reach() + 1))?;
        let sums = Sums::new(&features.basis, features.windows.reach());
        let decider = Decider::new(&features.windows, model.least_output());
        Ok(Self {
            channels: like.channels().into(),
            feed,
            scan: Scan { model, sums, decider },
            lost: 0,
            name: like.name().into(),
            first_break: None,
        })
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
        self.push_chunk_at(&[], frames)
    }

    /// As [`push`](Self::push), for a frame with its time in seconds. The frames may then come at any rate, even or not.
    /// If the time jumps by more than a short gap, or starts again, any open event ends.
    ///
    /// # Errors
    /// As `push`. A time that is not finite counts as none.
    pub fn push_at(&mut self, time: impl Into<Option<f64>>, frame: &[f64]) -> Result<Vec<Event>, Error> {
        self.push_chunk_at(time.into().as_slice(), &[frame])
    }

    /// As [`push_at`](Self::push_at), for several frames. Those past the end of `times` have no time.
    ///
    /// # Errors
    /// As [`push_chunk`](Self::push_chunk).
    pub fn push_chunk_at(&mut self, times: &[f64], frames: &[impl AsRef<[f64]>]) -> Result<Vec<Event>, Error> {
        frames.iter().zip(self.frames() + 1..).try_for_each(|(values, frame)| self.check(values.as_ref(), frame))?;
        let time = |at: usize| times.get(at).copied().filter(|time| time.is_finite());
        Ok(frames.iter().enumerate().flat_map(|(at, frame)| self.take(time(at), frame.as_ref())).collect())
    }

    /// Takes this many frames that never arrived.
    pub fn skip(&mut self, mut frames: usize) -> Vec<Event> {
        let (gap, lost, mut events) = (vec![f64::NAN; self.channels.len()], self.lost, Vec::new());
        while frames > 0 && self.lost == lost {
            events.extend(self.take(None, &gap));
            frames -= 1;
        }
        if frames > 0 {
            self.feed.skip(frames);
            self.feed.restart();
            self.lost = self.lost.saturating_add(frames).min(self.frames());
        }
        events
    }

    fn take(&mut self, time: Option<f64>, frame: &[f64]) -> Vec<Event> {
        let (number, mut events, mut decided) = (self.frames() + 1, Vec::new(), Vec::new());
        if !self.feed.advance(time) {
            self.first_break.get_or_insert((number, false));
            events = self.finish();
        }
        if self.feed.push(frame, |tick| decided.extend(self.scan.push(tick))) {
            events.extend(decided.iter().map(|one| self.event(one)));
        } else {
            self.first_break.get_or_insert((number, false));
            self.lost += 1;
            events.extend(self.finish());
        }
        events
    }

    /// The warnings since the last call: of corrupt values, of values far outside the training range, and of long gaps.
    /// Each kind is given once, where it first occurs.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        let mut warnings = self.feed.take_warnings();
        if let Some((frame, is_said @ false)) = &mut self.first_break {
            let message =
                format!("{} has a long gap or a pause at frame {frame}; nothing is spotted across one", self.name);
            warnings.push(Warning::new(WarningKind::Gaps, message));
            *is_said = true;
        }
        warnings
    }

    /// Decides what is still open, as at the end of the stream. More frames may follow, as they would a long gap.
    pub fn finish(&mut self) -> Vec<Event> {
        let events = self.scan.finish().iter().map(|one| self.event(one)).collect();
        self.feed.restart();
        events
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
    /// Takes a tick, and scores the windows whose context it completes.
    fn push(&mut self, tick: &[f64]) -> Vec<Candidate> {
        let features = &self.model.parts.features;
        self.sums.push_tick(&features.basis, tick);
        self.score(self.sums.ticks().saturating_sub(features.windows.context))
    }

    /// Scores the last windows on the context that they have, and starts on a new run.
    fn finish(&mut self) -> Vec<Candidate> {
        let ticks = self.sums.ticks();
        let scored = ticks.saturating_sub(self.model.parts.features.windows.context);
        let mut events: Vec<Candidate> = (scored + 1..=ticks).flat_map(|end| self.score(end)).collect();
        events.extend(self.decider.finish());
        self.sums.clear();
        events
    }

    fn score(&mut self, end: usize) -> Vec<Candidate> {
        let parts = &self.model.parts;
        self.decider.push(&parts.features.score((&self.sums, end), |_| &parts.weights, self.model.least_output()))
    }
}
