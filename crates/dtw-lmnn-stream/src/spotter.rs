//! Spots events in one stream, frame by frame.

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Recording, Warning};

use crate::{Error, Event, StreamModel, feed::Feed, scan::Judged, scan::Scan, verdict::Found};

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
    /// The events of each class so far.
    counts: Vec<usize>,
    lost: usize,
}

/// The movement that is under way, as for a progress ring. It may yet turn out to be another, or none.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// Its class.
    pub label: String,
    /// How far it has come, from 0 to 1.
    pub phase: f64,
}

impl Spotter {
    pub(crate) fn new(model: StreamModel, like: &Recording) -> Result<Self, Error> {
        let scan = Scan::new(model);
        Ok(Self {
            channels: like.channels().into(),
            feed: Feed::new(scan.model.preparer(), like, scan.memory(), scan.model.steady())?,
            counts: vec![0; scan.model.classes().len()],
            scan,
            lost: 0,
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
        let (mut events, mut decided) = (Vec::new(), Vec::new());
        if !self.feed.advance(time) {
            events = self.finish();
        }
        if self.feed.push(frame, |tick| decided.extend(self.scan.push(tick))) {
            events.extend(decided.into_iter().map(|one| self.event(one)));
        } else {
            self.lost += 1;
            events.extend(self.finish());
        }
        events
    }

    /// The warnings since the last call: of corrupt values, of values far outside the training range, and of long gaps.
    /// Each kind is given once, where it first occurs.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.feed.take_warnings()
    }

    /// Decides what is still open, as at the end of the stream. More frames may follow, as they would a long gap.
    pub fn finish(&mut self) -> Vec<Event> {
        let events = self.scan.finish().into_iter().map(|one| self.event(one)).collect();
        self.feed.restart();
        events
    }

    /// The number of events so far.
    pub fn count(&self) -> usize {
        self.counts.iter().sum()
    }

    /// The movement that is under way; `None` at rest, and always for a model that was trained on marked takes.
    pub fn phase(&self) -> Option<Phase> {
        self.scan.phase().map(|(class, phase)| Phase { label: self.scan.model.classes()[class].clone(), phase })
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

    fn event(&mut self, (Found { class, ticks, strength }, movement): Judged) -> Event {
        self.counts[class] += 1;
        let (model, frames) = (&self.scan.model, self.feed.frames_of(&ticks));
        let label = model.classes()[class].clone();
        let assessed =
            model.templates().zip(movement).and_then(|(own, one)| own.judge().assess(&one, &label, frames.clone()));
        let (quality, findings) = assessed.map(|one| (Some(one.quality), one.findings)).unwrap_or_default();
        let (score, decided_at, count) = (model.score(strength), self.frames(), self.counts[class]);
        Event { label, frames, score, decided_at, count, quality, findings }
    }
}
