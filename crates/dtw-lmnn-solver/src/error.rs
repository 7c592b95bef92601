use dtw_lmnn_core::BoxError;

/// Why a problem could not be posed or solved. Samples in messages count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// All samples are of one class, or there are none.
    #[error("learning a metric needs at least two classes, found {found}")]
    #[non_exhaustive]
    TooFewClasses {
        /// The number of classes.
        found: usize,
    },
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, found {found}")]
    #[non_exhaustive]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The count that would fit.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// A setting is outside its range.
    #[error("{name} must be {allowed}, not {value}")]
    #[non_exhaustive]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its range, in words.
        allowed: String,
        /// The value given.
        value: f64,
    },
    /// A target is not allowed.
    #[error("sample {} cannot be a target of sample {}: {cause}", .target.saturating_add(1), .sample + 1)]
    #[non_exhaustive]
    Target {
        /// The index of the sample.
        sample: usize,
        /// The index of its target.
        target: usize,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The problem is past the solver's limit.
    #[error("this solver takes at most {limit} {what}, found {found}; {advice}")]
    #[non_exhaustive]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The count given.
        found: usize,
        /// The largest count allowed.
        limit: usize,
        /// What to do instead.
        advice: &'static str,
    },
    /// A pair feature is not finite, or the arithmetic on it overflows.
    #[error("the pair features are not finite, or are too large or too small to square; rescale the data")]
    NotFinite,
    /// [`Sdp`](crate::Sdp) was left out of this build.
    #[error(
        "the sdp solver is not in this build: install OpenBLAS (Debian: libopenblas-dev) and build with `--features sdp`"
    )]
    SdpUnavailable,
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// The error of a solver or target chooser from outside this crate.
    #[error(transparent)]
    Custom(BoxError),
}

impl Error {
    pub(crate) fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Shape { what, expected, found }) }
    }

    pub(crate) fn check_setting(name: &'static str, value: f64, ok: bool, allowed: &str) -> Result<(), Self> {
        if ok && value.is_finite() { Ok(()) } else { Err(Self::Setting { name, allowed: allowed.into(), value }) }
    }
}
