//! Everything that touches the file system: single files, folders and manifests.

mod folder;
mod labels;
pub(crate) mod pattern;
mod skeletons;
mod trials;

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dtw_lmnn_core::{Recording, Setting, Step, hint};
use rayon::prelude::*;

use crate::sheet::recognise::Context;
use crate::{Error, Format, Reader, formats, source::Source, text};
use skeletons::Skeletons;

/// The recordings of a collection in order, with an error in the place of each unreadable file.
pub(crate) type Scanned = Vec<Result<Recording, Error>>;

/// One pass over a file or folder.
pub(crate) struct Scan<'a> {
    reader: &'a Reader,
    skeletons: Skeletons,
}

impl<'a> Scan<'a> {
    fn new(reader: &'a Reader) -> Self {
        Self { reader, skeletons: Skeletons::default() }
    }

    pub(crate) fn run(reader: &'a Reader, path: &Path) -> Result<Scanned, Error> {
        let (scan, source) = (Self::new(reader), Source { path, reader });
        if fs::metadata(path).map_err(Error::io(path))?.is_dir() {
            return scan.folder(source);
        }
        match load(source, Context::Alone) {
            Ok((Format::Manifest, bytes)) => trials::scan(source, &text::decode(&bytes)),
            loaded => Ok(flatten(scan.each(vec![loaded], |loaded| scan.parse(source, loaded?))?)),
        }
    }

    fn folder(&self, folder: Source) -> Result<Scanned, Error> {
        let overruled = AtomicBool::new(false);
        let read = |found: Result<folder::Found, Error>| {
            let folder::Found { path, class } = found?;
            let source = Source { path: &path, ..folder };
            let loaded = load(source, Context::Member)?;
            if loaded.0 == Format::Manifest {
                source.warn("passed over, as it is a manifest; to use it, name it in place of the folder");
                return Ok(Vec::new());
            }
            let classify = |recording: Recording| match (&class, recording.label()) {
                (Some(class), None) => recording.with_label(class),
                _ => recording,
            };
            let recordings = self.parse(source, loaded)?;
            if let ([only], Some(class), None, None) =
                (&recordings[..], &class, &self.reader.pattern, &self.reader.label_column)
            {
                overruled.fetch_or(only.label().is_some_and(|own| own != class), Relaxed);
            }
            Ok(recordings.into_iter().map(classify).collect())
        };
        let scanned = flatten(self.each(folder::list(folder)?, read)?);
        if overruled.into_inner() {
            folder.advise(
                "its files have labels of their own, which are used",
                hint!["for their folders', give ", Setting::Pattern.to("'{label}/*'")],
            );
        }
        if scanned.is_empty() { Err(Error::NoRecordings { path: folder.path.into() }) } else { Ok(scanned) }
    }

    fn parse(&self, source: Source, (format, bytes): (Format, Vec<u8>)) -> Result<Vec<Recording>, Error> {
        let tags = self.reader.pattern.as_ref().map(|pattern| pattern.tags(source.path)).transpose();
        let tags = tags.map_err(|fault| fault.in_file(source.path))?.unwrap_or_default();
        let recordings = match format {
            Format::Amc if !bytes.is_empty() => vec![self.skeletons.read_amc(source, &text::decode(&bytes))?],
            Format::Npy => labels::read_npy(source, &bytes)?,
            _ => formats::parse(format, source, &bytes).map_err(|fault| fault.in_file(source.path))?,
        };
        let channels = recordings.first().map_or(&[][..], Recording::channels);
        if let Some(garbled) = channels.iter().find(|channel| channel.name().contains(char::REPLACEMENT_CHARACTER)) {
            source.warn(format_args!("the name {} is not UTF-8 text", text::show(garbled.name())));
        }
        Ok(recordings.into_iter().map(|recording| tags.apply(recording)).collect())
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
    let bytes = fs::read(source.path).map_err(Error::io(source.path))?;
    Ok((Format::recognise(source, &bytes, context)?, bytes))
}

fn flatten(files: Vec<Result<Vec<Recording>, Error>>) -> Scanned {
    let mut scanned = Vec::new();
    for file in files {
        match file {
            Ok(recordings) => scanned.extend(recordings.into_iter().map(Ok)),
            Err(error) => scanned.push(Err(error)),
        }
    }
    scanned
}
