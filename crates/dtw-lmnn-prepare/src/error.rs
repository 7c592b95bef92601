use crate::names::list;

const REMEDY: &str = "in training, --exclude or --on-gap drop-channel leaves out the channel, and --on-gap drop-trial \
                      the trial";

/// Why recordings could not be prepared. Frames count from 1, as they were recorded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit on.
    #[error("there are no recordings to prepare")]
    NoRecordings,
    /// A setting is impossible, or does not suit the data.
    #[error("{option}: {cause}")]
    #[non_exhaustive]
    Setting {
        /// The setting, by its name on the command line.
        option: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// A pattern or a marker's name matches nothing.
    #[error("{option}: nothing matches `{pattern}`; the nearest name is `{nearest}`")]
    #[non_exhaustive]
    NoMatch {
        /// The setting, by its name on the command line.
        option: &'static str,
        /// The pattern.
        pattern: String,
        /// The most similar name of a channel or joint.
        nearest: String,
    },
    /// A recording lacks channels.
    #[error("{recording} lacks {}; {REMEDY}", list(channels))]
    #[non_exhaustive]
    Missing {
        /// The recording.
        recording: String,
        /// All that it lacks.
        channels: Vec<String>,
    },
    /// A channel has no value in a whole recording.
    #[error("{recording}: channel {channel} is never seen, from frame 1 to the last; {REMEDY}")]
    #[non_exhaustive]
    Unseen {
        /// The recording.
        recording: String,
        /// The channel.
        channel: String,
    },
    /// A gap is too long to fill.
    #[error(
        "{recording}: channel {channel} has a gap (NaN) from frame {first} to frame {last}, and --max-gap is {limit}; \
         {REMEDY}"
    )]
    #[non_exhaustive]
    Gap {
        /// The recording.
        recording: String,
        /// The channel.
        channel: String,
        /// The first missing frame.
        first: usize,
        /// The last missing frame.
        last: usize,
        /// The most frames that would have been filled.
        limit: usize,
    },
    /// A recording cannot be brought into agreement with the training data.
    #[error("{recording}: {cause}")]
    #[non_exhaustive]
    Mismatch {
        /// The recording.
        recording: String,
        /// How it differs.
        cause: String,
    },
    /// [`Preparer::select`](crate::Preparer::select) was given no channel, one twice, or one that does not exist.
    #[error("cannot select {chosen:?} from {channels} channels")]
    #[non_exhaustive]
    Selection {
        /// The indexes given.
        chosen: Vec<usize>,
        /// The number of prepared channels.
        channels: usize,
    },
    /// A saved preparer contradicts itself.
    #[error("the saved preparation is damaged: {0}")]
    Damaged(&'static str),
    /// The prepared values overflow, or pass a limit.
    #[error(transparent)]
    Series(#[from] dtw_lmnn_core::Error),
}

impl Error {
    pub(crate) fn setting(option: &'static str, cause: impl Into<String>) -> Self {
        Self::Setting { option, cause: cause.into() }
    }
}
