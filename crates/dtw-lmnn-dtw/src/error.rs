/// Why a distance could not be computed. Channels and frames count from 0 in fields, and from 1 in messages.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A signal has no channels or no frames.
    #[error("a series needs at least one channel and one frame")]
    Empty,
    /// The values cannot be cut into channels of one length.
    #[error("{values} values do not divide into {channels} channels of one length")]
    #[non_exhaustive]
    Ragged {
        /// The number of values.
        values: usize,
        /// The number of channels.
        channels: usize,
    },
    /// A value is infinite, or is a gap that was not filled.
    #[error("channel {}, frame {}: {value} is not a finite number", channel + 1, frame + 1)]
    #[non_exhaustive]
    NotFinite {
        /// The channel.
        channel: usize,
        /// The frame.
        frame: usize,
        /// The value.
        value: f64,
    },
    /// The signals of one call differ in their number of channels.
    #[error("a series of {found} channels cannot be compared with one of {expected}")]
    #[non_exhaustive]
    Channels {
        /// The channels of the first signal.
        expected: usize,
        /// The channels of the one that differs.
        found: usize,
    },
    /// The output slice has the wrong length.
    #[error("the output needs {expected} values, but has {found}")]
    Output {
        /// The length that would fit.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// A cost, band or precision is not one of those allowed.
    #[error("`{given}` is not a {setting}: use {allowed}")]
    #[non_exhaustive]
    Setting {
        /// Which setting.
        setting: &'static str,
        /// What was given.
        given: String,
        /// What could be.
        allowed: &'static str,
    },
    /// A saved state is damaged.
    #[error("the saved DTW settings are damaged: {0}")]
    State(String),
    /// A distance is too large for an `f64`.
    #[error("a distance is too large for a 64-bit number: divide the values by a constant")]
    Overflow,
    /// A warping path needs more working memory than the limit.
    #[error(
        "a path between {} and {} frames needs {} MB, and the limit is {} MB: narrow the band, or use fewer frames",
        frames.0, frames.1, needed.div_ceil(1_000_000), limit / 1_000_000
    )]
    #[non_exhaustive]
    PathMemory {
        /// The lengths of the two series.
        frames: (usize, usize),
        /// The bytes needed.
        needed: u64,
        /// The most bytes that one thread may use.
        limit: u64,
    },
    /// The system would not give the memory for a warping path.
    #[error("a path needs {} MB, which is not available: narrow the band, or use fewer threads", needed.div_ceil(1_000_000))]
    #[non_exhaustive]
    OutOfMemory {
        /// The bytes needed.
        needed: u64,
    },
    /// The progress callback asked to stop.
    #[error("alignment was cancelled")]
    Cancelled,
    /// The distance has no such coupling, or gives no paths.
    #[error("this distance does not support the coupling or the path that was asked for")]
    Unsupported,
    /// The error of another back end, or of a distance that a user wrote.
    #[error(transparent)]
    Custom(#[from] Box<dyn std::error::Error + Send + Sync>),
}
