use dtw_lmnn_core::BoxError;

/// Why classifying failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{0}")]
    Setting(String),
    /// The samples, labels or distances do not allow the job.
    #[error("{0}")]
    Input(String),
    /// A saved classifier cannot be restored.
    #[error("the saved classifier is damaged")]
    Damaged,
    /// The classifier cannot follow a change in its training samples.
    #[error("this classifier cannot be refitted, so examples cannot be added or removed")]
    NoRefit,
    /// The monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A user's own classifier failed, or the training distances could not be computed.
    #[error(transparent)]
    Custom(BoxError),
}

pub(crate) fn check_count(what: &str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Input(format!("expected {expected} {what}, found {found}"))) }
}

/// Checks what a classifier is given. Infinity is allowed: it stands for a sample too far away to have been measured.
///
/// # Errors
/// If the distances are too few or too many, or one is negative or NaN.
pub fn check_distances<T: Copy + Into<f64>>(expected: usize, distances: &[T]) -> Result<(), Error> {
    check_count("distances", expected, distances.len())?;
    match distances.iter().map(|&distance| distance.into()).position(|distance| distance.is_nan() || distance < 0.0) {
        None => Ok(()),
        Some(at) => Err(Error::Input(format!("distance {at} is {}", distances[at].into()))),
    }
}
