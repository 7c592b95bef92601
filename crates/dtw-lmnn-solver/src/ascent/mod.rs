//! Coordinate ascent on the dual, for a diagonal M with shrinkage.
//!
//! With q for a pair's squared features, a distance is `q · w`: it is linear in the weights w. The problem is then much
//! like a linear support vector machine, with one example `q_ij − q_il` for each triplet, and the quickest method for
//! those works here too (Hsieh and others, 2008). It sets one multiplier at a time, at the cost of one dot product.
//!
//! A round scans all triplets, adds each sample's nearest impostors to a [`Pool`], and solves the problem on that.
//! The pool is in single precision, so it only steers: the objective and the bound come from the features themselves.

mod dual;
mod pool;
mod sweeps;

use dtw_lmnn_core::Metric;

use crate::bound::Certifier;
use crate::rounds::first_metric;
use crate::scan::{Impostor, Pair, Scanner};
use crate::solution::gap;
use crate::working_set::Shape;
use crate::{Error, Problem, Solution, StopReason, Tracker};
use dual::Dual;
use pool::Pool;

/// The most impostors of one sample that the first scan adds, and the factor by which that grows each round.
const FIRST_QUOTA: usize = 16;
const QUOTA_GROWTH: usize = 4;
/// Impostors within this multiple of a margin are added, since they may cross it when the weights move.
const REACH: f64 = 1.1;
/// The gap to which the first pool is solved. It was picked under other weights, so it only shows the way.
const FIRST_GOAL: f64 = 0.01;
const MAX_ROUNDS: usize = 12;

/// Ends as [`StopReason::Stalled`] if the pool outgrows its memory or the ascent is too slow, as it is when the
/// shrinkage is very small or very large. Another method can then go on from its metric.
pub(crate) fn solve(
    problem: Problem<'_>,
    warm_start: Option<Metric>,
    tracker: &mut Tracker<'_>,
) -> Result<Solution, Error> {
    let (scanner, tolerance) = (Scanner::new(problem), tracker.tolerance());
    let certifier = Certifier::new(&scanner, Shape::Diagonal, tracker)?;
    let mut metric = first_metric(&scanner, || Ok(Metric::identity(problem.pairs().features())), warm_start, tracker)?;
    let mut pool = Pool::new(&scanner, &certifier);
    let mut dual = Dual::new(&pool, &metric, &certifier.scatter);
    let mut best = Solution::new(metric.clone(), f64::INFINITY, StopReason::Stalled);
    let (mut bound, mut quota, mut is_stuck) = (0.0, FIRST_QUOTA, false);

    for round in 0..=MAX_ROUNDS {
        let (objective, nearest) = nearest_impostors(&scanner, &metric, quota, tracker)?;
        if objective < best.objective {
            (best.metric, best.objective) = (metric, objective);
        }
        best.lower_bound = Some(best.objective.min(bound));
        tracker.report(best.objective, best.gap())?;
        let is_converged = gap(best.objective, bound) <= tolerance;
        if let Some(reason) = is_converged.then_some(StopReason::Converged).or(tracker.limit()) {
            return Ok(Solution { stop_reason: reason, ..best });
        }
        if is_stuck || round == MAX_ROUNDS || !pool.extend(&nearest, tracker)? {
            break;
        }
        let goal = if round == 0 { FIRST_GOAL } else { 0.5 * tolerance };
        is_stuck = !sweeps::ascend(&mut dual, &mut pool, goal, tracker)?;
        let Some(next) = dual.metric(&pool) else { break };
        if round > 0 || tracker.limit().is_some() {
            let (total, slope) = pool.exact_slope(tracker)?;
            bound = certifier.bound(total, &slope, tracker)?.max(bound);
            dual.correct(&pool, &slope);
        }
        (metric, quota) = (next, quota * QUOTA_GROWTH);
    }
    Ok(best)
}

/// The objective, and up to `quota` of each sample's nearest impostors within reach.
fn nearest_impostors(
    scanner: &Scanner<'_>,
    metric: &Metric,
    quota: usize,
    tracker: &Tracker<'_>,
) -> Result<(f64, Vec<Pair>), Error> {
    let scan = scanner.scan(metric, REACH, tracker)?;
    let keep_nearest = |list: &mut Vec<Impostor>| {
        if list.len() > quota {
            list.select_nth_unstable_by(quota, |a, b| a.distance.total_cmp(&b.distance));
            list.truncate(quota);
        }
    };
    let (mut hinge, mut lists) = (0.0, vec![Vec::new(); scanner.problem.pairs().samples()]);
    for wave in scan.waves() {
        for near in scan.visit(wave, tracker, <[Impostor]>::to_vec)?.iter().flatten() {
            hinge += scan.margins(near).map(|(_, violation)| violation.max(0.0)).sum::<f64>();
            let list = &mut lists[near.pair.0];
            list.push(*near);
            if list.len() > 2 * quota {
                keep_nearest(list);
            }
        }
    }
    lists.iter_mut().for_each(keep_nearest);
    let objective = scan.pull() + scanner.problem.c() * hinge + scanner.problem.shrinkage_term(metric);
    let nearest = lists.iter().flatten().map(|near| near.pair).collect();
    if objective.is_finite() { Ok((objective, nearest)) } else { Err(Error::NotFinite) }
}
