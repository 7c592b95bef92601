//! Finds what repeats in a take, with no example.
//!
//! For each of many periods, a few stretches that end as they began are tried as examples. The one wins whose
//! repetitions foretell the most of each other. Twice the true period does as well as the true one, so of the good
//! ones, that with clearly more repetitions is taken.

use dtw_lmnn_core::{Labels, parallel::*, pca};
use nalgebra::DVector;

use crate::curve::{Frames, centred, scaled, scales, smoothed, steps, stretched};
use crate::cut::average;
use crate::{Pattern, Patterns, Repetition, counter::Pass, evidence::Evidence, phase::turned};

/// The fewest frames of a repetition.
const SHORTEST: f64 = 8.0;
/// Each period that is tried is so many times the one before.
const RATIO: f64 = 1.4;
/// The search looks at so many principal components.
const COMPONENTS: usize = 8;
/// A stretch is judged at so many points in a period.
const POINTS: f64 = 16.0;
/// So many stretches are tried for each period.
const SEEDS: usize = 3;
/// A candidate that foretells less than this share of what the best does is faint, and one with this share as good.
const FAINT: f64 = 0.3;
const AS_GOOD: f64 = 0.65;
/// So many phases are tried as the start of a repetition.
const PHASES: usize = 8;

/// The repetitions of the movement that repeats most in a take; none if nothing does. `units` is as for [`Patterns::new`].
pub fn discover(take: &Frames, units: &Labels) -> Vec<Repetition> {
    let Some(take) = reduced(take, units) else { return Vec::new() };
    let search = Patterns { all: Vec::new(), scales: DVector::repeat(take.nrows(), 1.0) };
    let periods = std::iter::successors(Some(SHORTEST), |period| Some(period * RATIO));
    let periods = periods.take_while(|period| 1.8 * period <= take.ncols() as f64);
    let seeds = Vec::from_iter(periods.flat_map(|period| seeds(&take, period)));
    let grow = |seed: Pattern| {
        let found = search.with(vec![seed]).find(&take, Pass::Trial);
        let found = if found.len() > 1 { search.find_again(&take, &found, Pass::Trial) } else { found };
        Some((Evidence::new(&take, &found), average(&take, &found)?))
    };
    let all: Vec<Option<_>> = seeds.into_par_iter().map(grow).collect();
    let mut all = Vec::from_iter(all.into_iter().flatten());
    // What repeats faintly beside a larger movement that does not, such as a tremor, is not what the take is of.
    let largest = all.iter().map(|(evidence, _)| evidence.amount).fold(0.0, f64::max);
    all.retain(|(evidence, _)| evidence.is_enough && evidence.amount >= FAINT * largest);
    let strongest = all.iter().map(|(evidence, _)| evidence.amount).fold(0.0, f64::max);
    all.retain(|(evidence, _)| evidence.amount >= AS_GOOD * strongest);
    let most = all.iter().map(|(evidence, _)| evidence.count).max().unwrap_or(0);
    all.retain(|(evidence, _)| 5 * evidence.count > 3 * most);
    let Some((_, best)) = all.into_iter().max_by(|a, b| a.0.amount.total_cmp(&b.0.amount)) else { return Vec::new() };

    // Cut at the wrong phase, a set loses half a repetition at each end. Of phases that do alike, the stillest is best.
    let speeds = Vec::from_iter(
        steps(&stretched(&best.frames, &(0..best.frames.ncols()), 33)).column_iter().map(|step| step.norm()),
    );
    let fastest = speeds.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let at_phase = |phase: usize| {
        let found = search.with(vec![turned(&best, phase as f64 / PHASES as f64)]).find(&take, Pass::Trial);
        let stillness = 1.0 - 0.1 * speeds[phase * speeds.len() / PHASES] / fastest;
        (stillness * found.iter().map(|one| one.profit).sum::<f64>(), found)
    };
    let mut found = (0..PHASES).map(at_phase).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
    for _ in 0..2 {
        found = search.find_again(&take, &found, Pass::Whole);
    }
    if found.len() > 1 { found } else { Vec::new() }
}

/// The take scaled, and with no more than a few channels; `None` if nothing in it could repeat.
fn reduced(take: &Frames, units: &Labels) -> Option<Frames> {
    (take.nrows() == units.len() && take.ncols() > 2 && take.iter().all(|value| value.is_finite())).then_some(())?;
    let scales = scales([take].into_iter(), units);
    let moving = Vec::from_iter((0..scales.len()).filter(|&at| scales[at] > 0.0));
    let take = centred(scaled(take, &scales).select_rows(&moving));
    if moving.len() <= COMPONENTS {
        return (!moving.is_empty()).then_some(take);
    }
    let changes = steps(&smoothed(&take));
    let some = Vec::from_iter((0..changes.ncols()).step_by(changes.ncols().div_ceil(2_000)));
    Some(pca::leading_axes(changes.select_columns(&some), COMPONENTS).tr_mul(&take))
}

/// Stretches of about one `period`, which are spread over the take's movement. Each is large, and ends slowly and as it began.
fn seeds(take: &Frames, period: f64) -> Vec<Pattern> {
    let step = (period / POINTS).max(1.0);
    let points = smoothed(&stretched(take, &(0..take.ncols()), (take.ncols() as f64 / step) as usize));
    let (velocities, length) = (steps(&points), period / step);
    let so_far = velocities.column_iter().scan(0.0, |sum, velocity| {
        *sum += velocity.norm().powf(1.5);
        Some(*sum)
    });
    let so_far = Vec::from_iter(so_far);
    let merit = |&(start, end): &(usize, usize)| {
        let [gap, turn] = [&points, &velocities].map(|all| all.column(start).metric_distance(&all.column(end)));
        let size = centred(points.columns_range(start..end).into()).norm() / ((end - start) as f64).sqrt();
        size - gap.hypot(turn * length / 6.0) - velocities.column(start).norm() * length / 12.0
    };
    let seed = |at: usize| {
        let total = so_far.last()?;
        let within = so_far.partition_point(|&sum| sum < total * (at as f64 + 0.5) / SEEDS as f64);
        let ends =
            |start: usize| start + (length / 1.2) as usize..so_far.len().min(start + (length * 1.2) as usize + 1);
        let starts = within.saturating_sub(length as usize)..=within;
        let all = starts.flat_map(|start| ends(start).map(move |end| (start, end))).map(|one| (merit(&one), one));
        let (start, end) = all.max_by(|a, b| a.0.total_cmp(&b.0))?.1;
        let [start, end] = [start, end].map(|point| (((point as f64 + 0.5) * step) as usize).min(take.ncols() - 1));
        Some(Pattern::new(0, take.columns_range(start..=end).into()))
    };
    (0..SEEDS).filter_map(seed).collect()
}
