//! Dense linear algebra.

use std::cell::Cell;

use dtw_lmnn_core::{Metric, cholesky};
use nalgebra::{DMatrix, DVector};

use crate::spectrum::Spectrum;
use crate::{Error, Tracker};

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as rows.
pub(crate) fn eigen(matrix: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<(Vec<f64>, DMatrix<f64>), Error> {
    let spectrum = Spectrum::new(matrix, tracker)?;
    spectrum.vectors(spectrum.values.len(), tracker).map(|vectors| (spectrum.values, vectors))
}

pub(crate) fn eigenvalues(matrix: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<Vec<f64>, Error> {
    Spectrum::new(matrix, tracker).map(|spectrum| spectrum.values)
}

/// The lower triangular F with `F Fᵀ = matrix`, which must be positive definite.
pub(crate) fn cholesky(matrix: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
    let failure = Cell::new(Error::NotFinite);
    let go_on = || tracker.poll().map_err(|cancelled| failure.set(cancelled)).is_ok();
    cholesky::factor(matrix, &go_on).ok_or_else(|| failure.into_inner())
}

/// The inverse of a Cholesky factor.
pub(crate) fn invert_lower(factor: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
    cholesky::invert(factor, &|| tracker.poll().is_ok()).ok_or(Error::Cancelled)
}

/// `a b`, with a chance to cancel between slices if it is large.
pub(crate) fn product(a: &DMatrix<f64>, b: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
    if a.len() * b.ncols() < 1 << 28 {
        return Ok(a * b);
    }
    let mut product = DMatrix::zeros(a.nrows(), b.ncols());
    for start in (0..b.ncols()).step_by(256) {
        tracker.poll()?;
        let columns = start..b.ncols().min(start + 256);
        product.columns_range_mut(columns.clone()).gemm(1.0, a, &b.columns_range(columns), 0.0);
    }
    Ok(product)
}

/// `B A Bᵀ`.
pub(crate) fn congruence(b: &DMatrix<f64>, a: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
    product(&product(b, a, tracker)?, &b.transpose(), tracker)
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

/// The rows of `top`, then those of `bottom`.
pub(crate) fn stack(top: &DMatrix<f64>, bottom: &DMatrix<f64>) -> DMatrix<f64> {
    let mut both = bottom.clone().insert_rows(0, top.nrows(), 0.0);
    both.rows_mut(0, top.nrows()).copy_from(top);
    both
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
