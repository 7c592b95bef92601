//! Reads the files that a manifest lists, and cuts its trials from them.

use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Labels, Recording};

use super::{Scan, Scanned, flatten, load};
use crate::error::{Fault, Parsed, refuse};
use crate::formats::manifest::{self, Entry};
use crate::sheet::recognise::Context;
use crate::{Error, Reader, frames, source::Source};

pub(super) fn scan(source: Source, text: &str) -> Result<Scanned, Error> {
    let entries = manifest::parse(source, text).map_err(|fault| fault.in_file(source.path))?;
    // The format and the columns that were named are the manifest's own.
    let reader = Reader { format: None, label_column: None, group_column: None, ..source.reader.clone() };
    let scan = Scan::new(&reader);

    // Each take is read once, however many trials it holds, and is dropped once they are cut.
    let takes = Labels::new(entries.iter().map(|entry| &entry.path)).members();
    let read_take = |rows: Vec<usize>| {
        let path = locate(source.path, &entries[rows[0]].path);
        let file = Source { path: &path, reader: &reader };
        let read = || scan.parse(file, load(file, Context::Member)?);
        let take = if path.is_file() { read().map_err(Some) } else { Err(None) };
        let in_row = |row: usize, fault: Fault| fault.place(entries[row].place).in_file(source.path);
        match take {
            Ok(take) => {
                let trials = |row: usize| take.iter().map(|take| cut(take, &entries[row])).collect::<Parsed<_>>();
                rows.into_iter().map(|row| (row, trials(row).map_err(|fault| in_row(row, fault)))).collect()
            }
            Err(error) => {
                let missing = || in_row(rows[0], Fault::new(format!("there is no file {}", path.display())));
                vec![(rows[0], Err(error.unwrap_or_else(missing)))]
            }
        }
    };
    let mut trials: Vec<_> = scan.each(takes, read_take)?.into_iter().flatten().collect();
    trials.sort_by_key(|&(row, _)| row);
    Ok(flatten(trials.into_iter().map(|(_, trials)| trials).collect()))
}

/// Paths are relative to the manifest, and may have been written on Windows.
fn locate(manifest: &Path, listed: &str) -> PathBuf {
    let folder = manifest.parent().unwrap_or(Path::new(""));
    Some(folder.join(listed)).filter(|path| path.exists()).unwrap_or_else(|| folder.join(listed.replace('\\', "/")))
}

fn cut(take: &Recording, entry: &Entry) -> Parsed<Recording> {
    let (first, last) = (entry.first.unwrap_or(1), entry.last.unwrap_or(take.frames()));
    let trial = match (entry.first, entry.last) {
        (None, None) => take.clone(),
        (_, Some(_)) if first > last => refuse!("the first frame, {first}, comes after the last, {last}"),
        _ => take.cut(first - 1..last)?.with_name(format!("{}:{first}-{last}", take.name())),
    };
    Ok(frames::tagged(trial, entry.label.as_deref(), entry.group.as_deref()))
}
