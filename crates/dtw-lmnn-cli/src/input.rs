//! Reads the DATA arguments.

use std::path::PathBuf;

use dtw_lmnn::io::{Format, Reader};
use dtw_lmnn::{Data, Model, Recording, Table};

use crate::{failure::Failure, output::Output};

pub(crate) enum Input {
    Recordings(Vec<Recording>),
    Table(Table),
}

impl Input {
    /// Labelled data, of the kind that the first path holds.
    pub(crate) fn labelled(reader: &Reader, paths: &[PathBuf]) -> Result<Self, Failure> {
        match paths {
            [first, rest @ ..] if reader.format_of(first)? == Some(Format::Table) => {
                let first = reader.read_table(first)?;
                let join = |all: Table, path| {
                    Ok(all.join(&reader.read_table_for(path, all.columns(), all.values().ncols())?)?)
                };
                rest.iter().try_fold(first, join).map(Self::Table)
            }
            _ => recordings(reader, paths).map(Self::Recordings),
        }
    }

    /// More data of this kind, with these columns.
    pub(crate) fn more(&self, reader: &Reader, paths: &[PathBuf]) -> Result<Self, Failure> {
        match self {
            Self::Recordings(_) => recordings(reader, paths).map(Self::Recordings),
            Self::Table(table) => tables(reader, paths, table.columns(), table.values().ncols()).map(Self::Table),
        }
    }

    /// Data of the kind that `model` takes.
    pub(crate) fn for_model(model: &Model, reader: &Reader, paths: &[PathBuf]) -> Result<Self, Failure> {
        match model.preparer() {
            Some(_) => recordings(reader, paths).map(Self::Recordings),
            None => tables(reader, paths, model.columns(), model.metric().features()).map(Self::Table),
        }
    }

    pub(crate) fn data(&self) -> Data<'_> {
        match self {
            Self::Recordings(recordings) => recordings.into(),
            Self::Table(table) => table.into(),
        }
    }

    /// Each sample's name, and its label if it has one.
    pub(crate) fn samples(&self) -> Vec<(&str, Option<&str>)> {
        match self {
            Self::Recordings(recordings) => recordings.iter().map(|one| (one.name(), one.label())).collect(),
            Self::Table(table) => {
                let label = |row| table.labels().and_then(|labels| labels.get(row));
                table.samples().iter().enumerate().map(|(row, name)| (name.as_str(), label(row))).collect()
            }
        }
    }
}

pub(crate) fn recordings(reader: &Reader, paths: &[PathBuf]) -> Result<Vec<Recording>, Failure> {
    Ok(paths.iter().map(|path| reader.read(path)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// The recordings that can be read. Each file that cannot becomes one of `output`'s errors.
pub(crate) fn readable(reader: &Reader, paths: &[PathBuf], output: &mut Output) -> Result<Vec<Recording>, Failure> {
    let mut recordings = Vec::new();
    for result in paths.iter().flat_map(|path| reader.scan(path).unwrap_or_else(|error| vec![Err(error)])) {
        match result {
            Ok(recording) => recordings.push(recording),
            Err(cancelled @ dtw_lmnn::io::Error::Cancelled) => return Err(cancelled.into()),
            Err(error) => output.error(error),
        }
    }
    Ok(recordings)
}

/// The same for the tables that `model` takes; `None` if there are none.
pub(crate) fn readable_tables(
    model: &Model,
    reader: &Reader,
    paths: &[PathBuf],
    output: &mut Output,
) -> Result<Option<Table>, Failure> {
    let read = |path| reader.read_table_for(path, model.columns(), model.metric().features());
    let mut tables = paths.iter().map(read).filter_map(|table| table.map_err(|error| output.error(error)).ok());
    tables.next().map(|first| tables.try_fold(first, |all, next| Ok(all.join(&next)?))).transpose()
}

fn tables(reader: &Reader, paths: &[PathBuf], columns: Option<&[String]>, width: usize) -> Result<Table, Failure> {
    let mut tables = paths.iter().map(|path| reader.read_table_for(path, columns, width));
    let first = tables.next().ok_or(dtw_lmnn::Error::NoSamples)??;
    tables.try_fold(first, |all, next| Ok(all.join(&next?)?))
}
