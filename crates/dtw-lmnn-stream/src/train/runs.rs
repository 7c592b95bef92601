//! The training data as runs: stretches without a long gap, prepared as a spotter would prepare them.

use std::ops::Range;

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Monitor, Series, Span, Take, Warning, WarningKind};
use dtw_lmnn_prepare::Preparer;

use super::folds::{Folds, units_of};
use crate::event::{Mark, overlap};
use crate::feed;
use crate::{Error, windows::basis::Basis, windows::sums::Sums};

/// A run's prepared channels, and its events in order of their starts.
pub(super) struct Ticks {
    pub(super) values: Vec<Vec<f64>>,
    pub(super) marks: Vec<Mark>,
    /// The numbers of its group and of its take.
    pub(super) units: [usize; 2],
}

pub(super) fn of_takes(
    preparer: &Preparer,
    takes: &[Take],
    events: &[Vec<Span>],
    classes: &[String],
    monitor: &dyn Monitor,
) -> Result<Vec<Ticks>, Error> {
    let units = units_of(takes);
    let of_take = |at: usize| {
        let mut runs = Vec::new();
        feed::each_run(preparer, takes[at].recording(), 0.0, |feed, values| {
            let mark = |event: &Span| {
                let ticks = feed.ticks_of(&event.frames)?;
                let class = classes.iter().position(|class| Some(class) == event.label.as_ref())?;
                Some(Mark { class, frames: ticks.start..ticks.end.min(values.len()) })
                    .filter(|mark| !mark.frames.is_empty())
            };
            let marks = events[at].iter().filter_map(mark).collect();
            runs.push(Ticks { values, marks, units: units[at] });
        })?;
        Ok(runs)
    };
    let runs: Vec<Result<Vec<Ticks>, Error>> = (0..takes.len()).into_par_iter().map(of_take).collect();
    let runs: Vec<Ticks> = runs.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    let [marked, kept]: [usize; 2] = [events.iter().map(Vec::len).sum(), runs.iter().map(|run| run.marks.len()).sum()];
    if kept < marked {
        let message = format!("{} of the {marked} events are cut by a long gap, and are not learned", marked - kept);
        monitor.warn(Warning::new(WarningKind::Gaps, message));
    }
    Ok(runs)
}

impl Ticks {
    /// Each event's class, and its movement as a judge will see one.
    pub(super) fn movements(&self, preparer: &Preparer) -> Vec<(usize, Series)> {
        let mut levels = feed::Levels::new(preparer);
        let levels = Vec::from_iter(self.values.iter().map(|tick| levels.push(tick)));
        let movement = |mark: &Mark| {
            Some((mark.class, feed::movement(preparer, levels[mark.frames.clone()].iter().map(Vec::as_slice))?))
        };
        self.marks.iter().filter_map(movement).collect()
    }

    /// The ticks of its events.
    pub(super) fn marked(&self) -> impl Iterator<Item = &[f64]> {
        self.marks.iter().flat_map(|mark| &self.values[mark.frames.clone()]).map(Vec::as_slice)
    }
}

/// A run whose windows can be described.
pub(super) struct Run {
    pub(super) sums: Sums,
    pub(super) marks: Vec<Mark>,
    pub(super) folds: Folds,
    longest: usize,
}

impl Run {
    pub(super) fn new(ticks: &Ticks, basis: &Basis, folds: Folds) -> Self {
        let mut sums = Sums::new(basis, ticks.values.len());
        ticks.values.iter().for_each(|tick| sums.push_tick(basis, tick));
        Self::of_sums(sums, ticks.marks.clone(), folds)
    }

    pub(super) fn of_sums(sums: Sums, marks: Vec<Mark>, folds: Folds) -> Self {
        Self { longest: marks.iter().map(|mark| mark.frames.len()).max().unwrap_or(0), sums, marks, folds }
    }

    /// The events that may share a tick with the window.
    pub(super) fn near(&self, window: &Range<usize>) -> &[Mark] {
        let place = |start: usize| self.marks.partition_point(|mark| mark.frames.start < start);
        &self.marks[place(window.start.saturating_sub(self.longest))..place(window.end)]
    }

    /// What the ridge should give this window for this class: 0 up to an overlap of 0.4, and rising to 1 at 0.9.
    pub(super) fn target(&self, window: &Range<usize>, class: usize) -> f32 {
        let overlaps =
            self.near(window).iter().filter(|mark| mark.class == class).map(|mark| overlap(&mark.frames, window));
        (2.0 * (overlaps.fold(0.0, f64::max) - 0.4)).clamp(0.0, 1.0) as f32
    }
}
