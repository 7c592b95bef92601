//! The outer loop of every solver: scan all triplets, solve a working set of them, and repeat.

use dtw_lmnn_core::Metric;

use crate::linalg::{dense_metric, diagonal_metric, scale_metric, stack};
use crate::scan::{Scanner, distances};
use crate::select::{Plan, Selection, select};
use crate::solution::gap;
use crate::working_set::{Shape, Triplet, WorkingSet};
use crate::{Error, Progress, Solution, StopReason};

/// The most triplets that a scan picks, which bounds the memory.
const MAX_BUDGET: usize = 1 << 20;
/// Rounds without progress after which the solve has stalled.
const PATIENCE: usize = 10;

/// A way to minimise the model that a working set makes.
pub(crate) trait Method {
    fn shape(&self) -> Shape;

    /// Whether the bounds of its outcomes are proofs. If not, they only measure stationarity.
    fn is_convex(&self) -> bool {
        true
    }

    /// Whether it copes with a set whose multipliers start far from the last ones, as in a fresh sample.
    fn takes_samples(&self) -> bool {
        true
    }

    /// The metric to start from when the user gives none. Its scale does not matter.
    fn cold_start(&self) -> Result<Metric, Error>;

    /// Moves from `start` until the model's gap is within `goal`, and leaves the multipliers in the set.
    fn solve(
        &mut self,
        set: &mut WorkingSet<'_>,
        start: &Metric,
        goal: f64,
        progress: &mut Progress<'_>,
    ) -> Result<Outcome, Error>;
}

/// Where a [`Method`] stopped.
pub(crate) struct Outcome {
    pub(crate) metric: Metric,
    /// The model's value at the metric.
    pub(crate) value: f64,
    /// The bound that the set's multipliers give.
    pub(crate) bound: f64,
}

pub(crate) fn run(
    scanner: &Scanner<'_>,
    method: &mut dyn Method,
    warm_start: Option<Metric>,
    tolerance: f64,
    progress: &mut Progress<'_>,
) -> Result<Solution, Error> {
    let mut metric = first_metric(scanner, || method.cold_start(), warm_start, progress)?;
    let targets = scanner.targets.len();
    let mut plan = Plan {
        shape: method.shape(),
        budget: (4 * targets + 256).min(MAX_BUDGET),
        sample: true,
        freeze: false,
        hoard: false,
        seed: 0,
    };
    // Past this, holding all violated triplets costs more than it saves.
    let freeze_at = (16 * targets + 4096).min(MAX_BUDGET / 4);
    let mut best = Solution::new(metric.clone(), f64::INFINITY, StopReason::Stalled);
    let (mut last, mut promise): (Option<WorkingSet<'_>>, Option<(f64, f64)>) = (None, None);
    // Zero multipliers prove a bound of zero.
    let (mut bound, mut goal, mut record, mut idle) = (0.0, 0.3, f64::INFINITY, 0);

    best.stop_reason = loop {
        (plan.seed, plan.sample) = (plan.seed + 1, method.takes_samples());
        let Selection { objective, fits, mut set } = select(scanner, &metric, plan, last.as_ref(), progress)?;
        let was_misled =
            last.as_ref().is_some_and(|last| last.frozen.is_some()) && gap(objective, best.objective) > goal;
        let has_gained = objective < best.objective - 10.0 * tolerance * objective.max(1.0);
        if objective < best.objective {
            (best.metric, best.objective) = (metric.clone(), objective);
        }
        let proven = gap(best.objective, bound);
        progress.report(best.objective, method.is_convex().then_some(proven))?;
        if proven <= tolerance {
            break if method.is_convex() { StopReason::Converged } else { StopReason::Stationary };
        }
        if let Some(limit) = progress.limit() {
            break limit;
        }
        (record, idle) =
            if proven < 0.95 * record || has_gained { (proven.min(record), 0) } else { (record, idle + 1) };
        if idle > PATIENCE {
            break StopReason::Stalled;
        }

        if was_misled || idle > 2 {
            plan.budget = (plan.budget * 2).min(MAX_BUDGET);
        }
        if let (true, Some((value, _))) = (was_misled, promise) {
            // The sample was too thin to hold the step back, but its direction descends.
            let hoped = (best.objective - value.max(0.0)).max(0.0);
            let share = if method.is_convex() { 0.5 * hoped / (objective - best.objective + hoped) } else { 0.0 };
            (metric, last, promise) = (blend(&best.metric, &metric, share, plan.shape)?, None, None);
            continue;
        }
        let is_close = promise.is_some_and(|(value, _)| gap(objective, value).abs() < 0.3);
        // There is no use in solving a model much better than the last one turned out to fit.
        if let Some((value, model_bound)) = promise {
            let misfit = gap(objective, value).abs().max(0.01 * gap(value, model_bound).min(goal));
            goal = 0.1 * misfit.min(proven);
        }
        goal = goal.max(0.7 * tolerance).min(0.1);

        let outcome = method.solve(&mut set, &metric, goal, progress)?;
        if !method.is_convex() {
            bound = 0.0;
        }
        if set.certifies() {
            bound = outcome.bound.max(bound);
        } else if goal <= tolerance {
            // A proof needs every triplet near its margin to stand for itself.
            plan.budget = (plan.budget * 3).min(MAX_BUDGET);
        }
        // A sample serves when most multipliers are at their upper bound. If they are not, the classes come apart,
        // and the violated triplets will soon fit.
        let count = |test: fn(&Triplet) -> bool| set.triplets.iter().filter(|triplet| test(triplet)).count();
        let overlaps = count(|triplet| triplet.alpha >= triplet.high) > 3 * count(Triplet::is_free);
        plan.freeze =
            !fits && method.takes_samples() && (plan.freeze || (overlaps && is_close) || plan.budget >= freeze_at);
        if !fits && !plan.freeze && last.is_some() {
            plan.budget = (plan.budget * 2).min(MAX_BUDGET);
        }
        // At a low rank, forgetting triplets lets the metric swing between minima that each look good without them.
        plan.hoard = (idle > 2 || !method.is_convex()) && set.frozen.is_none() && set.triplets.len() < MAX_BUDGET / 4;
        (metric, last, promise) = (outcome.metric, Some(set), Some((outcome.value, outcome.bound)));
    };
    best.lower_bound = method.is_convex().then_some(bound.min(best.objective));
    Ok(best)
}

/// The metric whose M lies a `share` of the way from that of `a` to that of `b`.
fn blend(a: &Metric, b: &Metric, share: f64, shape: Shape) -> Result<Metric, Error> {
    match shape {
        _ if share == 0.0 => Ok(a.clone()),
        Shape::Diagonal => diagonal_metric(a.weights().lerp(&b.weights(), share).iter().map(|weight| weight.sqrt())),
        Shape::Full => dense_metric(stack(&(a.l() * (1.0 - share).sqrt()), &(b.l() * share.sqrt())).qr().unpack_r()),
    }
}

/// The warm start if it is of any use, or else the method's own, at the scale where targets are 1 apart on average.
pub(crate) fn first_metric(
    scanner: &Scanner<'_>,
    cold_start: impl FnOnce() -> Result<Metric, Error>,
    warm_start: Option<Metric>,
    progress: &Progress<'_>,
) -> Result<Metric, Error> {
    let mean_distance = |metric: &Metric| {
        let distances = distances(scanner.problem.pairs(), metric, &scanner.targets, progress)?;
        Ok(distances.iter().sum::<f64>() / distances.len() as f64)
    };
    if let Some(metric) = warm_start {
        match mean_distance(&metric)? {
            1e-4..1e4 => return Ok(metric),
            mean if mean.is_normal() => return scale_metric(&metric, 1.0 / mean),
            _ => {}
        }
    }
    let metric = cold_start()?;
    match mean_distance(&metric)? {
        mean if mean.is_normal() => scale_metric(&metric, 1.0 / mean),
        _ => Ok(metric),
    }
}
