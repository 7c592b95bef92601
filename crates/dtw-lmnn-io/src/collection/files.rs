//! The one place where files are opened and folders are listed.
//!
//! A zip is a folder, so `walks.zip/slow/1.csv` is a path like any other. A workbook is a table if it has one sheet of
//! data, and else a folder with a table for each.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, ops::Bound};

use zip::ZipArchive;

use super::inventory::Reason;
use crate::error::{Fault, Parsed, refuse};
use crate::formats::containers::xlsx;
use crate::{Error, packed, source::Source, text};

/// A zip may hold itself.
const MOST_NESTED: usize = 3;
/// The most folders in the name of a zip's entry.
const DEEPEST: usize = 64;

/// What a path leads to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    File,
    Folder,
    /// A pipe, a device or a hidden sheet.
    Other(Reason),
}

/// The archives that one reading has opened, and how much it has unpacked from each file on disk.
#[derive(Default)]
pub(crate) struct Archives {
    opened: Mutex<HashMap<PathBuf, Parsed<Arc<Archive>>>>,
    unpacked: Mutex<HashMap<PathBuf, u64>>,
}

/// Entries by their paths within the archive.
type Archive = BTreeMap<PathBuf, Entry>;

enum Entry {
    Zipped(ZipArchive<Cursor<Arc<[u8]>>>, usize),
    Sheet(Vec<u8>),
    Skipped(Reason),
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Archives {
    /// Adds to the count of the file on disk that holds `path`, and gives the sum.
    pub(crate) fn add_unpacked(&self, path: &Path, bytes: u64) -> u64 {
        let on_disk = path.ancestors().filter(|outer| lock(&self.opened).contains_key(*outer)).last();
        let mut unpacked = lock(&self.unpacked);
        let sum = unpacked.entry(on_disk.unwrap_or(path).into()).or_default();
        *sum = sum.saturating_add(bytes);
        *sum
    }
}

/// A file's bytes: unpacked if it is gzipped, and as text if it is a workbook.
pub(crate) fn read(file: Source) -> Result<Vec<u8>, Error> {
    let in_file = |fault: Fault| fault.in_file(file.path);
    if !packed::is_archive(file.path) {
        return packed::gunzip(file, raw(file)?).map_err(in_file);
    }
    let archive = open(file)?;
    match tables(&archive)[..] {
        [(_, text)] => {
            let skipped = archive.iter().filter(|(_, entry)| matches!(entry, Entry::Skipped(_)));
            skipped.for_each(|(name, _)| file.at(&file.path.join(name)).skip(Reason::Sheet));
            Ok(text.clone())
        }
        [] => Err(in_file(Fault::new("it holds no table of its own"))),
        ref several => {
            let first = file.path.join(several[0].0);
            let cause = format!("it has {} sheets of data; name one, as in {}", several.len(), first.display());
            Err(in_file(Fault::new(cause)))
        }
    }
}

fn tables(archive: &Archive) -> Vec<(&PathBuf, &Vec<u8>)> {
    archive
        .iter()
        .filter_map(|(name, entry)| if let Entry::Sheet(text) = entry { Some((name, text)) } else { None })
        .collect()
}

/// The bytes as they are stored. The monitor first hears of a file on disk.
fn raw(file: Source) -> Result<Vec<u8>, Error> {
    let Some((archive, inner)) = holder(file)? else {
        file.reader.monitor.reads(file.path);
        return fs::read(file.path).map_err(Error::io(file.path));
    };
    let unzip = |mut zip: ZipArchive<_>, at| {
        packed::charge(file, 0)?;
        let entry = zip.by_index(at).map_err(packed::zip_fault)?;
        let size = entry.size();
        packed::unpack(entry, size)
    };
    match archive.get(&inner) {
        Some(Entry::Zipped(zip, at)) => unzip(zip.clone(), *at).map_err(|fault| fault.in_file(file.path)),
        Some(Entry::Sheet(text)) => Ok(text.clone()),
        _ => Err(Error::io(file.path)(io::ErrorKind::NotFound.into())),
    }
}

/// What a path leads to. Whether an archive is a file or a folder is seen by opening it.
pub(crate) fn kind(source: Source) -> Result<Kind, Error> {
    Ok(match stored_kind(source)? {
        Kind::File if packed::is_archive(source.path) => match open(source) {
            Ok(archive) if packed::extension(source.path) == "zip" || tables(&archive).len() > 1 => Kind::Folder,
            // Its fault is reported when it is read.
            _ => Kind::File,
        },
        kind => kind,
    })
}

/// As [`kind`], where an archive is a file.
fn stored_kind(source: Source) -> Result<Kind, Error> {
    let Some((archive, inner)) = holder(source)? else {
        return fs::metadata(source.path).map(|found| of_type(found.file_type())).map_err(Error::io(source.path));
    };
    match below(&archive, &inner).next() {
        Some((name, entry)) if *name == inner => Ok(of_entry(entry)),
        Some(_) => Ok(Kind::Folder),
        None => Err(Error::io(source.path)(io::ErrorKind::NotFound.into())),
    }
}

fn of_type(found: fs::FileType) -> Kind {
    match () {
        () if found.is_dir() => Kind::Folder,
        () if found.is_file() => Kind::File,
        () => Kind::Other(Reason::NotAFile),
    }
}

fn of_entry(entry: &Entry) -> Kind {
    if let Entry::Skipped(reason) = entry { Kind::Other(*reason) } else { Kind::File }
}

fn below<'a>(archive: &'a Archive, folder: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Entry)> {
    let from = archive.range::<Path, _>((Bound::Included(folder), Bound::Unbounded));
    from.take_while(move |(name, _)| name.starts_with(folder))
}

/// A folder's entries in order. The archives among them are not opened, and count as files.
pub(crate) fn list(folder: Source) -> Result<Vec<(PathBuf, Kind)>, Error> {
    let is_archive = packed::is_archive(folder.path) && stored_kind(folder)? == Kind::File;
    let mut entries = Vec::new();
    if let Some((archive, inner)) = if is_archive { Some((open(folder)?, PathBuf::new())) } else { holder(folder)? } {
        for (name, entry) in below(&archive, &inner) {
            let mut parts = name.iter().skip(inner.iter().count());
            let path = parts.next().map(|first| folder.path.join(first));
            entries.extend(path.map(|path| (path, parts.next().map_or(of_entry(entry), |_| Kind::Folder))));
        }
        entries.dedup();
        return Ok(entries);
    }
    for entry in fs::read_dir(folder.path).map_err(Error::io(folder.path))? {
        let entry = entry.map_err(Error::io(folder.path))?;
        let own = entry.file_type().ok().filter(|own| !own.is_symlink());
        // A broken link is reported when it is read.
        let found = own.or_else(|| Some(fs::metadata(entry.path()).ok()?.file_type()));
        entries.push((entry.path(), found.map_or(Kind::File, of_type)));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// The innermost archive that holds a path, and the path within it.
fn holder(source: Source) -> Result<Option<(Arc<Archive>, PathBuf)>, Error> {
    let outers: Vec<&Path> = source.path.ancestors().skip(1).filter(|outer| packed::is_archive(outer)).collect();
    let mut found: Option<(Arc<Archive>, &Path)> = None;
    let within = |outer: &Path, path: &Path| plain(path.strip_prefix(outer).unwrap_or(path));
    for outer in outers.into_iter().rev() {
        // A folder may be named like an archive.
        if found.as_ref().map_or_else(|| outer.is_file(), |(archive, at)| archive.contains_key(&within(at, outer))) {
            found = Some((open(source.at(outer))?, outer));
        }
    }
    Ok(found.map(|(archive, outer)| (archive, within(outer, source.path))))
}

/// A relative path without `.` and `..`.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(text::composed(&name.to_string_lossy())),
            Component::ParentDir => drop(plain.pop()),
            _ => {}
        }
    }
    plain
}

fn open(file: Source) -> Result<Arc<Archive>, Error> {
    let known = lock(&file.log.archives.opened).get(file.path).cloned();
    let archive = match known {
        Some(archive) => archive,
        None => {
            let archive = match fs::metadata(file.path) {
                Ok(found) if found.len() >= packed::MOST_BYTES => Err(packed::too_large()),
                _ => index(file, raw(file)?),
            };
            lock(&file.log.archives.opened).entry(file.path.into()).or_insert(archive.map(Arc::new)).clone()
        }
    };
    archive.map_err(|fault| fault.in_file(file.path))
}

fn index(file: Source, bytes: Vec<u8>) -> Parsed<Archive> {
    let is_opened = |outer: &&Path| lock(&file.log.archives.opened).contains_key(*outer);
    match () {
        () if !cfg!(feature = "containers") => return Err(packed::lacks_feature()),
        () if file.path.ancestors().filter(is_opened).count() >= MOST_NESTED => {
            refuse!("archives may lie at most {MOST_NESTED} deep in each other; unpack it first")
        }
        () if packed::extension(file.path) == "xlsx" => {
            let entry = |(name, text): (String, Option<_>)| {
                let name = text::composed(&name).replace(['/', '\\'], "_") + ".csv";
                let text = text.filter(|_| !super::select::is_note(Path::new(&name)));
                (name.into(), text.map_or(Entry::Skipped(Reason::Sheet), Entry::Sheet))
            };
            return Ok(xlsx::sheets(file, &bytes)?.into_iter().map(entry).collect());
        }
        () => {}
    }
    let zip = packed::open_zip(Arc::<[u8]>::from(bytes))?;
    packed::charge_zip(file, &zip)?;
    let mut archive = Archive::new();
    for (at, raw_name) in zip.file_names_raw().enumerate() {
        let entry = zip.by_index_data(at).map_err(packed::zip_fault)?;
        // macOS writes UTF-8 without saying so, and Windows may write backslashes.
        let name = str::from_utf8(raw_name).map(Into::into).or_else(|_| entry.name()).map_err(packed::zip_fault)?;
        let path = plain(Path::new(&name.replace('\\', "/")));
        if path.iter().count() > DEEPEST {
            refuse!("its folders lie more than {DEEPEST} deep");
        }
        let entry = if entry.is_symlink() { Entry::Skipped(Reason::NotAFile) } else { Entry::Zipped(zip.clone(), at) };
        if !name.ends_with(['/', '\\']) && archive.insert(path, entry).is_some() {
            refuse!("it holds two files named {}; unpack it first", text::show(&name));
        }
    }
    Ok(archive)
}
