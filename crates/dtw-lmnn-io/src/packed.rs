//! Unpacks what is compressed, within a limit.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::{ZipArchive, result::ZipError};

use crate::error::{Fault, Parsed, refuse};
use crate::source::Source;

/// A few kilobytes can unpack to more than any memory holds. This is for a file on disk, with all that is packed in it.
pub(crate) const MOST_BYTES: u64 = 512 << 20;

/// Counts bytes that are about to be unpacked, and refuses them if they pass the limit. Gives what is left.
pub(crate) fn charge(source: Source, bytes: u64) -> Parsed<u64> {
    let left = MOST_BYTES.saturating_sub(source.log.archives.add_unpacked(source.path, bytes));
    if left == 0 { Err(too_large()) } else { Ok(left) }
}

pub(crate) fn too_large() -> Fault {
    let limit = MOST_BYTES >> 20;
    Fault::new(format!(
        "it unpacks to {limit} MiB or more, which is the limit; unpack it first, or save it as .csv or .npy"
    ))
}

/// Unpacks data whose `size` is stated, and has been [charged](charge).
pub(crate) fn unpack(packed: impl Read, size: u64) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::new();
    copy_stated(packed, size, &mut bytes).map(|()| bytes)
}

fn copy_stated(packed: impl Read, size: u64, to: &mut impl io::Write) -> Parsed<()> {
    if io::copy(&mut packed.take(size + 1), to).map_err(damaged)? != size {
        refuse!("it cannot be unpacked: it does not hold the {size} bytes that it states");
    }
    Ok(())
}

/// The bytes, unpacked if they are gzipped.
pub(crate) fn gunzip(source: Source, bytes: Vec<u8>) -> Parsed<Vec<u8>> {
    const SMALL: u64 = 32 << 20;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    // The format states no size that can be trusted. So a large file is first measured, which takes no memory.
    let (left, mut start) = (charge(source, 0)?, Vec::new());
    let mut rest = MultiGzDecoder::new(&bytes[..]).take(left);
    rest.by_ref().take(SMALL).read_to_end(&mut start).map_err(damaged)?;
    let more = io::copy(&mut rest, &mut io::sink()).map_err(damaged)?;
    let size = start.len() as u64 + more;
    charge(source, size)?;
    if more == 0 { Ok(start) } else { unpack(MultiGzDecoder::new(&bytes[..]), size) }
}

pub(crate) fn open_zip<B: AsRef<[u8]>>(bytes: B) -> Parsed<ZipArchive<Cursor<B>>> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(zip_fault)?;
    if archive.has_duplicate_names() {
        refuse!("it holds two files of one name; unpack it first");
    }
    Ok(archive)
}

/// Charges all that an archive states, and a little for each entry, which takes memory even if it is empty.
pub(crate) fn charge_zip<B: AsRef<[u8]>>(source: Source, archive: &ZipArchive<Cursor<B>>) -> Parsed<()> {
    let size = |at| archive.by_index_data(at).map_or(0, |entry| entry.size().min(MOST_BYTES)) + 1024;
    charge(source, (0..archive.len()).map(size).sum()).map(drop)
}

/// Proves that an archive keeps to the limit, before a library that knows none unpacks it.
#[cfg(feature = "containers")]
pub(crate) fn check_zip(source: Source, bytes: &[u8]) -> Parsed<()> {
    let mut archive = open_zip(bytes)?;
    charge_zip(source, &archive)?;
    for at in 0..archive.len() {
        let entry = archive.by_index(at).map_err(zip_fault)?;
        let size = entry.size();
        copy_stated(entry, size, &mut io::sink())?;
    }
    Ok(())
}

pub(crate) fn zip_fault(cause: ZipError) -> Fault {
    match cause {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Fault::new(format!("it cannot be unpacked here: {cause}; unpack it first"))
        }
        _ => damaged(cause),
    }
}

pub(crate) fn damaged(cause: impl std::error::Error) -> Fault {
    Fault::new(format!("it cannot be unpacked: {cause}; is the file cut short?"))
}

pub(crate) fn lacks_feature() -> Fault {
    Fault::new("this kind of file is read only with the feature \"containers\"")
}

/// Whether the name is that of a zip or a workbook, which hold files of their own.
pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip") || end.eq_ignore_ascii_case("xlsx"))
}

/// The path that a file would have once unpacked.
pub(crate) fn unpacked_path(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")) {
        path.with_extension("")
    } else {
        path.into()
    }
}

/// A file's name without its extension, or without both of `.csv.gz`.
pub(crate) fn stem(path: &Path) -> String {
    unpacked_path(path).file_stem().unwrap_or_default().to_string_lossy().into()
}

/// A file's extension in lower case: `csv` for `a.CSV.gz`.
pub(crate) fn extension(path: &Path) -> String {
    unpacked_path(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
