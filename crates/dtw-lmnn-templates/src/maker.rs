//! From the recordings of a class to its templates.

use std::fmt::Debug;

use dtw_lmnn_core::stats::sum_of;
use dtw_lmnn_dtw::{Averaging, Precision, Signal};

use crate::{Error, go_on};

/// The fewest recordings of a template, where a class is split. An average of fewer is nearly one of them.
const FEWEST: usize = 3;
/// The rounds of averaging. More made no better templates.
const ROUNDS: usize = 2;

/// Makes the templates of one class.
pub trait TemplateMaker: Send + Sync + Debug {
    /// At least one template, and about `count`, for `recordings` that all have the same channels and length.
    /// The first `guides` channels are those that choose a warping path.
    ///
    /// # Errors
    /// [`Error::Custom`] carries your own.
    fn make(&self, recordings: &[Signal<'_>], guides: usize, count: usize) -> Result<Vec<Part>, Error>;
}

/// Some recordings of a class, and the template that stands for them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The template, laid out as each recording is.
    pub values: Vec<f64>,
    /// The places of the recordings that it was made from; at least one.
    pub members: Vec<usize>,
}

impl Part {
    /// A template, and the places of its recordings.
    pub fn new(values: Vec<f64>, members: Vec<usize>) -> Self {
        Self { values, members }
    }
}

/// Splits a class in two by k-means, again and again, and takes the DTW average of each part.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Averages;

impl TemplateMaker for Averages {
    fn make(&self, recordings: &[Signal<'_>], guides: usize, count: usize) -> Result<Vec<Part>, Error> {
        let points = Vec::from_iter(recordings.iter().map(|one| &one.values()[..guides * one.frames()]));
        let average = |members: Vec<usize>| {
            let own = Vec::from_iter(members.iter().map(|&at| recordings[at]));
            let start = mean(own.iter().map(Signal::values));
            let start = Signal::new(&start, own.first().map_or(0, Signal::channels))?;
            Ok(Part::new(refine(start, &own, guides, ROUNDS)?, members))
        };
        split(&points, (0..recordings.len()).collect(), count).into_iter().map(average).collect()
    }
}

/// The average of `recordings` along their paths to `start`, after so many rounds.
pub(crate) fn refine(
    start: Signal<'_>,
    recordings: &[Signal<'_>],
    guides: usize,
    rounds: usize,
) -> Result<Vec<f64>, Error> {
    let averaging = Averaging::default().with_precision(Precision::F32).with_guides(guides).with_rounds(rounds);
    Ok(averaging.refine(start, recordings, &go_on)?.values)
}

pub(crate) fn mean<'a>(all: impl ExactSizeIterator<Item = &'a [f64]>) -> Vec<f64> {
    let (share, mut mean) = (1.0 / all.len() as f64, Vec::new());
    for values in all {
        mean.resize(values.len(), 0.0);
        mean.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
    }
    mean
}

/// Up to `count` sets of like `members`.
fn split(points: &[&[f64]], mut members: Vec<usize>, count: usize) -> Vec<Vec<usize>> {
    let half = count.min(members.len() / FEWEST) / 2;
    if half == 0 {
        return vec![members];
    }
    let gap = |at: usize, centre: &[f64]| sum_of([points[at], centre], |[a, b]| (a - b) * (a - b));
    let centre = |members: &[usize]| mean(members.iter().map(|&at| points[at]));
    // The first cut is into equal halves, across the line from the mean to the furthest point.
    let all = centre(&members);
    let furthest = members.iter().copied().max_by(|&a, &b| gap(a, &all).total_cmp(&gap(b, &all))).unwrap_or(0);
    let (mut centres, mut cut) = ([points[furthest].to_vec(), all], members.len() / 2);
    for round in 0..6 {
        let mut leans = Vec::from_iter(members.iter().map(|&at| (gap(at, &centres[0]) - gap(at, &centres[1]), at)));
        leans.sort_by(|a, b| a.0.total_cmp(&b.0));
        if round > 1 {
            cut = leans.partition_point(|lean| lean.0 < 0.0).clamp(half * FEWEST, members.len() - half * FEWEST);
        }
        members = leans.into_iter().map(|(_, at)| at).collect();
        centres = [centre(&members[..cut]), centre(&members[cut..])];
    }
    let second = members.split_off(cut);
    [split(points, members, half), split(points, second, half)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_styles_get_a_template_each_and_a_lone_oddity_does_not() {
        let sizes = |values: &[f64], count| {
            let recordings = Vec::from_iter(values.chunks(1).map(|value| Signal::new(value, 1).unwrap()));
            let mut parts = Averages.make(&recordings, 1, count).unwrap();
            parts.sort_by_key(|part| part.members.len());
            Vec::from_iter(parts.iter().map(|part| (part.members.len(), part.values[0].round())))
        };
        assert_eq!(sizes(&[0.0, 9.0, 0.1, 0.2, 9.1, -0.1, 8.9, 0.0], 2), [(3, 9.0), (5, 0.0)]);
        assert_eq!(sizes(&[0.0, 0.0, 0.0, 90.0, 0.0, 0.0, 0.0], 2), [(3, 30.0), (4, 0.0)]);
        assert_eq!(sizes(&[1.0, 2.0, 3.0, 4.0, 5.0], 4), [(5, 3.0)]);
    }
}
