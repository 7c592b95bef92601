//! Chooses settings by cross-validation inside the training set.

use std::cmp::Reverse;

use dtw_lmnn_core::{Metric, Monitor, Step};
use dtw_lmnn_regularize::EffectiveDims;

use super::templates::{self, TrainedTemplates};
use super::{LearnedMetric, count_right, right_among};
use crate::pairs::{Fold, Queries, TrainingSet};
use crate::params::{Dims, Resolved};
use crate::progress::{NoWarnings, run_each};
use crate::{Error, order::curve_sizes};

/// The settings with the best k and c of their grid, if they have one. Ties go to those nearest the k and c that were set.
pub(super) fn k_and_c(settings: &Resolved, set: &TrainingSet, monitor: &dyn Monitor) -> Result<Resolved, Error> {
    let mut tuned = settings.clone();
    let Some(grid) = &settings.tuning else { return Ok(tuned) };
    let candidates: Vec<(usize, f64)> = grid.k.iter().flat_map(|&k| grid.c.iter().map(move |&c| (k, c))).collect();
    let right = sum_over_folds(settings, set, candidates.len(), monitor, |fold, monitor| {
        if settings.uses_templates() {
            let trial = Resolved { effective_dims: settings.effective_dims.rule().into(), ..settings.for_trials() };
            let trials = Vec::from_iter(candidates.iter().map(|&(k, c)| Resolved { k, c, ..trial.clone() }));
            return score_on_templates(&trials, fold, monitor);
        }
        let mut right = Vec::new();
        for along_c in candidates.chunks(grid.c.len()) {
            let mut trial = settings.for_trials();
            for &candidate in along_c {
                (trial.k, trial.c) = candidate;
                let metric = LearnedMetric::new(&trial, &fold.train, monitor)?.metric()?;
                right.push(score(&trial, fold, &metric, monitor)?);
                trial.own.warm_start = Some(metric);
            }
        }
        Ok(right)
    })?;
    let departure = |(k, c): (usize, f64)| (k as f64 / settings.k as f64).ln().abs() + (c / settings.c).ln().abs();
    let best =
        candidates.into_iter().zip(right).min_by(|a, b| b.1.cmp(&a.1).then(departure(a.0).total_cmp(&departure(b.0))));
    (tuned.k, tuned.c) = best.map_or((settings.k, settings.c), |(candidate, _)| candidate);
    Ok(tuned)
}

/// The settings with a count in place of [`Dims::Auto`].
pub(super) fn effective_dims(settings: &Resolved, set: &TrainingSet, monitor: &dyn Monitor) -> Result<Resolved, Error> {
    let mut tuned = settings.clone();
    if settings.effective_dims != Dims::Auto || settings.own.regularizer.is_some() || !settings.method.learns() {
        return Ok(tuned);
    }
    let (counts, trial) = (curve_sizes(set.pool.features()), settings.for_trials());
    let right = sum_over_folds(settings, set, counts.len(), monitor, |fold, monitor| {
        if trial.uses_templates() {
            let cut = |&count: &usize| Resolved { effective_dims: EffectiveDims::Count(count).into(), ..trial.clone() };
            return score_on_templates(&Vec::from_iter(counts.iter().map(cut)), fold, monitor);
        }
        let (_, cuts) = LearnedMetric::new(&trial, &fold.train, monitor)?.cuts(&counts)?;
        cuts.iter().map(|metric| score(&trial, fold, metric, monitor)).collect()
    })?;
    let best = counts.into_iter().zip(right).min_by_key(|&(_, right)| Reverse(right));
    tuned.effective_dims = best.map_or(Dims::ALL, |(count, _)| EffectiveDims::Count(count).into());
    Ok(tuned)
}

/// For each of `count` candidates, the right answers that `score_all` counts, summed over the inner folds.
fn sum_over_folds(
    settings: &Resolved,
    set: &TrainingSet,
    count: usize,
    monitor: &dyn Monitor,
    score_all: impl Fn(&Fold, &dyn Monitor) -> Result<Vec<usize>, Error> + Sync,
) -> Result<Vec<usize>, Error> {
    let folds = run_each(&set.inner_folds(settings.seed)?, Step::Validating, &NoWarnings(monitor), score_all)?;
    Ok((0..count).map(|candidate| folds.iter().filter_map(|fold| fold.get(candidate)).sum()).collect())
}

fn score(trial: &Resolved, fold: &Fold, metric: &Metric, monitor: &dyn Monitor) -> Result<usize, Error> {
    count_right(trial, &fold.train, metric, (&Queries::Pooled(fold.held_out.clone()), &fold.truth), monitor)
}

/// The right answers under each of the `trials`. They differ only in how the metric is learned, so they share the
/// fold's templates.
fn score_on_templates(trials: &[Resolved], fold: &Fold, monitor: &dyn Monitor) -> Result<Vec<usize>, Error> {
    let Some(first) = trials.first() else { return Ok(Vec::new()) };
    let (aligned, queries) = (templates::align(first, &fold.train, monitor)?, Queries::Pooled(fold.held_out.clone()));
    let pairs = templates::pairs(first, &fold.train, &aligned)?;
    let score = |trial| {
        let metric = LearnedMetric::new(trial, &pairs, monitor)?.metric()?;
        let trained = TrainedTemplates::new(trial, &fold.train, &aligned, &metric, monitor)?;
        let (decisions, _) = trained.decide(&fold.train, &queries, monitor)?;
        Ok(right_among(&decisions, &fold.train.labels, &fold.truth))
    };
    trials.iter().map(score).collect()
}
