use dtw_lmnn_core::Hint;

/// Why spotting, or learning to spot, failed. Frames count from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A frame has too few or too many values. It is not counted, and the spotter can go on.
    #[error("frame {frame} has {found} values, but the stream has {expected} channels")]
    #[non_exhaustive]
    Channels {
        /// The number that the frame would have had.
        frame: usize,
        /// The stream's channels.
        expected: usize,
        /// The frame's values.
        found: usize,
    },
    /// A frame has an infinite value. It is not counted, and the spotter can go on.
    #[error("frame {frame}: channel {channel} is infinite; NaN marks a gap")]
    #[non_exhaustive]
    Infinite {
        /// The number that the frame would have had.
        frame: usize,
        /// The channel's name.
        channel: String,
    },
    /// A setting is out of range.
    #[error("{0}")]
    Setting(Hint),
    /// The takes or the examples do not allow the job.
    #[error("{0}")]
    Data(String),
    /// A saved model contradicts itself.
    #[error("the parts of the stream model do not fit each other")]
    Damaged,
    /// The monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// Preparation failed.
    #[error(transparent)]
    Prepare(#[from] dtw_lmnn_prepare::Error),
    /// A value could not be built.
    #[error(transparent)]
    Value(#[from] dtw_lmnn_core::Error),
}

impl Error {
    /// The message, with the settings that it names kept as types.
    pub fn message(&self) -> Hint {
        match self {
            Self::Setting(message) => message.clone(),
            Self::Prepare(error) => error.message(),
            _ => self.to_string().into(),
        }
    }
}
