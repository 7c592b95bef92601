//! A model as bytes: the magic, a little-endian `u32` version, the body, and an XXH3-128 of all that.
//!
//! [`v2`] is the body that is written today. [`v1`] is frozen, and is upgraded to it when it is read.

#[cfg(feature = "io")]
pub(crate) mod files;
mod stages;
mod v1;
mod v2;

use twox_hash::XxHash3_128;

pub use stages::Stages;

use crate::{Error, model::Model};

const MAGIC: &[u8; 8] = b"DTWLMNN\0";
const VERSION: u32 = 2;

impl Model {
    /// The model in a compact, versioned format that later versions will read.
    ///
    /// # Errors
    /// [`Error::Unsaveable`] if a user's own stage does not implement `save`.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        ciborium::into_writer(&v2::SavedModel::new(self)?, &mut bytes).map_err(|_| Error::Unsaveable("settings"))?;
        bytes.extend(XxHash3_128::oneshot(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Restores a model that has only built-in stages. For others, see [`Stages::restore`].
    ///
    /// # Errors
    /// [`Error::Damaged`], [`Error::NewerModel`], [`Error::StageVersion`] or [`Error::MissingStage`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Stages::default().restore(bytes)
    }
}

impl Stages {
    /// Restores a model that may use these stages.
    ///
    /// # Errors
    /// As [`Model::from_bytes`], or what restoring a stage returns.
    pub fn restore(&self, bytes: &[u8]) -> Result<Model, Error> {
        let damaged = |cause: &str| Error::Damaged(cause.into());
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not start as a dtw-lmnn model does"))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let read = match u32::from_le_bytes(*version) {
            0 => return Err(damaged("it has no format version")),
            1 => v1::read,
            VERSION => v2::read,
            found => return Err(Error::NewerModel { found, supported: VERSION }),
        };
        let (body, checksum) = rest.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
        if u128::from_le_bytes(*checksum) != XxHash3_128::oneshot(&bytes[..bytes.len() - checksum.len()]) {
            return Err(damaged("its checksum is wrong, so it was cut short or changed"));
        }
        read(body)?.restore(self)
    }
}
