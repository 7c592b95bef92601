//! What training gives.

use std::{fmt, ops::Range, sync::Arc};

use dtw_lmnn_core::{Channel, Monitor, Recording, Setting, Step, hint};
use dtw_lmnn_prepare::Preparer;
use serde::{Deserialize, Serialize};

use crate::kernel::{Landmarks, Weights};
use crate::{Error, Event, HeldOut, Spotter, basis::Basis, decide::WindowScores, feed, sums::Sums, window::Windows};

/// The frames between reports of progress.
const REPORT_EVERY: u64 = 10_000;

/// What a [`Spotter`] knows. From a [`Trainer`](crate::Trainer).
///
/// It never changes, and clones share their data. It is checked when it is deserialised.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct StreamModel {
    pub(crate) parts: Arc<Parts>,
    threshold: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    parts: Parts,
    threshold: f64,
}

/// Models save these types by the names of their fields. So no name may change, and a new field needs a default.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parts {
    pub(crate) preparer: Preparer,
    pub(crate) classes: Vec<String>,
    #[serde(rename = "lens")]
    pub(crate) features: WindowFeatures,
    pub(crate) weights: Weights,
    /// The ridge's output that has the score 0.5.
    pub(crate) balance: f32,
    pub(crate) held_out: Option<HeldOut>,
}

/// All that turns ticks into the likeness of their windows to the landmarks.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WindowFeatures {
    pub(crate) basis: Basis,
    pub(crate) windows: Windows,
    pub(crate) landmarks: Landmarks,
}

impl WindowFeatures {
    /// Scores the windows that end at `end`, each by the weights that `weights_for` gives it.
    pub(crate) fn score<'a>(
        &self,
        (sums, end): (&Sums, usize),
        weights_for: impl Fn(&Range<usize>) -> &'a Weights,
        least: f32,
    ) -> WindowScores {
        let windows = self.windows.ending_at(end);
        let descriptions: Vec<_> = windows.iter().map(|one| self.windows.describe(&self.basis, sums, one)).collect();
        let scored = windows.into_iter().zip(self.landmarks.likeness(&descriptions));
        WindowScores::new(
            end,
            scored.map(|(window, likeness)| (window.clone(), weights_for(&window).apply(&likeness))),
            least,
        )
    }
}

impl StreamModel {
    pub(crate) fn new(parts: Parts) -> Self {
        Self { parts: Arc::new(parts), threshold: 0.5 }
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
        &self.parts.classes
    }

    /// How frames are prepared. Its [`inputs`](Preparer::inputs) are the channels that a stream must have.
    pub fn preparer(&self) -> &Preparer {
        &self.parts.preparer
    }

    /// How it did on held-out training data; `None` if there was no background, or too little to hold out.
    pub fn held_out(&self) -> Option<&HeldOut> {
        self.parts.held_out.as_ref()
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

    /// The score of one of the ridge's outputs.
    pub(crate) fn score(&self, output: f32) -> f64 {
        let odds = f64::from(output / self.parts.balance).powi(2);
        (1.0 - (1.0 + odds).recip()).max(self.threshold)
    }

    /// The output whose score is the threshold.
    pub(crate) fn least_output(&self) -> f32 {
        self.parts.balance * (self.threshold / (1.0 - self.threshold)).sqrt() as f32
    }
}

pub(crate) fn check_threshold(threshold: f64) -> Result<f64, Error> {
    let refusal = || Error::Setting(hint![Setting::Threshold, format!(" must be between 0 and 1, not {threshold}")]);
    Some(threshold).filter(|&threshold| threshold > 0.0 && threshold < 1.0).ok_or_else(refusal)
}

impl TryFrom<Unchecked> for StreamModel {
    type Error = Error;

    fn try_from(Unchecked { parts, threshold }: Unchecked) -> Result<Self, Error> {
        let WindowFeatures { basis, windows, landmarks } = &parts.features;
        let is_sound = basis.is_sound(parts.preparer.channels().len())
            && windows.is_sound()
            && landmarks.is_sound(Windows::blocks(basis).iter().sum(), &parts.weights, parts.classes.len())
            && parts.balance > 0.0;
        if is_sound { Self::new(parts).with_threshold(threshold) } else { Err(Error::Damaged) }
    }
}

impl fmt::Debug for StreamModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("StreamModel");
        out.field("classes", &self.classes()).field("threshold", &self.threshold).finish_non_exhaustive()
    }
}
