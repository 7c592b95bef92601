use std::path::PathBuf;

use dtw_lmnn::{DtwLmnn, FileKind, Method, Model, Optimum, Selection, prepare::Preparer};
use serde_json::json;

use super::{Context, regression, stream};
use crate::args::{Learning, Maybe, Reading, Sources, one_of, selection};
use crate::{failure::Failure, input::Input, output::Output, text::listed};

#[derive(clap::Args)]
#[command(mut_arg("stream", |arg| arg.conflicts_with_all(["warm_start", "reject", "no_calibration", "keep_examples"])))]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// What to fit [default: dtw-lmnn; lmnn for a feature table]
    #[arg(long, value_parser = one_of(Method::ALL, Method::name))]
    method: Option<Method>,
    /// Keep only some channels: auto, a count of the most relevant, or names with commas
    #[arg(long, value_name = "CHANNELS", value_parser = selection)]
    select: Option<Selection>,
    /// Start the solver from this model's metric
    #[arg(long, value_name = "MODEL")]
    warm_start: Option<PathBuf>,
    /// Save the model to answer "unknown", as predict --reject does
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with = "no_calibration")]
    reject: Option<f64>,
    /// Also save the training recordings with their names and groups, as search needs
    #[arg(long)]
    keep_examples: bool,
    /// Do not calibrate for predict --reject, which saves time unless the model has templates
    #[arg(long)]
    no_calibration: bool,
    #[command(flatten)]
    spotting: stream::Spotting,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    reading: Reading,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("give a share from 0 to below 1, such as 0.05")
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let (file, settings_file) = (context.claim(&args.output, FileKind::MODEL)?, args.learning.claim_settings(context)?);
    args.warm_start.iter().for_each(|path| context.terminal.files.reads(path));
    let start = args.warm_start.as_ref().map(Model::load).transpose()?.map(|model| model.metric().clone());
    let settings = (args.learning.settings(args.method, context)?)
        .maybe(args.no_calibration.then_some(false), DtwLmnn::with_calibration)
        .maybe(args.reject.map(|_| true), DtwLmnn::with_calibration)
        .maybe(args.keep_examples.then_some(true), DtwLmnn::with_keep_examples)
        .maybe(args.select.clone(), DtwLmnn::with_selection)
        .maybe(start, DtwLmnn::with_warm_start);
    if args.spotting.stream {
        let loader = args.reading.reader(context)?;
        return stream::train(&args.spotting.trainer(&settings), &loader, &args.data.paths, &file);
    }
    let input = Input::labelled(&args.reading.reader(context)?, &args.data.paths)?;
    if args.reading.has_targets(&input) {
        regression::refuse(&[("--reject", args.reject.is_some()), ("--keep-examples", args.keep_examples)])?;
        Learning::save(settings_file, &settings, settings.params())?;
        return regression::train(&settings, input.data(), &file);
    }
    let model = settings.fit(input.data())?.with_rejection(args.reject)?;
    file.write_bytes(&model.to_bytes()?)?;

    let mut output = Output::default();
    let params = model.params().unwrap_or(settings.params());
    Learning::save(settings_file, &settings, params)?;
    Learning::describe(model.settings(), params, &mut output)?;
    describe(&model, &mut output)?;
    if model.labels().names().len() == 1 {
        output.line("  With one class it has nothing to tell apart, but it can cut, count and spot.");
    }
    let preparation = model.preparer().map(Preparer::summary).unwrap_or_default();
    preparation.iter().for_each(|line| output.line(format!("  {line}")));
    if let Some(frames) = model.settings().frames {
        output.line(format!("  Views align at {frames} frames."));
    }
    if let Some(templates) = model.settings().templates {
        output.line(format!("  Queries are compared with {templates} templates."));
    }
    if let Some(landmarks) = model.settings().landmarks {
        output.line(format!("  The metric is learned on {landmarks} landmarks, and queries are compared with those."));
    }
    if model.settings().tuned {
        output.line(format!("Tuning chose k = {} and c = {}", model.settings().k, model.settings().c));
    }
    let (optimum, mut relevance) = (model.optimum(), model.relevance());
    output.keys(json!({
        "objective": optimum.map(|optimum| optimum.objective),
        "lower_bound": optimum.and_then(|optimum| optimum.lower_bound),
        "gap": optimum.and_then(Optimum::gap),
        "stop_reason": optimum.map_or(json!("nothing_to_solve"), |optimum| json!(optimum.stop_reason)),
        "iterations": optimum.map_or(0, |optimum| optimum.iterations),
        "covers_all_pairs": optimum.map(|optimum| optimum.covers_all_pairs),
        "effective_dims": model.effective_dims(),
        "preparation": preparation,
        "channels": relevance,
    }))?;
    if let Some(optimum) = optimum {
        output.line(certificate(optimum));
        relevance.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        let weights = relevance.iter().map(|channel| format!("{} {:.2}", channel.name, channel.relevance));
        output.line(format!("Largest weights (explain tests them): {}", listed(weights, 6)));
    }
    output.line(format!("Saved {file}"));
    Ok(output)
}

/// What a model holds.
pub(super) fn describe(model: &Model, output: &mut Output) -> Result<(), Failure> {
    let (samples, classes) = (model.samples(), model.labels().names());
    let (method, channels) = (&model.settings().method, model.channels().len());
    output.line(format!("Model: {method}, with {samples} samples, {} classes and {channels} channels", classes.len()));
    output.keys(json!({ "samples": samples, "classes": classes }))
}

fn certificate(optimum: &Optimum) -> String {
    let bound = match optimum.lower_bound.zip(optimum.gap()) {
        Some((bound, gap)) => format!("no metric does better than {bound:.4} (gap {gap:.1e})"),
        None => "no certificate".into(),
    };
    let scope = if optimum.covers_all_pairs { "" } else { ". These figures cover only the kept pairs" };
    format!("Objective {:.4}; {bound}. Stopped: {}{scope}", optimum.objective, optimum.stop_reason)
}
