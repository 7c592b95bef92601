#![doc = include_str!("../README.md")]

mod axis;
mod chance;
mod differences;
mod findings;
mod layout;
mod nuisance;
mod statistic;

pub use axis::POINTS;
pub use differences::{ChannelDifferences, ClassCurve, Differences};
pub use findings::{Contrast, DifferingPhase, Effect};

/// Why curves could not be compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The series, labels and groups do not belong together.
    #[error(
        "curves need series with the same channels, of two classes or more, each with a label and a group if any has"
    )]
    Input,
    /// The covariates tell the classes apart in full, or are as many as the people.
    #[error(
        "the covariates leave nothing to compare: they tell the classes apart in full, or are too many for so few people"
    )]
    Confounded,
    /// Aligning failed.
    #[error(transparent)]
    Dtw(#[from] dtw_lmnn_dtw::Error),
    /// The groups do not go with the labels.
    #[error(transparent)]
    Shuffle(#[from] dtw_lmnn_validation::Error),
    /// The monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
}
