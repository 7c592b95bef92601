//! The solvers that run an augmented Lagrangian on a factor of M.

mod diagonal;
mod full;
mod lbfgs;
mod low_rank;
mod multipliers;

use dtw_lmnn_core::Metric;
use dtw_lmnn_core::limits::MAX_FULL_FEATURES;

use crate::newton::Newton;
use crate::reduce::{on_live_features, on_range};
use crate::scan::Scanner;
use crate::working_set::Shape;
use crate::{Control, Error, Problem, Solution, Solver, StopReason, Tracker, ascent, rounds};
use diagonal::Weights;
use full::Full;
use low_rank::LowRank;
use multipliers::Multipliers;

/// The most features for which a low-rank solve starts from the full one.
const FULL_START_FEATURES: usize = 200;

/// Finds the best `M ⪰ 0` and proves it, or a good M of a given rank.
///
/// It takes up to 2,000 features. L has only as many rows as the optimum needs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Lagrangian {
    rank: Option<usize>,
}

impl Lagrangian {
    /// Gives L exactly `rank` rows, which must be between 1 and the number of features.
    ///
    /// Below the number of features the problem is not convex. The solver then stops at a stationary point, and gives
    /// no bound.
    #[must_use]
    pub fn with_rank(self, rank: usize) -> Self {
        Self { rank: Some(rank) }
    }
}

impl Solver for Lagrangian {
    fn solve(&self, problem: &Problem<'_>, control: &Control<'_>) -> Result<Solution, Error> {
        let (n, tolerance) = (problem.pairs().features(), control.tolerance());
        self.check_features(n)?;
        let rank = self.rank.unwrap_or(n);
        let mut solution = on_live_features(problem, control, Shape::Full, |problem, start, tracker| {
            if rank >= problem.pairs().features() {
                return full_rank(problem, start, tolerance, tracker);
            }
            let mut start = start.filter(|start| start.weights().max() > 0.0);
            if start.is_none() && problem.pairs().features() <= FULL_START_FEATURES {
                start = Some(tracker.without_reports(|tracker| full_rank(problem, None, 1e-2, tracker))?.metric);
            }
            let scanner = Scanner::new(problem);
            let factor = LowRank::new(&scanner, rank, tracker)?;
            let start = start.map(|start| factor.truncate(&start, tracker)).transpose()?;
            rounds::run(&scanner, &mut Multipliers::new(factor), start, tolerance, tracker)
        })?;
        if self.rank.is_some() {
            solution.metric = crate::linalg::dense_metric(solution.metric.l().resize_vertically(rank, 0.0))?;
        }
        Ok(solution)
    }

    fn check_features(&self, n: usize) -> Result<(), Error> {
        if n > MAX_FULL_FEATURES {
            let advice = "use fewer features, or the diagonal solver";
            return Err(Error::TooLarge { what: "features", found: n, limit: MAX_FULL_FEATURES, advice });
        }
        let rank = self.rank.unwrap_or(n);
        let allowed = format!("between 1 and the number of features, {n}");
        Error::check_setting("the rank", rank as f64, (1..=n).contains(&rank), &allowed)
    }
}

fn full_rank(
    problem: Problem<'_>,
    start: Option<Metric>,
    tolerance: f64,
    tracker: &mut Tracker<'_>,
) -> Result<Solution, Error> {
    on_range(problem, Shape::Full, (start, tolerance), tracker, |scanner, tracker| {
        Newton::new(scanner, Multipliers::new(Full::new(scanner, tracker)?), tracker)
    })
}

/// Finds the best diagonal M, one weight for each feature, and proves that no diagonal M is better.
///
/// It never forms a features × features matrix, so it takes any number of features. It is quickest with shrinkage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagonal;

impl Solver for Diagonal {
    fn solve(&self, problem: &Problem<'_>, control: &Control<'_>) -> Result<Solution, Error> {
        on_live_features(problem, control, Shape::Diagonal, |problem, start, tracker| {
            let start = start.map(|start| crate::linalg::diagonal_metric(start.weights().iter().map(|w| w.sqrt())));
            let mut start = start.transpose()?;
            if problem.shrinkage() > 0.0 {
                match ascent::solve(problem, start, tracker)? {
                    unfinished if unfinished.stop_reason == StopReason::Stalled => start = Some(unfinished.metric),
                    solution => return Ok(solution),
                }
            }
            on_range(problem, Shape::Diagonal, (start, control.tolerance()), tracker, |scanner, tracker| {
                Weights::new(scanner, tracker).map(Multipliers::new)
            })
        })
    }

    fn is_diagonal(&self) -> bool {
        true
    }
}
