use std::path::{Path, PathBuf};
use std::{fmt, io};

use dtw_lmnn_core::{Hint, Setting, hint};

use crate::Format;

/// Why input could not be read. Each message is complete by itself.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open or read a file or folder.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file breaks the rules of its format, is ambiguous, or passes a limit.
    #[error("{}", self.message())]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// Where, unless the fault is of the whole file.
        place: Option<Place>,
        /// What is wrong, and the fix if there is one.
        cause: Hint,
    },
    /// A file ends before the frames that it claims.
    #[error(
        "{}, {place}: the file is cut short: it claims {claimed} frames, and {found} were found; \
         export it again, or correct the count if it was shortened on purpose",
        path.display()
    )]
    #[non_exhaustive]
    Truncated {
        /// The file.
        path: PathBuf,
        /// Where the data ends.
        place: Place,
        /// The frames that it claims.
        claimed: usize,
        /// The whole frames that it holds.
        found: usize,
    },
    /// Neither the name nor the content of a file tells its format.
    #[error("{}", self.message())]
    #[non_exhaustive]
    UnknownFormat {
        /// The file.
        path: PathBuf,
    },
    /// A folder holds nothing to read.
    #[error("{}", self.message())]
    #[non_exhaustive]
    NoRecordings {
        /// The folder.
        path: PathBuf,
    },
    /// A name pattern or the name of a format is not valid.
    #[error("{0}")]
    Setting(String),
    /// The monitor asked to stop.
    #[error("reading was cancelled")]
    Cancelled,
}

impl Error {
    /// The file or folder at fault.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Io { path, .. }
            | Self::Invalid { path, .. }
            | Self::Truncated { path, .. }
            | Self::UnknownFormat { path }
            | Self::NoRecordings { path } => Some(path),
            Self::Setting(_) | Self::Cancelled => None,
        }
    }

    /// The message, with the settings that it names kept as types.
    pub fn message(&self) -> Hint {
        match self {
            Self::Invalid { path, place, cause } => {
                let place = place.map(|place| format!(", {place}")).unwrap_or_default();
                hint![format!("{}{place}: ", path.display()), cause.clone()]
            }
            Self::UnknownFormat { path } => hint![
                format!("{}: the format is not recognised; name it with ", path.display()),
                Setting::Format,
                format!(" ({})", Format::names())
            ],
            Self::NoRecordings { path } => hint![
                format!("{}: the folder holds no recordings; ", path.display()),
                "if they have an unusual extension, name their format with ",
                Setting::Format
            ],
            _ => self.to_string().into(),
        }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}

/// A place in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of text, counted from 1.
    Line(usize),
    /// An offset in bytes, counted from 0.
    Byte(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(byte) => write!(f, "byte {byte}"),
        }
    }
}

/// An [`Error`] as a parser finds it, before the path is put in.
#[derive(Debug, Clone)]
pub(crate) enum Fault {
    Invalid { place: Option<Place>, cause: Hint },
    Truncated { place: Place, claimed: usize, found: usize },
}

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    /// A fault of the whole file, or one that a caller will [`place`](Self::place).
    pub(crate) fn new(cause: impl Into<Hint>) -> Self {
        Self::Invalid { place: None, cause: cause.into() }
    }

    /// Says where the fault is, unless that is known already.
    pub(crate) fn place(self, at: Place) -> Self {
        match self {
            Self::Invalid { place: None, cause } => Self::Invalid { place: Some(at), cause },
            placed => placed,
        }
    }

    /// Names the part of the file that the fault is in, where no line or byte does.
    pub(crate) fn within(self, part: impl fmt::Display) -> Self {
        match self {
            Self::Invalid { place, cause } => Self::Invalid { place, cause: hint![format!("{part}: "), cause] },
            truncated => truncated,
        }
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Invalid { place, cause } => Error::Invalid { path: path.into(), place, cause },
            Self::Truncated { place, claimed, found } => Error::Truncated { path: path.into(), place, claimed, found },
        }
    }
}

impl From<dtw_lmnn_core::Error> for Fault {
    fn from(error: dtw_lmnn_core::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// Returns a [`Fault`] with a formatted cause, at a place if one is given. A cause that names settings is given in
/// square brackets, as the pieces of a [`Hint`].
macro_rules! refuse {
    ([$($piece:expr),+ $(,)?]) => {
        return Err($crate::error::Fault::new(dtw_lmnn_core::hint![$($piece),+]))
    };
    (at $place:expr, $($cause:tt)+) => {
        return Err($crate::error::Fault::new(format!($($cause)+)).place($place))
    };
    ($($cause:tt)+) => {
        return Err($crate::error::Fault::new(format!($($cause)+)))
    };
}
pub(crate) use refuse;
