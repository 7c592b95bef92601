use std::sync::Arc;

use crate::{Channel, Error, recording::check_layout};

/// A prepared recording: at least one channel and one frame, and every value finite. Clones share their values.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    name: Arc<str>,
    channels: Arc<[Channel]>,
    values: Arc<[f64]>,
}

impl Series {
    /// Builds a series from all frames of the first channel, then all of the second, and so on.
    ///
    /// # Errors
    /// If it is empty, ragged or past the [`limits`](crate::limits), or a value is not finite.
    pub fn from_channel_major(name: &str, channels: Arc<[Channel]>, values: Vec<f64>) -> Result<Self, Error> {
        check_layout(name, &channels, &values, |value| !value.is_finite())?;
        Ok(Self { name: name.into(), channels, values: values.into() })
    }

    /// A series of the same name and channels with other values, of any length.
    ///
    /// # Errors
    /// As [`from_channel_major`](Self::from_channel_major).
    pub fn with_values(&self, values: Vec<f64>) -> Result<Self, Error> {
        Self::from_channel_major(&self.name, self.channels.clone(), values)
    }

    /// The name of the recording that it came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The channels, in the order of the values.
    pub fn channels(&self) -> &Arc<[Channel]> {
        &self.channels
    }

    /// The number of frames; at least 1.
    pub fn frames(&self) -> usize {
        self.values.len() / self.channels.len()
    }

    /// All values, one channel after another.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values of the channel at `index`.
    pub fn channel_values(&self, index: usize) -> Option<&[f64]> {
        self.values.chunks(self.frames()).nth(index)
    }
}
