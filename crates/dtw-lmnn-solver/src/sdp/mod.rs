//! The papers' semidefinite program.

#[cfg(feature = "sdp")]
mod interior;

use crate::{Control, Error, Problem, Solution, Solver};

/// Hands the semidefinite program of the LMNN papers to Clarabel, adding violated triplets in rounds.
///
/// It finds the same optimum as [`Lagrangian`](crate::Lagrangian) by unrelated means and far more slowly, and takes up
/// to 40 features. Without the cargo feature `sdp` it gives [`Error::SdpUnavailable`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sdp;

impl Solver for Sdp {
    #[cfg(feature = "sdp")]
    fn solve(&self, problem: &Problem<'_>, control: &Control<'_>) -> Result<Solution, Error> {
        use crate::reduce::{on_live_features, on_range};
        use crate::working_set::Shape;

        self.check_features(problem.pairs().features())?;
        on_live_features(problem, control, Shape::Full, |problem, start, tracker| {
            on_range(problem, Shape::Full, (start, control.tolerance()), tracker, interior::Interior::new)
        })
    }

    #[cfg(not(feature = "sdp"))]
    fn solve(&self, _: &Problem<'_>, _: &Control<'_>) -> Result<Solution, Error> {
        Err(Error::SdpUnavailable)
    }

    fn check_features(&self, found: usize) -> Result<(), Error> {
        // A step's cost grows with the fourth power of the features.
        const LIMIT: usize = 40;
        match found {
            _ if !cfg!(feature = "sdp") => Err(Error::SdpUnavailable),
            ..=LIMIT => Ok(()),
            _ => Err(Error::TooLarge { what: "features", found, limit: LIMIT, advice: "use the lagrangian solver" }),
        }
    }
}
