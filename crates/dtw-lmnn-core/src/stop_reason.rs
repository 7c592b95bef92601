//! Why a solver stopped. A saved model holds this, so it must be known where there is no solver.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a solver stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The gap is within the tolerance, after a scan of all triplets.
    Converged,
    /// No nearby metric of the same rank is better. A distant one may be.
    Stationary,
    /// The iterations ran out.
    IterationLimit,
    /// The time ran out.
    TimeLimit,
    /// The gap stopped closing before it reached the tolerance.
    Stalled,
}

impl StopReason {
    /// Whether the solver met its own test, which is [`Converged`](Self::Converged) or
    /// [`Stationary`](Self::Stationary).
    pub fn is_converged(self) -> bool {
        matches!(self, Self::Converged | Self::Stationary)
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::Stationary => "reached a stationary point",
            Self::IterationLimit => "reached the iteration limit",
            Self::TimeLimit => "reached the time limit",
            Self::Stalled => "stalled",
        })
    }
}
