//! Sums up what methods answered.

use dtw_lmnn_core::{Labels, Monitor};
use dtw_lmnn_knn::Decision;
use dtw_lmnn_prepare::Preparer;
use dtw_lmnn_validation::{Confusion, PairedTest, area_interval, area_under_curve, group_classes, roc_curve};
use dtw_lmnn_validation::{accuracy_interval, accuracy_p_value, sign_flip_test};

use super::{ClassSize, Evaluation, GroupScore, HeldOut, Maps, MethodScore, TwoClassScore, mean_and_variance};
use super::{run::TestSet, splits::SplitData};
use crate::params::{FitSummary, Params};
use crate::{Error, train::Fitted};

/// What one method did on one split.
#[derive(Clone)]
pub(super) struct Outcome {
    /// The training classes, which the decisions count.
    classes: Vec<String>,
    pub(super) decisions: Vec<Decision>,
    unknown: usize,
    settings: FitSummary,
    params: Params,
    preparation: Vec<String>,
    maps: Option<Maps>,
}

impl Outcome {
    /// With `maps`, the first split is also drawn.
    pub(super) fn new(fitted: &Fitted, test: &TestSet<'_>, maps: bool, monitor: &dyn Monitor) -> Result<Self, Error> {
        let (queries, maps) = (test.queries(&fitted.set)?, maps && test.split == 0 && fitted.settings.method.learns());
        let (decisions, unknown) = fitted.decide_and_count_unknown(&queries, monitor)?;
        Ok(Self {
            classes: fitted.set.labels.names().to_vec(),
            decisions,
            unknown,
            settings: fitted.describe(),
            params: fitted.settings.saved.clone(),
            preparation: fitted.set.pool.preparation.preparer().map(Preparer::summary).unwrap_or_default(),
            maps: maps.then(|| Maps::new(fitted, &queries, test.truth(), monitor)).transpose()?,
        })
    }

    fn predicted(&self) -> impl Iterator<Item = &str> {
        self.decisions.iter().map(|decision| self.classes[decision.class].as_str())
    }

    /// For each test sample, the score of `class` less those of the others.
    fn leads(&self, class: &str) -> impl Iterator<Item = f64> {
        let signed = move |(name, &score): (&String, &f64)| if name == class { score } else { -score };
        self.decisions.iter().map(move |decision| self.classes.iter().zip(&decision.scores).map(signed).sum())
    }
}

/// `None` unless there are two classes, and both were tested.
fn two_classes(confusion: &Confusion, truth: &Labels, units: &Labels, outcomes: &[Outcome]) -> Option<TwoClassScore> {
    let ([first, second], recall) = (confusion.classes(), confusion.recall()) else { return None };
    let at = usize::from(second > first);
    let positive = &confusion.classes()[at];
    let leads = outcomes.iter().flat_map(|outcome| outcome.leads(positive));
    let samples = Vec::from_iter(leads.zip(truth.iter().map(|truth| truth == positive)));
    let (auc, auc_interval, roc) = (area_under_curve(&samples)?, area_interval(&samples, units), roc_curve(&samples));
    let roc = roc.iter().copied().step_by(roc.len().div_ceil(200)).chain([[1.0; 2]]).collect();
    let (sensitivity, specificity) = (recall[at]?, recall[1 - at]?);
    Some(TwoClassScore { positive: positive.clone(), sensitivity, specificity, auc, auc_interval, roc })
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
pub(super) fn commonest(labels: &Labels) -> f64 {
    labels.members().iter().map(Vec::len).max().unwrap_or(0) as f64 / labels.len() as f64
}

impl SplitData {
    fn held_out(&self, outcomes: &[Outcome]) -> Vec<HeldOut> {
        let names: Vec<&str> =
            [&self.data].into_iter().chain(&self.test_set).flat_map(|data| data.raw.names()).collect();
        let mut all = Vec::new();
        for ((split, outcome), fold) in self.splits.iter().zip(outcomes).zip(1..) {
            all.extend(split.test.iter().zip(outcome.predicted()).map(|(&at, label)| HeldOut {
                sample: names[at].into(),
                group: self.subjects().and_then(|groups| groups.get(at)).map(Into::into),
                truth: self.target.names()[self.target.ids()[at]].clone(),
                label: label.into(),
                fold,
            }));
        }
        all
    }

    /// The accuracy's interval, and its p-value against chance. Each sample counts once, however often it was tested.
    fn certainty(&self, tested: &[usize], right: &[f64]) -> Result<([f64; 2], f64), Error> {
        let by_sample = mean_by(&Labels::new(0..self.target.len()), tested, right);
        let (samples, right): (Vec<usize>, Vec<f64>) =
            (0..).zip(by_sample).filter_map(|(at, one)| Some((at, one?))).unzip();
        let (labels, units) = (self.target.select(&samples), self.units.select(&samples));
        let p_value = accuracy_p_value(&right, &labels, Some(&units), self.splits.len() > 1)?;
        Ok((accuracy_interval(&right, &labels, Some(&units))?, p_value))
    }

    /// The accuracy on each split.
    fn by_split(&self, right: &[f64]) -> Vec<f64> {
        let mut rest = right.iter().copied();
        self.splits
            .iter()
            .map(|split| rest.by_ref().take(split.test.len()).sum::<f64>() / split.test.len() as f64)
            .collect()
    }

    /// The plain and the corrected p-value of the difference between two methods' answers.
    ///
    /// An exact test allows for the luck of who was tested, and a t-test over the splits for that of who was trained on.
    /// The larger p-value holds.
    fn compare(&self, tested: &[usize], right: &[f64], other: &[f64]) -> Result<[f64; 2], Error> {
        let mut leads = vec![0; self.units.names().len()];
        for ((&sample, own), other) in tested.iter().zip(right).zip(other) {
            leads[self.units.ids()[sample]] += (own - other) as i64;
        }
        let exact = sign_flip_test(&leads);
        if self.splits.len() == 1 {
            return Ok([exact; 2]);
        }
        let trained = self.splits.iter().map(|split| split.train.len() as f64).sum::<f64>();
        let test = PairedTest::new(&self.by_split(right), &self.by_split(other), tested.len() as f64 / trained)?;
        Ok([test.p_value, test.p_value_corrected].map(|p_value| p_value.max(exact)))
    }

    /// Sums up each method's outcome on each split.
    pub(super) fn score(&self, mut outcomes: Vec<Vec<Outcome>>) -> Result<Evaluation, Error> {
        let (labels, groups) = (&self.target, self.subjects());
        let tested: Vec<usize> = self.splits.iter().flat_map(|split| split.test.clone()).collect();
        let truth = labels.select(&tested);
        let is_pure = groups.is_some_and(|groups| group_classes(&truth, &groups.select(&tested)).is_some());

        let (mut methods, mut first) = (Vec::new(), None);
        for outcomes in &outcomes {
            let pairs = || truth.iter().zip(outcomes.iter().flat_map(Outcome::predicted));
            let right: Vec<f64> = pairs().map(|(truth, predicted)| f64::from(truth == predicted)).collect();
            let folds = self.by_split(&right);
            let [p_value, p_value_corrected] =
                self.compare(&tested, &right, first.get_or_insert_with(|| right.clone()))?;
            let (interval, p_value_chance) = self.certainty(&tested, &right)?;
            let by_group =
                groups.into_iter().flat_map(|groups| groups.names().iter().zip(mean_by(groups, &tested, &right)));
            let by_group: Vec<GroupScore> = by_group
                .filter_map(|(name, accuracy)| Some(GroupScore { name: name.clone(), accuracy: accuracy? }))
                .collect();
            let confusion = Confusion::new(labels.names(), pairs());
            let predictions = self.held_out(outcomes);
            methods.push(MethodScore {
                name: outcomes[0].settings.method.clone(),
                accuracy: confusion.accuracy(),
                interval,
                unknown: outcomes.iter().map(|outcome| outcome.unknown).sum::<usize>() as f64 / tested.len() as f64,
                balanced_accuracy: mean(confusion.recall().into_iter().flatten()),
                two_classes: two_classes(&confusion, &truth, &self.units.select(&tested), outcomes),
                mistakes: predictions.iter().filter(|one| one.label != one.truth).cloned().collect(),
                predictions,
                std: mean_and_variance(folds.iter().copied()).1.sqrt(),
                p_value,
                p_value_corrected,
                p_value_chance,
                beats_chance: p_value_chance <= 0.05,
                fold_accuracies: folds,
                recall: confusion.recall(),
                confusion,
                group_accuracy: is_pure.then(|| mean(by_group.iter().map(|group| f64::from(group.accuracy > 0.5)))),
                by_group,
                settings: outcomes[0].settings.clone(),
                params: outcomes[0].params.clone(),
            });
        }
        let size = |(class, members): (&String, Vec<usize>)| {
            let people = self.groups.as_ref().map_or(0, |groups| groups.select(&members).names().len());
            ClassSize { class: class.clone(), people, samples: members.len() }
        };
        Ok(Evaluation {
            class_sizes: labels.names().iter().zip(labels.members()).map(size).collect(),
            protocol: self.protocol,
            samples: labels.len(),
            groups: self.groups.as_ref().map_or(0, |groups| groups.names().len()),
            preparation: outcomes[0][0].preparation.clone(),
            chance: commonest(&truth),
            methods,
            maps: outcomes[0][0].maps.take(),
        })
    }
}
