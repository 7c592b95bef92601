//! What else is known of the people, such as their speed or their site.

use std::borrow::Cow;

use dtw_lmnn_core::{Labels, Recording, parse_number, stats};
use dtw_lmnn_knn::Training;
use dtw_lmnn_ridge::LinearRidge;
use dtw_lmnn_validation::{accuracy_interval, area_under_curve};
use nalgebra::DMatrix;
use serde::Serialize;

use crate::{Error, data::is_missing, order::evenly, order::pick};

/// The most values of a covariate that is not a number. One with more names people, and would explain everything.
const MOST_LEVELS: usize = 30;

/// The covariates that the tests of the curves allow for.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Adjustment {
    /// Each covariate, by class.
    pub covariates: Vec<Covariate>,
    /// The people, or else the recordings, that lack one and are left out of the curves and of `alone`.
    pub left_out: usize,
    /// Those that are left.
    pub kept: usize,
    /// How well the covariates alone tell the class, by a linear ridge from which each person is held out in turn.
    pub alone: CovariatesAlone,
}

/// One covariate among the people of each class, in the order of the confusion matrix's classes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Covariate {
    /// Its name.
    pub name: String,
    /// Of a number: each class's mean and standard deviation.
    pub means: Vec<[f64; 2]>,
    /// Of anything else: each value, and how many of each class have it.
    pub counts: Vec<(String, Vec<usize>)>,
    /// How many of each class lack it.
    pub missing: Vec<usize>,
}

/// How well covariates predict the class without any recording.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CovariatesAlone {
    /// The share of right answers, with one for each person in each of their classes.
    pub accuracy: f64,
    /// A 95% interval for that.
    pub interval: [f64; 2],
    /// The share of the commonest class.
    pub chance: f64,
    /// The area under the ROC curve, if there are two classes.
    pub auc: Option<f64>,
}

/// The covariates of some recordings, as numbers.
pub(super) struct Covariates {
    /// The recordings of the people who lack none.
    pub(super) complete: Vec<usize>,
    /// Those recordings × columns. A covariate that is no number has a column of 0 and 1 for each value.
    pub(super) values: DMatrix<f64>,
    pub(super) adjustment: Adjustment,
}

impl Covariates {
    /// `units` says whose each recording is.
    pub(super) fn new(names: &[String], all: &[Recording], labels: &Labels, units: &Labels) -> Result<Self, Error> {
        let cells = names.iter().map(|name| cells(name, all)).collect::<Result<Vec<_>, _>>()?;
        let is_whole = Vec::from_iter(
            units.members().iter().map(|own| own.iter().all(|&at| cells.iter().all(|one| one[at].is_some()))),
        );
        let complete = Vec::from_iter((0..all.len()).filter(|&at| is_whole[units.ids()[at]]));
        if labels.select(&complete).names().len() < 2 {
            return Err(Error::Mismatch("fewer than two classes have people whose covariates are all known".into()));
        }
        let (people, mut columns, mut covariates) = (units.crossed(labels).members(), Vec::new(), Vec::new());
        let of_class = |class: usize| people.iter().filter(move |own| labels.ids()[own[0]] == class);
        let classes = || 0..labels.names().len();
        for (name, cells) in names.iter().zip(&cells) {
            let missing = classes()
                .map(|class| of_class(class).filter(|own| own.iter().any(|&at| cells[at].is_none())).count())
                .collect();
            let (mut means, mut counts) = (Vec::new(), Vec::new());
            let (numbers, texts): (Vec<&str>, Vec<&str>) =
                cells.iter().flatten().partition(|cell| parse_number(cell).is_some());
            if texts.is_empty() {
                let number = |at: usize| parse_number(cells[at]?);
                columns.push(Vec::from_iter(complete.iter().filter_map(|&at| number(at))));
                means.extend(classes().map(|class| {
                    let (mean, variance) = super::mean_and_variance(
                        of_class(class).filter_map(|own| stats::mean(own.iter().filter_map(|&at| number(at)))),
                    );
                    [mean, variance.sqrt()]
                }));
            } else if numbers.len() > texts.len() && Labels::new(&numbers).names().len() > 5 {
                return Err(Error::Mismatch(format!("the covariate {name} is mostly numbers, but has '{}'", texts[0])));
            } else {
                let levels = Labels::new(cells.iter().flatten());
                if levels.names().len() > MOST_LEVELS {
                    return Err(Error::Mismatch(format!(
                        "the covariate {name} has over {MOST_LEVELS} values that are not numbers"
                    )));
                }
                for level in levels.names() {
                    let has = |at: usize| cells[at] == Some(level);
                    columns.push(complete.iter().map(|&at| f64::from(has(at))).collect());
                    counts.push((
                        level.clone(),
                        classes().map(|class| of_class(class).filter(|own| has(own[0])).count()).collect(),
                    ));
                }
            }
            covariates.push(Covariate { name: name.clone(), means, counts, missing });
        }
        for column in &mut columns {
            let (mean, deviation) = stats::mean_and_deviation(column);
            column.iter_mut().for_each(|value| {
                *value = if deviation > 1e-12 * mean.abs() { (*value - mean) / deviation } else { 0.0 }
            });
        }
        let values = DMatrix::from_vec(complete.len(), columns.len(), columns.concat());
        let (alone, kept) = (
            alone(&values, &labels.select(&complete), &units.select(&complete))?,
            is_whole.iter().filter(|whole| **whole).count(),
        );
        Ok(Self {
            complete,
            values,
            adjustment: Adjustment { covariates, left_out: is_whole.len() - kept, kept, alone },
        })
    }

    /// Puts the figures of its `own` classes into the order of `all`.
    pub(super) fn order_by(&mut self, own: &[String], all: &[String]) {
        fn reorder<T: Copy + Default>(values: &mut Vec<T>, places: &[Option<usize>]) {
            *values = places
                .iter()
                .filter(|_| !values.is_empty())
                .map(|place| place.map(|at| values[at]).unwrap_or_default())
                .collect();
        }
        let places = Vec::from_iter(all.iter().map(|class| own.iter().position(|other| other == class)));
        for Covariate { means, counts, missing, .. } in &mut self.adjustment.covariates {
            reorder(means, &places);
            counts.iter_mut().map(|one| &mut one.1).chain([missing]).for_each(|counts| reorder(counts, &places));
        }
    }
}

/// Each recording's value of one attribute, if it is known.
fn cells<'a>(name: &str, all: &'a [Recording]) -> Result<Vec<Option<&'a str>>, Error> {
    let cell = |one: &'a Recording| {
        one.attributes().iter().find(|own| own.0.eq_ignore_ascii_case(name)).map(|own| own.1.trim())
    };
    if all.iter().all(|one| cell(one).is_none()) {
        return Err(Error::unknown(
            "column of covariates",
            name,
            all.iter().take(1).flat_map(Recording::attributes).map(|own| &*own.0),
        ));
    }
    Ok(all.iter().map(|one| cell(one).filter(|cell| !is_missing(cell))).collect())
}

fn alone(values: &DMatrix<f64>, labels: &Labels, units: &Labels) -> Result<CovariatesAlone, Error> {
    let people = units.crossed(labels).members();
    let people = pick(&people, &evenly(people.len(), 2_000));
    let firsts = Vec::from_iter(people.iter().map(|own| own[0]));
    let (labels, units) = (labels.select(&firsts), units.select(&firsts));
    let rows = DMatrix::from_fn(values.ncols(), people.len(), |column, person| {
        values.column(column).select_rows(&people[person]).mean() as f32
    });
    let training = Training::new(&labels).with_groups(Some(&units))?;
    let answers = LinearRidge::new(1.0).fit(&training, rows.nrows(), &|_| Ok(Cow::Borrowed(&rows)))?.held_out;
    let right = Vec::from_iter(
        answers.iter().map(|(at, scores)| f64::from(crate::order::ranking(scores)[0] == labels.ids()[*at])),
    );
    let leads = || Vec::from_iter(answers.iter().map(|(at, scores)| (scores[1] - scores[0], labels.ids()[*at] == 1)));
    Ok(CovariatesAlone {
        accuracy: stats::mean(right.iter().copied()).unwrap_or(0.0),
        interval: accuracy_interval(&right, &labels, Some(&units))?,
        chance: super::score::commonest(&labels),
        auc: (labels.names().len() == 2).then(leads).and_then(|leads| area_under_curve(&leads)),
    })
}
