//! `cut`: the repetitions in whole takes.

use std::path::PathBuf;

use dtw_lmnn::stream::{self, Cut, Cutter, Take};
use dtw_lmnn::{DtwLmnn, Recording, prepare::Preparation};

use super::Context;
use crate::args::{Preparing, Reading, Reporting};
use crate::files::{kinds, manifest::Row};
use crate::input::{self, Loader};
use crate::{failure::Failure, output::Output, text::listed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders or manifests of takes
    #[arg(required = true, value_name = "TAKE")]
    takes: Vec<PathBuf>,
    /// Follow a model, or examples that hold one repetition each [default: find what repeats]
    #[arg(long, value_name = "EXAMPLES")]
    like: Vec<PathBuf>,
    /// Write the repetitions as a manifest, which every command reads
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    preparing: Preparing,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let file = args.output.as_ref().map(|path| context.claim(path, kinds::EVENTS)).transpose()?;
    let (report, mut loader) = (args.reporting.claim(context)?, args.reading.reader(context)?);
    let (cutter, mut output) = (cutter(args, &mut loader)?, Output::default());
    let takes = input::sift(loader.reader.collect_takes(&args.takes).items, Some(&mut output))?;

    // A marked span is cut on its own, but its frames are counted in its file.
    let origins = |take: &Take| match take.spans() {
        [] => vec![(take.recording().name().to_owned(), 0)],
        spans => spans.iter().map(|span| (take.recording().name().to_owned(), span.frames.start)).collect(),
    };
    let origins = Vec::from_iter(takes.iter().flat_map(origins));
    let parts: Vec<Recording> = takes.into_iter().flat_map(Take::into_trials).collect();
    let (mut cuts, mut sources) = (Vec::new(), Vec::new());
    for (cut, source) in cutter.cut_each(&parts)?.into_iter().zip(parts.iter().zip(&origins)) {
        cuts.extend(cut.inspect(|_| sources.push(source)).map_err(|error| output.error(error)));
    }
    let page = report.map(|(file, report)| (file, report.of_cuts(&cuts, &context.terminal.warnings())));
    for (cut, (_, (_, offset))) in cuts.iter_mut().zip(&sources) {
        cut.repetitions.iter_mut().for_each(|frames| *frames = frames.start + offset..frames.end + offset);
        output.line(line(cut));
    }
    if let Some(file) = file {
        let mut rows = Vec::new();
        for (cut, (take, (path, _))) in cuts.iter().zip(&sources) {
            let (label, all) = (cut.label.as_deref(), cut.repetitions.iter().cloned().zip(&cut.likeness));
            rows.extend(all.map(|(frames, &score)| Row { path, take, label, frames, score }));
        }
        file.write_manifest(&rows)?;
        output.line(format!("Saved {file}"));
    }
    page.iter().try_for_each(|(file, page)| output.report(file, page))?;
    output.key("takes", cuts).map(|()| output)
}

/// It also tells the reader which channels to expect.
fn cutter(args: &Args, loader: &mut Loader) -> Result<Cutter, Failure> {
    let (preparation, monitor) = (args.preparing.over(Preparation::default()), loader.terminal.clone());
    match &args.like[..] {
        [] => Ok(Cutter::default().with_preparation(preparation).with_monitor(monitor)),
        [path] if super::inspect::is_model(path) => {
            args.preparing.refuse_beside_a_model()?;
            let model = stream::load(path, monitor.clone())?;
            loader.expect(model.preparer());
            Ok(Cutter::default().with_like(model).with_monitor(monitor))
        }
        paths => {
            let settings = DtwLmnn::default().with_preparation(preparation).with_monitor(monitor);
            Ok(settings.cutter_like(&input::recordings(loader, paths)?)?)
        }
    }
}

fn line(Cut { sample, label, count, repetitions, .. }: &Cut) -> String {
    let label = label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
    let frames = listed(repetitions.iter().map(|frames| format!("{}-{}", frames.start + 1, frames.end)), 6);
    match count {
        0 => format!("{sample}{label}: no repetitions"),
        1 => format!("{sample}{label}: 1 repetition, in frames {frames}"),
        _ => format!("{sample}{label}: {count} repetitions, in frames {frames}"),
    }
}
