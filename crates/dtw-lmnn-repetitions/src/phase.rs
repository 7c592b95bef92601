//! Has the takes of one movement cut at the same phase, so that their repetitions can be laid over each other.

use dtw_lmnn_core::{Labels, parallel::*};
use nalgebra::DMatrix;

use crate::curve::{Frames, correlation, scaled, scales, stretched};
use crate::cut::{FRAMES, average};
use crate::{Pattern, Patterns, Repetition, counter::Pass};

/// The phase is that of the most typical among so many takes.
const VOTERS: usize = 64;
/// A take that correlates less with that one, at every phase, shows another movement and keeps its own cuts.
const ALIKE: f64 = 0.3;
/// One round leaves some takes a tenth of a cycle off. Each further one starts from better cuts, and turns less.
const ROUNDS: usize = 5;

/// The pattern as it is when it starts at this `phase` of its cycle, from 0 to 1.
pub(crate) fn turned(pattern: &Pattern, phase: f64) -> Pattern {
    let (all, cycle) = (&pattern.frames, pattern.frames.ncols() - 1);
    let first = (phase * cycle as f64).round() as usize;
    // The next cycle goes on from where this one ends.
    let value = |channel: usize, at: usize| match (first + at).checked_sub(cycle) {
        Some(next) => all[(channel, next)] + all[(channel, cycle)] - all[(channel, 0)],
        None => all[(channel, first + at)],
    };
    Pattern { frames: DMatrix::from_fn(all.nrows(), cycle + 1, value), ..pattern.clone() }
}

/// Cuts takes again, each with what was [discovered](crate::discover) in it, at the phase that most of them have.
/// It also gives each one's correlation with the most typical.
pub fn cut_alike(takes: &[(&Frames, &[Repetition])], units: &Labels) -> Vec<(Vec<Repetition>, f64)> {
    (1..ROUNDS).fold(turn_toward_typical(takes, units), |last, _| {
        turn_toward_typical(
            &Vec::from_iter(takes.iter().zip(&last).map(|(take, (found, _))| (take.0, &found[..]))),
            units,
        )
    })
}

fn turn_toward_typical(takes: &[(&Frames, &[Repetition])], units: &Labels) -> Vec<(Vec<Repetition>, f64)> {
    let own = |&(take, found): &(&Frames, &[Repetition])| {
        let fits = |one: &Repetition| !one.movement.is_empty() && one.movement.end <= take.ncols();
        average(take, found).filter(|_| take.nrows() == units.len() && found.iter().all(fits))
    };
    let patterns = Vec::from_iter(takes.iter().map(own));
    let common = scales(patterns.iter().flatten().map(|one| &one.frames), units);
    let shape = |one: &Pattern| scaled(&stretched(&one.frames, &(0..one.frames.ncols()), FRAMES + 1), &common);
    let voters = patterns.iter().flatten().step_by(takes.len().div_ceil(VOTERS).max(1));
    let voters = Vec::from_iter(voters.map(shape));
    let votes = |one: &&Frames| voters.iter().map(|other| correlation(one, other).max(0.0)).sum::<f64>();
    let typical = voters.iter().map(|one| (votes(&one), one)).max_by(|a, b| a.0.total_cmp(&b.0));
    let cut = |(&(take, found), pattern): (&(&Frames, &[Repetition]), &Option<Pattern>)| {
        let again = pattern.as_ref().zip(typical).and_then(|(pattern, (_, typical))| {
            let own = Pattern::new(0, shape(pattern));
            let phases = (0..FRAMES).map(|at| at as f64 / FRAMES as f64);
            let fits = phases.map(|phase| (correlation(&turned(&own, phase).frames, typical), phase));
            let (likeness, phase) = fits.max_by(|a, b| a.0.total_cmp(&b.0))?;
            let patterns = Patterns { all: vec![turned(pattern, phase)], scales: scales([take].into_iter(), units) };
            let is_turned = likeness >= ALIKE && phase > 0.0;
            Some((if is_turned { patterns.find(take, Pass::Whole) } else { found.to_vec() }, likeness))
        });
        again.unwrap_or_else(|| (found.to_vec(), 0.0))
    };
    takes.par_iter().zip(&patterns).map(cut).collect()
}
