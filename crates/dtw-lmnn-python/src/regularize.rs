//! The regulariser alone.

use dtw_lmnn::regularize::{EffectiveDims, Scatter};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{Matrix, from_numpy, to_numpy};
use crate::{errors::raise, job::Job};

/// `L Φ`, where Φ projects on the leading eigenvectors of the scatter of the rows of `vectors`.
#[pyfunction]
pub(crate) fn regularize<'py>(
    py: Python<'py>,
    job: &Job,
    components: PyReadonlyArray2<'_, f64>,
    vectors: PyReadonlyArray2<'_, f64>,
    dims: &str,
) -> PyResult<Matrix<'py>> {
    let dims: EffectiveDims = dims.parse().map_err(raise)?;
    let (l, vectors) = (from_numpy(&components), from_numpy(&vectors).transpose());
    let regularized = job.run(py, |_| {
        let rows = vectors.as_slice().chunks(vectors.nrows().max(1));
        Ok(Scatter::from_vectors(vectors.nrows(), rows)?.projector(dims)?.apply(&l)?)
    })?;
    to_numpy(py, &regularized)
}
