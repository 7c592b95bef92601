//! A recording as a Python object, so that what its file said of it reaches preparation.

use std::{collections::BTreeMap, sync::Arc};

use dtw_lmnn::{Axis, Channel};
use dtw_lmnn_core::{AuxiliaryColumn, Skeleton};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::arrays::{Matrix, split};
use crate::errors::{DataError, raise};

/// One trial from `read`, with the channel names, units, skeleton and clock of its file.
///
/// Estimators take a list of these as `X`. `numpy.asarray` gives its values.
#[pyclass(frozen, module = "dtw_lmnn")]
pub(crate) struct Recording(pub(crate) dtw_lmnn::Recording);

#[pymethods]
impl Recording {
    /// Its name in messages and results; usually the path.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Its class, or None.
    #[getter]
    fn label(&self) -> Option<&str> {
        self.0.label()
    }

    /// Its group, such as the subject, or None.
    #[getter]
    fn group(&self) -> Option<&str> {
        self.0.group()
    }

    /// The other columns of its manifest, as text.
    #[getter]
    fn attributes(&self) -> BTreeMap<String, String> {
        self.0.attributes().iter().cloned().collect()
    }

    /// The name of each channel.
    #[getter]
    fn channel_names(&self) -> Vec<&str> {
        self.0.channels().iter().map(Channel::name).collect()
    }

    /// Frames per second, or None.
    #[getter]
    fn frame_rate(&self) -> Option<f64> {
        self.0.frame_rate()
    }

    /// (n_channels, n_frames).
    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.0.channels().len(), self.0.frames())
    }

    /// A copy of the values, of shape (n_channels, n_frames). NaN marks a gap.
    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        PyArray1::from_slice(py, self.0.values()).reshape(self.shape())
    }

    // NumPy casts the result to `dtype` itself.
    #[pyo3(signature = (dtype=None, copy=None))]
    #[expect(unused_variables)]
    fn __array__<'py>(&self, py: Python<'py>, dtype: Option<Py<PyAny>>, copy: Option<bool>) -> PyResult<Matrix<'py>> {
        if copy == Some(false) {
            Err(DataError::new_err("a recording's values are always copied"))
        } else {
            self.values(py)
        }
    }

    fn __repr__(&self) -> String {
        format!("<Recording '{}': {} channels, {} frames>", self.name(), self.shape().0, self.shape().1)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        let mut details = Vec::new();
        ciborium::into_writer(&Details::of(&self.0), &mut details)
            .map_err(|cause| DataError::new_err(cause.to_string()))?;
        Ok((py.import("dtw_lmnn._native")?.getattr("restore_recording")?, (details, self.values(py)?)))
    }
}

/// All of a pickled recording but its values.
#[derive(Serialize, Deserialize)]
struct Details {
    name: String,
    channels: Vec<Channel>,
    label: Option<String>,
    group: Option<String>,
    #[serde(default)]
    attributes: Vec<(String, String)>,
    frame_rate: Option<f64>,
    times: Option<Vec<f64>>,
    auxiliary_columns: Vec<AuxiliaryColumn>,
    up: Option<Axis>,
    skeleton: Option<Arc<Skeleton>>,
}

impl Details {
    fn of(recording: &dtw_lmnn::Recording) -> Self {
        Self {
            name: recording.name().into(),
            channels: recording.channels().into(),
            label: recording.label().map(String::from),
            group: recording.group().map(String::from),
            attributes: recording.attributes().into(),
            frame_rate: recording.frame_rate(),
            times: recording.times().map(Vec::from),
            auxiliary_columns: recording.auxiliary_columns().into(),
            up: recording.up(),
            skeleton: recording.skeleton().cloned(),
        }
    }

    fn with_values(self, values: Vec<f64>) -> Result<dtw_lmnn::Recording, dtw_lmnn::ValueError> {
        use dtw_lmnn::Recording;

        let mut recording = Recording::from_channel_major(self.name, self.channels.into(), values)?;
        recording = self.label.into_iter().fold(recording, Recording::with_label);
        recording = self.group.into_iter().fold(recording, Recording::with_group);
        recording = self.attributes.into_iter().fold(recording, |one, (name, value)| one.with_attribute(name, value));
        recording = self.up.into_iter().fold(recording, Recording::with_up);
        recording = self.skeleton.into_iter().fold(recording, Recording::with_skeleton);
        recording = self.frame_rate.into_iter().try_fold(recording, Recording::with_frame_rate)?;
        recording = self.times.into_iter().try_fold(recording, Recording::with_times)?;
        self.auxiliary_columns.into_iter().try_fold(recording, Recording::with_auxiliary_column)
    }
}

/// Unpickles a recording.
#[pyfunction]
pub(crate) fn restore_recording(details: &[u8], values: numpy::PyReadonlyArray2<'_, f64>) -> PyResult<Recording> {
    let details: Details = ciborium::from_reader(details).map_err(|cause| DataError::new_err(cause.to_string()))?;
    details.with_values(values.as_array().iter().copied().collect()).map(Recording).map_err(raise)
}

/// Cuts `values` into recordings of these `names` and `frames`.
#[pyfunction]
pub(crate) fn recordings(
    values: PyReadonlyArray1<'_, f64>,
    frames: Vec<usize>,
    names: Vec<String>,
    channels: Vec<String>,
    frame_rate: Option<f64>,
) -> PyResult<Vec<Recording>> {
    let channels: Arc<[Channel]> = channels.into_iter().map(Channel::new).collect();
    let build = |(name, values): (String, &[f64])| {
        let recording = dtw_lmnn::Recording::from_channel_major(name, channels.clone(), values.to_vec())?;
        frame_rate.into_iter().try_fold(recording, dtw_lmnn::Recording::with_frame_rate).map(Recording)
    };
    let series = split(values.as_slice()?, channels.len(), &frames)?;
    names.into_iter().zip(series).map(build).collect::<Result<_, _>>().map_err(raise)
}
