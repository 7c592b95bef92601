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
        // A pass that cannot stop early runs in SIMD.
        let is_finite = values.iter().fold(true, |all, value| all & value.is_finite());
        match (!is_finite).then(|| values.iter().position(|value| !value.is_finite())).flatten() {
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

    /// It with at most so many channels, which must be at least one.
    pub(crate) fn first_channels(&self, count: usize) -> Self {
        let channels = count.min(self.channels);
        Self { values: &self.values[..channels * self.frames], channels, ..*self }
    }

    /// The frames of the channel at `index`, or an empty slice if there is no such channel.
    pub fn channel(&self, index: usize) -> &'a [f64] {
        if index < self.channels { &self.values[index * self.frames..][..self.frames] } else { &[] }
    }
}
