//! Spots by scoring windows of the stream with a kernel ridge, which has also learned what is no event.

pub(crate) mod basis;
pub(crate) mod decide;
pub(crate) mod kernel;
pub(crate) mod sums;
pub(crate) mod window;

use std::{ops::Range, sync::Arc};

use dtw_lmnn_prepare::Preparer;
use serde::{Deserialize, Serialize};

use self::decide::{Candidate, Decider, WindowScores};
use self::kernel::{Landmarks, Weights};
use self::{basis::Basis, sums::Sums, window::Windows};
use crate::HeldOut;

/// An event is decided well within this many of the longest window.
const MEMORY: usize = 8;

/// What was learned from marked takes.
///
/// Models save these types by the names of their fields. So no name may change, and a new field needs a default.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct Parts {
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

impl Parts {
    /// Whether what was read from a file fits together.
    pub(crate) fn is_sound(&self) -> bool {
        let WindowFeatures { basis, windows, landmarks } = &self.features;
        basis.is_sound(self.preparer.channels().len())
            && windows.is_sound()
            && landmarks.is_sound(Windows::blocks(basis).iter().sum(), &self.weights, self.classes.len())
            && self.balance > 0.0
    }
}

/// The search in one stream.
#[derive(Debug, Clone)]
pub(crate) struct WindowScan {
    parts: Arc<Parts>,
    /// The least output of a candidate.
    least: f32,
    sums: Sums,
    decider: Decider,
}

impl WindowScan {
    /// It gives the candidates whose output is at least `strength` times the balance.
    pub(crate) fn new(parts: &Arc<Parts>, strength: f64) -> Self {
        let (WindowFeatures { basis, windows, .. }, least) = (&parts.features, parts.balance * strength as f32);
        Self {
            parts: parts.clone(),
            least,
            sums: Sums::new(basis, windows.reach()),
            decider: Decider::new(windows, least),
        }
    }

    /// The most ticks from an event's start until it is decided.
    pub(crate) fn memory(&self) -> usize {
        MEMORY * (self.parts.features.windows.reach() + 1)
    }

    /// A candidate's output as a multiple of the balance.
    pub(crate) fn strength(&self, candidate: &Candidate) -> f64 {
        f64::from(candidate.output / self.parts.balance)
    }

    /// Takes a tick, and scores the windows whose context it completes.
    pub(crate) fn push(&mut self, tick: &[f64]) -> Vec<Candidate> {
        let features = &self.parts.features;
        self.sums.push_tick(&features.basis, tick);
        self.score(self.sums.ticks().saturating_sub(features.windows.context))
    }

    /// Scores the last windows on the context that they have, and starts on a new run.
    pub(crate) fn finish(&mut self) -> Vec<Candidate> {
        let ticks = self.sums.ticks();
        let scored = ticks.saturating_sub(self.parts.features.windows.context);
        let mut events: Vec<Candidate> = (scored + 1..=ticks).flat_map(|end| self.score(end)).collect();
        events.extend(self.decider.finish());
        self.sums.clear();
        events
    }

    fn score(&mut self, end: usize) -> Vec<Candidate> {
        self.decider.push(&self.parts.features.score((&self.sums, end), |_| &self.parts.weights, self.least))
    }
}
