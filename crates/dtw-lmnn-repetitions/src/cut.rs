//! Cuts a whole take. Unlike a counter, it can look again once it knows how this person moves.

use dtw_lmnn_core::stats;

use crate::curve::{Frames, stretched};
use crate::{Counter, Pattern, Patterns, Repetition, counter::Pass};

/// The frames at which repetitions are averaged.
pub(crate) const FRAMES: usize = 32;

impl Patterns {
    /// The repetitions of one class in a take.
    ///
    /// What the class's patterns find is averaged into a pattern of the take's own, with which it is cut again.
    pub fn cut(&self, take: &Frames, class: usize) -> Vec<Repetition> {
        let own = self.with(self.all.iter().filter(|one| one.class == class).cloned().collect());
        let Some(idle) = own.idle().filter(|_| take.nrows() == self.scales.len()) else { return Vec::new() };
        widened(own.find_again(take, &own.find(take, Pass::Whole), Pass::Whole), idle, take.ncols())
    }

    /// The repetitions of all classes in a take, as a [`Counter`](crate::Counter) finds them.
    pub fn count(&self, take: &Frames) -> Vec<Repetition> {
        self.find(take, Pass::Live)
    }

    /// The mean of the patterns' idle ends; `None` if there are no patterns.
    fn idle(&self) -> Option<[f64; 2]> {
        let mean = |end: usize| stats::mean(self.all.iter().map(|one| one.idle[end]));
        Some([mean(0)?, mean(1)?])
    }

    /// One pass over a take.
    pub(crate) fn find(&self, take: &Frames, pass: Pass) -> Vec<Repetition> {
        let mut counter = Counter::new(self, pass);
        let mut found = Vec::from_iter(take.column_iter().flat_map(|frame| counter.push(frame.as_slice())));
        found.extend(counter.finish());
        found
    }

    /// One pass with the average of what was `found`.
    pub(crate) fn find_again(&self, take: &Frames, found: &[Repetition], pass: Pass) -> Vec<Repetition> {
        average(take, found).map(|own| self.with(vec![own]).find(take, pass)).unwrap_or_default()
    }
}

/// The mean of the repetitions, in which those count most that are large and like their pattern.
pub(crate) fn average(take: &Frames, found: &[Repetition]) -> Option<Pattern> {
    let weight = |one: &Repetition| one.likeness.powi(2) * one.size;
    let (total, class) = (found.iter().map(weight).sum::<f64>(), found.first()?.class);
    let length = found.iter().map(|one| weight(one) / total * one.movement.len() as f64).sum::<f64>();
    let mean = found.iter().map(|one| stretched(take, &one.movement, FRAMES) * (weight(one) / total));
    let mean = mean.reduce(|sum, one| sum + one)?;
    Some(Pattern::new(class, stretched(&mean, &(0..FRAMES), (length.round() as usize).max(2))))
}

/// Gives each repetition its `idle` ends. Neighbours share what lies between them.
fn widened(mut found: Vec<Repetition>, idle: [f64; 2], frames: usize) -> Vec<Repetition> {
    for Repetition { frames: own, movement, .. } in &mut found {
        let [before, after] = idle.map(|share| (share * movement.len() as f64).round() as usize);
        *own = movement.start.saturating_sub(before)..movement.end.saturating_add(after).min(frames);
    }
    for at in 1..found.len() {
        let (end, start) = (found[at - 1].frames.end, found[at].frames.start);
        if end > start {
            let border = start.midpoint(end).clamp(found[at - 1].movement.end, found[at].movement.start);
            (found[at - 1].frames.end, found[at].frames.start) = (border, border);
        }
    }
    found
}
