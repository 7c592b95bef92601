//! What training gives.

use std::{fmt, sync::Arc};

use dtw_lmnn_core::{Channel, Monitor, Recording, Setting, Step, hint};
use dtw_lmnn_prepare::Preparer;

use crate::{Error, Event, HeldOut, Parts, Spotter, Templates, feed};

/// A body's heading is its mean over about so many movements, so that a twist within one is not taken away.
const STEADY: f64 = 2.0;
/// The frames between reports of progress.
const REPORT_EVERY: u64 = 10_000;

/// What a [`Spotter`] knows: what a [`Trainer`](crate::Trainer) learned from marked takes, or an ordinary model's
/// [`Templates`].
///
/// It never changes, and clones share their data.
#[derive(Clone)]
pub struct StreamModel {
    pub(crate) finder: Finder,
    threshold: f64,
}

#[derive(Clone)]
pub(crate) enum Finder {
    /// The ridge proposes events. Any templates give a second opinion.
    Windows(Arc<Parts>, Option<Arc<Templates>>),
    Templates(Arc<Templates>),
}

impl StreamModel {
    /// A model of what was learned from marked takes, of templates, or of both.
    ///
    /// # Errors
    /// [`Error::Damaged`] if there is neither, or they do not fit.
    #[doc(hidden)]
    pub fn new(parts: Option<Arc<Parts>>, templates: Option<Templates>) -> Result<Self, Error> {
        let agrees = |parts: &Parts, own: &Templates| own.classes == parts.classes && own.preparer == parts.preparer;
        let finder = match (parts, templates.map(Arc::new)) {
            (Some(parts), own) if parts.is_sound() && own.iter().all(|own| agrees(&parts, own)) => {
                Finder::Windows(parts, own)
            }
            (None, Some(templates)) => Finder::Templates(templates),
            _ => return Err(Error::Damaged),
        };
        Ok(Self { finder, threshold: 0.5 })
    }

    /// What was learned from marked takes.
    #[doc(hidden)]
    pub fn parts(&self) -> Option<&Arc<Parts>> {
        if let Finder::Windows(parts, _) = &self.finder { Some(parts) } else { None }
    }

    /// Its templates, if it has any.
    pub fn templates(&self) -> Option<&Templates> {
        match &self.finder {
            Finder::Windows(_, templates) => templates.as_deref(),
            Finder::Templates(templates) => Some(templates),
        }
    }

    /// Sets the least score of an event. A lower one misses fewer events, and a higher one raises fewer false alarms.
    /// Scores are scaled so that the default, 0.5, is where training found the two in balance.
    ///
    /// # Errors
    /// Unless it is between 0 and 1.
    pub fn with_threshold(self, threshold: f64) -> Result<Self, Error> {
        check_threshold(threshold).map(|threshold| Self { threshold, ..self })
    }

    /// The least score of an event.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The classes, in order of first appearance in training.
    pub fn classes(&self) -> &[String] {
        match &self.finder {
            Finder::Windows(parts, _) => &parts.classes,
            Finder::Templates(templates) => &templates.classes,
        }
    }

    /// How frames are prepared. Its [`inputs`](Preparer::inputs) are the channels that a stream must have.
    pub fn preparer(&self) -> &Preparer {
        match &self.finder {
            Finder::Windows(parts, _) => &parts.preparer,
            Finder::Templates(templates) => &templates.preparer,
        }
    }

    /// How it did on held-out training data; `None` if there was no background, or too little to hold out.
    pub fn held_out(&self) -> Option<&HeldOut> {
        self.parts()?.held_out.as_ref()
    }

    /// Starts on a stream whose frames have these channels, in the training data's units. They come at its rate, unless
    /// they are [pushed with their times](Spotter::push_at).
    /// Channels are matched by name, and those that the model does not take are ignored.
    ///
    /// # Errors
    /// If a name repeats, or one of the model's channels is missing.
    pub fn spotter(&self, channels: impl IntoIterator<Item = impl Into<Channel>>) -> Result<Spotter, Error> {
        let channels: Vec<Channel> = channels.into_iter().map(Into::into).collect();
        let zeros = vec![0.0; channels.len()];
        let like = Recording::from_frames("the stream", channels, &[zeros])?;
        self.spotter_like(&self.preparer().frame_rate().into_iter().try_fold(like, Recording::with_frame_rate)?)
    }

    /// Starts on a stream that has the channels, units, frame rate and skeleton of `like`.
    ///
    /// # Errors
    /// If one of the model's channels is missing, or cannot be brought into agreement with the training data.
    pub fn spotter_like(&self, like: &Recording) -> Result<Spotter, Error> {
        Spotter::new(self.clone(), like)
    }

    /// The events in a whole take, as a [`Spotter`] finds them frame by frame. The monitor hears its
    /// [warnings](Spotter::take_warnings).
    ///
    /// # Errors
    /// As [`spotter_like`](Self::spotter_like), or [`Error::Cancelled`].
    pub fn spot(&self, take: &Recording, monitor: &dyn Monitor) -> Result<Vec<Event>, Error> {
        let take = self.preparer().with_auxiliary_columns(take);
        let (mut spotter, mut events) = (self.spotter_like(&take)?, Vec::new());
        self.preparer().check_stance(&take)?;
        for (time, frame) in feed::frames(&take) {
            events.extend(spotter.push_at(time, &frame)?);
            let (done, total) = (spotter.frames() as u64, take.frames() as u64);
            if done % REPORT_EVERY == 0 && monitor.progress(Step::Spotting, done, total).is_break() {
                return Err(Error::Cancelled);
            }
        }
        events.extend(spotter.finish());
        spotter.take_warnings().into_iter().for_each(|warning| monitor.warn(warning));
        Ok(events)
    }

    /// The ticks over which a body's heading is averaged. Windows do better with the heading of each frame.
    pub(crate) fn steady(&self) -> f64 {
        match &self.finder {
            Finder::Windows(..) => 0.0,
            Finder::Templates(own) => STEADY * own.patterns.median_frames(),
        }
    }

    /// The score of an event of this strength. One of 1 has the score 0.5.
    pub(crate) fn score(&self, strength: f64) -> f64 {
        (1.0 - (1.0 + strength.powi(2)).recip()).max(self.threshold)
    }

    /// The strength whose score is the threshold.
    pub(crate) fn least_strength(&self) -> f64 {
        (self.threshold / (1.0 - self.threshold)).sqrt()
    }
}

pub(crate) fn check_threshold(threshold: f64) -> Result<f64, Error> {
    let refusal = || Error::Setting(hint![Setting::Threshold, format!(" must be between 0 and 1, not {threshold}")]);
    Some(threshold).filter(|&threshold| threshold > 0.0 && threshold < 1.0).ok_or_else(refusal)
}

impl fmt::Debug for StreamModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("StreamModel");
        out.field("classes", &self.classes()).field("threshold", &self.threshold).finish_non_exhaustive()
    }
}
