/// The error of a stage that a user wrote.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a value could not be built. Frames and rows in messages count from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no frames, channels, rows or features.
    #[error("{name} has no {what}")]
    Empty {
        /// The recording, table or matrix.
        name: String,
        /// What it lacks.
        what: &'static str,
    },
    /// Two sizes that must agree do not.
    #[error("{name}: expected {expected} {what}, found {found}")]
    Shape {
        /// The recording, table or matrix.
        name: String,
        /// What was counted.
        what: String,
        /// The count that would fit.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// A size passes one of the [`limits`](crate::limits).
    #[error("{name} has {found} {what}; the limit is {limit}")]
    Limit {
        /// The recording, table or skeleton.
        name: String,
        /// What was counted.
        what: &'static str,
        /// The count given.
        found: usize,
        /// The largest count allowed.
        limit: usize,
    },
    /// A value is infinite, or is a gap where none may be.
    #[error("{name}, {place}: {value} is not a finite number")]
    NotFinite {
        /// The recording, table or matrix.
        name: String,
        /// The channel and frame, or the row and column.
        place: String,
        /// The value.
        value: f64,
    },
    /// Something else is not allowed.
    #[error("{name}: {cause}")]
    Invalid {
        /// The recording, table or skeleton.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn check_shape(name: &str, what: &str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found {
            return Ok(());
        }
        Err(Self::Shape { name: name.into(), what: what.into(), expected, found })
    }

    pub(crate) fn check_count(name: &str, what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        match found {
            0 => Err(Self::Empty { name: name.into(), what }),
            _ if found > limit => Err(Self::Limit { name: name.into(), what, found, limit }),
            _ => Ok(()),
        }
    }
}
