use dtw_lmnn_core::BoxError;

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
    #[error("the saved feature map is damaged")]
    Damaged,
    /// The monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A user's own feature map failed.
    #[error(transparent)]
    Custom(BoxError),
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
