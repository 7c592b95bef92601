//! Sets up the LMNN problem and runs the solver.

use std::{ops::ControlFlow, time::Duration};

use dtw_lmnn_core::{Metric, Monitor, PairSource, Step, Warning, WarningKind};
use dtw_lmnn_solver::{Control, Iterate, Problem, Solution, Targets};

use crate::{
    Error,
    pairs::TrainingSet,
    params::{Optimum, Resolved},
};

/// Each member's targets, as judged by `metric` on `pairs`.
pub(super) fn choose_targets(
    settings: &Resolved,
    set: &TrainingSet,
    pairs: &dyn PairSource,
    metric: &Metric,
) -> Result<Targets, Error> {
    Ok(match set.distinct_groups().filter(|_| settings.targets_across_groups) {
        Some(groups) => settings.targets().choose_across_groups(pairs, &set.labels, groups, settings.k, metric)?,
        None => settings.targets().choose(pairs, &set.labels, settings.k, metric)?,
    })
}

/// One LMNN problem, up to its targets.
pub(super) struct Task<'a> {
    pub(super) settings: &'a Resolved,
    pub(super) set: &'a TrainingSet,
    /// The set's live features, scaled.
    pub(super) pairs: &'a dyn PairSource,
    pub(super) monitor: &'a dyn Monitor,
}

impl Task<'_> {
    /// Solves, and again with targets under the new metric, for as many passes as change them.
    pub(super) fn run(&self, mut targets: Targets, start: Option<&Metric>) -> Result<(Metric, Optimum), Error> {
        let mut solution = self.solve(&targets, start)?;
        for _ in 1..self.settings.passes {
            let next = choose_targets(self.settings, self.set, self.pairs, &solution.metric)?;
            if solution.metric.weights().max() == 0.0 || sorted(&next) == sorted(&targets) {
                break;
            }
            (solution, targets) = (self.solve(&next, Some(&solution.metric))?, next);
        }
        let Solution { metric, objective, lower_bound, stop_reason, iterations, .. } = solution;
        if !stop_reason.is_converged() {
            let message = format!("the solver stopped short of the optimum ({stop_reason}), and gives its best metric");
            self.monitor.warn(Warning::new(WarningKind::NotConverged, message));
        }
        let covers_all_pairs = self.pairs.is_complete() || self.settings.uses_templates();
        Ok((metric, Optimum { objective, lower_bound, stop_reason, iterations, covers_all_pairs }))
    }

    fn solve(&self, targets: &Targets, start: Option<&Metric>) -> Result<Solution, Error> {
        let (settings, n) = (self.settings, self.pairs.features());
        let lambda = settings.shrinkage * targets.pairs().len() as f64 / n as f64;
        let problem =
            Problem::new(self.pairs, &self.set.labels, targets)?.with_c(settings.c)?.with_shrinkage(lambda)?;
        let tolerance = settings.tolerance;
        let observer = |iterate: &Iterate| {
            settings.own.observer.as_ref().map_or(ControlFlow::Continue(()), |observer| observer(iterate))?;
            // The gap falls about geometrically, so its logarithm is the measure of progress.
            let share = iterate.gap.map_or(0.0, |gap| gap.clamp(tolerance, 1.0).ln() / tolerance.ln());
            self.monitor.progress(Step::Learning, (1000.0 * share) as u64, 1000)
        };
        let mut control = Control::default().with_tolerance(tolerance).with_observer(&observer);
        if let Some(start) = start {
            control = control.with_warm_start(start);
        }
        if let Some(iterations) = settings.max_iterations {
            control = control.with_max_iterations(iterations);
        }
        if let Some(limit) = settings.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            control = control.with_time_limit(limit);
        }
        let solution = settings.solver(self.set.pool.features(), n).solve(&problem, &control)?;
        match solution.metric.features() {
            found if found == n => Ok(solution),
            found => Err(Error::Mismatch(format!("the solver gave a metric on {found} features, not {n}"))),
        }
    }
}

fn sorted(targets: &Targets) -> Vec<(usize, usize)> {
    let mut pairs = targets.pairs();
    pairs.sort_unstable();
    pairs
}
