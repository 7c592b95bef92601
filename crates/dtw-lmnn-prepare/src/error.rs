use dtw_lmnn_core::{Hint, Setting, hint};

use crate::names::list;

/// What is counted when resampling passes the limit on frames. Core's error takes no hint, so it is known by this text.
pub(crate) const RESAMPLED_FRAMES: &str = "frames at the new --rate";

/// Why recordings could not be prepared. Frames count from 1, as they were recorded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit on.
    #[error("there are no recordings to prepare")]
    NoRecordings,
    /// A setting is impossible, or does not suit the data.
    #[error("{hint}")]
    #[non_exhaustive]
    Setting {
        /// The setting, by its name on the command line.
        option: &'static str,
        /// What is wrong with it.
        cause: String,
        /// The whole message.
        hint: Hint,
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
    #[error("{recording} lacks {}; {}", list(channels), remedy())]
    #[non_exhaustive]
    Missing {
        /// The recording.
        recording: String,
        /// All that it lacks.
        channels: Vec<String>,
    },
    /// A channel has no value in a whole recording.
    #[error("{recording}: channel {channel} is never seen, from frame 1 to the last; {}", remedy())]
    #[non_exhaustive]
    Unseen {
        /// The recording.
        recording: String,
        /// The channel.
        channel: String,
    },
    /// A gap is too long to fill.
    #[error(
        "{recording}: channel {channel} has a gap (NaN) from frame {first} to frame {last}, and {}", gap_remedy(*limit)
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
    /// A recording's clock jumps further than is filled.
    #[error(
        "{recording} has a gap of {seconds:.2} s ({frames} frames) in its clock after frame {after}, and {}",
        dropout_remedy(*limit)
    )]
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
    #[error("{recording}: {cause}")]
    #[non_exhaustive]
    Mismatch {
        /// The recording.
        recording: String,
        /// How it differs.
        cause: String,
        /// The part of the cause that names settings.
        hint: Option<Hint>,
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
    /// The part of the message that names settings.
    pub fn hint(&self) -> Option<Hint> {
        match self {
            Self::Setting { hint, .. } => Some(hint.clone()),
            Self::NoMatch { option, pattern, nearest } => {
                let setting = *Setting::ALL.iter().find(|setting| setting.flag() == *option)?;
                Some(hint![setting, format!(": nothing matches `{pattern}`; the nearest name is `{nearest}`")])
            }
            Self::Missing { .. } | Self::Unseen { .. } => Some(remedy()),
            Self::Gap { limit, .. } => Some(gap_remedy(*limit)),
            Self::Dropout { limit, .. } => Some(dropout_remedy(*limit)),
            Self::Mismatch { hint, .. } => hint.clone(),
            Self::Series(dtw_lmnn_core::Error::Limit { what: RESAMPLED_FRAMES, .. }) => Some(hint![Setting::FrameRate]),
            _ => None,
        }
    }

    /// One setting is at fault.
    pub(crate) fn setting(setting: Setting, cause: Hint) -> Self {
        Self::Setting { option: setting.flag(), cause: cause.to_string(), hint: hint![setting, ": "].then(cause) }
    }

    /// Two settings are at fault together.
    pub(crate) fn settings([first, second]: [Setting; 2], cause: String) -> Self {
        Self::Setting { option: first.flag(), hint: hint![first, " and ", second, ": ", cause.as_str()], cause }
    }

    pub(crate) fn mismatch(recording: &str, cause: String) -> Self {
        Self::Mismatch { recording: recording.into(), cause, hint: None }
    }

    /// The gap policy dropped every trial, and this is what was wrong with the first.
    pub(crate) fn no_trial_left(&self) -> Self {
        let (cause, advice) = (format!("no trial is left. {self}"), self.hint().unwrap_or_default());
        let facts = cause.strip_suffix(&advice.to_string()).unwrap_or(&cause);
        let hint = hint![Setting::OnGap.to("drop-trial"), ": ", facts].then(advice);
        Self::Setting { option: Setting::OnGap.flag(), cause, hint }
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

fn gap_remedy(limit: usize) -> Hint {
    hint![Setting::MaxGap, format!(" is {limit}; ")].then(remedy())
}

fn dropout_remedy(limit: usize) -> Hint {
    hint![
        Setting::MaxGap,
        format!(" is {limit}; in training, "),
        Setting::OnGap.to("drop-trial"),
        " leaves out the trial"
    ]
}
