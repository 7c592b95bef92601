//! The stages that turn features into a metric.

use dtw_lmnn::regularize::{self, Regularized, Regularizer, Scatter};
use dtw_lmnn::solver::{self, Control, Problem, Solution, Solver, StopReason, TargetChooser, Targets};
use dtw_lmnn::{Labels, Metric, PairSource, nalgebra::DMatrix};

/// Pulls each sample toward the first of its class, as if those were the teacher's demonstrations.
#[derive(Debug)]
pub(crate) struct FirstOfClass;

impl TargetChooser for FirstOfClass {
    fn choose(&self, pairs: &dyn PairSource, labels: &Labels, k: usize, _: &Metric) -> Result<Targets, solver::Error> {
        let class = labels.ids();
        let first = |i: usize| pairs.partners(i).into_iter().filter(|&j| class[j] == class[i]).take(k).collect();
        Ok(Targets::new((0..pairs.samples()).map(first).collect()))
    }
}

/// Gives every feature the same weight, and only looks for the best size of it.
#[derive(Debug)]
pub(crate) struct BestScale;

impl Solver for BestScale {
    fn solve(&self, problem: &Problem<'_>, control: &Control<'_>) -> Result<Solution, solver::Error> {
        let (n, mut progress) = (problem.pairs().features(), control.start()?);
        let mut best = (f64::INFINITY, Metric::identity(n));
        for power in -8..=8 {
            let metric = Metric::identity(n).absorb(&vec![1.5_f64.powi(power); n]);
            let metric = metric.map_err(|error| solver::Error::Custom(error.into()))?;
            let objective = problem.objective(&metric)?;
            if objective < best.0 {
                best = (objective, metric);
            }
            progress.report(best.0, None)?;
        }
        Ok(Solution::new(best.1, best.0, StopReason::Stationary))
    }
}

/// Keeps the half of the features that go along most with the others, and drops the rest as noise.
#[derive(Debug)]
pub(crate) struct Prune;

impl Regularizer for Prune {
    fn regularize(&self, l: &DMatrix<f64>, scatter: &Scatter) -> Result<Regularized, regularize::Error> {
        let (agreement, mut l) = (scatter.matrix().column_sum(), l.clone());
        let mut order: Vec<usize> = (0..scatter.features()).collect();
        order.sort_by(|&a, &b| agreement[b].total_cmp(&agreement[a]));
        let kept = order.len().div_ceil(2);
        order[kept..].iter().for_each(|&feature| l.column_mut(feature).fill(0.0));
        Ok(Regularized::new(l, kept))
    }
}
