use std::path::PathBuf;

use dtw_lmnn::{Comparison, Data, Model, Prediction, Reasons, Regressor};
use serde_json::{Map, Value, json};

use super::{Context, inspect::head, regression};
use crate::args::{Reading, Sources};
use crate::input::Input;
use crate::{failure::Failure, output::Output, text::columns, text::listed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved
    model: PathBuf,
    #[command(flatten)]
    data: Sources,
    /// Answer "unknown" when no class fits, at the cost of this share of known samples, such as 0.05; with 0, always name a class [default: the model's]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    reject: Option<f64>,
    /// Show the nearest templates or examples and the runner-up class, with each channel's share of the distance
    #[arg(long)]
    why: bool,
    /// Show this channel's warping path to the nearest template or example
    #[arg(long, value_name = "CHANNEL")]
    path: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    if Regressor::recognises(&head(&args.model)) {
        regression::refuse(&[
            ("--reject", args.reject.is_some()),
            ("--why", args.why),
            ("--path", args.path.is_some()),
        ])?;
        return regression::predict(&args.model, &args.reading.reader(context)?, &args.data.paths, context);
    }
    let ((model, mut output), reader) = (context.load(&args.model)?, args.reading.reader(context)?);
    let model = args.reject.into_iter().try_fold(model, Model::with_rejection)?;
    if model.preparer().is_none() && args.path.is_some() {
        return Err(Failure::Refused("a feature table has no warping paths".into()));
    }
    let Some(input) = Input::readable_for(&model, &reader, &args.data.paths, &mut output)? else {
        return output.key("predictions", json!([])).map(|()| output);
    };
    let (mut predictions, mut answered) = (Vec::new(), Vec::new());
    for (at, result) in model.predict_each(input.data())?.into_iter().enumerate() {
        match (result, &input) {
            (Err(error), _) => output.error(error),
            (Ok(prediction), Input::Table(_)) => predictions.push(prediction),
            (Ok(prediction), Input::Recordings(recordings)) => {
                predictions.push(prediction);
                answered.push(recordings[at].clone());
            }
        }
    }
    let data = if let Input::Table(table) = &input { Data::Table(table) } else { Data::Recordings(&answered) };
    let reasons = if args.why { model.why(data)? } else { Vec::new() };

    let mut entries = Vec::new();
    for (at, prediction) in predictions.iter().enumerate() {
        let answer = [prediction.sample.as_str(), prediction.label.as_deref().unwrap_or("unknown")];
        output.line(columns(&Vec::from_iter(answer.into_iter().chain(prediction.reason.as_deref()))));
        let mut entry = entry(prediction, &model);
        if let Some(reasons) = reasons.get(at) {
            entry["why"] = why(reasons, &model.channels(), &mut output);
        }
        if let Some(channel) = &args.path {
            let path = model.warping_path(&answered[at], prediction.neighbours[0].index, channel)?;
            let steps: Vec<String> = path.iter().map(|(query, example)| format!("{query}:{example}")).collect();
            output.line(format!("  path of {channel}: {}", steps.join(" ")));
            entry["path"] = json!(path);
        }
        entries.push(entry);
    }
    output.key("reject", args.reject.or(Some(model.rejection()).filter(|&share| share > 0.0)))?;
    output.key("predictions", entries).map(|()| output)
}

fn by_name(names: &[String], values: &[f64]) -> Map<String, Value> {
    names.iter().cloned().zip(values.iter().map(|&value| json!(value))).collect()
}

fn entry(prediction: &Prediction, model: &Model) -> Value {
    let mut entry = json!(prediction);
    entry["scores"] = by_name(model.labels().names(), &prediction.scores).into();
    entry
}

fn why(reasons: &Reasons, channels: &[String], output: &mut Output) -> Value {
    let mut describe = |role: &str, Comparison { neighbour, shares, .. }: &Comparison| {
        let mut largest: Vec<(&String, &f64)> = channels.iter().zip(shares).collect();
        largest.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let parts = listed(largest.iter().map(|(channel, share)| format!("{channel} {share:.3}")), 4);
        output
            .line(format!("  {role} {} ({}) at {:.3}: {parts}", neighbour.sample, neighbour.label, neighbour.distance));
        let mut entry = json!(neighbour);
        entry["shares"] = by_name(channels, shares).into();
        entry
    };
    let nearest: Vec<Value> = reasons.nearest.iter().map(|comparison| describe("near", comparison)).collect();
    json!({ "nearest": nearest, "runner_up": reasons.runner_up.as_ref().map(|comparison| describe("runner-up", comparison)) })
}
