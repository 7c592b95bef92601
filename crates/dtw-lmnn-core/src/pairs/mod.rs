//! Feature vectors for pairs of samples.

mod bulk;
mod dense;
#[cfg(test)]
mod tests;
mod vector;
mod view;

use nalgebra::DMatrix;

pub use dense::DensePairs;
pub use vector::VectorPairs;
pub use view::PairView;

use crate::Metric;

/// Gives a learner each sample's partners, and the feature vector `D_ij` of each such pair.
///
/// A source need not hold all pairs, and `j` may be a partner of `i` without `i` being one of `j`. `D_ji` is `D_ij` or
/// its negative. Only the first four methods are required. The others work in blocks, in parallel, and sum in an
/// order that does not depend on the number of threads.
///
/// As with a slice, passing a pair that the source lacks, or a buffer or metric of the wrong size, may panic.
pub trait PairSource: Send + Sync {
    /// The number of samples.
    fn samples(&self) -> usize;

    /// The length of each `D_ij`.
    fn features(&self) -> usize;

    /// The other samples for which `sample` has features, in ascending order.
    fn partners(&self, sample: usize) -> Vec<usize>;

    /// Writes `D_ij` to `out`, for a partner `j` of `i`.
    fn pair(&self, i: usize, j: usize, out: &mut [f64]);

    /// Whether every sample is a partner of every other. The default, `false`, is always safe.
    fn is_complete(&self) -> bool {
        false
    }

    /// The points, features × samples, if the source is complete and `D_ij = x_i − x_j`. Bulk operations then project
    /// each point once. The points should lie around the origin, since an offset costs accuracy.
    fn points(&self) -> Option<&DMatrix<f64>> {
        None
    }

    /// `D_ij` where it lies in memory, if the source holds it as it is. Bulk operations then spare themselves a copy.
    fn stored(&self, i: usize, j: usize) -> Option<&[f64]> {
        let _ = (i, j);
        None
    }

    /// Writes the listed pairs' features to `out`, one pair after another.
    fn gather(&self, pairs: &[(usize, usize)], out: &mut [f64]) {
        for (&(i, j), out) in pairs.iter().zip(out.chunks_exact_mut(self.features().max(1))) {
            self.pair(i, j, out);
        }
    }

    /// The distance under `metric` of each listed pair.
    fn distances(&self, metric: &Metric, pairs: &[(usize, usize)]) -> Vec<f64> {
        bulk::distances(self, metric, pairs)
    }

    /// `Σ w D_ij D_ijᵀ` over the listed pairs: features × features.
    fn scatter(&self, pairs: &[(usize, usize)], weights: &[f64]) -> DMatrix<f64> {
        bulk::scatter(self, pairs, weights)
    }

    /// `L` times the [`scatter`](Self::scatter), which is never formed: rank × features.
    fn projected_scatter(&self, metric: &Metric, pairs: &[(usize, usize)], weights: &[f64]) -> DMatrix<f64> {
        bulk::projected_scatter(self, metric, pairs, weights)
    }

    /// The diagonal of the [`scatter`](Self::scatter), which is never formed.
    fn diagonal_scatter(&self, pairs: &[(usize, usize)], weights: &[f64]) -> Vec<f64> {
        bulk::diagonal_scatter(self, pairs, weights)
    }

    /// `C = Σ D_ij D_ijᵀ` over each unordered pair once: features × features.
    fn second_moments(&self) -> DMatrix<f64> {
        bulk::second_moments(self)
    }

    /// Each feature's mean square over the pairs of [`second_moments`](Self::second_moments); 0 if there are none.
    fn mean_squares(&self) -> Vec<f64> {
        bulk::mean_squares(self)
    }
}

/// The partners of a sample in a complete source.
fn all_but(sample: usize, samples: usize) -> Vec<usize> {
    (0..samples).filter(|&other| other != sample).collect()
}
