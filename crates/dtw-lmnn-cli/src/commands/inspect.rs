use std::{fs::File, io::Read, path::Path, sync::Arc};

use dtw_lmnn::io::{Column, Cut, Description, Descriptions, Format, Role};
use dtw_lmnn::prepare::inspect;
use dtw_lmnn::{Channel, Contents, Error, FileKind, Monitor, Recording, Table};

use super::Context;
use crate::args::{Maybe, Reading, Sources};
use crate::input::{Input, readable};
use crate::{failure::Failure, output::Output, text::listed};

/// The most descriptions that are printed.
const MOST_TABLES: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    if let [path] = &args.data.paths[..]
        && is_model(path)
    {
        return model(path);
    }
    let (mut loader, mut output, tables) = (args.reading.reader(context)?, Output::default(), Descriptions::default());
    loader.reader = loader.reader.with_descriptions(&tables);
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

    let counts =
        |counts: &[(String, usize)]| listed(counts.iter().map(|(name, count)| format!("{name} ({count})")), 40);
    output.line(format!("{} samples of {} to {} frames", found.samples, found.frames.min, found.frames.max));
    output.line(format!("{} channels: {}", found.channels.len(), listed(&found.channels, 70)));
    for (what, named) in [("classes", &found.classes), ("groups", &found.groups)] {
        output.line(if named.is_empty() {
            format!("No {what}")
        } else {
            format!("{} {what}: {}", named.len(), counts(named))
        });
    }
    if !found.frame_rates.is_empty() {
        output.line(format!("Frame rates: {} Hz", listed(&found.frame_rates, 10)));
    }
    if !found.units.is_empty() {
        output.line(format!("Units: {}", listed(&found.units, 10)));
    }
    output.line(match (found.gaps.recordings, found.gaps.values, found.gaps.longest) {
        (0, ..) => "No gaps".into(),
        (recordings, values, longest) => {
            format!("Gaps: {values} values in {recordings} samples, the longest of {longest} frames")
        }
    });
    let tables = tables.take();
    tables.iter().take(MOST_TABLES).for_each(|table| describe(table, &mut output));
    if tables.len() > MOST_TABLES {
        output.line(format!("\n{} more kinds of table; --json describes them all", tables.len() - MOST_TABLES));
    }
    output.keys(found)?;
    output.key("tables", tables).map(|()| output)
}

/// The first bytes of a file. A pipe is not looked into, since it can be read only once.
pub(super) fn head(path: &Path) -> [u8; 8] {
    let mut head = [0; 8];
    let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok();
    if is_read { head } else { [0; 8] }
}

pub(super) fn is_model(path: &Path) -> bool {
    (FileKind::MODEL.recognises)(&head(path))
}

fn model(path: &Path) -> Result<Output, Failure> {
    let found = std::fs::read(path).map_err(Error::from).and_then(|bytes| Contents::of(&bytes));
    let (found, mut output) =
        (found.map_err(|cause| Failure::Refused(format!("{}: {cause}", path.display())))?, Output::default());
    output.line(match found.kind {
        "stream" => format!("A stream model, in format {}", found.format),
        "regression" => format!("A model of a number, in format {}", found.format),
        "templates" => format!("A model of {} templates, in format {}", found.templates, found.format),
        _ => format!("A model that compares with its examples, in format {}", found.format),
    });
    if !found.classes.is_empty() {
        output.line(format!("{} classes: {}", found.classes.len(), listed(&found.classes, 40)));
    }
    output.line(format!("{} channels: {}", found.channels.len(), listed(&found.channels, 70)));
    output.line(match (found.recordings_held, found.names_held) {
        (0, _) => "It holds no recordings, and no names of files or subjects".into(),
        (count, true) => format!("It holds {count} training samples, with their names and groups"),
        (count, false) => format!("It holds {count} training samples, which are numbered, as their groups are"),
    });
    output.key("model", found).map(|()| output)
}

fn describe(table: &Description, output: &mut Output) {
    let others = if table.files.len() > 1 { format!(" and {} like it", table.files.len() - 1) } else { String::new() };
    output.line(format!("\nHow {}{others} is read:", table.files[0].display()));
    let header = table.header_line.map_or("no header".into(), |line| format!("the header on line {line}"));
    let summary = table.summary_line.map(|line| format!(", sums from line {line}")).unwrap_or_default();
    output.line(format!(
        "  Separator {:?}, decimal mark {:?}; {header}, values from line {}{summary}",
        table.separator, table.decimal_mark, table.first_line
    ));

    let name = |at: usize| {
        Some(table.columns[at].name.clone())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("column {}", at + 1))
    };
    let title = |(at, column): (usize, &Column)| {
        let details = [
            column.time_unit.map(|seconds| format!("in units of {seconds} s")),
            column.wraps_at.map(|modulus| format!("wraps at {modulus}")),
            column.clock.map(|clock| format!("on the clock in column {}", clock + 1)),
            column.rate.map(|rate| format!("at {rate} Hz")),
        ];
        details.into_iter().flatten().fold(name(at), |title, detail| format!("{title} ({detail})"))
    };
    let mut roles: Vec<Role> = Vec::new();
    for role in table.columns.iter().map(|column| column.role) {
        if !roles.contains(&role) {
            roles.push(role);
            let own = table.columns.iter().enumerate().filter(|(_, column)| column.role == role);
            output.line(format!("  {role}: {}", listed(own.map(title), 8)));
        }
    }
    table.stated_rate.into_iter().for_each(|rate| output.line(format!("  Stated rate: {rate} Hz")));
    let cut = |cut: &Cut| match cut {
        Cut::Id => "for each id".into(),
        Cut::Group => "where the group changes".into(),
        Cut::Label => "where the label changes".into(),
        Cut::Restart => "where the clock starts again".into(),
        Cut::BlankLine => "at each blank line".into(),
        Cut::Header => "where the header is repeated".into(),
        Cut::Every(frames) => format!("every {frames} frames"),
        _ => "in each row".into(),
    };
    let cuts: Vec<String> = table.cuts.iter().map(cut).collect();
    let samples =
        if cuts.is_empty() { "One recording".into() } else { format!("A new sample {}", cuts.join(", and ")) };
    output.line(format!("  {samples}{}", if table.sorts_rows { "; rows are sorted by the clock" } else { "" }));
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
