use std::path::PathBuf;

use dtw_lmnn::{DtwLmnn, Evaluation, Method, MethodScore, Selection};

use super::{Context, regression, stream};
use crate::args::{Learning, Maybe, Reading, Sources, Testing, one_of, selection};
use crate::text::{caveat, listed, p_value, percent, table};
use crate::{failure::Failure, input::Input, output::Output};

/// Past this many classes, the confusion matrix is left to the JSON and the report.
const WIDEST_MATRIX: usize = 15;

#[derive(clap::Args)]
#[command(mut_arg("stream", |arg| arg.conflicts_with_all(["holdout", "repeats", "mix_groups"])))]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// Test on this, in place of cross-validating; may be repeated
    #[arg(long, value_name = "DATA", conflicts_with_all = ["folds", "holdout", "repeats"])]
    test: Vec<PathBuf>,
    /// A method to score; repeat it to compare others with the first [default: dtw-lmnn; lmnn for a feature table]
    #[arg(long, value_delimiter = ',', value_parser = one_of(Method::ALL, Method::name))]
    method: Vec<Method>,
    /// Keep only some channels in each fold: auto, a count of the most relevant, or names with commas
    #[arg(long, value_name = "CHANNELS", value_parser = selection)]
    select: Option<Selection>,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    spotting: stream::Spotting,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let (report, settings_file) = (args.testing.reporting.claim(context)?, args.learning.claim_settings(context)?);
    let settings =
        |method| Ok(args.learning.settings(method, context)?.maybe(args.select.clone(), DtwLmnn::with_selection));
    let named = args.method.iter().copied().map(Some).chain(args.method.is_empty().then_some(None));
    let methods = named.map(settings).collect::<Result<Vec<_>, Failure>>()?;
    let (reader, experiment) = (args.reading.reader(context)?, args.testing.experiment(methods[0].params().seed));
    if args.spotting.stream {
        let trainer = args.spotting.trainer(&methods[0]);
        return stream::evaluate(&trainer, &reader, [&args.data.paths, &args.test], args.testing.folds, report);
    }
    let input = Input::labelled(&reader, &args.data.paths)?;
    if args.reading.has_targets(&input) {
        regression::refuse(&[("a second --method", methods.len() > 1)])?;
        let found = match &args.test[..] {
            [] => experiment.evaluate_regression(&methods[0], input.data())?,
            test => experiment.evaluate_regression_on(&methods[0], input.data(), input.more(&reader, test)?.data())?,
        };
        Learning::save(settings_file, &methods[0], methods[0].params())?;
        return regression::results(found, report, context);
    }
    let evaluation = match &args.test[..] {
        [] => experiment.evaluate(&methods, input.data())?,
        test => experiment.evaluate_on(&methods, input.data(), input.more(&reader, test)?.data())?,
    };

    let mut output = Output::default();
    Learning::save(settings_file, &methods[0], &evaluation.methods[0].params)?;
    Learning::describe(&evaluation.methods[0].settings, &evaluation.methods[0].params, &mut output)?;
    scores(&evaluation, &mut output);
    classes(&evaluation.methods[0], &mut output);
    if let Some((file, report)) = report {
        output.report(&file, &report.of_evaluation(&evaluation, &context.terminal.warnings()))?;
    }
    output.keys(evaluation).map(|()| output)
}

/// The preparation, the protocol, and each method's accuracy.
pub(super) fn scores(evaluation: &Evaluation, output: &mut Output) {
    output.line(format!("Tested by {}, on {} samples.", evaluation.protocol, evaluation.samples));
    evaluation.preparation.iter().for_each(|line| output.line(format!("  {line}")));
    caveat(evaluation).into_iter().for_each(|caveat| output.line(caveat));
    let row = |(place, score): (usize, &MethodScore)| {
        let tests =
            [score.p_value, score.p_value_corrected].map(|p| if place == 0 { String::new() } else { p_value(p) });
        let (accuracy, interval) =
            (format!("{:.2}%", 100.0 * score.accuracy), score.interval.map(percent).join(" to "));
        [
            [score.name.clone(), accuracy, percent(score.std), interval, percent(score.balanced_accuracy)].as_slice(),
            &tests,
        ]
        .concat()
    };
    let header = &["method", "accuracy", "std", "95% interval", "balanced", "p", "p corrected"]
        [..if evaluation.methods.len() > 1 { 7 } else { 5 }];
    let chance = vec!["chance".into(), format!("{:.2}%", 100.0 * evaluation.chance)];
    output.line("");
    output.line(table(header, evaluation.methods.iter().enumerate().map(row).chain([chance])));
    for score in evaluation.methods.iter().filter(|score| score.unknown > 0.0) {
        output.line(format!(
            "\n{} would call {} unknown; those are scored by their best class",
            score.name,
            percent(score.unknown)
        ));
    }
    for (name, two) in evaluation.methods.iter().filter_map(|score| Some((&score.name, score.two_classes.as_ref()?))) {
        let ([sensitivity, specificity], auc) = ([two.sensitivity, two.specificity].map(percent), two.auc);
        output.line(format!(
            "\n{name} detects {} with sensitivity {sensitivity}, specificity {specificity} and AUC {auc:.3}",
            two.positive
        ));
    }
    for score in evaluation.methods.iter().filter(|score| !score.by_group.is_empty()) {
        let groups = score.by_group.iter().map(|group| format!("{} {}", group.name, percent(group.accuracy)));
        output.line(format!("\n{} by group: {}", score.name, listed(groups, 30)));
        if let Some(share) = score.group_accuracy {
            output.line(format!("Groups with most of their samples right: {}", percent(share)));
        }
    }
}

/// Each class's recall, and what it was taken for.
fn classes(score: &MethodScore, output: &mut Output) {
    let classes = score.confusion.classes();
    let shown = if classes.len() <= WIDEST_MATRIX { classes.len() } else { 0 };
    let numbers: Vec<String> = (1..=shown).map(|number| number.to_string()).collect();
    let header: Vec<&str> = ["class", "recall"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let row = |(at, class): (usize, &String)| {
        let counts =
            score.confusion.counts()[at].iter().map(|&count| if count == 0 { ".".into() } else { count.to_string() });
        [format!("{:>2} {class}", at + 1), score.recall[at].map_or("-".into(), percent)]
            .into_iter()
            .chain(counts)
            .collect()
    };
    let columns = if shown > 0 { ", with the classes that it answered as columns" } else { "" };
    output.line(format!("\n{} by class{columns}:", score.name));
    output.line(table(&header, classes.iter().enumerate().map(row)));
}
