//! `train`, `predict`, `evaluate` and `explain`, where the target is a number.

use std::path::{Path, PathBuf};

use dtw_lmnn::{Data, DtwLmnn, Estimate, RegressionResults, Regressor};
use serde_json::json;

use super::Context;
use crate::input::{Input, Loader};
use crate::report::{Report, regression::sentences};
use crate::text::{columns, signed};
use crate::{failure::Failure, files::Destination, output::Output};

/// Refuses the first of some options that was given, since it is for classes.
pub(super) fn refuse(options: &[(&str, bool)]) -> Result<(), Failure> {
    let given = options.iter().find(|(_, is_given)| *is_given);
    given
        .map_or(Ok(()), |(name, _)| Err(Failure::Refused(format!("{name} is for classes, and the target is a number"))))
}

pub(super) fn train(settings: &DtwLmnn, data: Data<'_>, file: &Destination) -> Result<Output, Failure> {
    let (model, mut output) = (settings.fit_regression(data)?, Output::default());
    file.write_bytes(&model.to_bytes()?)?;
    output.line(format!("Model of a number, with {} samples and {} channels", model.samples(), model.channels().len()));
    model.reach().iter().for_each(|&reach| {
        output.line(format!(
            "  Its 90% intervals are ± {}. Use evaluate to see if it beats the mean.",
            signed(reach, None)
        ))
    });
    output.line(format!("Saved {file}"));
    output
        .keys(json!({ "samples": model.samples(), "channels": model.channels(), "reach": model.reach() }))
        .map(|()| output)
}

pub(super) fn predict(path: &Path, loader: &Loader, data: &[PathBuf], context: &Context) -> Result<Output, Failure> {
    context.terminal.files.reads(path);
    let (model, mut output, mut estimates) = (Regressor::load(path)?, Output::default(), Vec::new());
    if let Some(input) = Input::readable_for_regressor(&model, loader, data, &mut output)? {
        for estimate in model.predict_each(input.data(), &*context.terminal)? {
            estimates.extend(estimate.map_err(|error| output.error(error)));
        }
    }
    // Two digits of the interval's reach are all that mean anything.
    let decimals = model
        .reach()
        .filter(|&reach| reach > 0.0)
        .map_or(4, |reach| (1.0 - reach.log10().floor()).clamp(0.0, 17.0) as usize);
    for Estimate { sample, value, interval, reason, .. } in &estimates {
        let value = value.map_or("unknown".into(), |value| format!("{value:.decimals$}"));
        let more = interval.map(|[low, high]| format!("{low:.decimals$} to {high:.decimals$}")).or(reason.clone());
        output.line(columns(&Vec::from_iter([&**sample, &value].into_iter().chain(more.as_deref()))));
    }
    output.key("predictions", estimates).map(|()| output)
}

pub(super) fn results(
    found: RegressionResults,
    report: Option<(Destination, Report)>,
    context: &Context,
) -> Result<Output, Failure> {
    let mut output = Output::default();
    output.line(format!("Tested by {}, on {} samples.\n", found.protocol, found.samples));
    sentences(&found).iter().for_each(|sentence| output.line(sentence));
    if let Some((file, report)) = report {
        output.report(&file, &report.of_regression(&found, &context.terminal.warnings()))?;
    }
    output.keys(found).map(|()| output)
}
