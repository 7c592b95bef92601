/// Why regularisation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A vector or matrix does not have the size that the others have.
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
    /// A value is NaN or infinite, or its square is.
    #[error("{0} is not finite")]
    NotFinite(String),
    /// The matrix given as C cannot be a sum of outer products.
    #[error("C must be symmetric with no negative diagonal entry, but is not so at row {row}, column {column}")]
    #[non_exhaustive]
    NotScatter {
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        column: usize,
    },
    /// A setting is out of range.
    #[error("{0}")]
    Setting(String),
    /// The decomposition of C did not converge.
    #[error("the eigenvalues of C could not be computed")]
    NoConvergence,
    /// A user's own regulariser failed.
    #[error(transparent)]
    Custom(Box<dyn std::error::Error + Send + Sync>),
}

pub(crate) fn check_size(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
}

pub(crate) fn check_finite(what: &str, values: &[f64]) -> Result<(), Error> {
    match values.iter().position(|value| !value.is_finite()) {
        None => Ok(()),
        Some(at) => Err(Error::NotFinite(format!("entry {at} of {what}"))),
    }
}
