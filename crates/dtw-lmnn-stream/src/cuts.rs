//! What cutting a take gives.

use std::ops::Range;

use dtw_lmnn_core::Recording;
use dtw_lmnn_repetitions::Repetition;
use serde::{Serialize, Serializer};

use crate::cut::Prepared;

/// The repetitions of one take. From a [`Cutter`](crate::Cutter).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cut {
    /// The take's name.
    pub sample: String,
    /// Its label; or else the model's class that was found in it, unless the model is unsure of that.
    pub label: Option<String>,
    /// The number of repetitions.
    pub count: usize,
    /// The frames of each, counted from 0. They serialise as `first` and `last`, which count from 1.
    #[serde(serialize_with = "first_and_last")]
    pub repetitions: Vec<Range<usize>>,
    /// How like its pattern each is, up to 1.
    #[serde(skip)]
    pub likeness: Vec<f64>,
    /// The prepared channel that shows them best. Takes of one label have the same.
    #[serde(skip)]
    pub channel: String,
    /// Its value at each frame, or NaN in a long gap.
    #[serde(skip)]
    pub trace: Vec<f64>,
}

impl Cut {
    pub(crate) fn new(
        take: &Recording,
        class: Option<String>,
        prepared: &Prepared,
        found: &[Repetition],
        (channel, name): (usize, &str),
    ) -> Self {
        let (repetitions, likeness): (Vec<_>, _) =
            found.iter().filter_map(|one| Some((prepared.frames_of(one)?, one.likeness))).unzip();
        let mut trace = vec![f64::NAN; take.frames()];
        for ((_, frames), &value) in prepared.ticks.iter().zip(&prepared.levels.row(channel)) {
            trace[frames.clone()].fill(value);
        }
        let (sample, label) = (take.name().into(), take.label().map(String::from).or(class));
        Self { sample, label, count: repetitions.len(), repetitions, likeness, channel: name.into(), trace }
    }
}

fn first_and_last<S: Serializer>(all: &[Range<usize>], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Frames {
        first: usize,
        last: usize,
    }
    serializer.collect_seq(all.iter().map(|frames| Frames { first: frames.start + 1, last: frames.end }))
}
