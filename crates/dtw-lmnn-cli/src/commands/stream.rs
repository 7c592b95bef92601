//! `train --stream` and `evaluate --stream`.

use std::path::PathBuf;

use dtw_lmnn::DtwLmnn;
use dtw_lmnn::stream::{self, Score, Take, Trainer};
use serde_json::json;

use crate::args::Maybe;
use crate::text::{false_alarms, percent, table};
use crate::{failure::Failure, files::Destination, input::Loader, output::Output, report::Report};

#[derive(clap::Args)]
#[command(next_help_heading = "Spotting")]
pub(crate) struct Spotting {
    /// Learn to spot events: DATA is whole takes, as a manifest with first and last, or with a label on each row
    #[arg(long, conflicts_with_all = ["method", "select", "save_settings"])]
    pub(crate) stream: bool,
    /// The least score of an event: lower misses fewer, higher raises fewer false alarms [default: 0.5]
    #[arg(long, value_name = "SCORE", requires = "stream", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// The labels that mark no event [default: none,null,background]
    #[arg(long, value_name = "LABELS", value_delimiter = ',', requires = "stream")]
    background: Option<Vec<String>>,
}

impl Spotting {
    pub(super) fn trainer(&self, settings: &DtwLmnn) -> Trainer {
        settings
            .stream_trainer()
            .maybe(self.threshold, Trainer::with_threshold)
            .maybe(self.background.clone(), Trainer::with_background)
    }
}

fn read(loader: &Loader, paths: &[PathBuf]) -> Result<Vec<Take>, Failure> {
    let found = loader.reader.collect_takes(paths);
    let takes = found.items.into_iter().collect::<Result<Vec<_>, _>>()?;
    loader.announce_files(&found.files);
    let frames: usize = takes.iter().map(|take| take.recording().frames()).sum();
    let spans: usize = takes.iter().map(|take| take.spans().len()).sum();
    let plural = if takes.len() == 1 { "" } else { "s" };
    loader.terminal.say("read", &format_args!("{} take{plural}; frames: {frames}; marked spans: {spans}", takes.len()));
    Ok(takes)
}

pub(super) fn train(
    trainer: &Trainer,
    loader: &Loader,
    data: &[PathBuf],
    file: &Destination,
) -> Result<Output, Failure> {
    let model = trainer.fit(&read(loader, data)?)?;
    file.write_bytes(&stream::to_bytes(&model)?)?;

    let (mut output, preparation) = (Output::default(), model.preparer().summary());
    output.line(format!(
        "Stream model, on {} channels, for: {}",
        model.preparer().channels().len(),
        model.classes().join(", ")
    ));
    if let Some(held_out) = model.held_out() {
        let (events, f1) = (held_out.events, percent(held_out.f1));
        output.line(format!(
            "Calibrated on {events} held-out events, with F1 {f1}. That is optimistic; use evaluate --stream to test it."
        ));
    }
    output.line(format!("Saved {file}"));
    let (classes, threshold, held_out) = (model.classes(), model.threshold(), model.held_out());
    output.keys(
        json!({ "classes": classes, "threshold": threshold, "held_out": held_out, "preparation": preparation }),
    )?;
    Ok(output)
}

pub(super) fn evaluate(
    trainer: &Trainer,
    loader: &Loader,
    [data, test]: [&[PathBuf]; 2],
    folds: usize,
    report: Option<(Destination, Report)>,
) -> Result<Output, Failure> {
    let takes = read(loader, data)?;
    let found = match test {
        [] => trainer.evaluate(&takes, folds)?,
        _ => trainer.evaluate_on(&takes, &read(loader, test)?)?,
    };

    let mut output = Output::default();
    output.line(format!("Tested by {}.\n", found.protocol));
    let row = |name: &str, score: &Score| {
        let shares = [score.f1, score.precision, score.recall].map(percent);
        let counts = [score.marked, score.false_alarms].map(|count| count.to_string());
        [&[name.into()], &shares[..], &counts, &[score.delay.map_or("-".into(), |delay| delay.to_string())]].concat()
    };
    let classes = found.classes.iter().map(|class| row(&class.label, &class.score));
    let header = ["class", "F1", "precision", "recall", "events", "false alarms", "delay"];
    output.line(table(&header, classes.chain([row("(all)", &found.score)])));
    output.line(format!("\nFalse alarms: {}.", false_alarms(&found)));
    let length = found.median_length.unwrap_or(0.0);
    output.line(format!(
        "The delay is the median number of frames from an event's end to its report. The median event lasts {length}."
    ));

    if let Some((file, report)) = report {
        output.report(&file, &report.of_spotting(&found, &loader.terminal.warnings()))?;
    }
    let mut method = serde_json::to_value(&found)?;
    method["name"] = "stream".into();
    output.keys(json!({ "protocol": found.protocol, "methods": [method] })).map(|()| output)
}
