//! Scores methods on shared splits.

use dtw_lmnn_core::{Labels, Monitor, Silent};
use dtw_lmnn_features::prepare::Preparer;
use dtw_lmnn_knn::{Confusion, PairedTest, Split, chance, group_classes};

use super::splits::{SplitData, Testing};
use super::{Evaluation, Experiment, GroupScore, Maps, MethodScore, mean_and_variance, run::TestSet};
use crate::params::{DtwLmnn, Params, Resolved, Selection, Settings};
use crate::{Error, data::Data, pairs::check_job, progress::WarnOnce, train::Fitted, train::landmarks_of};

/// What one method did on one split.
pub(super) struct Outcome {
    predicted: Labels,
    settings: Settings,
    params: Params,
    preparation: Vec<String>,
    maps: Option<Maps>,
}

impl Experiment {
    /// Cross-validates each method on the same splits of labelled recordings, or of a table.
    /// The first method's monitor hears of the whole run.
    ///
    /// # Errors
    /// If there is no method, the splits are impossible, or as [`DtwLmnn::fit`].
    pub fn evaluate<'a>(&self, methods: &[DtwLmnn], data: impl Into<Data<'a>>) -> Result<Evaluation, Error> {
        self.compare(methods, data.into(), Testing::Drawn)
    }

    /// Like [`evaluate`](Self::evaluate), on your own splits. Their indexes count the samples of `data` from 0.
    ///
    /// # Errors
    /// If a side of a split is empty, the sides overlap, or an index is past the end; or as `evaluate`.
    pub fn evaluate_splits<'a>(
        &self,
        methods: &[DtwLmnn],
        data: impl Into<Data<'a>>,
        splits: &[Split],
    ) -> Result<Evaluation, Error> {
        self.compare(methods, data.into(), Testing::Given(splits))
    }

    /// Trains each method on `train`, and scores it on `test`, as [`DtwLmnn::fit`] and then `predict` would.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_on<'a, 'b>(
        &self,
        methods: &[DtwLmnn],
        train: impl Into<Data<'a>>,
        test: impl Into<Data<'b>>,
    ) -> Result<Evaluation, Error> {
        self.compare(methods, train.into(), Testing::TestSet(test.into()))
    }

    fn compare(&self, methods: &[DtwLmnn], data: Data<'_>, testing: Testing<'_>) -> Result<Evaluation, Error> {
        let first = methods.first().ok_or_else(|| Error::Setting("there is no method to evaluate".into()))?;
        let monitor = WarnOnce::new(&first.monitor);
        let methods = methods.iter().map(|method| resolve_cold(method, data)).collect::<Result<Vec<_>, _>>()?;
        let all = SplitData::new(self, &methods, data, testing, &monitor)?;
        let methods = methods.iter().map(|method| all.settle(method, &monitor)).collect::<Result<Vec<_>, _>>()?;
        // A later method that is past a limit must not wait for the earlier ones to say so.
        for method in methods.iter().skip(1).filter(|method| !matches!(method.selection, Selection::Channels(_))) {
            let set = all.training_set(method, 0)?;
            let set = set.select_or_all(landmarks_of(method, &set)?.as_deref());
            check_job(method, &set.samples(), method.method.learns(), &Silent)?;
        }
        let run = |(place, method): (usize, &Resolved)| {
            let job = |fitted: &Fitted, test: &TestSet<'_>, monitor: &dyn Monitor| {
                Outcome::new(fitted, test, self.maps && place == 0, monitor)
            };
            all.run(method, &monitor, job, |_| Ok(()))
        };
        all.score(methods.iter().enumerate().map(run).collect::<Result<_, _>>()?)
    }
}

/// The settings with no warm start, since a metric from outside may have seen the test samples.
pub(super) fn resolve_cold(settings: &DtwLmnn, data: Data<'_>) -> Result<Resolved, Error> {
    let mut settings = settings.resolve(data.is_table())?;
    settings.warm_start = None;
    if settings.targets.is_fixed() {
        return Err(Error::Setting(
            "fixed targets fit one training set only, so they cannot be cross-validated".into(),
        ));
    }
    Ok(settings)
}

impl Outcome {
    /// With `maps`, the first split is also drawn.
    pub(super) fn new(fitted: &Fitted, test: &TestSet<'_>, maps: bool, monitor: &dyn Monitor) -> Result<Self, Error> {
        let (queries, maps) = (test.queries(&fitted.set)?, maps && test.split == 0 && fitted.settings.method.learns());
        Ok(Self {
            predicted: fitted.predict(&queries, monitor)?,
            settings: fitted.describe(),
            params: fitted.settings.saved.clone(),
            preparation: fitted.set.pool.preparation.preparer().map(Preparer::summary).unwrap_or_default(),
            maps: maps.then(|| Maps::new(fitted, &queries, test.truth(), monitor)).transpose()?,
        })
    }
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    mean_and_variance(values).0
}

/// For each name, the mean of the `values` of its `samples`; `None` where it has none.
fn mean_by(names: &Labels, samples: &[usize], values: &[f64]) -> Vec<Option<f64>> {
    let mut sums = vec![(0.0, 0.0); names.names().len()];
    for (&sample, value) in samples.iter().zip(values) {
        let (sum, count) = &mut sums[names.ids()[sample]];
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    sums.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count)).collect()
}

/// The share of the commonest name.
fn commonest(labels: &Labels) -> f64 {
    labels.members().iter().map(Vec::len).max().unwrap_or(0) as f64 / labels.len() as f64
}

impl SplitData {
    /// Sums up each method's outcome on each split.
    pub(super) fn score(&self, mut outcomes: Vec<Vec<Outcome>>) -> Result<Evaluation, Error> {
        let (labels, groups) = (&self.labels, self.groups.as_ref());
        let tested: Vec<usize> = self.splits.iter().flat_map(|split| split.test.clone()).collect();
        let truth = labels.select(&tested);
        let test_over_train =
            tested.len() as f64 / self.splits.iter().map(|split| split.train.len() as f64).sum::<f64>();
        // What counts as one independent trial against chance, and its class.
        let pure = groups.and_then(|groups| Some((groups.clone(), group_classes(labels, groups)?)));
        let (units, unit_classes) = pure.clone().unwrap_or_else(|| (Labels::new(0..labels.len()), labels.clone()));

        let (mut methods, mut first) = (Vec::new(), None);
        for outcomes in &outcomes {
            let pairs = || truth.iter().zip(outcomes.iter().flat_map(|outcome| outcome.predicted.iter()));
            let right: Vec<f64> = pairs().map(|(truth, predicted)| f64::from(truth == predicted)).collect();
            let mut rest = right.iter().copied();
            let folds: Vec<f64> = self
                .splits
                .iter()
                .map(|split| rest.by_ref().take(split.test.len()).sum::<f64>() / split.test.len() as f64)
                .collect();
            let (paired, overlap) = if folds.len() > 1 { (&folds, test_over_train) } else { (&right, 0.0) };
            let test = PairedTest::new(paired, first.get_or_insert_with(|| paired.clone()), overlap)?;

            let by_unit = mean_by(&units, &tested, &right);
            let trials: Vec<usize> = (0..by_unit.len()).filter(|&unit| by_unit[unit].is_some()).collect();
            let successes = by_unit.iter().flatten().sum::<f64>().round() as u64;
            let p_value_chance = chance(successes, trials.len() as u64, commonest(&unit_classes.select(&trials)))?;
            let by_group =
                groups.into_iter().flat_map(|groups| groups.names().iter().zip(mean_by(groups, &tested, &right)));
            let confusion = Confusion::new(labels.names(), pairs());
            methods.push(MethodScore {
                name: outcomes[0].settings.method.clone(),
                accuracy: confusion.accuracy(),
                std: mean_and_variance(folds.iter().copied()).1.sqrt(),
                p_value: test.p_value,
                p_value_corrected: test.p_value_corrected,
                p_value_chance,
                beats_chance: p_value_chance <= 0.05,
                fold_accuracies: folds,
                recall: confusion.recall(),
                confusion,
                by_group: by_group
                    .filter_map(|(name, accuracy)| Some(GroupScore { name: name.clone(), accuracy: accuracy? }))
                    .collect(),
                group_accuracy: pure
                    .as_ref()
                    .map(|_| mean(by_unit.iter().flatten().map(|&share| f64::from(share > 0.5)))),
                settings: outcomes[0].settings.clone(),
                params: outcomes[0].params.clone(),
            });
        }
        Ok(Evaluation {
            protocol: self.protocol,
            samples: labels.len(),
            groups: groups.map_or(0, |groups| groups.names().len()),
            preparation: outcomes[0][0].preparation.clone(),
            chance: commonest(&truth),
            methods,
            maps: outcomes[0][0].maps.take(),
        })
    }
}
