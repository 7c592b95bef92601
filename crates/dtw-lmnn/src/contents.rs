//! What a model file holds.

use serde::Serialize;

use crate::format::STREAM_MAGIC;
use crate::{Error, Model, Regressor, stream};

/// What is in a saved model of any kind.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// What it answers by: `templates`, `examples`, `stream` for a model that can only spot, or `regression` for a number.
    pub kind: &'static str,
    /// The version of its format. Stream models and regressors count theirs apart.
    pub format: u32,
    /// The classes that it knows.
    pub classes: Vec<String>,
    /// The channels, or the table's columns, that it needs.
    pub channels: Vec<String>,
    /// The number of its templates.
    pub templates: usize,
    /// The number of training recordings, or of a table's rows, that it holds.
    pub recordings_held: usize,
    /// Whether it holds their names and groups, and not numbers in their place.
    pub names_held: bool,
}

impl Contents {
    /// Reads them from the bytes of a model that has only built-in stages.
    ///
    /// # Errors
    /// As [`Model::from_bytes`].
    pub fn of(bytes: &[u8]) -> Result<Self, Error> {
        let format =
            bytes.get(STREAM_MAGIC.len()..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        if bytes.starts_with(STREAM_MAGIC) {
            let model = stream::from_bytes(bytes)?;
            let inner = model.templates().and_then(|templates| templates.judge().to_bytes().ok());
            let (classes, channels) = (model.classes().to_vec(), model.preparer().inputs());
            return Ok(Self {
                kind: "stream",
                format,
                classes,
                channels,
                ..inner.map(|bytes| Self::of(&bytes)).transpose()?.unwrap_or_default()
            });
        }
        if Regressor::recognises(bytes) {
            let model = Regressor::from_bytes(bytes)?;
            let channels = model.preparer().map_or_else(|| model.channels(), |preparer| preparer.inputs());
            return Ok(Self { kind: "regression", format, channels, ..Self::default() });
        }
        let model = Model::from_bytes(bytes)?;
        Ok(Self {
            kind: if model.templates().is_empty() { "examples" } else { "templates" },
            format,
            classes: model.labels().names().to_vec(),
            channels: model.preparer().map_or_else(|| model.channels(), |preparer| preparer.inputs()),
            templates: model.templates().len(),
            recordings_held: model.examples().len(),
            names_held: model.learning.keeps_examples,
        })
    }
}
