use crate::Error;

/// A borrowed series: at least one channel and one frame, and every value finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Signal<'a> {
    values: &'a [f64],
    channels: usize,
    frames: usize,
}

impl<'a> Signal<'a> {
    /// Borrows `channels` × frames values: all frames of the first channel, then all of the second, and so on.
    ///
    /// # Errors
    /// [`Error::Empty`], [`Error::Ragged`] or [`Error::NotFinite`].
    pub fn new(values: &'a [f64], channels: usize) -> Result<Self, Error> {
        if values.is_empty() || channels == 0 {
            return Err(Error::Empty);
        }
        if !values.len().is_multiple_of(channels) {
            return Err(Error::Ragged { values: values.len(), channels });
        }
        let frames = values.len() / channels;
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(Error::NotFinite { channel: at / frames, frame: at % frames, value: values[at] }),
            None => Ok(Self { values, channels, frames }),
        }
    }

    /// The number of channels; at least 1.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of frames; at least 1.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// All values, one channel after another.
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    /// The frames of the channel at `index`, or an empty slice if there is no such channel.
    pub fn channel(&self, index: usize) -> &'a [f64] {
        if index < self.channels { &self.values[index * self.frames..][..self.frames] } else { &[] }
    }
}
