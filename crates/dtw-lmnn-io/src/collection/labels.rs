//! Files with a sample in each row and no labels of their own, and the files that hold their labels.

use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Recording, Setting};

use super::pattern::Tags;
use crate::error::{Fault, Parsed};
use crate::formats::npy::{self, Array};
use crate::formats::{npz, ucr};
use crate::sheet::roles::{Role, is_one_of};
use crate::sheet::{Row, Sheet};
use crate::{Error, Format, packed, source::Source, text};

pub(super) fn has_rows_of_samples(source: Source, format: Format) -> bool {
    let has_labels = source.reader.labels_file.is_some();
    format == Format::Npy
        || format == Format::Npz && has_labels
        || format == Format::Csv && (has_labels || source.reader.series_rows)
}

pub(super) fn read(source: Source, format: Format, bytes: &[u8]) -> Result<Vec<Recording>, Error> {
    let in_file = |fault: Fault| fault.in_file(source.path);
    source.uses(&[Setting::Labels]);
    match (format, &source.reader.labels_file) {
        (Format::Npy, _) => {
            let array = Array::parse(bytes).map_err(in_file)?;
            array.recordings(source, &tags_for(source, array.samples())?).map_err(in_file)
        }
        (Format::Npz, Some(labels)) => {
            npz::parse(source, bytes, Some(read_tags(source, labels, None)?)).map_err(in_file)
        }
        _ => {
            source.uses(&[Setting::SeriesRows]);
            let series = ucr::parse(source, &text::decode(bytes), false).map_err(in_file)?;
            Ok(Tags::apply_each(&tags_for(source, series.len())?, series))
        }
    }
}

/// One for each sample, from the file that was named or one beside the data; or none.
fn tags_for(source: Source, samples: usize) -> Result<Vec<Tags>, Error> {
    let stem = packed::stem(source.path);
    let twin = stem.strip_prefix(['X', 'x']).filter(|rest| !rest.starts_with(char::is_alphabetic));
    let own_names = [format!("{stem}_labels"), format!("{stem}.labels")].into_iter();
    let own_names = own_names.chain(twin.map(|rest| format!("y{rest}")));
    let own = source.reader.labels_file.clone().or_else(|| beside(source.path, own_names));
    let shared = || beside(source.path, ["labels".into()]).filter(|_| samples > 1);
    let Some(path) = own.clone().or_else(shared) else { return Ok(Vec::new()) };

    let tags = read_tags(source, &path, Some(samples))?;
    let miscount = format!("it has {samples} samples, and {} has {} labels", path.display(), tags.len());
    match own {
        _ if tags.len() == samples => Ok(tags),
        Some(_) => Err(Fault::new(miscount).in_file(source.path)),
        // A file named just `labels` may belong to another array.
        None => {
            source.warn(format_args!("{miscount}, so it is read without"));
            Ok(Vec::new())
        }
    }
}

fn beside(array: &Path, stems: impl IntoIterator<Item = String>) -> Option<PathBuf> {
    let names =
        stems.into_iter().flat_map(|stem| [".txt", ".csv", ".tsv", ".npy", ""].map(|end| format!("{stem}{end}")));
    names.map(|name| array.with_file_name(name)).find(|path| path != array && path.is_file())
}

fn read_tags(source: Source, path: &Path, samples: Option<usize>) -> Result<Vec<Tags>, Error> {
    let bytes = source.reader.bytes_of(path)?;
    let tags = if bytes.starts_with(npy::MAGIC) {
        let labels = Array::parse(&bytes).and_then(|array| array.labels());
        labels.map(|labels| labels.into_iter().map(|label| Tags { label: Some(label), group: None }).collect())
    } else {
        parse_text(&text::decode(&bytes), samples)
    };
    tags.map_err(|fault| fault.in_file(path))
}

/// A label on each line, which a group may follow. A header may name the columns.
fn parse_text(text: &str, samples: Option<usize>) -> Parsed<Vec<Tags>> {
    let sheet = Sheet::of_names(text);
    let rows: Vec<Row> = sheet.rows().owned().collect();
    let is_label = |cell: &str| Role::of(cell) == Some(Role::Label) || is_one_of(cell, "y");
    let header = samples.map_or(Some(0), |samples| rows.len().checked_sub(samples + 1));
    let header = header.filter(|&at| rows.get(at).is_some_and(|row| row.cells().any(is_label)));
    let (label, group) = header.map_or((Some(0), Some(1)), |at| {
        (rows[at].cells().position(is_label), rows[at].cells().position(|cell| Role::of(cell) == Some(Role::Group)))
    });
    let tags = |row: &Row| {
        let tag = |column: Option<usize>| {
            let cell = column.map(|at| row.cell(at)).filter(|cell| !cell.is_empty());
            cell.map(text::tag).transpose().map_err(sheet.at(row))
        };
        Ok(Tags { label: tag(label)?, group: tag(group)? })
    };
    rows[header.map_or(0, |at| at + 1)..].iter().map(tags).collect()
}
