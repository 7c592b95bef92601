//! Finds every file below a folder, and in the archives there.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::files::{self, Kind};
use super::inventory::{FileRole, Reason};
use crate::{Error, Format, packed, source::Source};

/// The files, sorted by path. A subfolder that cannot be listed is an error in its place.
pub(super) type Found = Vec<Result<PathBuf, Error>>;

/// The folder whose subfolders are the classes, and the files below it.
pub(super) fn walk(folder: Source) -> Result<(PathBuf, Found), Error> {
    let (mut root, mut found) = (folder.path.to_owned(), Vec::new());
    // To zip a folder puts the folder itself in the archive.
    while packed::is_archive(folder.path) {
        let mut entries = files::list(folder.at(&root))?;
        entries.retain(|(path, kind)| !is_hidden(path) && (*kind == Kind::Folder || may_hold_data(path)));
        // To unpack and pack it again puts it in another of its name.
        let is_wrapper = |only: &Path| root == folder.path || only.file_name() == root.file_name();
        match &entries[..] {
            [(only, Kind::Folder)] if is_wrapper(only) => root.clone_from(only),
            _ => break,
        }
    }
    visit(folder, &root, &mut Vec::new(), &mut found)?;
    Ok((root, found))
}

fn may_hold_data(path: &Path) -> bool {
    (Format::from_extension(path).is_some() || packed::is_archive(path)) && !super::select::is_note(path)
}

/// Links are followed, except those that lead back up.
fn visit(folder: Source, root: &Path, above: &mut Vec<PathBuf>, found: &mut Found) -> Result<(), Error> {
    let real = folder.path.canonicalize().ok();
    if real.as_ref().is_some_and(|real| above.iter().any(|outer| outer.starts_with(real))) {
        folder.skip(Reason::NotAFile);
        return Ok(());
    }
    let mut entries = files::list(folder)?;
    entries.extract_if(.., |(path, _)| is_hidden(path)).for_each(|(path, _)| folder.at(&path).skip(Reason::Hidden));
    let outer = above.len();
    above.extend(real);

    let has_files = entries.iter().any(|(path, _)| Format::from_extension(path).is_some());
    let closed = closed_archives(&entries, folder.path == root);
    for (path, kind) in &entries {
        let entry = folder.at(path);
        let kind = match closed.get(path) {
            Some(&reason) => reason.map_or(Kind::File, Kind::Other),
            None if *kind == Kind::File && packed::is_archive(path) => files::kind(entry).unwrap_or(Kind::File),
            None => *kind,
        };
        match kind {
            Kind::File => found.push(Ok(path.clone())),
            Kind::Other(reason) => entry.skip(reason),
            // Phones describe an export in a folder beside its data.
            Kind::Folder if has_files && ["meta", "metadata"].contains(&packed::stem(path).to_lowercase().as_str()) => {
                entry.skip(Reason::Note);
            }
            Kind::Folder => {
                if let Err(error) = visit(entry, root, above, found) {
                    entry.is(FileRole::Unreadable);
                    found.push(Err(error));
                }
            }
        }
    }
    above.truncate(outer);
    Ok(())
}

/// The archives among a folder's entries that are not opened as folders, and why they are skipped if they are.
///
/// One that lies beside its own contents would give each recording twice. At the top, a backup would become a class,
/// so archives are folders there only if the other entries do not outnumber them.
fn closed_archives(entries: &[(PathBuf, Kind)], is_top: bool) -> HashMap<&PathBuf, Option<Reason>> {
    let is_archive = |(path, kind): &&(PathBuf, Kind)| *kind == Kind::File && packed::is_archive(path);
    let (archives, mut others): (Vec<_>, Vec<_>) = entries.iter().partition(is_archive);
    if archives.is_empty() {
        return HashMap::new();
    }
    others.retain(|(path, kind)| *kind == Kind::Folder || may_hold_data(path));
    let name = |(path, kind): &&(PathBuf, Kind)| match kind {
        Kind::Folder => path.file_name().unwrap_or_default().to_string_lossy().into(),
        _ => packed::stem(path),
    };
    let names: HashSet<String> = others.iter().map(name).collect();
    let is_outnumbered = is_top && others.len() > archives.len();
    let closed = archives.iter().filter_map(|entry| match packed::extension(&entry.0).as_str() {
        _ if names.contains(&name(entry)) => Some((&entry.0, Some(Reason::Twin))),
        "zip" if is_outnumbered => Some((&entry.0, Some(Reason::OutsideClasses))),
        _ => (is_outnumbered || super::select::is_note(&entry.0)).then_some((&entry.0, None)),
    });
    closed.collect()
}

/// Hidden files, Office's lock files, and what systems and archivers leave.
pub(super) fn is_hidden(path: &Path) -> bool {
    const SYSTEM: [&str; 6] = ["__macosx", "__pycache__", "$recycle.bin", "@eadir", "thumbs.db", "desktop.ini"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with("~$") || SYSTEM.iter().any(|own| own.eq_ignore_ascii_case(&name))
}
