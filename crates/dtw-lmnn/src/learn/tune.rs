//! Chooses settings by cross-validation inside the training set.

use std::cmp::Reverse;

use dtw_lmnn_core::{Monitor, Step};
use dtw_lmnn_regularize::EffectiveDims;

use super::{Learned, thinned};
use crate::progress::{Quiet, run_each};
use crate::subset::{Fold, Subset};
use crate::{Dims, Error, settings::Plan};

/// For each of `count` candidates, the right answers that `score` counts, summed over the inner folds.
fn totals(
    plan: &Plan,
    subset: &Subset<'_>,
    count: usize,
    monitor: &dyn Monitor,
    score: impl Fn(&Fold<'_>, &dyn Monitor) -> Result<Vec<usize>, Error> + Sync,
) -> Result<Vec<usize>, Error> {
    let folds = run_each(&subset.inner_folds(plan.seed)?, Step::Validating, &Quiet(monitor), score)?;
    Ok((0..count).map(|candidate| folds.iter().filter_map(|fold| fold.get(candidate)).sum()).collect())
}

/// The plan with the best k and c of its grid, if it has one.
pub(super) fn k_and_c(plan: &Plan, subset: &Subset<'_>, monitor: &dyn Monitor) -> Result<Plan, Error> {
    let Some(grid) = &plan.grid else { return Ok(plan.clone()) };
    let candidates: Vec<(usize, f64)> = grid.k.iter().flat_map(|&k| grid.c.iter().map(move |&c| (k, c))).collect();
    let right = totals(plan, subset, candidates.len(), monitor, |fold, monitor| {
        let mut right = Vec::new();
        for along_c in candidates.chunks(grid.c.len()) {
            let mut trial = plan.inner();
            for &(k, c) in along_c {
                trial = trial.changed(|given| given.with_k(k).with_c(c));
                let metric = Learned::new(&trial, &fold.train, None, monitor)?.metric()?;
                right.push(fold.score(&trial, &metric, monitor)?);
                trial.given.warm_start = Some(metric);
            }
        }
        Ok(right)
    })?;
    let departure = |(k, c): (usize, f64)| (k as f64 / plan.k as f64).ln().abs() + (c / plan.c).ln().abs();
    let best =
        candidates.into_iter().zip(right).min_by(|a, b| b.1.cmp(&a.1).then(departure(a.0).total_cmp(&departure(b.0))));
    Ok(best.map_or_else(|| plan.clone(), |((k, c), _)| plan.changed(|given| given.with_k(k).with_c(c))))
}

/// The plan with a count in place of [`Dims::Auto`].
pub(super) fn effective_dims(plan: &Plan, subset: &Subset<'_>, monitor: &dyn Monitor) -> Result<Plan, Error> {
    if plan.dims != Dims::Auto || plan.regularizer.is_some() || !plan.method.learns() {
        return Ok(plan.clone());
    }
    let (counts, trial) = (thinned(subset.aligned.store.features()), plan.inner());
    let right = totals(plan, subset, counts.len(), monitor, |fold, monitor| {
        let (_, cuts) = Learned::new(&trial, &fold.train, None, monitor)?.cuts(&counts)?;
        cuts.iter().map(|metric| fold.score(&trial, metric, monitor)).collect()
    })?;
    let best = counts.into_iter().zip(right).min_by_key(|&(_, right)| Reverse(right));
    Ok(plan.changed(|given| {
        given.with_effective_dims(best.map_or(EffectiveDims::All, |(count, _)| EffectiveDims::Count(count)))
    }))
}
