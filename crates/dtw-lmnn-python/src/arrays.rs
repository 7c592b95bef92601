//! Between NumPy's arrays and the library's values.

use dtw_lmnn::nalgebra::DMatrix;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::{exceptions::PyValueError, prelude::*};

pub(crate) type Matrix<'py> = Bound<'py, PyArray2<f64>>;

pub(crate) fn from_numpy(array: &PyReadonlyArray2<'_, f64>) -> DMatrix<f64> {
    let array = array.as_array();
    DMatrix::from_row_iterator(array.nrows(), array.ncols(), array.iter().copied())
}

/// The matrix in C order, as NumPy's users expect.
pub(crate) fn to_numpy<'py>(py: Python<'py>, matrix: &DMatrix<f64>) -> PyResult<Matrix<'py>> {
    PyArray1::from_vec(py, matrix.transpose().data.into()).reshape([matrix.nrows(), matrix.ncols()])
}

/// Cuts `values` into series of so many `channels` and `frames`.
pub(crate) fn split<'a>(mut values: &'a [f64], channels: usize, frames: &[usize]) -> PyResult<Vec<&'a [f64]>> {
    let series = frames.iter().map(|frames| values.split_off(..channels.saturating_mul(*frames)));
    series.collect::<Option<_>>().ok_or_else(|| PyValueError::new_err("the values do not fill the series"))
}
