//! Why a command failed.

use dtw_lmnn::{ValueError, io, stream};

use crate::args::spell;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{}", .0.worded(spell))]
    Library(#[from] dtw_lmnn::Error),
    #[error("{}", .0.message().worded(spell))]
    Read(#[from] io::Error),
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("{}", .0.message().worded(spell))]
    Stream(#[from] stream::Error),
    #[error("{0}")]
    Refused(String),
    #[error("the result cannot be printed: {0}")]
    Print(std::io::Error),
    #[error("the result cannot be written as JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the threads cannot be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("Ctrl-C cannot be caught: {0}")]
    Signal(std::io::Error),
}

impl Failure {
    /// Whether it is how a job ends when one of its outputs is refused.
    pub(crate) fn may_follow_refusal(&self) -> bool {
        match self {
            Self::Library(error) => error.kind() == dtw_lmnn::ErrorKind::Cancelled,
            other => matches!(other, Self::Refused(_) | Self::Stream(stream::Error::Cancelled)),
        }
    }
}
