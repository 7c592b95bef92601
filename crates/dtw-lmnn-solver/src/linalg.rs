//! Dense linear algebra.

use dtw_lmnn_core::Metric;
use nalgebra::{DMatrix, DVector};

use crate::{Error, Progress};

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as rows.
pub(crate) fn eigen(matrix: DMatrix<f64>, progress: &Progress<'_>) -> Result<(Vec<f64>, DMatrix<f64>), Error> {
    progress.poll()?;
    let n = matrix.nrows();
    if matrix.iter().any(|v| !v.is_finite()) {
        return Err(Error::NotFinite);
    }
    let found = matrix.try_symmetric_eigen(f64::EPSILON, 1000 * n).ok_or(Error::NotFinite)?;
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| found.eigenvalues[b].total_cmp(&found.eigenvalues[a]));
    Ok((order.iter().map(|&at| found.eigenvalues[at]).collect(), found.eigenvectors.select_columns(&order).transpose()))
}

pub(crate) fn eigenvalues(matrix: DMatrix<f64>, progress: &Progress<'_>) -> Result<Vec<f64>, Error> {
    eigen(matrix, progress).map(|found| found.0)
}

/// The lower triangular F with `F Fᵀ = matrix`, and its inverse, which whitens.
pub(crate) fn cholesky(matrix: DMatrix<f64>, progress: &Progress<'_>) -> Result<(DMatrix<f64>, DMatrix<f64>), Error> {
    progress.poll()?;
    let n = matrix.nrows();
    let factor = matrix.cholesky().ok_or(Error::NotFinite)?.unpack();
    let inverse = factor.solve_lower_triangular(&DMatrix::identity(n, n)).ok_or(Error::NotFinite)?;
    Ok((factor, inverse))
}

/// `a b`.
pub(crate) fn product(a: &DMatrix<f64>, b: &DMatrix<f64>, progress: &Progress<'_>) -> Result<DMatrix<f64>, Error> {
    if a.len() * b.ncols() > 1 << 28 {
        progress.poll()?;
    }
    Ok(a * b)
}

/// `B A Bᵀ`.
pub(crate) fn congruence(b: &DMatrix<f64>, a: &DMatrix<f64>, progress: &Progress<'_>) -> Result<DMatrix<f64>, Error> {
    product(&product(b, a, progress)?, &b.transpose(), progress)
}

/// The dot product of each row of `a` with the same row of `b`.
pub(crate) fn row_dots(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DVector<f64> {
    a.component_mul(b).column_sum()
}

/// The first rows of `matrix`, each multiplied by its scale.
pub(crate) fn scale_rows(matrix: &DMatrix<f64>, scales: impl IntoIterator<Item = f64>) -> DMatrix<f64> {
    let scales: Vec<f64> = scales.into_iter().collect();
    DMatrix::from_fn(scales.len(), matrix.ncols(), |row, column| matrix[(row, column)] * scales[row])
}

/// The factor L of the positive part of the matrix with these eigenvalues and eigenvectors. It has at least one row.
pub(crate) fn positive_factor(values: &[f64], vectors: &DMatrix<f64>) -> DMatrix<f64> {
    let rank = values.iter().filter(|&&value| value > 0.0).count().max(1);
    scale_rows(vectors, values[..rank].iter().map(|value| value.max(0.0).sqrt()))
}

pub(crate) fn dense_metric(l: DMatrix<f64>) -> Result<Metric, Error> {
    Metric::new(l).map_err(|_| Error::NotFinite)
}

pub(crate) fn diagonal_metric(l: impl IntoIterator<Item = f64>) -> Result<Metric, Error> {
    Metric::from_diagonal(DVector::from_vec(l.into_iter().collect())).map_err(|_| Error::NotFinite)
}

/// The metric whose distances are `factor` times as large.
pub(crate) fn scale_metric(metric: &Metric, factor: f64) -> Result<Metric, Error> {
    metric.absorb(&vec![factor.sqrt(); metric.features()]).map_err(|_| Error::NotFinite)
}
