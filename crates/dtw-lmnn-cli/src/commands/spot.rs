//! `spot`: the events in files, or in rows from standard input.

use std::io::{Write, stdin, stdout};
use std::path::{Path, PathBuf};

use dtw_lmnn::stream::{self, Event, Spotter, StreamModel, Take};
use dtw_lmnn::{Monitor, Recording, io};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::Context;
use crate::args::Reading;
use crate::files::{Destination, kinds, manifest::Row};
use crate::input::Loader;
use crate::text::{safe_json, table};
use crate::{failure::Failure, output::Output, report::norm};

/// How many unreadable live rows are named. The rest are only counted.
const NAMED_ROWS: u64 = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model from train --stream, or an ordinary one
    model: PathBuf,
    /// Files, folders or manifests of takes; or -, for CSV rows on standard input and a JSON line for each event
    #[arg(required = true, value_name = "TAKE")]
    takes: Vec<PathBuf>,
    /// The least score of an event: lower misses fewer, higher raises fewer false alarms [default: the model's]
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Write the events as a manifest, which train reads
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    /// With -, also print a line for each row in which a movement is under way, with its phase from 0 to 1
    #[arg(long)]
    phase: bool,
    #[command(flatten)]
    reading: Reading,
}

/// An event, and the take that it is in.
#[derive(Serialize)]
struct Found<'a> {
    sample: &'a str,
    #[serde(flatten)]
    event: &'a Event,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let is_live = args.takes.iter().any(|take| take == Path::new("-"));
    if is_live && (args.takes.len() > 1 || args.output.is_some()) {
        return Err(Failure::Refused("standard input (-) goes with no other take, and no manifest can name it".into()));
    }
    if args.phase && !is_live {
        return Err(Failure::Refused("--phase is for rows on standard input (-)".into()));
    }
    let file = args.output.as_ref().map(|path| context.claim(path, kinds::EVENTS)).transpose()?;
    let model = stream::load(&args.model, context.terminal.clone())?;
    let model = args.threshold.into_iter().try_fold(model, StreamModel::with_threshold)?;
    let mut loader = args.reading.reader(context)?;
    loader.expect(model.preparer());
    if is_live { live(&model, &loader, args.phase) } else { files(args, file, &model, &loader) }
}

fn files(args: &Args, file: Option<Destination>, model: &StreamModel, loader: &Loader) -> Result<Output, Failure> {
    let (mut output, mut spotted) = (Output::default(), Vec::new());
    for path in &args.takes {
        let takes = loader.reader.read_takes(path).map_err(|error| output.error(error)).unwrap_or_default();
        let results: Vec<_> = takes.par_iter().map(|take| model.spot(take.recording(), &*loader.terminal)).collect();
        for (take, result) in takes.iter().zip(results) {
            match result {
                Ok(events) => spotted.push((described(take), events)),
                Err(cancelled @ stream::Error::Cancelled) => return Err(cancelled.into()),
                Err(error) => output.error(error),
            }
        }
    }
    let found: Vec<Found> = spotted
        .iter()
        .flat_map(|(take, events)| events.iter().map(|event| Found { sample: take.name(), event }))
        .collect();
    for (take, events) in &spotted {
        let sample = take.name();
        let row = |Event { label, frames, score, decided_at, quality, findings, .. }: &Event| {
            vec![
                label.clone(),
                (frames.start + 1).to_string(),
                frames.end.to_string(),
                format!("{score:.2}"),
                decided_at.to_string(),
                quality.map(|quality| format!("{quality:.2}")).unwrap_or_default(),
                findings.first().map(norm::finding).unwrap_or_default(),
            ]
        };
        output.line(format!("{sample}: {} {}", events.len(), if events.len() == 1 { "event" } else { "events" }));
        if !events.is_empty() {
            output.line(table(
                &["label", "first", "last", "score", "decided at", "quality", "clearest finding"],
                events.iter().map(row),
            ));
        }
    }
    if let Some(file) = file {
        let mut rows = Vec::new();
        for (take, events) in &spotted {
            rows.extend(events.iter().map(|Event { label, frames, score, .. }| Row {
                path: take.name(),
                take,
                label: Some(label),
                frames: frames.clone(),
                score: *score,
            }));
        }
        file.write_manifest(&rows)?;
        output.line(format!("Saved {file}"));
    }
    output.key("threshold", model.threshold())?;
    output.key("events", found).map(|()| output)
}

/// The take, with the group and the other columns that all its marked spans share.
fn described(take: &Take) -> Recording {
    let (whole, Some((first, rest))) = (take.recording().clone(), take.spans().split_first()) else {
        return take.recording().clone();
    };
    let shared = first.attributes.iter().filter(|one| rest.iter().all(|span| span.attributes.contains(one)));
    let whole = shared.fold(whole, |whole, (name, value)| whole.with_attribute(name, value));
    first.group.iter().filter(|_| rest.iter().all(|span| span.group == first.group)).fold(whole, Recording::with_group)
}

/// A row that cannot be read is reported and counts as a gap, so that later frames keep their numbers.
fn live(model: &StreamModel, loader: &Loader, has_phases: bool) -> Result<Output, Failure> {
    const NAME: &str = "standard input";
    let mut rows = loader.reader.read_live(NAME, stdin().lock())?;
    let like =
        Recording::from_frames(NAME, rows.columns().iter().map(String::as_str), &[vec![0.0; rows.columns().len()]])?;
    let rate = rows.frame_rate().or(model.preparer().frame_rate());
    let (mut spotter, mut bad_rows) =
        (model.spotter_like(&rate.into_iter().try_fold(like, Recording::with_frame_rate)?)?, 0);
    while let Some(row) = rows.next_frame().transpose() {
        match row {
            Ok(frame) => {
                print(&spotter.skip(frame.skipped))?;
                print(&spotter.push_at(frame.time, &frame.values)?)?;
                if has_phases {
                    print_phase(&spotter)?;
                }
            }
            Err(error @ io::Error::Invalid { .. }) => {
                bad_rows += 1;
                if bad_rows <= NAMED_ROWS {
                    loader.terminal.say("error", &Failure::from(error));
                }
                print(&spotter.skip(1))?;
            }
            Err(error) => return Err(error.into()),
        }
        spotter.take_warnings().into_iter().for_each(|warning| loader.terminal.warn(warning));
    }
    print(&spotter.finish())?;
    let mut output = Output::already_printed();
    if bad_rows > 0 {
        let fault = format!("{bad_rows} of {} rows could not be read, and were taken for gaps", spotter.frames());
        output.error(Failure::Refused(fault));
    }
    Ok(output)
}

fn print(events: &[Event]) -> Result<(), Failure> {
    events.iter().try_for_each(|event| print_line(&Found { sample: "-", event }))
}

fn print_phase(spotter: &Spotter) -> Result<(), Failure> {
    let line = |now: stream::Phase| json!({ "frame": spotter.frames(), "under_way": now.label, "phase": now.phase });
    spotter.phase().map(line).iter().try_for_each(print_line)
}

fn print_line(value: &impl Serialize) -> Result<(), Failure> {
    let line = safe_json(&serde_json::to_string(value)?);
    writeln!(stdout(), "{line}").and_then(|()| stdout().flush()).map_err(Failure::Print)
}
