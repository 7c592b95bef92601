//! The calls that take a path.

mod kind;

use std::{fs, io::BufWriter, path::Path};

use dtw_lmnn_core::Recording;

pub use kind::FileKind;

use super::Stages;
use crate::{Error, model::Model};

/// Reads the recordings in a file, a manifest, or a folder with one subfolder for each class.
/// [`io::Reader`](crate::io::Reader) has the options, and reads feature tables.
///
/// # Errors
/// [`Error::Read`], which names the file, the place and the cause.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Recording>, Error> {
    Ok(dtw_lmnn_io::read(path)?)
}

/// Has `write` fill a temporary file beside `path`, which takes that name only once it is whole.
/// Whatever goes wrong, a file already at `path` is kept.
///
/// # Errors
/// What `write` returns, or [`Error::File`].
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<(), Error>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let attempt = || {
        // A link is written through, and a device or a pipe is never replaced by a file.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(std::io::Error::other("it is not a regular file").into());
        }
        let create = |name: &Path| fs::File::create_new(name);
        let file = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
        existing.map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
        let mut writer = BufWriter::new(file.as_file());
        write(&mut writer)?;
        writer.into_inner().map_err(std::io::IntoInnerError::into_error)?.sync_all()?;
        file.persist(&target).map(drop).map_err(|failure| failure.error.into())
    };
    attempt().map_err(|error| if matches!(error, Error::Io(_)) { in_file(path, error) } else { error })
}

pub(crate) fn in_file(path: &Path, cause: Error) -> Error {
    Error::File { path: path.into(), cause: Box::new(cause) }
}

impl Model {
    /// Writes [`to_bytes`](Self::to_bytes) to a file, atomically. It replaces no file but a model.
    ///
    /// # Errors
    /// As `to_bytes`, or [`Error::File`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        FileKind::MODEL.write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a model that has only built-in stages. For others, see [`Stages::load`].
    ///
    /// # Errors
    /// [`Error::File`], around an error of [`from_bytes`](Self::from_bytes) or of the system.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Stages::default().load(path)
    }
}

impl Stages {
    /// Reads a model that may use these stages.
    ///
    /// # Errors
    /// As [`Model::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, Error> {
        let path = path.as_ref();
        fs::read(path).map_err(Error::from).and_then(|bytes| self.restore(&bytes)).map_err(|error| in_file(path, error))
    }
}
