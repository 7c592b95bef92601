//! Spots the training runs, each window with a ridge that was not taught its fold.

use dtw_lmnn_core::parallel::*;
use serde::{Deserialize, Serialize};

use super::{folds::taught_elsewhere, runs::Run};
use crate::event::{Mark, hits};
use crate::windows::decide::{Decider, WindowScores};
use crate::{windows::WindowFeatures, windows::kernel::Weights, windows::window::Windows};

/// The outputs that may become the threshold, in fortieths.
const OUTPUTS: std::ops::RangeInclusive<u8> = 4..=28;
/// The threshold, unless held-out events speak against it. New subjects score lower than those that were taught.
const USUAL_OUTPUT: f32 = 0.3;
/// The share of that for a model of one person, beside whom they score lower still.
const ONE_PERSON: f32 = 0.8;
/// Validation scores windows this many times in the length of the median event, and not at every tick.
const LOOKS: usize = 16;

/// How a model did on the parts of its training data that were held out in turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HeldOut {
    /// The events whose class was taught by another part.
    pub events: usize,
    /// F1 at the threshold 0.5. It is a little high, since the same events chose that threshold and the second
    /// round's training windows.
    pub f1: f64,
}

pub(super) struct HeldOutScores {
    /// For each run.
    pub(super) by_tick: Vec<Vec<WindowScores>>,
}

impl HeldOutScores {
    pub(super) fn new(features: &WindowFeatures, without_fold: &[Weights], runs: &[Run]) -> Self {
        let of_run = |run: &Run| {
            let ends = (1..run.sums.ticks() + 1).into_par_iter().step_by((features.windows.median / LOOKS).max(1));
            let least = output(*OUTPUTS.start());
            ends.map(|end| features.score((&run.sums, end), |window| &without_fold[run.folds.of(window)], least))
                .collect()
        };
        Self { by_tick: runs.par_iter().map(of_run).collect() }
    }

    /// The output at which misses and false alarms are in balance: of those whose F1 is as good as the best, within two
    /// points or half an event, the nearest to the usual one.
    pub(super) fn balance(&self, runs: &[Run], windows: &Windows, is_one_person: bool) -> (f32, Option<HeldOut>) {
        let usual = USUAL_OUTPUT * if is_one_person { ONE_PERSON } else { 1.0 };
        let marks = runs.iter().flat_map(|run| run.marks.iter().map(|mark| (mark.class, run.folds.of(&mark.frames))));
        let taught = taught_elsewhere(marks.clone());
        let events = marks.filter(|(class, _)| taught[class]).count();
        if events == 0 || self.by_tick.is_empty() {
            return (usual, None);
        }
        let f1 = |least: f32| {
            let (mut all_hits, mut all_found) = (0, 0);
            for (run, by_tick) in runs.iter().zip(&self.by_tick) {
                let mut decider = Decider::new(windows, least);
                let mut found: Vec<_> = by_tick.iter().flat_map(|scores| decider.push(scores)).collect();
                found.extend(decider.finish());
                let found: Vec<Mark> =
                    found.into_iter().map(|one| one.mark).filter(|one| taught.get(&one.class) == Some(&true)).collect();
                all_hits += hits(&run.marks, &found).iter().flatten().count();
                all_found += found.len();
            }
            (least, 2.0 * all_hits as f64 / (events + all_found) as f64)
        };
        let curve: Vec<(f32, f64)> = OUTPUTS.into_par_iter().map(output).map(f1).collect();
        let enough = curve.iter().map(|&(_, f1)| f1).fold(0.0, f64::max) - (0.5 / events as f64).max(0.02);
        let good = curve.into_iter().filter(|&(_, f1)| f1 >= enough);
        let nearest = good.min_by(|a, b| (a.0 - usual).abs().total_cmp(&(b.0 - usual).abs()));
        nearest.map_or((usual, None), |(least, f1)| (least, Some(HeldOut { events, f1 })))
    }
}

fn output(fortieths: u8) -> f32 {
    f32::from(fortieths) / 40.0
}
