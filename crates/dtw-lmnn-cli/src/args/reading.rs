use std::path::{Path, PathBuf};

use dtw_lmnn::io::{Error, Format, Reader, Role};

use super::{Maybe, one_of};
use crate::{commands::Context, failure::Failure, input::Loader};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// The format, in place of the guess
    #[arg(long, value_parser = one_of(Format::ALL, Format::name))]
    format: Option<Format>,
    /// Take labels and groups from file names, as with 'HDM_{group}_{label}_*'
    #[arg(long)]
    pattern: Option<String>,
    /// A table's label column, by name or number [default: the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// A column of numbers to predict, in place of classes [default: a manifest's column target]
    #[arg(long, value_name = "COLUMN", conflicts_with = "label")]
    target: Option<String>,
    /// A table's column of groups, such as subjects
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column that tells a long table's recordings apart
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The labels of an array, or of a table with a series in each row
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Names for headerless columns or an array's channels, or for its points; with commas, or in a file
    #[arg(long, value_name = "NAMES|FILE")]
    names: Option<String>,
    /// The array of values in a .npz file
    #[arg(long, value_name = "NAME")]
    array: Option<String>,
    /// Arrays are samples × frames × channels
    #[arg(long)]
    frames_first: bool,
    /// Arrays are samples × channels × frames, even where their values seem to run the other way
    #[arg(long, conflicts_with = "frames_first")]
    channels_first: bool,
    /// Each row of a table or array is a series of one channel
    #[arg(long)]
    series_rows: bool,
    /// A column's role: channel, time, frame, counter, key, id, label, group, confidence, place or ignored
    #[arg(long, value_name = "COLUMN=ROLE", value_parser = role)]
    role: Vec<(String, Role)>,
    /// What parts a table's cells: one mark, tab or space
    #[arg(long, value_name = "MARK")]
    separator: Option<String>,
    /// A table's decimal mark: . or ,
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<char>,
    /// The line that names a table's columns, or 0 for none
    #[arg(long, value_name = "LINE")]
    header_line: Option<usize>,
    /// Where a table's recordings end: after so many frames, at blank-lines, or never
    #[arg(long, value_name = "FRAMES|blank-lines|never")]
    cut: Option<String>,
    /// The frames per second at which tables were recorded, whatever their clocks say
    #[arg(long, value_name = "HZ")]
    recorded_rate: Option<f64>,
    /// The unit of a clock that states none: s, ms, us, ns, or a multiple such as 0.1ms
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<String>,
    /// Whether a folder's tables are the sensors of one take [default: as their names and clocks show]
    #[arg(long, value_name = "WHEN", value_parser = ["always", "never"])]
    join: Option<String>,
    /// A point with a lower confidence is a gap [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    min_confidence: Option<f64>,
    /// Whom to follow where OpenPose found several people: 1 is the most prominent
    #[arg(long, value_name = "N")]
    person: Option<std::num::NonZeroUsize>,
    /// Read a C3D file's angles and forces too
    #[arg(long)]
    c3d_extras: bool,
}

fn role(given: &str) -> Result<(String, Role), Error> {
    let malformed = || Error::Setting("give a column's name or number, =, and its role".into());
    let (column, role) = given.rsplit_once('=').ok_or_else(malformed)?;
    Ok((column.into(), role.parse()?))
}

impl Reading {
    /// Whether the labels of this input are numbers to predict.
    pub(crate) fn has_targets(&self, input: &crate::input::Input) -> bool {
        self.target.is_some() || self.label.is_none() && input.data().has_targets()
    }

    pub(crate) fn reader(&self, context: &Context) -> Result<Loader, Failure> {
        let reader = Reader::default()
            .with_monitor(context.terminal.clone())
            .with_c3d_extras(self.c3d_extras)
            .with_frames_first(self.frames_first)
            .with_channels_first(self.channels_first)
            .with_series_rows(self.series_rows)
            .maybe(self.array.clone(), Reader::with_array)
            .maybe(self.join.as_ref().map(|when| when == "always"), Reader::with_join)
            .maybe(self.header_line, Reader::with_header_line)
            .maybe(self.person, Reader::with_person)
            .maybe(self.format, Reader::with_format)
            .maybe(self.label.clone().or(self.target.clone()), Reader::with_label_column)
            .maybe(self.group.clone(), Reader::with_group_column)
            .maybe(self.id.clone(), Reader::with_id_column)
            .maybe(self.labels.clone(), Reader::with_labels_file);
        let reader = self.pattern.as_deref().into_iter().try_fold(reader, Reader::with_name_pattern)?;
        let reader = self.role.iter().fold(reader, |reader, (column, role)| reader.with_role(column, *role));
        let reader = self.separator.as_deref().into_iter().try_fold(reader, Reader::with_separator)?;
        let reader = self.decimal_mark.into_iter().try_fold(reader, Reader::with_decimal_mark)?;
        let reader = self.cut.as_deref().into_iter().try_fold(reader, Reader::with_cut)?;
        let reader = self.recorded_rate.into_iter().try_fold(reader, Reader::with_recorded_rate)?;
        let reader = self.time_unit.as_deref().into_iter().try_fold(reader, Reader::with_time_unit)?;
        let reader = self.min_confidence.into_iter().try_fold(reader, Reader::with_min_confidence)?;
        let reader = match &self.names {
            Some(file) if Path::new(file).is_file() => reader.with_names_file(file)?,
            Some(list) => reader.with_names(list.split(','))?,
            None => reader,
        };
        Ok(Loader { reader, terminal: context.terminal.clone() })
    }
}
