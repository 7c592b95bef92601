//! Reads the takes that a manifest lists, and marks its trials in them.

use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Labels, Recording, Span, Take};

use super::pattern::Tags;
use super::{Scan, Scanned, flatten, load, tag};
use crate::error::{Fault, Parsed, refuse};
use crate::formats::manifest::{self, Entry};
use crate::sheet::recognise::Context;
use crate::{Error, Reader, source::Source};

pub(super) fn scan(scan: &Scan, source: Source, text: &str) -> Result<Scanned, Error> {
    let entries = manifest::parse(source, text).map_err(|fault| fault.in_file(source.path))?;
    // The format and the columns that were named are the manifest's own. A folder that it lists is one take.
    let (label_column, group_column, join) = (None, None, source.reader.join.or(Some(true)));
    let reader = Reader { format: None, label_column, group_column, join, ..source.reader.clone() };

    // Each take is read once, however many trials it holds.
    let read_take = |rows: Vec<usize>| {
        let path = locate(source.path, &entries[rows[0]].path);
        let in_row = |row: usize, fault: Fault| fault.place(entries[row].place).in_file(source.path);
        let missing = || Err(in_row(rows[0], Fault::new(format!("there is no file {}", path.display()))));
        let takes = match read(scan, Source { path: &path, reader: &reader, ..source }).unwrap_or_else(missing) {
            Ok(takes) => takes,
            Err(error) => return vec![(rows[0], Err(error))],
        };
        let mark_rows = |rows: &[usize]| {
            let mark_one = |take: &Take| match rows {
                &[row] if (entries[row].first, entries[row].last) == (None, None) => {
                    Ok(Tags { label: entries[row].label.clone(), group: entries[row].group.clone() }
                        .apply_to_take(take.clone()))
                }
                _ => rows.iter().try_fold(Take::new(take.recording().clone()), |take, &row| {
                    mark(take, &entries[row]).map_err(|fault| in_row(row, fault))
                }),
            };
            let marked: Result<Vec<Take>, Error> = takes.iter().map(mark_one).collect();
            let cut = |takes: Vec<Take>| takes.into_iter().flat_map(Take::into_trials).map(Take::new).collect();
            (rows[0], if scan.keeps_takes { marked } else { marked.map(cut) })
        };
        rows.chunks(if scan.keeps_takes { rows.len() } else { 1 }).map(mark_rows).collect()
    };
    let takes = Labels::new(entries.iter().map(|entry| &entry.path)).members();
    let mut trials: Vec<_> = scan.each(takes, read_take)?.into_iter().flatten().collect();
    trials.sort_by_key(|&(row, _)| row);
    Ok(flatten(trials.into_iter().map(|(_, trials)| trials).collect()))
}

/// What a listed file or folder holds; `None` if there is no such thing.
fn read(scan: &Scan, source: Source) -> Option<Result<Vec<Take>, Error>> {
    if source.path.is_dir() {
        return Some(scan.folder(source).and_then(|takes| takes.into_iter().collect()));
    }
    source.path.is_file().then(|| tag(source, None, scan.parse(source, load(source, Context::Member)?)?))
}

/// Paths are relative to the manifest, and may have been written on Windows.
fn locate(manifest: &Path, listed: &str) -> PathBuf {
    let folder = manifest.parent().unwrap_or(Path::new(""));
    Some(folder.join(listed)).filter(|path| path.exists()).unwrap_or_else(|| folder.join(listed.replace('\\', "/")))
}

fn mark(take: Take, entry: &Entry) -> Parsed<Take> {
    let whole: &Recording = take.recording();
    let (first, last) = (entry.first.unwrap_or(1), entry.last.unwrap_or(whole.frames()));
    let name = match (entry.first, entry.last) {
        (None, None) => whole.name().into(),
        (_, Some(_)) if first > last => refuse!("the first frame, {first}, comes after the last, {last}"),
        _ => format!("{}:{first}-{last}", whole.name()),
    };
    let mut span = Span::new(name, first - 1..last);
    (span.label, span.group) = (entry.label.clone(), entry.group.clone());
    Ok(take.with_span(span)?)
}
