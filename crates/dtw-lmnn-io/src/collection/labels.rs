//! Finds and reads the labels of a NumPy array.

use std::fs;
use std::path::{Path, PathBuf};

use dtw_lmnn_core::Recording;

use super::pattern::Tags;
use crate::error::{Fault, Parsed};
use crate::formats::npy::{self, Array};
use crate::sheet::roles::{Role, is_one_of};
use crate::sheet::{Row, Sheet};
use crate::{Error, source::Source, text};

pub(super) fn read_npy(source: Source, bytes: &[u8]) -> Result<Vec<Recording>, Error> {
    let in_array = |fault: Fault| fault.in_file(source.path);
    let array = Array::parse(bytes).map_err(in_array)?;
    let samples = if array.shape.len() > 1 { array.shape[0] } else { 1 };
    let miscount = |path: &Path, found| format!("it has {samples} samples, and {} has {found} labels", path.display());

    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
    let twin = stem.strip_prefix(['X', 'x']).filter(|rest| !rest.starts_with(char::is_alphabetic));
    let own_names = [format!("{stem}_labels"), format!("{stem}.labels")].into_iter();
    let own_names = own_names.chain(twin.map(|rest| format!("y{rest}")));
    let own = source.reader.labels_file.clone().or_else(|| beside(source.path, own_names));
    let tags = match (own, beside(source.path, ["labels".into()]).filter(|_| samples > 1)) {
        (Some(path), _) => match read(&path, samples)? {
            tags if tags.len() == samples => tags,
            tags => return Err(in_array(Fault::new(miscount(&path, tags.len())))),
        },
        // A file named just `labels` may belong to another array.
        (None, Some(path)) => match read(&path, samples)? {
            tags if tags.len() == samples => tags,
            tags => {
                source.warn(format_args!("{}, so it is read without", miscount(&path, tags.len())));
                Vec::new()
            }
        },
        (None, None) => Vec::new(),
    };
    let recordings = array.recordings(source, !tags.is_empty()).map_err(in_array)?;
    let tags = tags.into_iter().chain(std::iter::repeat(Tags::default()));
    Ok(recordings.into_iter().zip(tags).map(|(recording, tags)| tags.apply(recording)).collect())
}

fn beside(array: &Path, stems: impl IntoIterator<Item = String>) -> Option<PathBuf> {
    let names =
        stems.into_iter().flat_map(|stem| [".txt", ".csv", ".tsv", ".npy", ""].map(|end| format!("{stem}{end}")));
    names.map(|name| array.with_file_name(name)).find(|path| path != array && path.is_file())
}

fn read(path: &Path, samples: usize) -> Result<Vec<Tags>, Error> {
    let bytes = fs::read(path).map_err(Error::io(path))?;
    let tags = if bytes.starts_with(npy::MAGIC) {
        let labels = Array::parse(&bytes).and_then(|array| array.labels());
        labels.map(|labels| labels.into_iter().map(|label| Tags { label: Some(label), group: None }).collect())
    } else {
        parse_text(&text::decode(&bytes), samples)
    };
    tags.map_err(|fault| fault.in_file(path))
}

/// A label on each line, which a group may follow. A header may name the columns.
fn parse_text(text: &str, samples: usize) -> Parsed<Vec<Tags>> {
    let sheet = Sheet::of_names(text);
    let rows: Vec<Row> = sheet.rows().owned().collect();
    let is_label = |cell: &str| Role::of(cell) == Some(Role::Label) || is_one_of(cell, "y");
    let header = rows.len().checked_sub(samples + 1).filter(|&at| rows[at].cells().any(is_label));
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
