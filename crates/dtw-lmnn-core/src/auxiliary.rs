use std::{ops::Range, sync::Arc};

/// A column that was read but is not a channel: a clock, a frame counter or a confidence.
///
/// A recording keeps it, so that [`Recording::restore`](crate::Recording::restore) can make it a channel after all.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[must_use]
pub struct AuxiliaryColumn {
    pub(crate) name: String,
    pub(crate) values: Arc<[f64]>,
    pub(crate) gave_times: bool,
    /// The channels in which it made gaps, as they were before.
    pub(crate) masked: Vec<AuxiliaryColumn>,
}

impl AuxiliaryColumn {
    /// A column with a value for each frame.
    pub fn new(name: impl Into<String>, values: impl Into<Arc<[f64]>>) -> Self {
        Self { name: name.into(), values: values.into(), gave_times: false, masked: Vec::new() }
    }

    /// Says that the recording's times and rate rest on the guess that this is a clock. Restoring it drops them.
    pub fn with_guessed_times(self) -> Self {
        Self { gave_times: true, ..self }
    }

    /// Says that it made gaps in `channel`, which held `values` before. Restoring it brings them back.
    pub fn with_masked(mut self, channel: impl Into<String>, values: impl Into<Arc<[f64]>>) -> Self {
        self.masked.push(Self::new(channel, values));
        self
    }

    /// The name that it would have as a channel.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values, as the file has them.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// It, and the channels that it masked.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.masked)
    }

    pub(crate) fn cut(&self, frames: &Range<usize>) -> Self {
        let masked = self.masked.iter().map(|channel| channel.cut(frames)).collect();
        Self { name: self.name.clone(), values: self.values[frames.clone()].into(), masked, ..*self }
    }
}
