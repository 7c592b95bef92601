//! Principal component analysis, in two steps that can each be used alone.
//!
//! [`eigen`] gives every axis of a covariance matrix. Where channels are many, [`leading_subspace`] first narrows them
//! to a few, in time that is linear in their number.

use nalgebra::DMatrix;

/// Rounds of subspace iteration. The leading subspace is needed, but not its every digit.
const ROUNDS: usize = 6;

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns in that order.
/// `None` unless it is square and finite, and has entries.
pub fn eigen(matrix: DMatrix<f64>) -> Option<(Vec<f64>, DMatrix<f64>)> {
    let n = matrix.nrows();
    (n > 0 && matrix.is_square() && matrix.iter().all(|value| value.is_finite())).then_some(())?;
    let eigen = matrix.try_symmetric_eigen(f64::EPSILON, 1000 + 100 * n)?;
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    Some((order.iter().map(|&at| eigen.eigenvalues[at]).collect(), eigen.eigenvectors.select_columns(&order)))
}

/// Orthonormal columns that span the directions in which centred `points`, channels × samples, vary most.
///
/// It iterates from `count` columns whose entries `start` gives by row and column. Any unrelated ones will do, but the
/// result depends on them a little.
pub fn leading_subspace(points: &DMatrix<f64>, count: usize, start: impl Fn(usize, usize) -> f64) -> DMatrix<f64> {
    let (start, transposed) = (DMatrix::from_fn(points.nrows(), count, start), points.transpose());
    (0..ROUNDS).fold(start, |axes, _| (points * (&transposed * axes)).qr().q())
}

/// Up to `count` directions in which the columns of `points` vary most.
pub fn leading_axes(mut points: DMatrix<f64>, count: usize) -> DMatrix<f64> {
    let mean = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= &mean);
    let count = count.min(points.nrows()).min(points.ncols());
    // Any unrelated mixtures of the points will do as a start. A few of the points would not: frames often repeat.
    let mixtures =
        DMatrix::from_fn(points.ncols(), count, |point, axis| ((point + 50).pow(2) * (axis + 1) % 1009) as f64);
    let start = &points * mixtures;
    leading_subspace(&points, count, |channel, axis| start[(channel, axis)])
}
