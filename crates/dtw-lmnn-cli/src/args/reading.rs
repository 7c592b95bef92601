use std::path::PathBuf;

use dtw_lmnn::io::{Format, Reader};

use super::{Maybe, one_of};
use crate::{commands::Context, failure::Failure};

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
    /// A table's column of groups, such as subjects
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column that tells a long table's recordings apart
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The labels of a .npy array
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Read a C3D file's angles and forces too
    #[arg(long)]
    c3d_extras: bool,
}

impl Reading {
    pub(crate) fn reader(&self, context: &Context) -> Result<Reader, Failure> {
        let reader = Reader::default()
            .with_monitor(context.terminal.clone())
            .with_c3d_extras(self.c3d_extras)
            .maybe(self.format, Reader::with_format)
            .maybe(self.label.clone(), Reader::with_label_column)
            .maybe(self.group.clone(), Reader::with_group_column)
            .maybe(self.id.clone(), Reader::with_id_column)
            .maybe(self.labels.clone(), Reader::with_labels_file);
        Ok(self.pattern.iter().try_fold(reader, |reader, pattern| reader.with_name_pattern(pattern))?)
    }
}
