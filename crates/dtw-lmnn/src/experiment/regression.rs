//! How well a number is predicted, by which channels, and when in the movement they go with it.

use dtw_lmnn_core::{Labels, Monitor, Silent, Step, Target, parallel::*, stats};
use dtw_lmnn_prepare::{Caption, captions};
use dtw_lmnn_validation::{GroupedMean, Protocol, spearman};
use serde::Serialize;

use super::splits::{SplitData, Testing};
use super::{ChannelRelevance, Experiment, Movement, evaluate::resolve_cold};
use crate::data::{Data, FittedPreparation, LabelledData, Numbers};
use crate::params::{DtwLmnn, Resolved};
use crate::progress::{WarnOnce, report};
use crate::regression::{Estimate, Owner, fit_line};
use crate::{Error, pairs::TrainingSet};

/// How well a number is predicted for samples that were not trained on. From [`Experiment::evaluate_regression`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegressionResults {
    /// How the samples were split.
    pub protocol: Protocol,
    /// The number of samples, a fixed test set included.
    pub samples: usize,
    /// The number of groups; 0 if there are none or they were mixed, when the figures may not hold for new subjects.
    pub groups: usize,
    /// The score, in a list of one, as an [`Evaluation`](super::Evaluation) has them.
    pub methods: [RegressionScore; 1],
    /// Each channel's part. Its `relevance` is what it adds to the held-out predictions' covariance with the target,
    /// where the largest is 1, and is 0 unless the mean was beaten. Only [`Experiment::explain_regression`] fills in `when`.
    pub channels: Vec<ChannelRelevance>,
    /// The same for the duration, and for the features that mix several channels.
    pub relevance_of_duration: f64,
    /// See `relevance_of_duration`.
    pub relevance_of_mixtures: f64,
    /// How the half of the samples with the `higher` target differs from the `lower` one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub movement: Option<Movement>,
}

/// The errors, in the target's unit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegressionScore {
    /// The method's name.
    pub name: String,
    /// The mean absolute error.
    pub mae: f64,
    /// A 95% interval for that, in which each group counts once; `None` if only one was tested.
    pub interval: Option<[f64; 2]>,
    /// The root mean squared error.
    pub rmse: f64,
    /// The share of the tested targets' variance that the predictions explain.
    pub r2: f64,
    /// The correlation of the ranks.
    pub spearman: f64,
    /// The mean absolute error of always guessing the training set's mean.
    pub baseline_mae: f64,
    /// The probability of leading that by so much by chance. Each group counts once.
    pub p_value: f64,
    /// Whether `p_value` is at most 0.05.
    pub beats_baseline: bool,
    /// The share of the 90% intervals that hold the target. It is measured only on a single split.
    pub coverage: Option<f64>,
    /// The share of the samples that would get no value. They are scored by the value that they would have had.
    pub unknown: f64,
    /// The answer to each test sample, split by split.
    pub predictions: Vec<HeldOutValue>,
}

/// The answer to a sample that was held out of training.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOutValue {
    /// Its name.
    pub sample: String,
    /// Its group, if groups were kept apart.
    pub group: Option<String>,
    /// Its target.
    pub truth: f64,
    /// What was predicted.
    pub value: f64,
    /// The split that tested it, counted from 1.
    pub fold: usize,
}

/// One tested sample: its place, its split, the answer, the baseline's, and each part of the answer by its owner's name.
struct Tested {
    at: usize,
    fold: usize,
    estimate: Estimate,
    baseline: f64,
    parts: Vec<f64>,
}

impl Experiment {
    /// Cross-validates [`DtwLmnn::fit_regression`].
    ///
    /// # Errors
    /// If the splits are impossible, or as `fit_regression`.
    pub fn evaluate_regression<'a>(
        &self,
        settings: &DtwLmnn,
        data: impl Into<Data<'a>>,
    ) -> Result<RegressionResults, Error> {
        self.regress(settings, data.into(), None, false)
    }

    /// Trains on `train`, and scores on `test`.
    ///
    /// # Errors
    /// As [`evaluate_regression`](Self::evaluate_regression).
    pub fn evaluate_regression_on<'a, 'b>(
        &self,
        settings: &DtwLmnn,
        train: impl Into<Data<'a>>,
        test: impl Into<Data<'b>>,
    ) -> Result<RegressionResults, Error> {
        self.regress(settings, train.into(), Some(test.into()), false)
    }

    /// As [`evaluate_regression`](Self::evaluate_regression), and finds when in the movement each channel goes with the target.
    ///
    /// # Errors
    /// As `evaluate_regression`.
    pub fn explain_regression<'a>(
        &self,
        settings: &DtwLmnn,
        data: impl Into<Data<'a>>,
    ) -> Result<RegressionResults, Error> {
        let data = data.into();
        let cycles = self.cycles_of(settings, data)?;
        let mut found = self.regress(settings, cycles.as_ref().map_or(data, Data::from), None, true)?;
        found.movement.iter_mut().for_each(|movement| movement.is_of_cycles = cycles.is_some());
        Ok(found)
    }

    fn regress(
        &self,
        given: &DtwLmnn,
        data: Data<'_>,
        test: Option<Data<'_>>,
        explains: bool,
    ) -> Result<RegressionResults, Error> {
        let (settings, monitor) = (resolve_cold(given, data)?, WarnOnce::new(&given.monitor));
        let known = [Some(data), test].map(|data| data?.with_known_targets(&monitor));
        let data = known[0].as_ref().map_or(data, Data::from);
        let testing = test.map_or(Testing::Drawn, |test| Testing::TestSet(known[1].as_ref().map_or(test, Data::from)));
        let all = SplitData::<Numbers>::new(self, std::slice::from_ref(&settings), data, testing, &monitor)?;
        let settings = all.settle(&settings, &monitor)?;
        let preparation = FittedPreparation::new(&settings.preparation, &all.data.raw, &Silent)?;
        let names = Vec::from_iter(preparation.channels().iter().map(|channel| channel.name()));
        let mut tested = Vec::new();
        for fold in 0..all.splits.len() {
            report(&monitor, Step::Validating, fold, all.splits.len())?;
            tested.extend(all.test(&settings, fold, &names, if all.splits.len() == 1 { &monitor } else { &Silent })?);
        }

        let (score, truth) =
            (all.score(&settings, &tested), Vec::from_iter(tested.iter().map(|one| all.target.0[one.at])));
        let mean = stats::mean_and_deviation(&truth).0;
        let covariance = |owner: usize| {
            let own = stats::mean(tested.iter().map(|one| one.parts[owner])).unwrap_or(0.0);
            let sum: f64 =
                tested.iter().zip(&truth).map(|(one, truth)| (one.parts[owner] - own) * (truth - mean)).sum();
            if score.beats_baseline { sum.max(0.0) } else { 0.0 }
        };
        let relevance = crate::order::normalised((0..names.len() + 2).map(covariance).collect());
        let series = preparation.apply(&all.data.raw)?;
        let plain = || preparation.channels().iter().map(Caption::new).collect();
        let captions: Vec<Caption> = preparation.preparer().map_or_else(plain, |preparer| captions(preparer, &series));
        let channels = names.iter().zip(captions).zip(&relevance);
        let mut channels =
            Vec::from_iter(channels.map(|((name, caption), &own)| ChannelRelevance::plain(name, caption, own)));
        let halves = Labels::new(all.target.ranges(2).into_iter().map(|half| ["lower target", "upper target"][half]));
        let movement = match preparation.preparer().filter(|_| explains && halves.names().len() == 2) {
            Some(preparer) => {
                let data = LabelledData { labels: halves, groups: Some(all.units.clone()), ..all.data.clone() };
                let set = TrainingSet::new(&settings, preparation.clone(), &data)?;
                Some(Movement::new(&set, (all.groups.is_some(), None), preparer, &mut channels, self.seed, &monitor)?)
            }
            None => None,
        };
        Ok(RegressionResults {
            protocol: all.protocol,
            samples: all.target.samples(),
            groups: all.groups.as_ref().map_or(0, |groups| groups.names().len()),
            methods: [score],
            relevance_of_duration: relevance[names.len()],
            relevance_of_mixtures: relevance[names.len() + 1],
            channels,
            movement,
        })
    }
}

impl SplitData<Numbers> {
    /// The parts are those of these channels, then of the duration, and of the mixtures.
    fn test(
        &self,
        settings: &Resolved,
        fold: usize,
        channels: &[&str],
        monitor: &dyn Monitor,
    ) -> Result<Vec<Tested>, Error> {
        let (split, numbers) = (&self.splits[fold], self.target.select(&self.splits[fold].train));
        let regressor = fit_line(
            settings,
            &self.data.select(&split.train),
            &numbers,
            self.splits.len() == 1 && settings.calibration,
            monitor,
        )?;
        let (own, baseline) = (regressor.channels(), stats::mean_and_deviation(&numbers.0).0);
        let places = Vec::from_iter(own.iter().map(|name| channels.iter().position(|other| other == name)));
        let place = |owner: Owner| match owner {
            Owner::Channel(at) => places[at].unwrap_or(channels.len() + 1),
            Owner::Duration => channels.len(),
            Owner::Several => channels.len() + 1,
        };
        let owners = Vec::from_iter(regressor.features.owners().into_iter().map(place));
        let series = regressor.features.preparation().apply(&self.test_of(fold).raw)?;
        let test = |(&at, series): (&usize, _)| {
            let ((estimate, row), mut parts) = (regressor.estimate(series)?, vec![0.0; channels.len() + 2]);
            for ((value, weight), &owner) in row.iter().zip(&regressor.line.weights).zip(&owners) {
                parts[owner] += regressor.line.unit * f64::from(value * weight);
            }
            Ok(Tested { at, fold, estimate, baseline, parts })
        };
        split.test.par_iter().zip(&series).map(test).collect()
    }

    fn score(&self, settings: &Resolved, tested: &[Tested]) -> RegressionScore {
        let each =
            |of: &dyn Fn(&Tested, f64) -> f64| Vec::from_iter(tested.iter().map(|one| of(one, self.target.0[one.at])));
        let mean = |of: &dyn Fn(&Tested, f64) -> f64| stats::mean(each(of)).unwrap_or(0.0);
        let (truth, units) =
            (each(&|_, truth| truth), self.units.select(&Vec::from_iter(tested.iter().map(|one| one.at))));
        let error = GroupedMean::new(&each(&|one, truth| (one.estimate.best - truth).abs()), &units);
        let lead = each(&|one, truth| (one.baseline - truth).abs() - (one.estimate.best - truth).abs());
        let p_value = GroupedMean::new(&lead, &units).p_value(self.splits.len() > 1);
        let (rmse, spread) =
            (mean(&|one, truth| (one.estimate.best - truth).powi(2)).sqrt(), stats::mean_and_deviation(&truth).1);
        let covered = tested
            .iter()
            .zip(&truth)
            .filter_map(|(one, truth)| one.estimate.interval.map(|[low, high]| (low..=high).contains(truth)));
        let held_out = |(one, &truth): (&Tested, &f64)| HeldOutValue {
            sample: one.estimate.sample.clone(),
            group: self.subjects().and_then(|groups| groups.get(one.at)).map(Into::into),
            truth,
            value: one.estimate.best,
            fold: one.fold + 1,
        };
        RegressionScore {
            name: settings.method.to_string(),
            mae: error.mean,
            interval: error.interval().map(|ends| ends.map(|end| end.max(0.0))),
            rmse,
            r2: if spread > 0.0 { 1.0 - (rmse / spread).powi(2) } else { 0.0 },
            spearman: spearman(&each(&|one, _| one.estimate.best), &truth),
            baseline_mae: mean(&|one, truth| (one.baseline - truth).abs()),
            p_value,
            beats_baseline: p_value <= 0.05,
            coverage: stats::mean(covered.map(f64::from)),
            unknown: mean(&|one, _| f64::from(one.estimate.reason.is_some())),
            predictions: tested.iter().zip(&truth).map(held_out).collect(),
        }
    }
}
