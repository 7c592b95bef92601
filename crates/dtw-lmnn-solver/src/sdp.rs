use crate::{Control, Error, Problem, Solution, Solver};

/// The semidefinite program of the LMNN papers, handed to Clarabel. It needs the cargo feature `sdp`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sdp;

impl Solver for Sdp {
    fn solve(&self, _: &Problem<'_>, _: &Control<'_>) -> Result<Solution, Error> {
        Err(Error::SdpUnavailable)
    }
}
