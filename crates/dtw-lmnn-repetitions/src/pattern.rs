//! What a repetition looks like.

use dtw_lmnn_core::{Labels, stats};
use nalgebra::DVector;

use crate::counter::{Counter, Pass};
use crate::curve::{Frames, scales};

/// One repetition at its usual pace: an example, or a template of several.
#[derive(Debug, Clone)]
pub struct Pattern {
    pub(crate) class: usize,
    pub(crate) frames: Frames,
    pub(crate) idle: [f64; 2],
}

impl Pattern {
    /// The movement of the class with this number.
    pub fn new(class: usize, frames: Frames) -> Self {
        Self { class, frames, idle: [0.0; 2] }
    }

    /// Has each repetition reach so far before and after the movement itself, as shares of its length, where there is room.
    #[must_use]
    pub fn with_idle(self, idle: [f64; 2]) -> Self {
        Self { idle: idle.map(|share| share.max(0.0)), ..self }
    }
}

/// The patterns that are looked for together.
#[derive(Debug, Clone)]
pub struct Patterns {
    pub(crate) all: Vec<Pattern>,
    /// What each channel is multiplied by before it is compared.
    pub(crate) scales: DVector<f64>,
}

impl Patterns {
    /// `units` has a label for each channel, which those share that are in one unit. Patterns with other channels, or in
    /// which nothing moves, are left out; `None` if that leaves none.
    pub fn new(mut all: Vec<Pattern>, units: &Labels) -> Option<Self> {
        let moves = |frames: &Frames| frames.column_iter().any(|frame| frame != frames.column(0));
        all.retain(|one| one.frames.nrows() == units.len() && moves(&one.frames));
        (!all.is_empty()).then(|| Self { scales: scales(all.iter().map(|one| &one.frames), units), all })
    }

    /// Starts on a stream.
    pub fn counter(&self) -> Counter {
        Counter::new(self, Pass::Live)
    }

    /// The length of the median pattern.
    pub fn median_frames(&self) -> f64 {
        stats::median(self.all.iter().map(|one| one.frames.ncols() as f64)).unwrap_or(0.0)
    }

    pub(crate) fn with(&self, all: Vec<Pattern>) -> Self {
        Self { all, scales: self.scales.clone() }
    }
}
