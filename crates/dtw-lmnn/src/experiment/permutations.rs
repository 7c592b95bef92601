//! Tests each channel's relevance against what shuffled labels give.

use dtw_lmnn_core::{Labels, Monitor, Step};
use dtw_lmnn_validation::shuffled_labels;

use crate::progress::{NoWarnings, run_each};
use crate::{Error, pairs::TrainingSet, params::Resolved, train::LearnedMetric};

/// Each channel's p-value: how often the top channel under shuffled labels stands out as much as it does.
///
/// Comparing with the top channel of each shuffle holds the chance of any false mark at the level of the test, however
/// many channels there are (Westfall and Young 1993).
pub(super) fn p_values(
    settings: &Resolved,
    whole: &TrainingSet,
    units: &Labels,
    count: usize,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<Vec<f64>, Error> {
    let (trial, layout) = (settings.for_trials(), whole.pool.layout());
    let statistic = |labels: Labels, monitor: &dyn Monitor| {
        let learned = LearnedMetric::new(&trial, &TrainingSet { labels, ..whole.clone() }, monitor)?;
        let relevance = layout.by_channel(&learned.weights()?.scale_free);
        let total = relevance.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Ok::<_, Error>(relevance.into_iter().map(|one| one / total).collect::<Vec<f64>>())
    };
    let observed = statistic(whole.labels.clone(), &NoWarnings(monitor))?;
    let tops =
        run_each(&(0..count as u64).collect::<Vec<_>>(), Step::Shuffling, &NoWarnings(monitor), |&draw, monitor| {
            let shuffled = shuffled_labels(&whole.labels, Some(units), seed, draw)?;
            Ok(statistic(shuffled, monitor)?.into_iter().fold(0.0, f64::max))
        })?;
    let p_value = |observed: f64| (1 + tops.iter().filter(|&&top| top >= observed).count()) as f64 / (1 + count) as f64;
    Ok(observed.into_iter().map(p_value).collect())
}
