//! Reads the DATA arguments, and says how they were read.

use std::collections::BTreeSet;
use std::{path::PathBuf, sync::Arc};

use dtw_lmnn::io::{self, Format, Reader};
use dtw_lmnn::vocabulary::{Setting, WarningKind, hint};
use dtw_lmnn::{Data, Model, Monitor, Recording, Table, Warning};

use crate::{failure::Failure, output::Output, terminal::Terminal, text::some};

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
                Ok(loader.announce(Self::Table(all)))
            }
            _ => {
                let found = loader.reader.clone().with_labels_needed(true).scan_all(paths);
                Ok(loader.announce(Self::Recordings(sift(found, None)?)))
            }
        }
    }

    /// More data of this kind, with these channels or columns.
    pub(crate) fn more(&self, loader: &Loader, paths: &[PathBuf]) -> Result<Self, Failure> {
        if let Some(labels) = loader.reader.labels_file() {
            let warning = Warning::new(WarningKind::OddFile, format!("{} also labels the test set", labels.display()));
            loader.terminal.warn(warning.with_hint(hint![
                "in place of ",
                Setting::Labels,
                ", put NAME_labels.txt beside each file"
            ]));
        }
        let wanted = match self {
            Self::Recordings(recordings) => {
                Wanted::Recordings { channels: channels(recordings).into_iter().map(String::from).collect() }
            }
            Self::Table(table) => Wanted::Table { columns: table.columns(), width: table.values().ncols() },
        };
        Ok(loader.load(wanted, paths, None)?.ok_or(dtw_lmnn::Error::NoSamples)?)
    }

    /// Data of the kind that `model` takes.
    pub(crate) fn for_model(model: &Model, loader: &Loader, paths: &[PathBuf]) -> Result<Self, Failure> {
        Ok(loader.load(Wanted::by(model), paths, None)?.ok_or(dtw_lmnn::Error::NoSamples)?)
    }

    /// The same, where each file that cannot be read becomes one of `output`'s errors. `None` if no table is left.
    pub(crate) fn readable_for(
        model: &Model,
        loader: &Loader,
        paths: &[PathBuf],
        output: &mut Output,
    ) -> Result<Option<Self>, Failure> {
        let reader = loader.reader.clone().with_expected_classes(model.labels().names());
        Loader { reader, terminal: loader.terminal.clone() }.load(Wanted::by(model), paths, Some(output))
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
    fn load(&self, wanted: Wanted, paths: &[PathBuf], output: Option<&mut Output>) -> Result<Option<Input>, Failure> {
        let input = match wanted {
            Wanted::Recordings { channels } => {
                Input::Recordings(sift(self.reader.clone().with_expected_channels(channels).scan_all(paths), output)?)
            }
            Wanted::Table { columns, width } => {
                let found = paths.iter().map(|path| self.reader.read_table_for(path, columns, width)).collect();
                let mut tables = sift(found, output)?.into_iter();
                let Some(first) = tables.next() else { return Ok(None) };
                Input::Table(tables.try_fold(first, |all, next| all.join(&next))?)
            }
        };
        Ok(Some(self.announce(input)))
    }

    fn announce(&self, input: Input) -> Input {
        match &input {
            Input::Recordings(recordings) => self.announce_recordings(recordings),
            Input::Table(table) => {
                let (rows, features) = (count(table.values().nrows(), "row"), count(table.values().ncols(), "feature"));
                self.terminal.say("read", &format_args!("a table of {rows} and {features}"));
            }
        }
        input
    }

    fn announce_recordings(&self, recordings: &[Recording]) {
        let mut line =
            format!("{} of {}", count(recordings.len(), "recording"), count(channels(recordings).len(), "channel"));
        let asides = recordings.iter().flat_map(Recording::asides).map(|aside| aside.name());
        let asides: BTreeSet<&str> = asides.filter(|name| !self.terminal.includes(name)).collect();
        if !asides.is_empty() {
            line += &format!("; set aside as clocks or confidences: {}", some(asides, 4));
        }
        if !recordings.is_empty() {
            self.terminal.say("read", &line);
        }
    }
}

/// Recordings, with or without labels.
pub(crate) fn recordings(loader: &Loader, paths: &[PathBuf]) -> Result<Vec<Recording>, Failure> {
    sift(loader.reader.scan_all(paths), None).inspect(|recordings| loader.announce_recordings(recordings))
}

/// The recordings that can be read. Each file that cannot becomes one of `output`'s errors.
pub(crate) fn readable(loader: &Loader, paths: &[PathBuf], output: &mut Output) -> Result<Vec<Recording>, Failure> {
    sift(loader.reader.scan_all(paths), Some(output)).inspect(|recordings| loader.announce_recordings(recordings))
}

/// What was read. An error goes to `output` if there is one, and else ends the command.
fn sift<T>(found: Vec<Result<T, io::Error>>, mut output: Option<&mut Output>) -> Result<Vec<T>, Failure> {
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
