//! Everything that touches the file system: single files, folders, archives and manifests.
//!
//! A folder is read in steps, and each notes what it decides in the [inventory]:
//!
//! ```text
//! walk → select by name → read each file → join frames → join sensors → label by pattern or folder
//! ```

mod classes;
pub(crate) mod files;
mod folder;
pub(crate) mod inventory;
mod join;
mod labels;
pub(crate) mod pattern;
mod select;
mod sensors;
mod sequences;
mod skeletons;
mod trials;
mod walk;

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dtw_lmnn_core::{Recording, Setting, Span, Step, Take, parse_number};
use rayon::prelude::*;

use crate::clock::behaviour;
use crate::error::Fault;
use crate::sheet::recognise::Context;
use crate::{Error, Format, Reader, formats, log::Log, names, packed, source::Source, text};
use files::Kind;
use inventory::{FileRole, Inventory};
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

impl<'a> Scan<'a> {
    /// What each path holds, or why it cannot be read at all; and what became of each file.
    pub(crate) fn run(
        reader: &'a Reader,
        paths: &[&Path],
        keeps_takes: bool,
    ) -> (Vec<Result<Scanned, Error>>, Inventory) {
        let (scan, log) = (Self { reader, skeletons: Skeletons::default(), keeps_takes }, Log::default());
        let source = |path| Source { path, reader, log: &log };
        let mut all: Vec<_> = paths.iter().map(|path| scan.path(source(path))).collect();

        let whole = source(Path::new(""));
        if let (Err(error), Some(Ok(last))) = (scan.skeletons.compare(whole), all.last_mut()) {
            last.push(Err(error));
        }
        let clocks = behaviour::find(whole, all.iter().flatten().flatten().flatten().map(Take::recording));
        for take in all.iter_mut().flatten().flatten().flatten().filter(|_| !clocks.is_empty()) {
            *take = take.clone().map(|recording| behaviour::set_aside(whole, recording, &clocks));
        }
        let is_complete = all.iter().all(|scanned| scanned.as_ref().is_ok_and(|takes| takes.iter().all(Result::is_ok)));
        (all, log.close(reader, is_complete))
    }

    fn path(&self, source: Source) -> Result<Scanned, Error> {
        if files::kind(source)? == Kind::Folder {
            return self.folder(source);
        }
        match load(source, Context::Alone) {
            Ok((Format::Manifest, bytes)) => trials::scan(self, source, &text::decode(&bytes)),
            loaded => Ok(flatten(self.each(vec![loaded], |loaded| self.file(source, loaded))?)),
        }
    }

    /// The takes of a file that is named by itself or in a manifest.
    fn file(&self, source: Source, loaded: Result<(Format, Vec<u8>), Error>) -> Result<Vec<Take>, Error> {
        let takes = loaded.and_then(|(format, bytes)| self.parse(source, format, &bytes));
        let takes = takes.and_then(|takes| tag(source, &[source.path], finish(source, takes)?));
        source.is(if takes.is_ok() { FileRole::Recordings } else { FileRole::Unreadable });
        takes
    }

    fn parse(&self, source: Source, format: Format, bytes: &[u8]) -> Result<Vec<Take>, Error> {
        let in_file = |fault: Fault| fault.in_file(source.path);
        let whole = |recordings: Vec<Recording>| recordings.into_iter().map(Take::new).collect();
        let mut takes: Vec<Take> = match format {
            Format::Amc if !bytes.is_empty() => whole(vec![self.skeletons.read_amc(source, &text::decode(bytes))?]),
            _ if labels::has_rows_of_samples(source, format) => whole(labels::read(source, format, bytes)?),
            _ => formats::parse(format, source, bytes).map_err(in_file)?,
        };
        if let (Format::Csv, [only]) = (format, &takes[..]) {
            let (frames, channels) = (only.recording().frames(), only.recording().channels());
            if channels[0].name() == "dim_0" && source.expects("dim_0") && source.expects_series(frames, channels.len())
            {
                takes = whole(labels::read(source, format, bytes)?);
            }
        }
        if format == Format::Ts && formats::ts::has_targets(&text::decode(bytes)) {
            let as_target = |one: Recording| {
                one.label().and_then(parse_number).into_iter().fold(one.clone(), Recording::with_target)
            };
            takes = takes.into_iter().map(|take| take.map(as_target)).collect();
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
    let bytes = files::read(source)?;
    Ok((Format::recognise(source, &bytes, context)?, bytes))
}

/// Applies the model's classes and the user's names to takes whose frames are all there.
fn finish(source: Source, mut takes: Vec<Take>) -> Result<Vec<Take>, Error> {
    for take in &mut takes {
        let classes = &source.reader.expected_classes;
        let is_foreign = |span: &Span| span.label.as_ref().is_some_and(|label| !classes.contains(label));
        if !classes.is_empty() && !take.spans().is_empty() && take.spans().iter().all(is_foreign) {
            source.warn("the labels on its rows are none of the model's classes, so it is not cut by them");
            *take = Take::new(take.recording().clone());
        }
        if let Some(named) = names::apply(source, take.recording()).map_err(|fault| fault.in_file(source.path))? {
            *take = take.clone().map(|_| named);
        }
    }
    let channels = takes.first().map_or(&[][..], |take| take.recording().channels());
    if let Some(garbled) = channels.iter().find(|channel| channel.name().contains(char::REPLACEMENT_CHARACTER)) {
        source.warn(format_args!("the name {} is not UTF-8 text", text::show(garbled.name())));
    }
    Ok(takes)
}

/// Applies the pattern to the first of a recording's `names` that it matches, or failing that to its archive.
fn tag(source: Source, names: &[impl AsRef<Path>], takes: Vec<Take>) -> Result<Vec<Take>, Error> {
    let Some(pattern) = &source.reader.pattern else { return Ok(takes) };
    source.uses(&[Setting::Pattern]);
    let archive = source.path.ancestors().skip(1).find(|outer| packed::is_archive(outer));
    let mut others = names[1..].iter().map(AsRef::as_ref).chain(archive);
    let tags =
        pattern.tags(names[0].as_ref()).or_else(|fault| others.find_map(|name| pattern.tags(name).ok()).ok_or(fault));
    let tags = tags.map_err(|fault| fault.in_file(source.path))?;
    Ok(takes.into_iter().map(|take| tags.apply_to_take(take)).collect())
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
