use dtw_lmnn_core::{Hint, Setting, hint, limits::MAX_FRAMES};

use crate::base::names::list;

/// Why recordings could not be prepared. Frames count from 1, as they were recorded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit on.
    #[error("there are no recordings to prepare")]
    NoRecordings,
    /// A setting is impossible, or does not suit the data.
    #[error("{0}")]
    Setting(Hint),
    /// A pattern or a marker's name matches nothing.
    #[non_exhaustive]
    NoMatch {
        /// The setting that holds it.
        setting: Setting,
        /// The pattern.
        pattern: String,
        /// The most similar name of a channel or joint.
        nearest: String,
    },
    /// A recording lacks channels.
    #[non_exhaustive]
    Missing {
        /// The recording.
        recording: String,
        /// All that it lacks.
        channels: Vec<String>,
    },
    /// A channel has no value in a whole recording.
    #[non_exhaustive]
    Unseen {
        /// The recording.
        recording: String,
        /// The channel.
        channel: String,
    },
    /// A gap is too long to fill.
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
    /// A recording's clock jumps further than is filled.
    #[non_exhaustive]
    Dropout {
        /// The recording.
        recording: String,
        /// The last frame before the jump.
        after: usize,
        /// How many frames are missing.
        frames: usize,
        /// How much time is missing.
        seconds: f64,
        /// The most frames that would have been filled.
        limit: usize,
    },
    /// A recording cannot be brought into agreement with the training data.
    #[non_exhaustive]
    Mismatch {
        /// The recording.
        recording: String,
        /// How it differs.
        cause: Hint,
    },
    /// Resampling would give a recording more frames than are allowed.
    #[non_exhaustive]
    TooManyFrames {
        /// The recording.
        recording: String,
        /// How many it would have.
        frames: usize,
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
    /// The message, with the settings that it names kept as types.
    pub fn message(&self) -> Hint {
        match self {
            Self::Setting(message) => message.clone(),
            Self::NoMatch { setting, pattern, nearest } => {
                hint![*setting, format!(": nothing matches `{pattern}`; the nearest name is `{nearest}`")]
            }
            Self::Missing { recording, channels } => hint![format!("{recording} lacks {}; ", list(channels)), remedy()],
            Self::Unseen { recording, channel } => {
                hint![format!("{recording}: channel {channel} is never seen, from frame 1 to the last; "), remedy()]
            }
            Self::Gap { recording, channel, first, last, limit } => hint![
                format!("{recording}: channel {channel} has a gap (NaN) from frame {first} to frame {last}, and "),
                Setting::MaxGap,
                format!(" is {limit}; "),
                remedy()
            ],
            Self::Dropout { recording, after, frames, seconds, limit } => hint![
                format!("{recording} has a gap of {seconds:.2} s ({frames} frames) "),
                format!("in its clock after frame {after}, and "),
                Setting::MaxGap,
                format!(" is {limit}; in training, "),
                Setting::OnGap.to("drop-trial"),
                " leaves out the trial"
            ],
            Self::Mismatch { recording, cause } => hint![format!("{recording}: "), cause.clone()],
            Self::TooManyFrames { recording, frames } => hint![
                format!("{recording} has {frames} frames at the new "),
                Setting::FrameRate,
                format!("; the limit is {MAX_FRAMES}")
            ],
            Self::NoRecordings | Self::Selection { .. } | Self::Damaged(_) | Self::Series(_) => self.to_string().into(),
        }
    }

    /// One setting is at fault.
    pub(crate) fn setting(setting: Setting, cause: Hint) -> Self {
        Self::Setting(hint![setting, ": ", cause])
    }

    /// Two settings are at fault together.
    pub(crate) fn settings([first, second]: [Setting; 2], cause: String) -> Self {
        Self::Setting(hint![first, " and ", second, ": ", cause])
    }

    pub(crate) fn mismatch(recording: &str, cause: impl Into<Hint>) -> Self {
        Self::Mismatch { recording: recording.into(), cause: cause.into() }
    }

    /// The gap policy dropped every trial, and this is what was wrong with the first.
    pub(crate) fn no_trial_left(&self) -> Self {
        Self::Setting(hint![Setting::OnGap.to("drop-trial"), ": no trial is left. ", self.message()])
    }
}

fn remedy() -> Hint {
    let (drop_channel, drop_trial) = (Setting::OnGap.to("drop-channel"), Setting::OnGap.to("drop-trial"));
    hint![
        "in training, ",
        Setting::Exclude,
        " or ",
        drop_channel,
        " leaves out the channel, and ",
        drop_trial,
        " the trial"
    ]
}
