//! Finds the recordings in a folder, and their classes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Setting, hint};

use crate::error::Parsed;
use crate::{Error, Format, packed, source::Source, text};

/// The files to read, sorted by path. A subfolder that cannot be listed is an error in its place.
pub(super) fn list(folder: Source) -> Result<Vec<Result<PathBuf, Error>>, Error> {
    let mut paths = Vec::new();
    walk(folder.path, &mut Vec::new(), &mut paths)?;
    let may_be_data = |path: &&PathBuf| Format::from_extension(path).is_some() || packed::extension(path) == "txt";
    paths.iter().flatten().filter(may_be_data).for_each(|path| folder.reader.monitor.reads(path));

    let wanted = folder.reader.format.map(|format| if format.is_tabular() { Format::Csv } else { format });
    let is_wanted = |path: &PathBuf| Format::from_extension(path).is_some_and(|own| wanted.is_none_or(|w| w == own));
    let by_extension = wanted.is_none() || paths.iter().flatten().any(is_wanted);
    let has_odd_extension = |path: &PathBuf| Format::from_extension(path).is_none() && packed::extension(path) != "asf";
    let keep = |path: &PathBuf| !is_note(path) && if by_extension { is_wanted(path) } else { has_odd_extension(path) };
    paths.retain(|path| path.as_ref().map_or(true, keep));

    let has_format =
        |path: &PathBuf, formats: &[Format]| Format::from_extension(path).is_some_and(|own| formats.contains(&own));
    let has_markers = paths.iter().flatten().any(|path| has_format(path, &[Format::C3d, Format::Trc]));
    let is_derived = |path: &PathBuf| has_markers && has_format(path, &[Format::Mot]);
    for path in paths.extract_if(.., |path| path.as_ref().is_ok_and(is_derived)).flatten() {
        let hint = hint!["to read these instead, use ", Setting::Format.to("mot")];
        Source { path: &path, ..folder }.advise("passed over, as the folder also holds marker files", hint);
    }

    // A table beside the class folders describes the data, as a list of subjects does. But if the pattern finds more
    // labels at the top than there are files below, it is the subfolders that hold something else.
    let is_at_top = |path: &PathBuf| depth(folder.path, path) == 1;
    let is_labelled = |path: &&PathBuf| {
        is_at_top(path)
            && folder
                .reader
                .pattern
                .as_ref()
                .is_some_and(|pattern| pattern.tags(path).is_ok_and(|tags| tags.label.is_some()))
    };
    let below = paths.iter().flatten().filter(|path| !is_at_top(path)).count();
    let is_flat = paths.iter().flatten().filter(is_labelled).count() >= below;
    let is_aside = |path: &PathBuf| is_at_top(path) != is_flat && has_format(path, &[Format::Csv]);
    for path in paths.extract_if(.., |path| path.as_ref().is_ok_and(is_aside)).flatten() {
        let source = Source { path: &path, ..folder };
        match is_flat {
            true => source.warn("passed over, as it lies in a subfolder, and the files that match the pattern do not"),
            false => source.warn("passed over, as it is a table outside the class folders"),
        }
    }
    Ok(paths)
}

fn depth(folder: &Path, file: &Path) -> usize {
    file.strip_prefix(folder).map_or(0, |inner| inner.iter().count())
}

/// The subfolder that a file lies in.
pub(super) fn class_of(folder: &Path, file: &Path) -> Parsed<Option<String>> {
    let class = file.parent().and_then(|parent| parent.strip_prefix(folder).ok()?.iter().next());
    let class = class.map(|class| text::composed(&class.to_string_lossy()));
    class.iter().try_for_each(|class| text::check_spelling(class)).map(|()| class)
}

/// Says so if a folder within a class folder holds several recordings, since it may mean something.
pub(super) fn warn_of_nesting<'a>(folder: Source, files: impl Iterator<Item = &'a Path>) {
    let mut seen = HashSet::new();
    if folder.reader.pattern.is_none()
        && files.filter(|file| depth(folder.path, file) > 2).any(|file| !seen.insert(file.parent()))
    {
        let hint = hint![
            "see ",
            Setting::Pattern,
            ", or if each holds the sensors of one take, use ",
            Setting::Join.to("always")
        ];
        folder.advise("its subfolders have subfolders, and the top ones are taken as the classes", hint);
    }
}

/// Appends every visible file under `folder`. Links are followed, except those that lead back up.
fn walk(folder: &Path, above: &mut Vec<PathBuf>, files: &mut Vec<Result<PathBuf, Error>>) -> Result<(), Error> {
    let real = folder.canonicalize().map_err(Error::io(folder))?;
    if above.iter().any(|outer| outer.starts_with(&real)) {
        return Ok(());
    }
    let entries = visible_entries(folder).map_err(Error::io(folder))?;
    above.push(real);
    let has_files = entries.iter().any(|path| Format::from_extension(path).is_some());
    for path in entries {
        if !path.is_dir() {
            // To open a pipe or a device may block for ever. A broken link is reported when it is read.
            files.extend((path.is_file() || !path.exists()).then_some(Ok(path)));
        } else if has_files && ["meta", "metadata"].contains(&stem(&path).as_str()) {
            // Phones describe an export in a folder beside its data.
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
    packed::stem(path).to_lowercase()
}

/// Whether the name says that the file is about the data. A motion file is never a note.
fn is_note(path: &Path) -> bool {
    const NOTES: [&str; 9] =
        ["annotation", "annotations", "readme", "notes", "license", "licence", "changelog", "metadata", "labels"];
    let (stem, format) = (stem(path), Format::from_extension(path));
    let is_array_of_labels = format == Some(Format::Npy) && ["y", "y_train", "y_test"].contains(&stem.as_str());
    let named_so = NOTES.contains(&stem.as_str()) || stem.ends_with("_labels") || stem.ends_with(".labels");
    let named_so = named_so || is_array_of_labels;
    named_so && matches!(format, None | Some(Format::Csv | Format::Npy)) || packed::extension(path) == "md"
}
