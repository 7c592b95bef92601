//! Chooses the channels to keep.

use dtw_lmnn_core::Monitor;

use super::{LearnedMetric, fit, leave_one_out, with_pair_features};
use crate::order::{curve_sizes, ranking};
use crate::params::{Amount, Resolved, Selection};
use crate::{Error, pairs::TrainingSet, progress::NoWarnings};

/// The settings and the training set for a fit that has only these channels.
pub(super) fn narrow(
    settings: &Resolved,
    set: &TrainingSet,
    channels: &[usize],
) -> Result<(Resolved, TrainingSet), Error> {
    let mut settings = settings.clone();
    settings.rank = settings.rank.map(|rank| rank.min(set.pool.layout().features_of(channels).len()));
    (settings.selection, settings.own.warm_start) = (Selection::All, None);
    let set = set.narrowed(&settings, channels)?;
    Ok((settings, set))
}

/// The channels that the settings select by relevance, ascending; `None` if they ask for no such selection.
pub(super) fn most_relevant(
    settings: &Resolved,
    set: &TrainingSet,
    monitor: &dyn Monitor,
) -> Result<Option<Vec<usize>>, Error> {
    if !matches!(settings.selection, Selection::Auto | Selection::Count(_)) {
        return Ok(None);
    }
    let (layout, quiet) = (set.pool.layout(), NoWarnings(monitor));
    let trial = Resolved { frames: set.pool.frames.map_or(Amount::All, Amount::Count), ..settings.for_trials() };
    let learned = LearnedMetric::new(settings, &with_pair_features(settings, set, &quiet)?, &quiet)?;
    let mut order = ranking(&layout.by_channel(&learned.weights()?.regularized));
    let accuracy = |trial: &Resolved, set: &TrainingSet| {
        if trial.uses_templates() {
            return fit(trial, set, &quiet)?.training_accuracy(&quiet);
        }
        let set = with_pair_features(trial, set, &quiet)?;
        leave_one_out(&set, trial.k, &LearnedMetric::new(trial, &set, &quiet)?.metric()?, &quiet)
    };
    let count = if let Selection::Count(count) = settings.selection {
        count
    } else {
        let sizes = curve_sizes(order.len());
        sizes[fewest_keeping_accuracy(set, &sizes, |size, alone| match alone {
            false => accuracy(&trial, &set.masked(&order[..size])),
            true => narrow(&trial, set, &order[..size]).and_then(|(trial, set)| accuracy(&trial, &set)),
        })?]
    };
    order.truncate(count);
    order.sort_unstable();
    Ok(Some(order))
}

/// The place of the first of `sizes` at which so many channels are as accurate as the last size, which is all of them.
///
/// `accuracy(size, false)` masks the other channels, which is quick. But they may still steer a shared path, so a size
/// that passes must pass again with `accuracy(size, true)`, which aligns its channels alone.
pub(crate) fn fewest_keeping_accuracy(
    set: &TrainingSet,
    sizes: &[usize],
    mut accuracy: impl FnMut(usize, bool) -> Result<f64, Error>,
) -> Result<usize, Error> {
    let Some((&all, fewer)) = sizes.split_last() else { return Ok(0) };
    let bar = accuracy(all, false)?;
    for (place, &size) in fewer.iter().enumerate() {
        if accuracy(size, false)? >= bar
            && (set.pool.keeps_channels_apart() || set.pool.views.is_some() || accuracy(size, true)? >= bar)
        {
            return Ok(place);
        }
    }
    Ok(fewer.len())
}
