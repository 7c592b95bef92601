//! Refuses a training job before its long work starts.

use dtw_lmnn_core::{Hint, Labels, Monitor, Setting, Warning, WarningKind, hint, limits::MAX_FULL_FEATURES};
use dtw_lmnn_features::Aligner;
use dtw_lmnn_ridge::{KernelRidge, LandmarkRidge, LinearRidge};
use dtw_lmnn_templates::Aligned;

use super::is_dense;
use crate::memory::{self, floats};
use crate::{Error, data::PreparedSamples, order::pairs_among, params::Resolved};

/// About how many features × features matrices a full-rank solve holds.
const SOLVER_MATRICES: usize = 40;
/// The impostors that each pass over sparse pairs keeps for a sample.
const IMPOSTORS: usize = 50;

/// The targets and the impostors that a pass over sparse pairs keeps for each of so many samples.
pub(crate) fn candidate_counts(settings: &Resolved, samples: usize) -> (usize, usize) {
    let most_k = settings.tuning.iter().flat_map(|grid| &grid.k).fold(settings.k, |most, &k| most.max(k));
    // Inner folds and the final scales choose their targets among these, so there must be some to spare.
    (most_k.saturating_mul(2).saturating_add(4).min(samples), IMPOSTORS)
}

/// Refuses to train on `samples` if that is past a limit, or does not fit in memory.
/// `holds_pairs` says whether their pair features will be held.
pub(crate) fn check_job(
    settings: &Resolved,
    samples: &PreparedSamples,
    holds_pairs: bool,
    monitor: &dyn Monitor,
) -> Result<(), Error> {
    if settings.method.learns() {
        check_features(settings, samples, monitor)?;
    }
    let (count, features, mut needs) = (samples.series.len(), samples.features(), Vec::new());
    if holds_pairs {
        let (paper, (targets, impostors)) = (Setting::Preset.to("paper"), candidate_counts(settings, count));
        needs.push(match &samples.feature_set {
            None => (floats(&[4, count, features]), hint!["use fewer rows or columns"]),
            Some(_) if is_dense(settings, samples) => (
                floats(&[pairs_among(count), features]),
                hint!["use ", Setting::PairStorage.to("sparse"), ", ", paper, " or fewer channels"],
            ),
            Some(_) => (
                floats(&[count, (3 * targets + 2 * impostors).min(3 * count), features + 8]),
                hint!["use ", paper, ", fewer channels or fewer recordings"],
            ),
        });
    }
    if let Some(aligner) = samples.feature_set.as_ref().map(Aligner::new) {
        aligner.check(&samples.series)?;
        let hint = hint!["use ", Setting::Band, ", ", Setting::Downsample, " or fewer ", Setting::Threads];
        needs.push((aligner.working_bytes(&samples.series), hint));
    }
    if settings.uses_full_matrices(features) {
        needs.push((floats(&[SOLVER_MATRICES, features, features]), diagonal_hint()));
    }
    if settings.uses_all_distances(count) {
        let hint = hint!["use ", Setting::Classifier.to("knn"), " or fewer ", Setting::Threads];
        needs.push((KernelRidge::working_bytes(count), hint));
    }
    memory::check_with_limit(settings.max_memory, needs)
}

/// Refuses to compare all `samples` with so many landmarks, likewise. [`check_job`] covers learning on the landmarks.
pub(crate) fn check_landmarks(settings: &Resolved, samples: &PreparedSamples, landmarks: usize) -> Result<(), Error> {
    samples.feature_set.iter().try_for_each(|set| Aligner::new(set).check(&samples.series))?;
    let count = samples.series.len();
    let needed = (floats(&[count, landmarks]) / 2).saturating_add(LandmarkRidge::working_bytes(count, landmarks));
    memory::check_with_limit(settings.max_memory, vec![(needed, hint!["use fewer ", Setting::Landmarks])])
}

/// Refuses to make templates of `samples` with these labels, likewise.
pub(crate) fn check_templates(
    settings: &Resolved,
    samples: &PreparedSamples,
    labels: &Labels,
    monitor: &dyn Monitor,
) -> Result<(), Error> {
    /// About how many features the built-in summaries have: for each channel, and beside those.
    const SUMMARIES: (usize, usize) = (150, 2_500);
    check_features(settings, samples, monitor)?;
    let ((templates, sample), features) = (Aligned::sizes(labels, &settings.own.class_sizes), samples.features());
    let inputs = templates * features + SUMMARIES.0 * samples.preparation.channels().len() + SUMMARIES.1;
    let costs = floats(&[sample, 2 * templates + samples.frames.unwrap_or(0), features]);
    let mut needs = vec![(
        costs.saturating_add(LinearRidge::working_bytes(labels.len(), inputs)),
        hint!["use fewer channels or ", Setting::Frames],
    )];
    needs.extend(
        settings
            .uses_full_matrices(features)
            .then(|| (floats(&[SOLVER_MATRICES, features, features]), diagonal_hint())),
    );
    memory::check_with_limit(settings.max_memory, needs)
}

/// Refuses a metric on so many features if it is impossible, and warns if it takes a cheaper form.
fn check_features(settings: &Resolved, samples: &PreparedSamples, monitor: &dyn Monitor) -> Result<(), Error> {
    let features = samples.features();
    if let Some(rank) = settings.rank.filter(|&rank| rank > features) {
        return Err(Error::setting(format!("the rank {rank} is more than the {features} features")));
    }
    if let Some(found) =
        settings.own.warm_start.as_ref().map(|start| start.features()).filter(|&found| found != features)
    {
        let fault = format!("the warm start has {found} features, but this data and these views give {features}");
        return Err(Error::Mismatch(fault));
    }
    if features > MAX_FULL_FEATURES {
        let past = format!("{features} features are past the limit of {MAX_FULL_FEATURES}");
        if settings.cuts_dimensions() {
            return Err(Error::setting(format!("{past} for regularising; keep all dimensions, or fewer channels")));
        }
        if settings.uses_lagrangian() {
            if !settings.diagonal_fallback || settings.rank.is_some() {
                return Err(Error::Setting(hint![past, " for a full metric; ", diagonal_hint()]));
            }
            let message = format!("{past} for a full metric, so one weight is learned for each");
            monitor.warn(Warning::new(WarningKind::CheaperForm, message));
        }
    }
    // The solver never sees the features of a constant channel.
    let layout = samples.layout();
    let varies = |&channel: &usize| {
        let mut values = samples.series.iter().filter_map(|series| series.channel_values(channel)).flatten();
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    let live = layout.features_of(&(0..layout.channels.len()).filter(varies).collect::<Vec<_>>()).len().max(1);
    Ok(settings.solver(features, live).check_features(live)?)
}

/// The advice when features are too many for a full metric.
fn diagonal_hint() -> Hint {
    hint!["use ", Setting::Solver.to("diagonal"), ", or fewer channels"]
}
