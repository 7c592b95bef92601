//! Reads the DATA arguments, and says how they were read.

use std::collections::BTreeSet;
use std::{path::PathBuf, sync::Arc};

use dtw_lmnn::io::{self, Collection, FileRole, Format, Inventory, Reader};
use dtw_lmnn::{Data, Model, Recording, Regressor, Table, prepare::Preparer};

use crate::{failure::Failure, output::Output, terminal::Terminal, text::listed};

pub(crate) enum Input {
    Recordings(Vec<Recording>),
    Table(Table),
}

/// The reader, and the terminal that hears what it read.
pub(crate) struct Loader {
    pub(crate) reader: Reader,
    pub(crate) terminal: Arc<Terminal>,
}

/// What the data must be like, to go with a model or a training set.
enum Wanted<'a> {
    Recordings { channels: Vec<String> },
    Table { columns: Option<&'a [String]>, width: usize },
}

impl<'a> Wanted<'a> {
    fn by(model: &'a Model) -> Self {
        match model.preparer() {
            Some(preparer) => Self::Recordings { channels: preparer.inputs() },
            None => Self::Table { columns: model.columns(), width: model.metric().features() },
        }
    }
}

impl Input {
    /// Labelled data, of the kind that the first path holds.
    pub(crate) fn labelled(loader: &Loader, paths: &[PathBuf]) -> Result<Self, Failure> {
        match paths {
            [first, rest @ ..] if loader.reader.format_of(first)? == Some(Format::Table) => {
                let first = loader.reader.read_table(first)?;
                let read = |path| loader.reader.read_table_for(path, first.columns(), first.values().ncols());
                let all = rest.iter().try_fold(first.clone(), |all, path| Ok::<_, Failure>(all.join(&read(path)?)?))?;
                Ok(loader.announce_table(all))
            }
            _ => {
                let found = loader.reader.clone().with_labels_needed(true).collect(paths);
                Ok(Self::Recordings(loader.announce_recordings(found, None)?.0))
            }
        }
    }

    /// A test set: more data of this kind, with these channels or columns, and with labels of its own.
    pub(crate) fn more(&self, loader: &Loader, paths: &[PathBuf]) -> Result<Self, Failure> {
        let wanted = match self {
            Self::Recordings(recordings) => {
                Wanted::Recordings { channels: channels(recordings).into_iter().map(String::from).collect() }
            }
            Self::Table(table) => Wanted::Table { columns: table.columns(), width: table.values().ncols() },
        };
        let reader = loader.reader.clone().without_labels_file();
        let test = Loader { reader, terminal: loader.terminal.clone() }.load(wanted, paths, None)?;
        let test = test.ok_or(dtw_lmnn::Error::NoSamples)?;
        if let (Some(labels), false) = (loader.reader.labels_file(), test.samples().iter().any(|one| one.1.is_some())) {
            let stem = paths[0].file_name().unwrap_or_default().to_string_lossy();
            let stem = stem.trim_end_matches(".gz");
            let own = paths[0].with_file_name(stem.rsplit_once('.').map_or(stem, |(stem, _)| stem));
            return Err(Failure::Refused(format!(
                "{} has no labels, as {} labels only the training data; put them in {}_labels.txt",
                paths[0].display(),
                labels.display(),
                own.display()
            )));
        }
        Ok(test)
    }

    /// Data of the kind that `model` takes.
    pub(crate) fn for_model(model: &Model, loader: &Loader, paths: &[PathBuf]) -> Result<Self, Failure> {
        Ok(loader.for_model(model).load(Wanted::by(model), paths, None)?.ok_or(dtw_lmnn::Error::NoSamples)?)
    }

    /// The same, where each file that cannot be read becomes one of `output`'s errors. `None` if no table is left.
    pub(crate) fn readable_for(
        model: &Model,
        loader: &Loader,
        paths: &[PathBuf],
        output: &mut Output,
    ) -> Result<Option<Self>, Failure> {
        let Loader { reader, terminal } = loader.for_model(model);
        Loader { reader: reader.with_expected_classes(model.labels().names()), terminal }.load(
            Wanted::by(model),
            paths,
            Some(output),
        )
    }

    /// The same for a model of a number.
    pub(crate) fn readable_for_regressor(
        model: &Regressor,
        loader: &Loader,
        paths: &[PathBuf],
        output: &mut Output,
    ) -> Result<Option<Self>, Failure> {
        let table = Wanted::Table { columns: model.columns(), width: model.channels().len() };
        let wanted = model.preparer().map_or(table, |preparer| Wanted::Recordings { channels: preparer.inputs() });
        let reader = loader.reader.clone().with_expected_rate(model.preparer().and_then(Preparer::frame_rate));
        Loader { reader, terminal: loader.terminal.clone() }.load(wanted, paths, Some(output))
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

impl Loader {
    /// Tells the reader what a model takes.
    pub(crate) fn expect(&mut self, preparer: &Preparer) {
        let reader = self.reader.clone().with_expected_channels(preparer.inputs());
        self.reader = reader.with_expected_rate(preparer.frame_rate());
    }

    fn for_model(&self, model: &Model) -> Self {
        let rate = model.preparer().and_then(|preparer| preparer.frame_rate());
        Self { reader: self.reader.clone().with_expected_rate(rate), terminal: self.terminal.clone() }
    }

    fn load(&self, wanted: Wanted, paths: &[PathBuf], output: Option<&mut Output>) -> Result<Option<Input>, Failure> {
        Ok(Some(match wanted {
            Wanted::Recordings { channels } => {
                let found = self.reader.clone().with_expected_channels(channels).collect(paths);
                Input::Recordings(self.announce_recordings(found, output)?.0)
            }
            Wanted::Table { columns, width } => {
                let found = paths.iter().map(|path| self.reader.read_table_for(path, columns, width)).collect();
                let mut tables = sift(found, output)?.into_iter();
                let Some(first) = tables.next() else { return Ok(None) };
                self.announce_table(tables.try_fold(first, |all, next| all.join(&next))?)
            }
        }))
    }

    fn announce_table(&self, table: Table) -> Input {
        let (rows, features) = (count(table.values().nrows(), "row"), count(table.values().ncols(), "feature"));
        self.terminal.say("read", &format_args!("a table of {rows} and {features}"));
        Input::Table(table)
    }

    fn announce_recordings(
        &self,
        Collection { items, files, .. }: Collection<Recording>,
        output: Option<&mut Output>,
    ) -> Result<(Vec<Recording>, Inventory), Failure> {
        let recordings = sift(items, output)?;
        let mut line =
            format!("{} of {}", count(recordings.len(), "recording"), count(channels(&recordings).len(), "channel"));
        let others = recordings.iter().flat_map(Recording::auxiliary_columns).map(|column| column.name());
        let others: BTreeSet<&str> = others.filter(|name| !self.terminal.includes(name)).collect();
        if !others.is_empty() {
            line += &format!("; set aside: {}", listed(others, 4));
        }
        if !recordings.is_empty() {
            self.terminal.say("read", &line);
        }
        self.announce_files(&files);
        Ok((recordings, files))
    }

    /// Says which files were joined or skipped, if any were.
    pub(crate) fn announce_files(&self, files: &Inventory) {
        let is_notable =
            |role: &_| matches!(role, FileRole::Frame { .. } | FileRole::Sensor { .. } | FileRole::Skipped { .. });
        if files.files().iter().any(|file| is_notable(&file.role)) {
            self.terminal.say("read", files);
        }
        skipped(files, 2).for_each(|line| self.terminal.say("read", &line));
    }
}

/// A line for each reason why files were skipped, which names the `most` first of them.
fn skipped(files: &Inventory, most: usize) -> impl Iterator<Item = String> {
    let line =
        move |(reason, paths): (_, Vec<_>)| format!("{} skipped, as {reason}: {}", paths.len(), listed(paths, most));
    files.skipped().into_iter().map(line)
}

/// Recordings, with or without labels.
pub(crate) fn recordings(loader: &Loader, paths: &[PathBuf]) -> Result<Vec<Recording>, Failure> {
    Ok(loader.announce_recordings(loader.reader.collect(paths), None)?.0)
}

/// The recordings that can be read. Each file that cannot becomes one of `output`'s errors, and `output` also gets the
/// account of all files.
pub(crate) fn readable(loader: &Loader, paths: &[PathBuf], output: &mut Output) -> Result<Vec<Recording>, Failure> {
    let (recordings, files) = loader.announce_recordings(loader.reader.collect(paths), Some(output))?;
    if files.files().len() > 1 {
        output.line(files.to_string());
    }
    skipped(&files, 40).for_each(|line| output.line(line));
    output.key("files", files).map(|()| recordings)
}

/// What was read. An error goes to `output` if there is one, and else ends the command.
pub(crate) fn sift<T>(found: Vec<Result<T, io::Error>>, mut output: Option<&mut Output>) -> Result<Vec<T>, Failure> {
    let mut read = Vec::new();
    for result in found {
        match (result, &mut output) {
            (Ok(one), _) => read.push(one),
            (Err(error @ io::Error::Cancelled), _) | (Err(error), None) => return Err(error.into()),
            (Err(error), Some(output)) => output.error(error),
        }
    }
    Ok(read)
}

/// The name of each channel that any recording has.
fn channels(recordings: &[Recording]) -> BTreeSet<&str> {
    let mut layouts: Vec<_> = recordings.iter().map(Recording::channels).collect();
    layouts.dedup_by_key(|channels| channels.as_ptr());
    layouts.into_iter().flatten().map(|channel| channel.name()).collect()
}

fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
