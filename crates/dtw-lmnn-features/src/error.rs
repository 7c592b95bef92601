use std::ptr;

use dtw_lmnn_core::{BoxError, Hint, Series, Setting, hint};

/// Why pair features could not be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The series or the settings do not allow the job.
    #[error("{0}")]
    Input(String),
    /// A value could not be built.
    #[error(transparent)]
    Core(#[from] dtw_lmnn_core::Error),
    /// The distance failed.
    #[error(transparent)]
    Distance(dtw_lmnn_dtw::Error),
    /// A saved feature map cannot be restored.
    #[error("a saved stage is damaged, or does not fit the rest of the model")]
    Damaged,
    /// The monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A user's own feature map failed.
    #[error(transparent)]
    Custom(BoxError),
    /// The shared path of two series needs more working memory than the distance allows.
    #[error("{}", self.message())]
    #[non_exhaustive]
    PathTooLong {
        /// The names of the two series.
        names: (String, String),
        /// Their lengths as they were aligned.
        frames: (usize, usize),
        /// The bytes needed.
        needed: u64,
        /// The most bytes that one thread may use.
        limit: u64,
    },
}

impl Error {
    /// The message, with the settings that it names kept as types.
    pub fn message(&self) -> Hint {
        let Self::PathTooLong { names, frames, needed, limit } = self else { return self.to_string().into() };
        hint![
            format!("{} and {}: a path between {} and {} frames ", names.0, names.1, frames.0, frames.1),
            format!("needs {} MB, and the limit is {} MB: ", needed.div_ceil(1_000_000), limit / 1_000_000),
            // A saved model's band and frames are fixed, so this must be sound advice for a query too.
            "cut the recordings shorter, or train with a narrower ",
            Setting::Band,
            " or fewer ",
            Setting::Frames
        ]
    }

    /// A distance knows only the lengths of a pair whose path is too long. This finds the series that have them.
    pub(crate) fn naming(self, rows: &[Series], columns: &[Series]) -> Self {
        let Self::Distance(dtw_lmnn_dtw::Error::PathMemory { frames, needed, limit, .. }) = self else { return self };
        let row = rows.iter().min_by_key(|row| row.frames().abs_diff(frames.0));
        let others = columns.iter().filter(|&column| row.is_none_or(|row| !ptr::eq(row, column)));
        match (row, others.min_by_key(|column| column.frames().abs_diff(frames.1))) {
            (Some(a), Some(b)) => {
                Self::PathTooLong { names: (a.name().into(), b.name().into()), frames, needed, limit }
            }
            _ => self,
        }
    }
}

impl From<dtw_lmnn_dtw::Error> for Error {
    fn from(error: dtw_lmnn_dtw::Error) -> Self {
        match error {
            dtw_lmnn_dtw::Error::Cancelled => Self::Cancelled,
            other => Self::Distance(other),
        }
    }
}

pub(crate) fn check_output(pairs: usize, features: usize, out: &[f64]) -> Result<(), Error> {
    match pairs.saturating_mul(features) {
        expected if expected == out.len() => Ok(()),
        expected => Err(dtw_lmnn_dtw::Error::Output { expected, found: out.len() }.into()),
    }
}
