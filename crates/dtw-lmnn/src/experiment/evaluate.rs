//! Scores methods on shared splits.

use dtw_lmnn_core::{Labels, Monitor};
use dtw_lmnn_features::prepare::Preparer;
use dtw_lmnn_knn::{Confusion, PairedTest, chance, group_classes};

use super::{Evaluation, Experiment, GroupScore, Maps, MethodScore, folds::Design, mean_and_variance};
use crate::learn::{Trained, train};
use crate::{Data, DtwLmnn, Error, Settings, progress::Once, settings::Plan, subset::Fold};

/// What one method did on one split.
pub(super) struct Outcome {
    predicted: Labels,
    settings: Settings,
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
        self.compare(methods, data.into(), None)
    }

    /// Trains each method on `train`, and scores it on `test`.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_on<'a, 'b>(
        &self,
        methods: &[DtwLmnn],
        train: impl Into<Data<'a>>,
        test: impl Into<Data<'b>>,
    ) -> Result<Evaluation, Error> {
        self.compare(methods, train.into(), Some(test.into()))
    }

    fn compare(&self, methods: &[DtwLmnn], data: Data<'_>, test: Option<Data<'_>>) -> Result<Evaluation, Error> {
        let first = methods.first().ok_or_else(|| Error::Setting("there is no method to evaluate".into()))?;
        let plans = methods.iter().map(|method| cold_plan(method, data)).collect::<Result<Vec<_>, _>>()?;
        let monitor = Once::new(&first.monitor);
        let design = Design::new(self, first, data, test, &monitor)?;
        let run = |(place, plan): (usize, &Plan)| {
            let plan = &design.settle(plan)?;
            design.run(plan, &monitor, |split, fold, monitor| {
                Outcome::new(fold, &train(plan, &fold.train, monitor)?, self.maps && place + split == 0, monitor)
            })
        };
        design.score(plans.iter().enumerate().map(run).collect::<Result<_, _>>()?)
    }
}

/// A plan with no warm start, since a metric from outside may have seen the test samples.
pub(super) fn cold_plan(settings: &DtwLmnn, data: Data<'_>) -> Result<Plan, Error> {
    if settings.targets.is_fixed() {
        return Err(Error::Setting(
            "fixed targets fit one training set only, so they cannot be cross-validated".into(),
        ));
    }
    Plan::new(&DtwLmnn { warm_start: None, ..settings.clone() }, !matches!(data, Data::Recordings(_)))
}

impl Outcome {
    pub(super) fn new(fold: &Fold<'_>, trained: &Trained, maps: bool, monitor: &dyn Monitor) -> Result<Self, Error> {
        let (plan, metric) = (&trained.plan, trained.learned.metric()?);
        let (classifier, _) = fold.train.fit_classifier(plan, &metric, monitor)?;
        Ok(Self {
            predicted: fold.predict(&*classifier, &metric, monitor)?,
            settings: plan.settings(&fold.train.aligned.store, &*classifier),
            preparation: fold.train.aligned.store.preparer().map(Preparer::summary).unwrap_or_default(),
            maps: (maps && plan.method.learns()).then(|| Maps::new(fold, &trained.learned, monitor)).transpose()?,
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

impl Design {
    /// Sums up each method's outcome on each split.
    pub(super) fn score(&self, mut outcomes: Vec<Vec<Outcome>>) -> Result<Evaluation, Error> {
        let (labels, groups) = (&self.cohort.labels, self.cohort.groups.as_ref());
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
