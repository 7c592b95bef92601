//! Gives a training set the pair features that learning needs.

use dtw_lmnn_core::{Metric, Monitor};
use dtw_lmnn_features::{Candidates, FeatureSet, SparsePairs};

use super::{LearnedMetric, templates};
use crate::order::{evenly, pick};
use crate::pairs::{PairFeatures, TrainingSet, aligner, candidate_counts, check_job, is_dense};
use crate::{Error, memory::floats, params::Resolved, progress::NoWarnings};

/// The most samples from which the first pass over sparse pairs takes its metric.
const PILOT_SAMPLES: u64 = 600;
/// The most bytes of their pair features.
const PILOT_BYTES: u64 = 200_000_000;

/// `set` with its pair features, if it lacks them and the method learns. Every limit is checked first.
pub(crate) fn with_pair_features(
    settings: &Resolved,
    set: &TrainingSet,
    monitor: &dyn Monitor,
) -> Result<TrainingSet, Error> {
    if set.pairs.is_some() {
        return Ok(set.clone());
    }
    if settings.uses_templates() {
        return templates::pairs(settings, set, &templates::align(settings, set, monitor)?);
    }
    check_job(settings, &set.samples(), settings.method.learns(), monitor)?;
    if !settings.method.learns() {
        return Ok(set.clone());
    }
    let set = set.detached();
    Ok(set.with_pairs(match &set.pool.feature_set {
        Some(features) if !is_dense(settings, &set.pool) => {
            PairFeatures::Sparse(candidate_pairs(settings, &set, features, monitor)?)
        }
        _ => PairFeatures::all(settings, &set.pool, monitor)?,
    }))
}

/// Finds the pairs worth keeping when not all fit. Which pairs are near depends on the metric, so this takes two passes:
/// one under a pilot metric from a few samples, and one under the metric that the first pass's pairs teach.
fn candidate_pairs(
    settings: &Resolved,
    set: &TrainingSet,
    features: &FeatureSet,
    monitor: &dyn Monitor,
) -> Result<SparsePairs, Error> {
    let (trial, quiet, count) = (settings.for_trials(), NoWarnings(monitor), set.members.len());
    let size = (2 * PILOT_BYTES / floats(&[set.pool.features()])).isqrt().min(PILOT_SAMPLES) as usize;
    let few = set.select(&pick(&set.labels.members().concat(), &evenly(count, size))).detached();
    let pilot = LearnedMetric::new(&trial, &few.with_pairs(PairFeatures::all(&trial, &few.pool, &quiet)?), &quiet)?;

    let (targets, impostors) = candidate_counts(settings, count);
    let near = |metric| Candidates::new(metric, targets, impostors);
    let (aligner, full) = (aligner(settings, features, monitor), settings.uses_full_matrices(set.pool.features()));
    let pass = |rules: &[Candidates<'_>]| SparsePairs::collect(&aligner, &set.pool.series, &set.labels, rules, full);
    let (unlearned, pilot) = (pilot.unlearned_metric()?, pilot.metric()?);
    let first = set.with_pairs(PairFeatures::Sparse(pass(&[Candidates::new(&unlearned, targets, 0), near(&pilot)])?));

    let metric: Metric = LearnedMetric::new(&trial, &first, &quiet)?.metric()?;
    let mut pairs = pass(&[near(&metric)])?;
    if let Some(PairFeatures::Sparse(first)) = first.pairs.and_then(std::sync::Arc::into_inner) {
        pairs.merge(first)?;
    }
    Ok(pairs)
}
