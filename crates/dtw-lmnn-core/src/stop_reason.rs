//! Why a solver stopped. A saved model holds this, so it must be known where there is no solver.

use serde::{Deserialize, Serialize};

crate::named! {
    /// Why a solver stopped.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    pub enum StopReason {
        /// The gap is within the tolerance, after a scan of all triplets.
        Converged => "converged",
        /// No nearby metric of the same rank is better. A distant one may be.
        Stationary => "reached a stationary point",
        /// The iterations ran out.
        IterationLimit => "reached the iteration limit",
        /// The time ran out.
        TimeLimit => "reached the time limit",
        /// The gap stopped closing before it reached the tolerance.
        Stalled => "stalled",
    }
}

impl StopReason {
    /// Whether the solver met its own test, which is [`Converged`](Self::Converged) or
    /// [`Stationary`](Self::Stationary).
    pub fn is_converged(self) -> bool {
        matches!(self, Self::Converged | Self::Stationary)
    }
}
