//! Everything that touches the file system: single files, folders and manifests.

mod folder;
mod join;
mod labels;
pub(crate) mod pattern;
mod sensors;
mod skeletons;
mod trials;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dtw_lmnn_core::{Recording, Setting, Span, Step, Take, hint};
use rayon::prelude::*;

use crate::clock::behaviour;
use crate::error::{Fault, Parsed};
use crate::sheet::recognise::Context;
use crate::{Error, Format, Reader, formats, log::Log, names, source::Source, text};
use skeletons::Skeletons;

/// The takes of a collection in order, with an error in the place of each unreadable file.
pub(crate) type Scanned = Vec<Result<Take, Error>>;

/// One pass over files and folders.
pub(crate) struct Scan<'a> {
    reader: &'a Reader,
    skeletons: Skeletons,
    /// Whether a manifest's takes are kept whole. If not, each is dropped once its trials are cut.
    keeps_takes: bool,
}

/// A file of a folder, once it is read.
struct File {
    path: PathBuf,
    format: Option<Format>,
    takes: Result<Vec<Take>, Error>,
    /// The name of its take, if other files were joined to it.
    joined_as: Option<PathBuf>,
}

impl<'a> Scan<'a> {
    /// What each path holds, or why it cannot be read at all.
    pub(crate) fn run(reader: &'a Reader, paths: &[&Path], keeps_takes: bool) -> Vec<Result<Scanned, Error>> {
        let (scan, log) = (Self { reader, skeletons: Skeletons::default(), keeps_takes }, Log::default());
        let source = |path| Source { path, reader, log: &log };
        let mut all: Vec<_> = paths.iter().map(|path| scan.path(source(path))).collect();

        let whole = source(Path::new(""));
        scan.skeletons.compare(whole);
        let clocks = behaviour::find(whole, all.iter().flatten().flatten().flatten().map(Take::recording));
        for take in all.iter_mut().flatten().flatten().flatten().filter(|_| !clocks.is_empty()) {
            *take = take.clone().map(|recording| behaviour::set_aside(whole, recording, &clocks));
        }
        log.close(
            reader,
            all.iter().all(|scanned| scanned.as_ref().is_ok_and(|takes| takes.iter().all(Result::is_ok))),
        );
        all
    }

    fn path(&self, source: Source) -> Result<Scanned, Error> {
        if fs::metadata(source.path).map_err(Error::io(source.path))?.is_dir() {
            return self.folder(source);
        }
        match load(source, Context::Alone) {
            Ok((Format::Manifest, bytes)) => trials::scan(self, source, &text::decode(&bytes)),
            loaded => {
                let read = |loaded: Result<_, Error>| tag(source, None, self.parse(source, loaded?)?);
                Ok(flatten(self.each(vec![loaded], read)?))
            }
        }
    }

    fn folder(&self, folder: Source) -> Result<Scanned, Error> {
        let read = |path: Result<PathBuf, Error>| self.member(folder, path);
        let files = sensors::join_takes(folder, self.each(folder::list(folder)?, read)?);
        folder::warn_of_nesting(folder, files.iter().map(|file| file.path.as_path()));

        let mut overruled = false;
        let classify = |file: File| {
            let takes = tag(Source { path: &file.path, ..folder }, file.joined_as.as_deref(), file.takes?)?;
            let class = folder::class_of(folder.path, &file.path).map_err(|fault| fault.in_file(&file.path))?;
            let Some(class) = class else { return Ok(takes) };
            if let [only] = &takes[..] {
                overruled |= !only.spans().is_empty() || only.recording().label().is_some_and(|own| own != class);
            }
            let label = |one: Recording| if one.label().is_none() { one.with_label(&class) } else { one };
            Ok(takes.into_iter().map(|take| take.map(label)).collect())
        };
        let scanned = flatten(files.into_iter().map(classify).collect());
        if overruled && folder.reader.pattern.is_none() && folder.reader.label_column.is_none() {
            let hint = hint!["for their folders', give ", Setting::Pattern.to("'{label}/*'")];
            folder.advise("its files have labels of their own, which are used", hint);
        }
        if scanned.is_empty() { Err(Error::NoRecordings { path: folder.path.into() }) } else { Ok(scanned) }
    }

    fn member(&self, folder: Source, path: Result<PathBuf, Error>) -> File {
        let (found, mut format) = (path.as_ref().map_or(folder.path, PathBuf::as_path).to_owned(), None);
        let source = Source { path: &found, ..folder };
        let takes = path.and_then(|_| load(source, Context::Member)).and_then(|loaded| {
            if *format.insert(loaded.0) == Format::Manifest {
                source.warn("passed over, as it is a manifest; to use it, name it in place of the folder");
                return Ok(Vec::new());
            }
            self.parse(source, loaded)
        });
        File { path: found, format, takes, joined_as: None }
    }

    fn parse(&self, source: Source, (format, bytes): (Format, Vec<u8>)) -> Result<Vec<Take>, Error> {
        let in_file = |fault: Fault| fault.in_file(source.path);
        let whole = |recordings: Vec<Recording>| recordings.into_iter().map(Take::new).collect();
        let mut takes: Vec<Take> = match format {
            Format::Amc if !bytes.is_empty() => whole(vec![self.skeletons.read_amc(source, &text::decode(&bytes))?]),
            _ if labels::has_rows_of_samples(source, format) => whole(labels::read(source, format, &bytes)?),
            _ => formats::parse(format, source, &bytes).map_err(in_file)?,
        };
        if let (Format::Csv, [only]) = (format, &takes[..]) {
            let (frames, channels) = (only.recording().frames(), only.recording().channels());
            if channels[0].name() == "dim_0" && source.expects("dim_0") && source.expects_series(frames, channels.len())
            {
                takes = whole(labels::read(source, format, &bytes)?);
            }
        }
        if format == Format::Ts && formats::ts::has_targets(&text::decode(&bytes)) {
            takes = without_targets(source, takes).map_err(in_file)?;
        }
        for take in &mut takes {
            let classes = &source.reader.expected_classes;
            let is_foreign = |span: &Span| span.label.as_ref().is_some_and(|label| !classes.contains(label));
            if !classes.is_empty() && !take.spans().is_empty() && take.spans().iter().all(is_foreign) {
                source.warn("the labels on its rows are none of the model's classes, so it is not cut by them");
                *take = Take::new(take.recording().clone());
            }
            if let Some(named) = names::apply(source, take.recording()).map_err(in_file)? {
                *take = take.clone().map(|_| named);
            }
        }
        let channels = takes.first().map_or(&[][..], |take| take.recording().channels());
        if let Some(garbled) = channels.iter().find(|channel| channel.name().contains(char::REPLACEMENT_CHARACTER)) {
            source.warn(format_args!("the name {} is not UTF-8 text", text::show(garbled.name())));
        }
        Ok(takes)
    }

    /// Reads in parallel, with progress, and keeps the order.
    fn each<T: Send, R: Send>(&self, items: Vec<T>, read: impl Fn(T) -> R + Sync) -> Result<Vec<R>, Error> {
        let (total, done, cancelled) = (items.len() as u64, AtomicU64::new(0), AtomicBool::new(false));
        let report = |done| {
            cancelled.fetch_or(self.reader.monitor.progress(Step::Reading, done, total).is_break(), Relaxed);
        };
        report(0);
        let read = |item| {
            let result = (!cancelled.load(Relaxed)).then(|| read(item))?;
            report(done.fetch_add(1, Relaxed) + 1);
            Some(result)
        };
        let results: Option<Vec<R>> = items.into_par_iter().map(read).collect();
        results.filter(|_| !cancelled.load(Relaxed)).ok_or(Error::Cancelled)
    }
}

/// A file's format and its bytes.
pub(crate) fn load(source: Source, context: Context) -> Result<(Format, Vec<u8>), Error> {
    let bytes = source.reader.bytes_of(source.path)?;
    Ok((Format::recognise(source, &bytes, context)?, bytes))
}

/// Applies the name pattern to a file, or failing that to the take that it was `joined_as`.
fn tag(source: Source, joined_as: Option<&Path>, takes: Vec<Take>) -> Result<Vec<Take>, Error> {
    let Some(pattern) = &source.reader.pattern else { return Ok(takes) };
    source.uses(&[Setting::Pattern]);
    let tags = pattern.tags(source.path).or_else(|fault| joined_as.map_or(Err(fault), |take| pattern.tags(take)));
    let tags = tags.map_err(|fault| fault.in_file(source.path))?;
    Ok(takes.into_iter().map(|take| tags.apply_to_take(take)).collect())
}

fn without_targets(source: Source, takes: Vec<Take>) -> Parsed<Vec<Take>> {
    source.lacks_labels("its series have regression targets (@targetLabel), which are not classes")?;
    Ok(takes.into_iter().map(|take| take.map(Recording::without_label)).collect())
}

fn flatten(files: Vec<Result<Vec<Take>, Error>>) -> Scanned {
    let mut scanned = Vec::new();
    for file in files {
        match file {
            Ok(takes) => scanned.extend(takes.into_iter().map(Ok)),
            Err(error) => scanned.push(Err(error)),
        }
    }
    scanned
}
