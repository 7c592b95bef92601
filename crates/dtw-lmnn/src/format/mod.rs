//! A model as bytes: the magic, a little-endian `u32` version, the body, and an XXH3-128 of all that.
//!
//! [`body`] is that of formats 2 and 3. [`v1`] is frozen, and is upgraded to it when it is read.

mod body;
mod cbor;
#[cfg(feature = "io")]
pub(crate) mod files;
mod stages;
mod v1;

use twox_hash::XxHash3_128;

pub(crate) use cbor::read as read_cbor;
pub use stages::Stages;

use crate::{Error, model::Model};

const MAGIC: &[u8; 8] = b"DTWLMNN\0";
const VERSION: u32 = 3;
/// A stream model has the same frame around its body, and versions of its own.
pub(crate) const STREAM_MAGIC: &[u8; 8] = b"DTWSPOT\0";
/// So has a regressor.
pub(crate) const REGRESSION_MAGIC: &[u8; 8] = b"DTWVALU\0";

impl Model {
    /// The model in a compact, versioned format that later versions will read.
    ///
    /// Unless it was trained [`with_keep_examples`](crate::DtwLmnn::with_keep_examples), the bytes name no sample and no
    /// group, and those of a model of templates hold no recording. Any other model needs its samples, and the monitor is
    /// warned of that.
    ///
    /// # Errors
    /// [`Error::Unsaveable`] if a user's own stage does not implement `save`.
    #[cfg(feature = "train")]
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        seal(MAGIC, VERSION, &body::SavedModel::new(self)?)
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
        if bytes.starts_with(STREAM_MAGIC) {
            return Err(Error::Damaged("it is a stream model, which can only spot".into()));
        } else if bytes.starts_with(REGRESSION_MAGIC) {
            return Err(Error::Damaged("it is a model of a number, which can only predict that".into()));
        }
        let (version, bytes) = unseal(MAGIC, VERSION, bytes)?;
        let saved = match version {
            1 => Error::needs_every_model("has format 1").and_then(|()| v1::read(bytes)),
            _ => read_cbor(bytes),
        };
        saved?.restore(self)
    }
}

pub(crate) fn seal(magic: &[u8; 8], version: u32, body: &impl serde::Serialize) -> Result<Vec<u8>, Error> {
    let mut bytes = [&magic[..], &version.to_le_bytes()].concat();
    ciborium::into_writer(body, &mut bytes).map_err(|_| Error::Unsaveable("settings"))?;
    bytes.extend(XxHash3_128::oneshot(&bytes).to_le_bytes());
    Ok(bytes)
}

/// The version, from 1 to `supported`, and the body.
pub(crate) fn unseal<'a>(magic: &[u8; 8], supported: u32, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), Error> {
    let damaged = |cause: &str| Error::Damaged(cause.into());
    let rest = bytes.strip_prefix(magic).ok_or_else(|| damaged("it does not start as a dtw-lmnn model does"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let version = match u32::from_le_bytes(*version) {
        0 => return Err(damaged("it has no format version")),
        found if found > supported => return Err(Error::NewerModel { found, supported }),
        known => known,
    };
    let (body, checksum) = rest.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
    if u128::from_le_bytes(*checksum) != XxHash3_128::oneshot(&bytes[..bytes.len() - checksum.len()]) {
        return Err(damaged("its checksum is wrong, so it was cut short or changed"));
    }
    Ok((version, body))
}
