//! Fits a regressor, and calibrates its intervals.

use std::borrow::Cow;

use dtw_lmnn_core::{Labels, Monitor, Series, Silent, Step, Target, Warning, WarningKind, parallel::*, stats};
use dtw_lmnn_knn::Training;
use dtw_lmnn_ridge::{LinearFit, LinearRidge};
use dtw_lmnn_validation::Splitter;
use nalgebra::DMatrix;

use super::features::{Column, with_duration};
use super::{Features, Line, Regressor};
use crate::data::{Data, FittedPreparation, LabelledData, Numbers};
use crate::order::evenly;
use crate::params::{DtwLmnn, Resolved};
use crate::progress::{NoWarnings, WarnOnce, report};
use crate::train::{self, Classifying};
use crate::{Error, pairs::TrainingSet};

/// The penalties that are tried, by holding out groups; with more samples than this, only the middle one is.
const RIDGES: [f64; 7] = [0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 5.0];
const TUNED: usize = 2_000;
/// The share of new people whose number an interval holds.
const COVERAGE: f64 = 0.9;
/// For that, the whole fit is repeated without each of so many folds, until so many samples have been held out.
const FOLDS: usize = 8;
const ENOUGH: usize = 500;

impl DtwLmnn {
    /// Learns to predict a number from recordings, or from a [`Table`](crate::Table). Each sample's number stands in place
    /// of its label, as [`with_target`](crate::Recording::with_target) puts it. With groups, the intervals hold for new people.
    ///
    /// # Errors
    /// If a target is not a number, the settings rule out templates, or as [`fit`](Self::fit).
    pub fn fit_regression<'a>(&self, data: impl Into<Data<'a>>) -> Result<Regressor, Error> {
        let (data, monitor) = (data.into(), WarnOnce::new(&self.monitor));
        let known = data.with_known_targets(&monitor);
        let data = known.as_ref().map_or(data, Data::from);
        let (settings, numbers) = (self.resolve(data.is_table())?, data.numbers()?);
        let all = LabelledData::with_labels(data, numbers.strata().into_owned())?;
        let usable = FittedPreparation::new(&settings.preparation, &all.raw, &monitor)?.usable(&all, &monitor);
        let kept = Vec::from_iter((0..usable.len()).filter(|&at| usable[at]));
        fit_line(
            &settings,
            &all.select(&kept).without_a_single_group(&monitor),
            &numbers.select(&kept),
            settings.calibration,
            &monitor,
        )
    }
}

/// Only the samples and the groups of `data` count. A regressor that is not `calibrated` gives no intervals.
pub(crate) fn fit_line(
    settings: &Resolved,
    data: &LabelledData,
    numbers: &Numbers,
    is_calibrated: bool,
    monitor: &dyn Monitor,
) -> Result<Regressor, Error> {
    let mut regressor = fit_once(settings, data, numbers, monitor)?;
    if is_calibrated {
        regressor.line.reach = reach(settings, data, numbers, monitor)?;
        if regressor.line.reach.is_none() {
            monitor.warn(Warning::new(WarningKind::Calibration, "there are too few samples to give 90% intervals"));
        }
    }
    Ok(regressor)
}

fn fit_once(
    settings: &Resolved,
    data: &LabelledData,
    numbers: &Numbers,
    monitor: &dyn Monitor,
) -> Result<Regressor, Error> {
    let data = LabelledData { labels: numbers.strata().into_owned(), ..data.clone() };
    let preparation = FittedPreparation::new(&settings.preparation, &data.raw, &Silent)?;
    let groups = data.groups.as_ref().filter(|groups| groups.names().len() > 1);
    if preparation.preparer().is_none() {
        let rows: Vec<Series> = preparation.apply(&data.raw)?;
        let column = |at: usize| Column::new(rows.iter().map(|row| row.values()[at]).collect());
        let columns = (0..preparation.channels().len()).map(column).collect();
        let features = Features::Table(Box::new(preparation), columns);
        let line = solve(
            numbers,
            groups,
            features.owners().len(),
            &|some| some.iter().map(|&at| features.row(&rows[at])).collect(),
            monitor,
        )?;
        return Ok(Regressor { features, line });
    }
    let no_templates =
        || Error::setting("a number is predicted by templates, so give no other preset, method or classifier");
    settings.uses_templates().then_some(()).filter(|()| !settings.either_side).ok_or_else(no_templates)?;
    let set = TrainingSet::new(settings, preparation, &data)?;
    let fitted = train::fit(settings, &set, &NoWarnings(monitor))?;
    let Classifying::ByTemplates(trained, aligned) = &fitted.classifier else { return Err(no_templates()) };
    let inputs = |some: &[usize]| trained.classifier.training_inputs(aligned, some);
    let lengths =
        Vec::from_iter(inputs(&evenly(numbers.samples(), 64))?.iter().map(|(_, frames)| (*frames as f64).ln()));
    let (mean, deviation) = stats::mean_and_deviation(&lengths);
    // Where all are about as long, a frame or two says nothing.
    let duration = [mean, deviation.max(0.1)];
    let features = Features::Recordings(Box::new(fitted.model(settings, &set, &Silent)?), duration);
    let rows = |some: &[usize]| Ok(inputs(some)?.into_iter().map(|row| with_duration(row, duration)).collect());
    Ok(Regressor { line: solve(numbers, groups, features.owners().len(), &rows, monitor)?, features })
}

type Rows<'a> = &'a (dyn Fn(&[usize]) -> Result<Vec<Vec<f32>>, Error> + Sync);

/// The ridge whose held-out answers are best.
fn solve(
    numbers: &Numbers,
    groups: Option<&Labels>,
    features: usize,
    rows: Rows<'_>,
    monitor: &dyn Monitor,
) -> Result<Line, Error> {
    let (samples, (mean, unit)) = (numbers.samples(), stats::mean_and_deviation(&numbers.0));
    let scores = Numbers(numbers.0.iter().map(|value| if unit > 0.0 { (value - mean) / unit } else { 0.0 }).collect());
    let matrix = |some: &[usize]| Ok::<_, Error>(DMatrix::from_vec(features, some.len(), rows(some)?.concat()));
    let held = (samples <= TUNED).then(|| matrix(&Vec::from_iter(0..samples))).transpose()?;
    let rows = |some: &[usize]| {
        Ok(held.as_ref().map_or_else(|| matrix(some).map(Cow::Owned), |all| Ok(Cow::Borrowed(all)))?)
    };
    let training = Training::new(&scores).with_groups(groups)?.with_monitor(monitor);
    let fit = |&ridge: &f64| {
        let fit = LinearRidge::new(ridge).fit(&training, features, &rows)?;
        Ok((fit.held_out.iter().map(|(at, own)| (own[0] - scores.0[*at]).powi(2)).sum(), fit))
    };
    let ridges = if held.is_some() { &RIDGES[..] } else { &RIDGES[3..4] };
    let fits: Vec<(f64, LinearFit)> = ridges.iter().map(fit).collect::<Result<_, Error>>()?;
    let (_, best) = fits.into_iter().rev().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(Error::NoSamples)?;
    Ok(Line { offset: mean + unit * best.offsets[0], weights: best.weights.data.into(), unit, reach: None, samples })
}

/// The error that 90% of held-out people stay within, each of whom counts the same.
fn reach(
    settings: &Resolved,
    data: &LabelledData,
    numbers: &Numbers,
    monitor: &dyn Monitor,
) -> Result<Option<f64>, Error> {
    let copies = data.raw.copies(None);
    let units = data.groups.as_ref().map_or_else(|| copies.clone(), |groups| groups.joined(&copies));
    if units.names().len() < 2 || numbers.samples() < 9 {
        return Ok(None);
    }
    let splitter = Splitter::default().with_folds(FOLDS.min(units.names().len())).with_seed(settings.seed);
    let (_, mut splits) = splitter.split(numbers, Some(&units))?;
    splits.truncate((FOLDS * ENOUGH).div_ceil(numbers.samples()).max(2));
    let (sizes, mut errors) = (units.members(), Vec::new());
    for (done, split) in splits.iter().enumerate() {
        report(monitor, Step::Validating, done, splits.len())?;
        let without = fit_once(settings, &data.select(&split.train), &numbers.select(&split.train), &Silent)?;
        let test = without.features.preparation().apply_each(&data.select(&split.test).raw)?;
        let answers: Vec<Option<f64>> =
            test.into_par_iter().map(|series| Some(without.estimate(&series.ok()?).ok()?.0.best)).collect();
        let error = |(&at, answer): (&usize, Option<f64>)| {
            Some(((answer? - numbers.0[at]).abs(), 1.0 / sizes[units.ids()[at]].len() as f64))
        };
        errors.extend(split.test.iter().zip(answers).filter_map(error));
    }
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A new sample is one more, which may be the worst. A person's samples count as more than one, and fewer than all.
    let people: f64 = errors.iter().map(|error| error.1).sum();
    let mut left = people * COVERAGE * (1.0 + (people * errors.len() as f64).sqrt().recip()) - 1e-9;
    let is_reached = |error: &&(f64, f64)| {
        left -= error.1;
        left <= 0.0
    };
    Ok(errors.iter().find(is_reached).or(errors.last()).map(|error| error.0))
}
