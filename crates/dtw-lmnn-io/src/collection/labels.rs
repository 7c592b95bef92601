//! Files with a sample in each row and no labels of their own, and the files that hold their labels.

use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Recording, Setting};

use super::files::{self, Kind};
use super::inventory::FileRole;
use super::pattern::Tags;
use crate::error::{Fault, Parsed};
use crate::formats::arrays::{axes, npy, npz};
use crate::formats::{containers, ucr};
use crate::sheet::roles::{Role, is_one_of};
use crate::sheet::{Row, Sheet};
use crate::{Error, Format, packed, source::Source, text};

pub(super) fn has_rows_of_samples(source: Source, format: Format) -> bool {
    let has_labels = source.reader.labels_file.is_some();
    match format {
        Format::Npy => true,
        Format::Npz | Format::Mat => has_labels,
        _ => format == Format::Csv && (has_labels || source.reader.series_rows),
    }
}

pub(super) fn read(source: Source, format: Format, bytes: &[u8]) -> Result<Vec<Recording>, Error> {
    let in_file = |fault: Fault| fault.in_file(source.path);
    source.uses(&[Setting::Labels]);
    match (format, &source.reader.labels_file) {
        (Format::Npy, _) => {
            let array = npy::parse(bytes).map_err(in_file)?;
            axes::recordings(source, &array, &tags_for(source, array.samples())?).map_err(in_file)
        }
        (Format::Npz | Format::Mat, Some(labels)) => {
            let parse = if format == Format::Npz { npz::parse } else { containers::mat::parse };
            parse(source, bytes, &read_tags(source.at(labels), None)?).map_err(in_file)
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
    let own = source.reader.labels_file.clone().or_else(|| own_labels(source));
    let shared = || (samples > 1).then(|| beside(source, ["labels".into()])).flatten();
    let Some(path) = own.clone().or_else(shared) else { return Ok(Vec::new()) };

    let tags = read_tags(source.at(&path), Some(samples))?;
    let miscount = || format!("it has {samples} samples, and {} has {} labels", path.display(), tags.len());
    match own {
        Some(_) if tags.len() != samples => return Err(Fault::new(miscount()).in_file(source.path)),
        Some(_) => return Ok(tags),
        // A file named just `labels` may belong to another array.
        None if tags.len() != samples => source.warn(format_args!("{}, so it is read without", miscount())),
        None => match rival(source, samples) {
            None => return Ok(tags),
            Some(rival) => source.warn(format_args!(
                "it is read without {}, which fits {} as well; if they are its labels, copy them to {}_labels.{}",
                path.display(),
                rival.display(),
                packed::stem(source.path),
                packed::extension(&path)
            )),
        },
    }
    Ok(Vec::new())
}

/// The file of labels that is named after an array.
fn own_labels(array: Source) -> Option<PathBuf> {
    let stem = packed::stem(array.path);
    let twin = stem.strip_prefix(['X', 'x']).filter(|rest| !rest.starts_with(char::is_alphabetic));
    let names = [format!("{stem}_labels"), format!("{stem}.labels")];
    beside(array, names.into_iter().chain(twin.map(|rest| format!("y{rest}"))))
}

fn beside(array: Source, stems: impl IntoIterator<Item = String>) -> Option<PathBuf> {
    let names =
        stems.into_iter().flat_map(|stem| [".txt", ".csv", ".tsv", ".npy", ""].map(|end| format!("{stem}{end}")));
    let is_file = |path: &PathBuf| files::kind(array.at(path)).is_ok_and(|kind| kind == Kind::File);
    names.map(|name| array.path.with_file_name(name)).find(|path| path != array.path && is_file(path))
}

/// Another file beside this one, of its kind and with as many samples, that has no labels of its own.
fn rival(array: Source, samples: usize) -> Option<PathBuf> {
    let folder = array.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let fits = |other: Source| {
        let bytes = files::read(other).ok()?;
        let rows = || Some(ucr::parse(other, &text::decode(&bytes), false).ok()?.len());
        let count = npy::parse(&bytes).map_or_else(|_| rows(), |array| Some(array.samples()));
        (count == Some(samples) && own_labels(other).is_none()).then_some(())
    };
    let is_like = |(path, kind): &(PathBuf, Kind)| {
        let is_other = path.file_name() != array.path.file_name() && !super::select::is_note(path);
        *kind == Kind::File && is_other && packed::extension(path) == packed::extension(array.path)
    };
    let log = &array.log.scratch();
    let others = files::list(array.at(folder)).ok()?.into_iter().filter(is_like);
    others.map(|(path, _)| path).find(|path| fits(Source { path, log, ..array }).is_some())
}

fn read_tags(file: Source, samples: Option<usize>) -> Result<Vec<Tags>, Error> {
    let bytes = files::read(file)?;
    file.is(FileRole::Labels);
    let tags = if bytes.starts_with(npy::MAGIC) {
        let labels = npy::parse(&bytes).and_then(|array| array.labels());
        labels.map(|labels| labels.into_iter().map(|label| Tags { label: Some(label), group: None }).collect())
    } else {
        parse_text(&text::decode(&bytes), samples)
    };
    tags.map_err(|fault| fault.in_file(file.path))
}

/// The label of each file that an `info.labels` from Edge Impulse lists.
pub(super) fn exported(info: Source) -> Result<Vec<(PathBuf, String)>, Error> {
    let labels = containers::edge_impulse_labels(&files::read(info)?).map_err(|fault| fault.in_file(info.path))?;
    info.is(FileRole::Labels);
    Ok(labels.into_iter().map(|(path, label)| (info.path.with_file_name(path), label)).collect())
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
