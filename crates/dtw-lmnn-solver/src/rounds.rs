//! The outer loop of the solvers.
//!
//! N samples with k targets each make about k N² triplets, and few of those matter at the optimum. So each *round*
//!
//! 1. scans all triplets under the current metric, which gives its objective and picks a *working set* of them;
//! 2. stops if the best objective so far is within the tolerance of the best lower bound;
//! 3. has a [`Method`] minimise the *model*: the objective as the working set alone sees it. That gives the next
//!    metric, and one multiplier for each triplet of the set, from which comes a lower bound.
//!
//! [`Policy`] decides how large the sets are, and what they take.

use dtw_lmnn_core::Metric;

use crate::linalg::{dense_metric, diagonal_metric, scale_metric, stack};
use crate::policy::{Policy, Review};
use crate::scan::{Scanner, distances};
use crate::select::{Selection, select};
use crate::solution::gap;
use crate::working_set::{Shape, WorkingSet};
use crate::{Error, Solution, StopReason, Tracker};

/// A model fits roughly when the objective is within this share of its value.
const ROUGH_FIT: f64 = 0.3;
/// The loosest gap to which a model is solved, and the tightest as a share of the tolerance.
const LOOSEST_GOAL: f64 = 0.1;
const TIGHTEST_GOAL: f64 = 0.7;

/// A way to minimise the model of a working set.
pub(crate) trait Method {
    /// The kind of M that it learns.
    fn shape(&self) -> Shape;

    /// Whether the bounds of its outcomes are proofs. If not, they only measure how stationary the metric is.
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
        tracker: &mut Tracker<'_>,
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

/// What one round leaves to the next.
struct Solved<'a> {
    set: WorkingSet<'a>,
    /// The model's value at the new metric: the objective that it predicts.
    predicted: f64,
    /// The model's own lower bound.
    bound: f64,
}

/// Runs rounds until the gap is within `tolerance`, a limit is reached, or the gap stops closing.
pub(crate) fn run(
    scanner: &Scanner<'_>,
    method: &mut dyn Method,
    warm_start: Option<Metric>,
    tolerance: f64,
    tracker: &mut Tracker<'_>,
) -> Result<Solution, Error> {
    let mut metric = first_metric(scanner, || method.cold_start(), warm_start, tracker)?;
    let mut policy = Policy::new(method.shape(), scanner.targets.len());
    let mut best = Solution::new(metric.clone(), f64::INFINITY, StopReason::Stalled);
    let (mut last, mut stall): (Option<Solved<'_>>, _) = (None, Stall::default());
    // Multipliers of zero prove a bound of zero.
    let mut bound = 0.0;
    // The gap to which the last model was solved.
    let mut goal = LOOSEST_GOAL;

    best.stop_reason = loop {
        // 1. Scan.
        policy.start_round(method.takes_samples());
        let Selection { objective, holds_all_violated, mut set } =
            select(scanner, &metric, policy, last.as_ref().map(|last| &last.set), tracker)?;
        let earlier_best = best.objective;
        if objective < best.objective {
            (best.metric, best.objective) = (metric.clone(), objective);
        }

        // 2. Stop?
        let proven_gap = gap(best.objective, bound);
        tracker.report(best.objective, method.is_convex().then_some(proven_gap))?;
        if proven_gap <= tolerance {
            break if method.is_convex() { StopReason::Converged } else { StopReason::Stationary };
        }
        if let Some(limit) = tracker.limit() {
            break limit;
        }
        stall.record(proven_gap, objective, earlier_best, tolerance);
        if stall.is_final() {
            break StopReason::Stalled;
        }

        // Frozen triplets pull on past their margins, and too thin a sample may let them lead to a worse metric.
        let overshot = last.take_if(|last| last.set.frozen.is_some() && gap(objective, earlier_best) > goal);
        if overshot.is_some() || stall.is_slow() {
            policy.grow();
        }
        if let Some(Solved { predicted, .. }) = overshot {
            let share = if method.is_convex() { safe_share(best.objective, predicted, objective) } else { 0.0 };
            metric = blend(&best.metric, &metric, share, policy.shape)?;
            continue;
        }

        // 3. Solve.
        if let Some(last) = &last {
            goal = next_goal(goal, last, objective, proven_gap);
        }
        goal = goal.max(TIGHTEST_GOAL * tolerance).min(LOOSEST_GOAL);
        let outcome = method.solve(&mut set, &metric, goal, tracker)?;
        if !method.is_convex() {
            // Such a bound speaks only of the metric that it came with.
            bound = 0.0;
        }
        if set.certifies() {
            bound = outcome.bound.max(bound);
        }
        let review = Review {
            held_all_violated: holds_all_violated,
            is_first: last.is_none(),
            is_settling: last.is_some_and(|last| gap(objective, last.predicted).abs() < ROUGH_FIT),
            lacks_proof: goal <= tolerance && !set.certifies(),
            takes_samples: method.takes_samples(),
            may_cycle: stall.is_slow() || !method.is_convex(),
        };
        policy.adapt(&set, &review);
        metric = outcome.metric;
        last = Some(Solved { set, predicted: outcome.value, bound: outcome.bound });
    };
    best.lower_bound = method.is_convex().then_some(bound.min(best.objective));
    Ok(best)
}

/// Counts the rounds in a row that have made no headway.
#[derive(Default)]
struct Stall {
    /// The least gap of any round that made headway.
    least_gap: Option<f64>,
    rounds: usize,
}

impl Stall {
    /// Headway is a gap below this share of the least so far, or an objective lower by so many tolerances.
    const GAP_SHARE: f64 = 0.95;
    const TOLERANCES: f64 = 10.0;
    /// After so many rounds without it the working sets grow, and after so many the solver gives up.
    const SLOW: usize = 2;
    const FINAL: usize = 10;

    fn record(&mut self, gap: f64, objective: f64, earlier_best: f64, tolerance: f64) {
        let least_gap = self.least_gap.unwrap_or(f64::INFINITY);
        let has_fallen = objective < earlier_best - Self::TOLERANCES * tolerance * objective.max(1.0);
        if gap < Self::GAP_SHARE * least_gap || has_fallen {
            *self = Self { least_gap: Some(gap.min(least_gap)), rounds: 0 };
        } else {
            self.rounds += 1;
        }
    }

    fn is_slow(&self) -> bool {
        self.rounds > Self::SLOW
    }

    fn is_final(&self) -> bool {
        self.rounds > Self::FINAL
    }
}

/// A tenth of the error with which the last model predicted the `objective`, or of the gap that is left. There is no
/// use in solving a model much more exactly than it fits.
fn next_goal(last_goal: f64, last: &Solved<'_>, objective: f64, proven_gap: f64) -> f64 {
    // A model that fitted perfectly still tightens the goal by no more than a thousand times.
    let least_error = 0.01 * gap(last.predicted, last.bound).min(last_goal);
    let error = gap(objective, last.predicted).abs().max(least_error);
    0.1 * error.min(proven_gap)
}

/// How much to keep of a step that overshot: up to the lowest point of the parabola that starts at the `best` objective,
/// heads for the `predicted` one, and ends at the one `reached`.
fn safe_share(best: f64, predicted: f64, reached: f64) -> f64 {
    let hoped = (best - predicted.max(0.0)).max(0.0);
    0.5 * hoped / (reached - best + hoped)
}

/// The metric whose M lies a `share` of the way from that of `a` to that of `b`.
fn blend(a: &Metric, b: &Metric, share: f64, shape: Shape) -> Result<Metric, Error> {
    match shape {
        _ if share == 0.0 => Ok(a.clone()),
        Shape::Diagonal => diagonal_metric(a.weights().lerp(&b.weights(), share).iter().map(|weight| weight.sqrt())),
        Shape::Full => dense_metric(stack(&(a.l() * (1.0 - share).sqrt()), &(b.l() * share.sqrt())).qr().unpack_r()),
    }
}

/// The warm start if it is of any use, or else the cold one. Unless it is a warm start of a sane size, it is scaled so
/// that targets are 1 apart on average, which is the margin.
pub(crate) fn first_metric(
    scanner: &Scanner<'_>,
    cold_start: impl FnOnce() -> Result<Metric, Error>,
    warm_start: Option<Metric>,
    tracker: &Tracker<'_>,
) -> Result<Metric, Error> {
    let mean_distance = |metric: &Metric| {
        let distances = distances(scanner.problem.pairs(), metric, &scanner.targets, tracker)?;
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
