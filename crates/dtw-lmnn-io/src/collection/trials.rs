//! Reads the takes that a manifest lists, and marks its trials in them.

use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Labels, Recording, Span, Take};

use super::files::{self, Kind};
use super::inventory::FileRole;
use super::pattern::Tags;
use super::{Scan, Scanned, flatten, load};
use crate::error::{Fault, Parsed, refuse};
use crate::formats::manifest::{self, Entry};
use crate::sheet::recognise::Context;
use crate::{Error, Reader, source::Source};

pub(super) fn scan(scan: &Scan, source: Source, text: &str) -> Result<Scanned, Error> {
    let entries = manifest::parse(source, text).map_err(|fault| fault.in_file(source.path))?;
    source.is(FileRole::Manifest);
    // The format and the columns that were named are the manifest's own. A folder that it lists is one take.
    let (label_column, group_column, join) = (None, None, source.reader.join.or(Some(true)));
    let reader = Reader { format: None, label_column, group_column, join, ..source.reader.clone() };

    // Each take is read once, however many trials it holds.
    let read_take = |rows: Vec<usize>| {
        let (path, kind) = locate(source, &entries[rows[0]].path);
        let in_row = |row: usize, fault: Fault| fault.place(entries[row].place).in_file(source.path);
        let listed = Source { path: &path, reader: &reader, ..source };
        let takes = match kind {
            Ok(Kind::Folder) => scan.folder(listed).and_then(|takes| takes.into_iter().collect()),
            Ok(Kind::File) => scan.file(listed, load(listed, Context::Member)),
            Err(error @ Error::Invalid { .. }) => Err(error),
            _ => Err(in_row(rows[0], Fault::new(format!("there is no file {}", path.display())))),
        };
        let takes = match takes {
            Ok(takes) => takes,
            Err(error) => return vec![(rows[0], Err(error))],
        };
        let mark_rows = |rows: &[usize]| {
            let mark_one = |take: &Take| match rows {
                &[row] if (entries[row].first, entries[row].last) == (None, None) => {
                    let Entry { label, group, attributes, .. } = &entries[row];
                    let note = |whole: Recording, (name, value): &(String, String)| whole.with_attribute(name, value);
                    let take = take.clone().map(|whole| attributes.iter().fold(whole, note));
                    Ok(Tags { label: label.clone(), group: group.clone() }.apply_to_take(take))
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

/// Paths are relative to the manifest, and may have been written on Windows.
fn locate(manifest: Source, listed: &str) -> (PathBuf, Result<Kind, Error>) {
    let find = |listed: &str| {
        let path = manifest.path.parent().unwrap_or(Path::new("")).join(listed);
        let kind = files::kind(manifest.at(&path));
        (path, kind)
    };
    Some(find(listed)).filter(|(_, kind)| kind.is_ok()).unwrap_or_else(|| find(&listed.replace('\\', "/")))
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
    span.attributes.clone_from(&entry.attributes);
    Ok(take.with_span(span)?)
}
