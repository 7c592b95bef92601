//! Feature vectors for pairs of samples.

use nalgebra::DMatrix;

use crate::Metric;

/// Gives a learner each sample's partners, and the feature vector `D_ij` of each such pair.
///
/// A source need not hold all pairs. `D_ji` is `D_ij` or its negative.
pub trait PairSource: Send + Sync {
    /// The number of samples.
    fn samples(&self) -> usize;

    /// The length of each `D_ij`.
    fn features(&self) -> usize;

    /// The other samples for which `sample` has features, in ascending order.
    fn partners(&self, sample: usize) -> Vec<usize>;

    /// Writes `D_ij` to `out`, for a partner `j` of `i`.
    fn pair(&self, i: usize, j: usize, out: &mut [f64]);

    /// The distance under `metric` of each listed pair.
    fn distances(&self, metric: &Metric, pairs: &[(usize, usize)]) -> Vec<f64> {
        let mut vector = vec![0.0; self.features()];
        let distance = |&(i, j): &(usize, usize)| {
            self.pair(i, j, &mut vector);
            metric.distances(&vector)
        };
        pairs.iter().flat_map(distance).collect()
    }

    /// `Σ w D_ij D_ijᵀ` over the listed pairs.
    fn scatter(&self, pairs: &[(usize, usize)], weights: &[f64]) -> DMatrix<f64> {
        let n = self.features();
        let (mut sum, mut vector) = (DMatrix::zeros(n, n), nalgebra::DVector::zeros(n));
        for (&(i, j), &weight) in pairs.iter().zip(weights) {
            self.pair(i, j, vector.as_mut_slice());
            sum.ger(weight, &vector, &vector, 1.0);
        }
        sum
    }
}
