//! Finds movements in a continuous stream, live. [`Trainer`] learns from marked takes, and [`Model::for_streams`] from
//! an ordinary model's examples. Either gives a [`StreamModel`], whose [`Spotter`] takes frames.

#[cfg(feature = "io")]
use std::{fs, path::Path, sync::Arc};

pub use dtw_lmnn_core::{Span, Take};
use dtw_lmnn_core::{Warning, WarningKind};
pub use dtw_lmnn_stream::*;

#[cfg(feature = "io")]
use crate::format::files::{FileKind, in_file};
use crate::format::{STREAM_MAGIC, read_cbor, seal, unseal};
#[cfg(feature = "train")]
use crate::{
    model::Model,
    params::{DtwLmnn, Params},
};

const VERSION: u32 = 1;

#[cfg(feature = "train")]
impl DtwLmnn {
    /// A trainer with this preparation, seed and monitor. It warns if anything else is set, since that has no effect.
    pub fn stream_trainer(&self) -> Trainer {
        let Params { preparation, seed, .. } = self.params().clone();
        if *self.params() != (Params { preparation: preparation.clone(), seed, ..Params::default() }) {
            let message =
                "spotting uses the preparation and the seed; the settings for aligning and learning have no effect";
            self.monitor.warn(Warning::new(WarningKind::Mismatch, message));
        }
        Trainer::default().with_preparation(preparation).with_seed(seed).with_monitor(self.monitor.clone())
    }
}

#[cfg(feature = "train")]
impl Model {
    /// Learns to spot this model's classes, with its preparation, from its examples or else its templates.
    /// The model's monitor is warned
    /// that no background was seen. [`Trainer::fit`] on whole takes raises far fewer false alarms.
    ///
    /// # Errors
    /// If the model is of a feature table, or as [`Trainer::fit`].
    pub fn for_streams(&self) -> Result<StreamModel, crate::Error> {
        let preparer =
            self.preparer().ok_or_else(|| crate::Error::Mismatch("a model of a feature table cannot spot".into()))?;
        let trainer = Trainer::default().with_monitor(self.monitor.clone());
        Ok(trainer.fit_examples(preparer, &self.examples_or_templates()?.series, self.labels())?)
    }
}

/// A stream model in a versioned format that later versions will read.
pub fn to_bytes(model: &StreamModel) -> Result<Vec<u8>, crate::Error> {
    seal(STREAM_MAGIC, VERSION, model)
}

/// Restores what [`to_bytes`] wrote.
///
/// # Errors
/// [`Damaged`](crate::Error::Damaged) or [`NewerModel`](crate::Error::NewerModel).
pub fn from_bytes(bytes: &[u8]) -> Result<StreamModel, crate::Error> {
    read_cbor(unseal(STREAM_MAGIC, VERSION, bytes)?.1)
}

/// Writes [`to_bytes`] to a file, atomically. It replaces no file but a model.
///
/// # Errors
/// [`File`](crate::Error::File).
#[cfg(feature = "io")]
pub fn save(model: &StreamModel, path: impl AsRef<Path>) -> Result<(), crate::Error> {
    FileKind::MODEL.write(path.as_ref(), &to_bytes(model)?)
}

/// Reads a stream model. An ordinary model is made one by [`Model::for_streams`], of which the monitor hears.
///
/// # Errors
/// [`File`](crate::Error::File), around an error of the system, of restoring the model or of `for_streams`.
#[cfg(feature = "io")]
pub fn load(path: impl AsRef<Path>, monitor: Arc<dyn dtw_lmnn_core::Monitor>) -> Result<StreamModel, crate::Error> {
    let restore = |bytes: Vec<u8>| {
        if bytes.starts_with(STREAM_MAGIC) {
            from_bytes(&bytes)
        } else {
            Model::from_bytes(&bytes)?.with_monitor(monitor).for_streams()
        }
    };
    fs::read(&path).map_err(crate::Error::from).and_then(restore).map_err(|error| in_file(path.as_ref(), error))
}
