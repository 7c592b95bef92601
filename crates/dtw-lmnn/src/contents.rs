//! What a model file holds.

use serde::Serialize;

use crate::any_model::{AnyModel, Kind};
use crate::{Error, format::STREAM_MAGIC};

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
    /// As [`AnyModel::from_bytes`].
    pub fn of(bytes: &[u8]) -> Result<Self, Error> {
        let format =
            bytes.get(STREAM_MAGIC.len()..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let model = AnyModel::from_bytes(bytes)?;
        let held = match &model.kind {
            Kind::Classes(own) => Self {
                templates: own.templates().len(),
                recordings_held: own.examples().len(),
                names_held: own.learning.keeps_examples,
                ..Self::default()
            },
            Kind::Stream(own) => {
                let inner = own.templates().and_then(|templates| templates.judge().to_bytes().ok());
                inner.map(|bytes| Self::of(&bytes)).transpose()?.unwrap_or_default()
            }
            Kind::Number(_) => Self::default(),
        };
        Ok(Self { kind: model.kind(), format, classes: model.classes().to_vec(), channels: model.inputs(), ..held })
    }
}
