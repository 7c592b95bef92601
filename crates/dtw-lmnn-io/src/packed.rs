//! Files that are compressed: any file as `.gz`, and the arrays in a `.npz`.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::{Fault, Parsed, refuse};

/// A few kilobytes can unpack to more than any memory holds.
const MOST_UNPACKED_BYTES: u64 = 512 << 20;

/// A file's bytes, unpacked if it is gzipped.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = fs::read(path).map_err(Error::io(path))?;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    unpack(flate2::bufread::MultiGzDecoder::new(&bytes[..])).map_err(|fault| fault.in_file(path))
}

pub(crate) fn unpack(packed: impl Read) -> Parsed<Vec<u8>> {
    let (mut limited, mut bytes) = (packed.take(MOST_UNPACKED_BYTES), Vec::new());
    limited.read_to_end(&mut bytes).map_err(damaged)?;
    if limited.limit() == 0 {
        refuse!("it unpacks to {} MiB or more, which is the limit; unpack it first", MOST_UNPACKED_BYTES >> 20);
    }
    Ok(bytes)
}

pub(crate) fn damaged(cause: impl std::error::Error) -> Fault {
    Fault::new(format!("it cannot be unpacked: {cause}; is the file cut short?"))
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
