#![doc = include_str!("../README.md")]

// A solve passes through these modules in turn:
//
//   reduce   drops dead features, and directions in which all targets coincide
//   rounds   alternates a scan of all triplets (scan, select) with a solve of a few of them (policy, working_set)
//   lagrangian, newton, sdp   are the ways to solve those few
//   bound    turns their multipliers into the certificate
//
// Start reading at rounds. A diagonal metric with shrinkage first tries a shorter way, in ascent.
mod ascent;
mod bound;
mod control;
mod error;
mod lagrangian;
mod linalg;
mod newton;
mod policy;
mod problem;
mod reduce;
mod rounds;
mod scan;
mod sdp;
mod select;
mod solution;
mod spectrum;
mod targets;
mod working_set;

use std::fmt::Debug;

pub use control::{Control, Iterate, Tracker};
pub use dtw_lmnn_core::StopReason;
pub use error::Error;
pub use lagrangian::{Diagonal, Lagrangian};
pub use problem::Problem;
pub use sdp::Sdp;
pub use solution::Solution;
pub use targets::{NearestTargets, TargetChooser, Targets};

/// Minimises a [`Problem`]. An implementation keeps to the limits through [`Control::start`].
pub trait Solver: Send + Sync + Debug {
    /// The best metric found. Reaching a limit is not an error: the solution's stop reason tells of it.
    ///
    /// # Errors
    /// If a setting does not fit the problem, the features overflow, or the observer cancels.
    fn solve(&self, problem: &Problem<'_>, control: &Control<'_>) -> Result<Solution, Error>;

    /// Refuses beforehand a number of features that [`solve`](Self::solve) would refuse. By default any will do.
    ///
    /// # Errors
    /// If there are too many features, or too few for a setting, or the solver is not in this build.
    fn check_features(&self, features: usize) -> Result<(), Error> {
        let _ = features;
        Ok(())
    }

    /// Whether its metrics are always diagonal, so that a caller can spare itself every features × features matrix.
    /// By default they are not.
    fn is_diagonal(&self) -> bool {
        false
    }
}
