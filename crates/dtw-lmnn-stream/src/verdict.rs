//! Weighs what was proposed against the judge's scores.
//!
//! The weights were chosen on training data, with people held out: on five sets of marked takes, and for the loop also on
//! five gestures among many that were never taught.

use std::ops::Range;

use dtw_lmnn_repetitions::Repetition;

/// An event, with its class by number.
pub(crate) struct Found {
    pub(crate) class: usize,
    pub(crate) ticks: Range<usize>,
    /// 1 where misses and false alarms are in balance.
    pub(crate) strength: f64,
}

/// With a judge, the ridge proposes from this share of the least strength.
pub(crate) const PROPOSED: f64 = 0.8;

/// The place of the greatest value.
pub(crate) fn best(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    values.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}

/// The judge may name another class than the ridge, and makes the event stronger or weaker.
pub(crate) fn of_window(found: Found, scores: Option<&[f64]>) -> Found {
    let Some(scores) = scores.filter(|all| all.len() > 1) else { return found };
    let vote = |class: usize| scores[class] + if class == found.class { 0.15 * found.strength } else { 0.0 };
    let class = best((0..scores.len()).map(vote)).unwrap_or(found.class);
    Found { class, strength: found.strength + scores[class].min(1.0) - 0.6, ..found }
}

/// The repetitions of one class that have lately followed each other.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Set {
    /// The class of the latest, if that counted or nearly did.
    class: Option<usize>,
    counted: usize,
}

impl Set {
    /// Judges the next repetition. One that goes on a set needs less, so that a tired or a turning one still counts.
    pub(crate) fn judge(&mut self, one: &Repetition, scores: Option<&[f64]>) -> Found {
        let class = scores.and_then(|all| best(all.iter().copied())).unwrap_or(one.class);
        // How far the score is from a guess. With a single class it says nothing.
        let lead = |all: &[f64]| ((all[class] * all.len() as f64 - 1.0) / (all.len() - 1) as f64).clamp(0.0, 1.0);
        let lead = scores.filter(|all| all.len() > 1).map_or(0.65, lead);
        let faults = 0.1 * one.size.ln().abs() + 0.15 * one.duration.ln().abs() + 0.15 * f64::from(class != one.class);
        // Among many classes a lead is harder to win, and fewer of a stream's movements are untaught.
        let bar = 0.69 - 0.2 * (scores.map_or(1, <[f64]>::len).clamp(5, 13) as f64 / 5.0).ln();
        let alone = one.likeness + 0.45 * lead - faults - bar;

        let echo = one.echo.filter(|_| [Some(class), Some(one.class)].contains(&self.class));
        let counted = echo.map_or(0, |_| self.counted);
        let trust = if counted >= 2 { 1.0 } else { ((echo.unwrap_or(0.0) - 0.7) / 0.2).clamp(0.0, 1.0) };
        let margin = alone + 0.3 * trust;
        *self = Self { class: (margin >= -0.1).then_some(class), counted: counted + usize::from(margin >= 0.0) };
        Found { class, ticks: one.frames.clone(), strength: (4.0 * margin).exp() }
    }
}
