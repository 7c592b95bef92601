//! `evaluate` and `explain`. Each returns its result as JSON, and its report as HTML.

use std::sync::Arc;

use dtw_lmnn::{DtwLmnn, Experiment, Params};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::errors::{from_json, to_json};
use crate::{data::Data, job::Job, job::Mailbox};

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
}

fn experiment(testing: &str) -> PyResult<Experiment> {
    let Testing { folds, holdout, repeats, random_state, mix_groups, permutations, joint_tests } = from_json(testing)?;
    let experiment = (Experiment::default().with_folds(folds).with_repeats(repeats).with_seed(random_state))
        .with_groups(!mix_groups)
        .with_permutations(permutations)
        .with_joint_tests(joint_tests)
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
) -> PyResult<(String, String)> {
    let methods = methods.iter().map(|params| from_json(params)).collect::<PyResult<Vec<Params>>>()?;
    let experiment = experiment(testing)?;
    let (evaluation, report) = job.run(py, |monitor| {
        let methods: Vec<DtwLmnn> = methods.into_iter().map(|params| monitored(params, &monitor)).collect();
        let evaluation = match test {
            Some(test) => experiment.evaluate_on(&methods, data, test)?,
            None => experiment.evaluate(&methods, data)?,
        };
        let report = dtw_lmnn_report::of_evaluation(&evaluation, &monitor.warnings());
        Ok((evaluation, report))
    })?;
    Ok((to_json(&evaluation)?, report))
}

#[pyfunction]
pub(crate) fn explain(
    py: Python<'_>,
    job: &Job,
    params: &str,
    testing: &str,
    data: &Data,
) -> PyResult<(String, String)> {
    let (params, experiment) = (from_json(params)?, experiment(testing)?);
    let (explanation, report) = job.run(py, |monitor| {
        let explanation = experiment.explain(&monitored(params, &monitor), data)?;
        let report = dtw_lmnn_report::of_explanation(&explanation, &monitor.warnings());
        Ok((explanation, report))
    })?;
    Ok((to_json(&explanation)?, report))
}
