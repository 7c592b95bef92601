//! Decides from their names which of a folder's files are read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::inventory::Reason;
use super::walk::Found;
use crate::sheet::roles::is_one_of;
use crate::{Error, Format, packed, source::Source};

/// A file to read, or a subfolder that could not be listed.
pub(super) struct Selected {
    pub(super) path: Result<PathBuf, Error>,
    /// If it may be about the data and not part of it: why it is skipped, unless it has the recordings' channels.
    pub(super) doubt: Option<Reason>,
}

struct Candidate {
    path: PathBuf,
    extension: String,
    format: Option<Format>,
    is_at_top: bool,
    doubt: Option<Reason>,
    skipped: Option<Reason>,
}

/// Keeps the order, and notes why each of the other files is skipped.
pub(super) fn select(root: Source, found: Found) -> Vec<Selected> {
    let describe = |path: PathBuf| {
        let (extension, is_at_top) = (packed::extension(&path), depth(root.path, &path) < 2);
        let format = Format::from_extension(&path).or(is_one_of(&extension, "txt").then_some(Format::Csv));
        Candidate { path, extension, format, is_at_top, doubt: None, skipped: None }
    };
    let mut found: Vec<Result<Candidate, Error>> = found.into_iter().map(|path| path.map(describe)).collect();
    let mut files: Vec<&mut Candidate> = found.iter_mut().flatten().collect();
    for rule in [by_format, by_kind, by_place] {
        rule(root, &mut files);
        files.retain(|file| file.skipped.is_none());
    }
    let keep = |file: Result<Candidate, Error>| match file {
        Ok(Candidate { path, skipped: Some(reason), .. }) => {
            root.at(&path).skip(reason);
            None
        }
        Ok(Candidate { path, doubt, .. }) => Some(Selected { path: Ok(path), doubt }),
        Err(error) => Some(Selected { path: Err(error), doubt: None }),
    };
    found.into_iter().filter_map(keep).collect()
}

/// A format that is asked for picks the files with its extension, or if there are none, those with an unknown one.
fn by_format(root: Source, files: &mut [&mut Candidate]) {
    let wanted = root.reader.format.map(|format| if format.is_tabular() { Format::Csv } else { format });
    let by_extension = wanted.is_none() || files.iter().any(|file| file.format == wanted && !is_note(&file.path));
    let has_markers =
        wanted.is_none() && files.iter().any(|file| matches!(file.format, Some(Format::C3d | Format::Trc)));
    for file in files {
        let is_odd = (file.format.is_none() || file.extension == "txt") && file.extension != "asf";
        file.skipped = match file.format {
            // It is an archive that could not be opened, which reading it reports.
            None if file.extension == "zip" => None,
            // `s7_with_labels.csv` may be a recording after all.
            Some(Format::Csv)
                if is_note(&file.path) && packed::stem(&file.path).ends_with("_labels") && by_extension =>
            {
                file.doubt = Some(Reason::Note);
                wanted.is_some_and(|wanted| wanted != Format::Csv).then_some(Reason::Note)
            }
            _ if is_note(&file.path) => Some(Reason::Note),
            _ if !by_extension && is_odd => None,
            None => Some(Reason::UnknownFormat),
            own if wanted.is_some() && own != wanted => Some(Reason::OtherFormat),
            Some(Format::Mot) if has_markers => Some(Reason::Derived),
            Some(_) => None,
        };
    }
}

/// Some kinds of file hold notes and settings as often as recordings. They are the data if they far outnumber the
/// other files, and are else in doubt.
fn by_kind(_: Source, files: &mut [&mut Candidate]) {
    let may_be_notes = |file: &Candidate| match file.extension.as_str() {
        "xlsx" => file.is_at_top,
        extension => ["txt", "mat", "json"].contains(&extension),
    };
    let mut counts: HashMap<Option<String>, usize> = HashMap::new();
    for file in files.iter().filter(|file| file.doubt.is_none()) {
        *counts.entry(may_be_notes(file).then(|| file.extension.clone())).or_default() += 1;
    }
    let sure = counts.remove(&None).unwrap_or(0);
    if counts.is_empty() {
        return;
    }
    let most = counts.values().copied().max().unwrap_or(0);
    let is_data = |file: &Candidate| {
        let count = counts.get(&Some(file.extension.clone())).copied().unwrap_or(0);
        !may_be_notes(file) || count > 2 * sure && count == most
    };
    let name = |file: &Candidate| file.path.with_file_name(packed::stem(&file.path));
    let names: HashSet<PathBuf> = files.iter().filter(|file| is_data(file)).map(|file| name(file)).collect();
    for file in files.iter_mut().filter(|file| file.doubt.is_none() && !is_data(file)) {
        file.doubt = Some(Reason::Unlike);
        file.skipped = names.contains(&name(file)).then_some(Reason::Twin);
    }
}

/// A table beside the class folders describes the data, as a list of subjects does. But if the pattern finds more
/// labels at the top than there are files below, it is the subfolders that hold something else.
fn by_place(root: Source, files: &mut [&mut Candidate]) {
    let is_labelled = |path: &Path| {
        root.reader.pattern.as_ref().is_some_and(|pattern| pattern.tags(path).is_ok_and(|tags| tags.label.is_some()))
    };
    let sure = || files.iter().filter(|file| file.doubt.is_none());
    let below = sure().filter(|file| !file.is_at_top).count();
    let is_flat = below == 0 || sure().filter(|file| file.is_at_top && is_labelled(&file.path)).count() >= below;
    for file in files.iter_mut().filter(|file| file.is_at_top != is_flat) {
        if matches!(file.format, Some(Format::Csv | Format::Mat | Format::Json)) {
            let reason = if is_flat { Reason::OutsidePattern } else { Reason::OutsideClasses };
            file.skipped = Some(if file.doubt == Some(Reason::Note) { Reason::Note } else { reason });
        }
    }
}

/// 1 for what lies directly in the folder.
pub(super) fn depth(folder: &Path, path: &Path) -> usize {
    path.strip_prefix(folder).map_or(0, |inner| inner.iter().count())
}

/// Whether the name says that the file is about the data. A motion file is never a note.
pub(super) fn is_note(path: &Path) -> bool {
    const NOTES: [&str; 9] =
        ["annotation", "annotations", "readme", "notes", "license", "licence", "changelog", "metadata", "labels"];
    let (stem, format) = (packed::stem(path).to_lowercase(), Format::from_extension(path));
    let is_array_of_labels = format == Some(Format::Npy) && ["y", "y_train", "y_test"].contains(&stem.as_str());
    let named_so = NOTES.contains(&stem.as_str()) || stem.ends_with("_labels") || stem.ends_with(".labels");
    let named_so = named_so || is_array_of_labels || stem.starts_with("metadata ");
    let may_be = matches!(format, None | Some(Format::Csv | Format::Npy | Format::Mat | Format::Json));
    named_so && may_be || ["md", "labels"].contains(&packed::extension(path).as_str())
}
