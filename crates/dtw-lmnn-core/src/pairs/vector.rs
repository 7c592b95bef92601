use nalgebra::DMatrix;

use super::{PairSource, all_but};
use crate::Error;

const NAME: &str = "the points";

/// The differences `D_ij = x_i − x_j` of plain vectors. Only the points are stored.
#[derive(Debug, Clone, PartialEq)]
pub struct VectorPairs {
    /// Features × samples.
    points: DMatrix<f64>,
}

impl VectorPairs {
    /// Copies `points`, samples × features. An offset that they share, however large, costs no accuracy.
    ///
    /// # Errors
    /// If there are no samples or features, or a value is not finite.
    pub fn new(points: &DMatrix<f64>) -> Result<Self, Error> {
        let samples = points.nrows();
        Error::check_count(NAME, "samples", samples, u32::MAX as usize)?;
        Error::check_count(NAME, "features", points.ncols(), usize::MAX)?;
        if let Some(at) = points.iter().position(|value| !value.is_finite()) {
            let place = format!("row {}, column {}", at % samples + 1, at / samples + 1);
            return Err(Error::NotFinite { name: NAME.into(), place, value: points[at] });
        }
        Ok(Self { points: about_median(points.transpose()) })
    }
}

/// Subtracts each row's median. Unlike the mean it is one of the values, so that integers stay exact and a constant
/// row becomes exactly zero.
pub(super) fn about_median(mut points: DMatrix<f64>) -> DMatrix<f64> {
    for mut row in points.row_iter_mut() {
        let median = crate::stats::median(row.iter().copied()).unwrap_or(0.0);
        row.add_scalar_mut(-median);
    }
    points
}

impl PairSource for VectorPairs {
    fn samples(&self) -> usize {
        self.points.ncols()
    }

    fn features(&self) -> usize {
        self.points.nrows()
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        all_but(sample, self.samples())
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        let point = |at: usize| &self.points.as_slice()[at * self.features()..][..self.features()];
        out.iter_mut().zip(point(i)).zip(point(j)).for_each(|((out, a), b)| *out = a - b);
    }

    fn is_complete(&self) -> bool {
        true
    }

    fn points(&self) -> Option<&DMatrix<f64>> {
        Some(&self.points)
    }
}
