//! Everything that touches the file system: single files, folders and manifests.

mod folder;
pub(crate) mod pattern;
mod skeletons;

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dtw_lmnn_core::{Recording, Step};
use rayon::prelude::*;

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
    pub(crate) fn run(reader: &'a Reader, path: &Path) -> Result<Scanned, Error> {
        let scan = Self { reader, skeletons: Skeletons::default() };
        if fs::metadata(path).map_err(Error::io(path))?.is_dir() {
            return scan.folder(path);
        }
        Ok(flatten(scan.each(vec![path], |path| scan.file(path))?))
    }

    fn folder(&self, path: &Path) -> Result<Scanned, Error> {
        let files = folder::list(Source { path, reader: self.reader })?;
        let scanned = flatten(self.each(files, |found| {
            let found = found?;
            let classify = |recording: Recording| match (&found.class, recording.label()) {
                (Some(class), None) => recording.with_label(class),
                _ => recording,
            };
            Ok(self.file(&found.path)?.into_iter().map(classify).collect())
        })?);
        if scanned.is_empty() { Err(Error::NoRecordings { path: path.into() }) } else { Ok(scanned) }
    }

    fn file(&self, path: &Path) -> Result<Vec<Recording>, Error> {
        let source = Source { path, reader: self.reader };
        let tags = self.reader.pattern.as_ref().map(|pattern| pattern.tags(path)).transpose();
        let tags = tags.map_err(|fault| fault.in_file(path))?.unwrap_or_default();
        let bytes = fs::read(path).map_err(Error::io(path))?;
        let recordings = match self.reader.recognise(path, &bytes)? {
            Format::Amc => vec![self.skeletons.read_amc(source, &text::decode(&bytes))?],
            format => formats::parse(format, source, &bytes).map_err(|fault| fault.in_file(path))?,
        };
        let tag = |recording| {
            let recording = tags.label.iter().fold(recording, Recording::with_label);
            tags.group.iter().fold(recording, Recording::with_group)
        };
        Ok(recordings.into_iter().map(tag).collect())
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
