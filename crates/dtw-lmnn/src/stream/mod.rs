//! Finds movements in a continuous stream, live, and cuts whole takes into repetitions.
//!
//! [`Model::for_streams`] spots by an ordinary model's templates, and [`Trainer`] learns from marked takes. Either gives a
//! [`StreamModel`], whose [`Spotter`] takes frames. A [`Cutter`] follows one too, or needs none.

mod judge;
#[cfg(feature = "train")]
mod teacher;

use std::sync::Arc;
#[cfg(feature = "io")]
use std::{fs, path::Path};

pub use dtw_lmnn_core::{Span, Take};
pub use dtw_lmnn_stream::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[cfg(feature = "io")]
use crate::format::files::{FileKind, in_file};
use crate::format::{STREAM_MAGIC, read_cbor, seal, unseal};
use crate::model::Model;

const VERSION: u32 = 2;

/// Format 1 always has `parts`, and no `model`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    parts: Option<Arc<Parts>>,
    /// The ordinary model that gives the templates, in its own format.
    #[serde(default)]
    model: Option<ByteBuf>,
    threshold: f64,
}

/// A stream model in a versioned format that later versions will read.
///
/// # Errors
/// As [`Model::to_bytes`], if it has templates.
pub fn to_bytes(model: &StreamModel) -> Result<Vec<u8>, crate::Error> {
    let ours =
        |error: dtw_lmnn_core::BoxError| error.downcast().map_or(crate::Error::Unsaveable("judge"), |ours| *ours);
    let bytes = model.templates().map(|templates| templates.judge().to_bytes().map_err(ours)).transpose()?;
    let saved = Saved { parts: model.parts().cloned(), model: bytes.map(ByteBuf::from), threshold: model.threshold() };
    seal(STREAM_MAGIC, VERSION, &saved)
}

/// Restores what [`to_bytes`] wrote. An ordinary model is made a stream model by [`Model::for_streams`].
///
/// # Errors
/// [`Damaged`](crate::Error::Damaged) or [`NewerModel`](crate::Error::NewerModel), or as `for_streams`.
pub fn from_bytes(bytes: &[u8]) -> Result<StreamModel, crate::Error> {
    if !bytes.starts_with(STREAM_MAGIC) {
        return Model::from_bytes(bytes)?.for_streams();
    }
    let Saved { parts, model, threshold } = read_cbor(unseal(STREAM_MAGIC, VERSION, bytes)?.1)?;
    let templates = model.map(|bytes| judge::templates_of(&Model::from_bytes(&bytes)?)).transpose()?;
    let model = StreamModel::new(parts, templates).and_then(|model| model.with_threshold(threshold));
    model.map_err(|cause| crate::Error::Damaged(cause.to_string()))
}

/// Writes [`to_bytes`] to a file, atomically. It replaces no file but a model.
///
/// # Errors
/// [`File`](crate::Error::File).
#[cfg(feature = "io")]
pub fn save(model: &StreamModel, path: impl AsRef<Path>) -> Result<(), crate::Error> {
    FileKind::MODEL.write(path.as_ref(), &to_bytes(model)?)
}

/// Reads a stream model or an ordinary one, as [`from_bytes`] does. The monitor hears which file is read.
///
/// # Errors
/// [`File`](crate::Error::File), around an error of the system or of `from_bytes`.
#[cfg(feature = "io")]
pub fn load(path: impl AsRef<Path>, monitor: Arc<dyn dtw_lmnn_core::Monitor>) -> Result<StreamModel, crate::Error> {
    monitor.reads(path.as_ref());
    let model = fs::read(&path).map_err(crate::Error::from).and_then(|bytes| from_bytes(&bytes));
    model.map_err(|error| in_file(path.as_ref(), error))
}
