//! Finds the recordings in a folder, and their classes.

use std::fs;
use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Setting, hint};

use crate::format::has_extension;
use crate::{Error, Format, source::Source, text};

/// A file found in a folder.
pub(super) struct Found {
    pub(super) path: PathBuf,
    /// The subfolder that it lies in.
    pub(super) class: Option<String>,
}

/// The files to read, sorted by path. A subfolder that cannot be listed is an error in its place.
pub(super) fn list(folder: Source) -> Result<Vec<Result<Found, Error>>, Error> {
    let mut paths = Vec::new();
    walk(folder.path, &mut Vec::new(), &mut paths)?;

    let wanted = folder.reader.format.map(|format| if format.is_tabular() { Format::Csv } else { format });
    let is_wanted = |path: &PathBuf| Format::from_extension(path).is_some_and(|own| wanted.is_none_or(|w| w == own));
    let by_extension = wanted.is_none() || paths.iter().flatten().any(is_wanted);
    let has_odd_extension = |path: &PathBuf| Format::from_extension(path).is_none() && !has_extension(path, "asf");
    let keep = |path: &PathBuf| !is_note(path) && if by_extension { is_wanted(path) } else { has_odd_extension(path) };
    paths.retain(|path| path.as_ref().map_or(true, keep));

    let depth = |path: &PathBuf| path.strip_prefix(folder.path).map_or(0, |inner| inner.iter().count());
    let deepest = paths.iter().flatten().map(depth).max().unwrap_or(0);
    if deepest > 2 && folder.reader.pattern.is_none() {
        folder.advise(
            "its subfolders have subfolders, and the top ones are taken as the classes",
            hint!["see ", Setting::Pattern],
        );
    }
    // A table beside the class folders describes the data, as a list of subjects does.
    let is_aside =
        |path: &PathBuf| deepest > 1 && depth(path) == 1 && Format::from_extension(path) == Some(Format::Csv);
    for path in paths.extract_if(.., |path| path.as_ref().is_ok_and(is_aside)).flatten() {
        Source { path: &path, ..folder }.warn("passed over, as it is a table outside the class folders");
    }

    let found = |path: PathBuf| {
        let class = path.parent().and_then(|parent| parent.strip_prefix(folder.path).ok()?.iter().next());
        Found { class: class.map(|class| text::composed(&class.to_string_lossy())), path }
    };
    Ok(paths.into_iter().map(|path| path.map(found)).collect())
}

/// Appends every visible file under `folder`. Links are followed, except those that lead back up.
fn walk(folder: &Path, above: &mut Vec<PathBuf>, files: &mut Vec<Result<PathBuf, Error>>) -> Result<(), Error> {
    let real = folder.canonicalize().map_err(Error::io(folder))?;
    if above.iter().any(|outer| outer.starts_with(&real)) {
        return Ok(());
    }
    let entries = visible_entries(folder).map_err(Error::io(folder))?;
    above.push(real);
    for path in entries {
        if !path.is_dir() {
            files.push(Ok(path));
        } else if let Err(error) = walk(&path, above, files) {
            files.push(Err(error));
        }
    }
    above.pop();
    Ok(())
}

/// A folder's entries in order, without hidden files, Office's lock files, and what systems and archivers leave.
pub(super) fn visible_entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    const SYSTEM: [&str; 6] = ["__macosx", "__pycache__", "$recycle.bin", "@eadir", "thumbs.db", "desktop.ini"];
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if !(name.starts_with('.') || name.starts_with("~$") || SYSTEM.contains(&name.as_str())) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// The file's name in lower case, without its extension.
pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the name says that the file is about the data. A motion file is never a note.
fn is_note(path: &Path) -> bool {
    const NOTES: [&str; 7] = ["readme", "notes", "license", "licence", "changelog", "metadata", "labels"];
    let (stem, format) = (stem(path), Format::from_extension(path));
    let is_array_of_labels = format == Some(Format::Npy) && ["y", "y_train", "y_test"].contains(&stem.as_str());
    let named_so = NOTES.contains(&stem.as_str()) || stem.ends_with("_labels") || stem.ends_with(".labels");
    let named_so = named_so || is_array_of_labels;
    named_so && matches!(format, None | Some(Format::Csv | Format::Npy)) || has_extension(path, "md")
}
