//! DTW on arrays as they are, with no preparation.

use dtw_lmnn::dtw::{Averaging, Coupling, Distance, Dtw, Signal};
use dtw_lmnn::{Monitor, Step};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::errors::{DataError, MemoryLimitError, SettingError, from_json};
use crate::{arrays::split, job::Job};

/// Series that lie one after another.
#[derive(FromPyObject)]
pub(crate) struct Packed<'py> {
    values: PyReadonlyArray1<'py, f64>,
    channels: usize,
    frames: Vec<usize>,
    names: Vec<String>,
}

impl Packed<'_> {
    /// Its series, in a `copy` of its values.
    pub(crate) fn signals<'a>(&self, copy: &'a mut Vec<f64>) -> PyResult<Vec<Signal<'a>>> {
        copy.extend_from_slice(self.values.as_slice()?);
        let signal = |(values, name): (&'a [f64], &String)| {
            Signal::new(values, self.channels).map_err(|cause| DataError::new_err(format!("{name}: {cause}")))
        };
        split(copy, self.channels, &self.frames)?.into_iter().zip(&self.names).map(signal).collect()
    }
}

/// Whether the values plainly run along the channels.
#[pyfunction]
pub(crate) fn are_swapped(series: Packed<'_>) -> PyResult<bool> {
    let each = split(series.values.as_slice()?, series.channels, &series.frames)?;
    Ok(dtw_lmnn_core::axes::are_swapped(&each, series.channels))
}

/// The rows × columns × outputs distances, flat. Without `columns`, each pair of rows is aligned once.
#[pyfunction]
pub(crate) fn pairwise<'py>(
    py: Python<'py>,
    job: &Job,
    dtw: &str,
    coupling: &str,
    rows: Packed<'_>,
    columns: Option<Packed<'_>>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let coupling = match coupling {
        "dependent" => Coupling::Dependent,
        "per-channel" => Coupling::PerChannel,
        "shared-path" => Coupling::SharedPath,
        other => Err(SettingError::new_err(format!(
            "coupling must be dependent, per-channel or shared-path, not '{other}'"
        )))?,
    };
    let (dtw, mut row_values, mut column_values) = (from_json::<Dtw>(dtw)?, Vec::new(), Vec::new());
    let (outputs, rows) = (coupling.outputs(rows.channels), rows.signals(&mut row_values)?);
    let columns = columns.map(|columns| columns.signals(&mut column_values)).transpose()?;
    let count = rows.len().saturating_mul(columns.as_ref().unwrap_or(&rows).len()).saturating_mul(outputs);
    let mut distances = Vec::new();
    distances.try_reserve_exact(count).map_err(|_| {
        MemoryLimitError::new_err(format!("{count} distances do not fit in memory; pass blocks as X and Y"))
    })?;
    job.run(py, |monitor| {
        let progress = |done, total| monitor.progress(Step::Aligning, done, total);
        distances.resize(count, 0.0);
        if let Some(columns) = &columns {
            return Ok(dtw.block(coupling, &rows, columns, &mut distances, &progress)?);
        }
        dtw.triangle(coupling, &rows, &mut distances[..(count - rows.len() * outputs) / 2], &progress)?;
        unfold(&mut distances, rows.len(), outputs);
        Ok(())
    })?;
    Ok(PyArray1::from_vec(py, distances))
}

/// Spreads the lower triangle, which is packed at the start of `matrix`, over the whole symmetric matrix.
fn unfold(matrix: &mut [f64], side: usize, outputs: usize) {
    let at = |row: usize, column: usize| (row * side + column) * outputs;
    // The last row moves first, so none is overwritten before it has moved.
    for row in (0..side).rev() {
        let start = row * row.saturating_sub(1) / 2 * outputs;
        matrix.copy_within(start..start + row * outputs, at(row, 0));
    }
    for row in 0..side {
        matrix[at(row, row)..][..outputs].fill(0.0);
        (0..row).for_each(|column| matrix.copy_within(at(row, column)..at(row, column + 1), at(column, row)));
    }
}

/// The dependent warping path.
#[pyfunction]
pub(crate) fn path(
    py: Python<'_>,
    job: &Job,
    dtw: &str,
    a: Packed<'_>,
    b: Packed<'_>,
) -> PyResult<Vec<(usize, usize)>> {
    let (dtw, mut a_values, mut b_values) = (from_json::<Dtw>(dtw)?, Vec::new(), Vec::new());
    match (&a.signals(&mut a_values)?[..], &b.signals(&mut b_values)?[..]) {
        (&[a], &[b]) => job.run(py, |_| Ok(dtw.path(a, b)?)),
        _ => Err(DataError::new_err("a path joins two series")),
    }
}

/// The DTW average, one channel after another.
#[pyfunction]
pub(crate) fn average<'py>(
    py: Python<'py>,
    job: &Job,
    dtw: &str,
    series: Packed<'_>,
    start: Option<Packed<'_>>,
    frames: Option<usize>,
    rounds: usize,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (dtw, mut values, mut start_values) = (from_json::<Dtw>(dtw)?, Vec::new(), Vec::new());
    let series = series.signals(&mut values)?;
    let start = start.map(|start| start.signals(&mut start_values)).transpose()?;
    let average = job.run(py, |monitor| {
        let progress = |done, total| monitor.progress(Step::Aligning, done, total);
        let averaging = Averaging::default().with_band(dtw.band())?.with_precision(dtw.precision()).with_rounds(rounds);
        Ok(match start.iter().flatten().next() {
            Some(&start) => averaging.refine(start, &series, &progress)?,
            None => frames.into_iter().fold(averaging, Averaging::with_frames).average(&series, &progress)?,
        })
    })?;
    Ok(PyArray1::from_vec(py, average.values))
}
