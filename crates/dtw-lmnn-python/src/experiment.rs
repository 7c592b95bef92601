//! `evaluate` and `explain`.

use std::{path::PathBuf, sync::Arc};

use dtw_lmnn::{ChannelRelevance, DtwLmnn, Experiment, Params};
use dtw_lmnn_report::{Page, Report};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::errors::{from_json, raise, to_json};
use crate::{data::Data, job::Job, job::Mailbox};

/// A result as JSON, its page, and the page's key as JSON.
pub(crate) type Reported = (String, String, String);

pub(crate) fn reported(result: &impl Serialize, page: Page) -> PyResult<Reported> {
    let key = to_json(&page.key_as_json())?;
    Ok((to_json(result)?, page.html, key))
}

#[pyfunction]
pub(crate) fn save_page(path: PathBuf, html: &str) -> PyResult<()> {
    Page::KIND.write(&path, html.as_bytes()).map_err(raise)
}

/// How to test.
#[derive(Deserialize)]
struct Testing {
    folds: usize,
    holdout: Option<f64>,
    repeats: usize,
    random_state: u64,
    mix_groups: bool,
    #[serde(default)]
    permutations: usize,
    #[serde(default)]
    joint_tests: bool,
    #[serde(default)]
    cycles: bool,
}

/// What `explain` allows for, and the units that it is told.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Known {
    adjust: Vec<String>,
    units: Vec<(String, String)>,
}

impl Known {
    fn name_units(&self, channels: &mut [ChannelRelevance]) -> Result<(), dtw_lmnn::Error> {
        self.units.iter().try_for_each(|(pattern, unit)| ChannelRelevance::name_unit(channels, pattern, unit))
    }
}

fn experiment(testing: &str) -> PyResult<Experiment> {
    let Testing { folds, holdout, repeats, random_state, mix_groups, permutations, joint_tests, cycles } =
        from_json(testing)?;
    let experiment = (Experiment::default().with_folds(folds).with_repeats(repeats).with_seed(random_state))
        .with_groups(!mix_groups)
        .with_permutations(permutations)
        .with_joint_tests(joint_tests)
        .with_cycles(cycles)
        .with_evidence(true)
        .with_maps(true);
    Ok(holdout.into_iter().fold(experiment, Experiment::with_holdout))
}

fn monitored(params: Params, monitor: &Arc<Mailbox>) -> DtwLmnn {
    DtwLmnn::from(params).with_monitor(monitor.clone())
}

#[pyfunction]
pub(crate) fn evaluate(
    py: Python<'_>,
    job: &Job,
    methods: Vec<String>,
    testing: &str,
    data: &Data,
    test: Option<&Data>,
    show_names: bool,
) -> PyResult<Reported> {
    let methods = methods.iter().map(|params| from_json(params)).collect::<PyResult<Vec<Params>>>()?;
    let experiment = experiment(testing)?;
    let (evaluation, report) = job.run(py, |monitor| {
        let methods: Vec<DtwLmnn> = methods.into_iter().map(|params| monitored(params, &monitor)).collect();
        let evaluation = match test {
            Some(test) => experiment.evaluate_on(&methods, data, test)?,
            None => experiment.evaluate(&methods, data)?,
        };
        let report = Report::default().with_show_names(show_names).of_evaluation(&evaluation, &monitor.warnings());
        Ok((evaluation, report))
    })?;
    reported(&evaluation, report)
}

#[pyfunction]
pub(crate) fn explain(
    py: Python<'_>,
    job: &Job,
    params: &str,
    testing: &str,
    data: &Data,
    show_names: bool,
) -> PyResult<Reported> {
    let (params, experiment, known) = (from_json(params)?, experiment(testing)?, from_json::<Known>(testing)?);
    let (explanation, report) = job.run(py, |monitor| {
        let mut explanation = experiment.explain_adjusted(&monitored(params, &monitor), data, &known.adjust)?;
        known.name_units(&mut explanation.channels)?;
        let report = Report::default().with_show_names(show_names).of_explanation(&explanation, &monitor.warnings());
        Ok((explanation, report))
    })?;
    reported(&explanation, report)
}

/// `evaluate` or `explain`, for a number.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub(crate) fn regress(
    py: Python<'_>,
    job: &Job,
    params: &str,
    testing: &str,
    data: &Data,
    test: Option<&Data>,
    explains: bool,
    show_names: bool,
) -> PyResult<Reported> {
    let (params, experiment, known) = (from_json(params)?, experiment(testing)?, from_json::<Known>(testing)?);
    let (found, report) = job.run(py, |monitor| {
        let settings = monitored(params, &monitor);
        let mut found = match test {
            Some(test) => experiment.evaluate_regression_on(&settings, data, test)?,
            None if explains => experiment.explain_regression(&settings, data)?,
            None => experiment.evaluate_regression(&settings, data)?,
        };
        known.name_units(&mut found.channels)?;
        let report = Report::default().with_show_names(show_names).of_regression(&found, &monitor.warnings());
        Ok((found, report))
    })?;
    reported(&found, report)
}
