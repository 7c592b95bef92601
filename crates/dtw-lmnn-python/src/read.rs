//! Reading files.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use dtw_lmnn::io::{self, Descriptions, Format, Inventory, Reader};
use dtw_lmnn::{Labels, Table};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::arrays::{Matrix, to_numpy};
use crate::{
    errors::{from_json, to_json},
    job::Job,
    recording::Recording,
};

/// The reader's settings, under the names that its messages use.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    format: Option<String>,
    name_pattern: Option<String>,
    label_column: Option<String>,
    group_column: Option<String>,
    id_column: Option<String>,
    labels_file: Option<PathBuf>,
    names: Option<Vec<String>>,
    array: Option<String>,
    frames_first: bool,
    channels_first: bool,
    series_rows: bool,
    roles: BTreeMap<String, String>,
    separator: Option<String>,
    decimal_mark: Option<char>,
    header_line: Option<usize>,
    cut: Option<String>,
    recorded_rate: Option<f64>,
    time_unit: Option<String>,
    join: Option<bool>,
    min_confidence: Option<f64>,
    person: Option<NonZeroUsize>,
    c3d_extras: bool,
    expected_channels: Option<Vec<String>>,
}

impl Options {
    pub(crate) fn reader(self) -> Result<Reader, io::Error> {
        let mut reader = (Reader::default().with_c3d_extras(self.c3d_extras))
            .with_frames_first(self.frames_first)
            .with_channels_first(self.channels_first)
            .with_series_rows(self.series_rows);
        reader = self.format.map(|name| name.parse()).transpose()?.into_iter().fold(reader, Reader::with_format);
        reader = self.label_column.into_iter().fold(reader, Reader::with_label_column);
        reader = self.group_column.into_iter().fold(reader, Reader::with_group_column);
        reader = self.id_column.into_iter().fold(reader, Reader::with_id_column);
        reader = self.labels_file.into_iter().fold(reader, Reader::with_labels_file);
        reader = self.array.into_iter().fold(reader, Reader::with_array);
        reader = self.expected_channels.into_iter().fold(reader, Reader::with_expected_channels);
        reader = self.join.into_iter().fold(reader, Reader::with_join);
        reader = self.person.into_iter().fold(reader, Reader::with_person);
        reader = self.name_pattern.as_deref().into_iter().try_fold(reader, Reader::with_name_pattern)?;
        for (column, role) in self.roles {
            reader = reader.with_role(column, role.parse()?);
        }
        reader = self.header_line.into_iter().fold(reader, Reader::with_header_line);
        reader = self.separator.as_deref().into_iter().try_fold(reader, Reader::with_separator)?;
        reader = self.decimal_mark.into_iter().try_fold(reader, Reader::with_decimal_mark)?;
        reader = self.cut.as_deref().into_iter().try_fold(reader, Reader::with_cut)?;
        reader = self.recorded_rate.into_iter().try_fold(reader, Reader::with_recorded_rate)?;
        reader = self.time_unit.as_deref().into_iter().try_fold(reader, Reader::with_time_unit)?;
        reader = self.min_confidence.into_iter().try_fold(reader, Reader::with_min_confidence)?;
        self.names.into_iter().try_fold(reader, Reader::with_names)
    }
}

/// What a path holds. In Python, a list or a dict.
#[derive(IntoPyObject)]
pub(crate) enum Found<'py> {
    Recordings(Vec<Recording>),
    Table {
        values: Matrix<'py>,
        columns: Option<Vec<String>>,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
    },
}

/// What a path holds, and as JSON the descriptions of its tables and the list of its files.
#[pyfunction]
pub(crate) fn read<'py>(py: Python<'py>, job: &Job, path: PathBuf, options: &str) -> PyResult<(Found<'py>, String)> {
    let (options, tables): (Options, _) = (from_json(options)?, Descriptions::default());
    let (table, recordings, files): (Option<Table>, Vec<_>, _) = job.run(py, |monitor| {
        let reader = options.reader()?.with_monitor(monitor).with_descriptions(&tables);
        Ok(match reader.format_of(&path)? {
            Some(Format::Table) => (Some(reader.read_table(&path)?), Vec::new(), Inventory::default()),
            _ => {
                let found = reader.collect(&[&path]);
                (None, found.items.into_iter().collect::<Result<_, _>>()?, found.files)
            }
        })
    })?;
    let tables = to_json(&(tables.take(), files))?;
    let Some(table) = table else {
        return Ok((Found::Recordings(recordings.into_iter().map(Recording).collect()), tables));
    };
    let names = |labels: Option<&Labels>| labels.cloned().map(Vec::from);
    let found = Found::Table {
        values: to_numpy(py, table.values())?,
        columns: table.columns().map(Vec::from),
        labels: names(table.labels()),
        groups: names(table.groups()),
    };
    Ok((found, tables))
}
