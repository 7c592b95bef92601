use std::sync::Arc;

use dtw_lmnn::io::Format;
use dtw_lmnn::prepare::inspect;
use dtw_lmnn::{Channel, Monitor, Recording, Table};

use super::Context;
use crate::args::{Maybe, Reading, Sources};
use crate::input::{Input, readable};
use crate::{failure::Failure, output::Output, text::some};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let (loader, mut output) = (args.reading.reader(context)?, Output::default());
    let is_table = matches!(&args.data.paths[..], [first, ..] if matches!(loader.reader.format_of(first), Ok(Some(Format::Table))));
    let recordings = match is_table.then(|| Input::labelled(&loader, &args.data.paths)).transpose()? {
        Some(Input::Table(table)) => {
            output.line("A feature table, each row shown as one frame. To read it as one recording, use --format csv.");
            rows(&table)?
        }
        _ => readable(&loader, &args.data.paths, &mut output)?,
    };
    let found = inspect(&recordings);
    found.warnings.iter().for_each(|warning| context.terminal.warn(warning.clone()));

    let counts = |counts: &[(String, usize)]| some(counts.iter().map(|(name, count)| format!("{name} ({count})")), 40);
    output.line(format!("{} samples of {} to {} frames", found.samples, found.frames.min, found.frames.max));
    output.line(format!("{} channels: {}", found.channels.len(), some(&found.channels, 70)));
    for (what, named) in [("classes", &found.classes), ("groups", &found.groups)] {
        output.line(if named.is_empty() {
            format!("No {what}")
        } else {
            format!("{} {what}: {}", named.len(), counts(named))
        });
    }
    if !found.frame_rates.is_empty() {
        output.line(format!("Frame rates: {} Hz", some(&found.frame_rates, 10)));
    }
    if !found.units.is_empty() {
        output.line(format!("Units: {}", some(&found.units, 10)));
    }
    output.line(match (found.gaps.recordings, found.gaps.values, found.gaps.longest) {
        (0, ..) => "No gaps".into(),
        (recordings, values, longest) => {
            format!("Gaps: {values} values in {recordings} samples, the longest of {longest} frames")
        }
    });
    output.keys(found).map(|()| output)
}

fn rows(table: &Table) -> Result<Vec<Recording>, Failure> {
    let name = |at: usize| table.columns().map_or_else(|| format!("column {}", at + 1), |names| names[at].clone());
    let channels: Arc<[Channel]> = (0..table.values().ncols()).map(name).map(Channel::new).collect();
    let row = |(at, name): (usize, &String)| {
        Ok(Recording::from_channel_major(name, channels.clone(), table.values().row(at).iter().copied().collect())?
            .maybe(table.labels().and_then(|labels| labels.get(at)), Recording::with_label)
            .maybe(table.groups().and_then(|groups| groups.get(at)), Recording::with_group))
    };
    table.samples().iter().enumerate().map(row).collect()
}
