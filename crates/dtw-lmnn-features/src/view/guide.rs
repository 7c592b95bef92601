//! The few principal components on which a guided view finds its path.

use dtw_lmnn_core::Series;
use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

/// More components find no better paths.
const COMPONENTS: usize = 8;
/// The components come from about this many frames, of at most this many series.
const SAMPLE: (usize, usize) = (1024, 128);
/// Rounds of subspace iteration. A path needs the leading subspace, and not its every digit.
const ROUNDS: usize = 6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Guide {
    /// For each component, a weight for each channel. No mean is subtracted, since it cancels in every difference.
    axes: Vec<Vec<f64>>,
}

impl Guide {
    /// The guide for `training`, given the values of each series' `channels`. `None` if they are few enough already.
    pub(super) fn fit(training: &[Series], channels: usize, values: impl Fn(&Series) -> Vec<f64>) -> Option<Self> {
        if channels <= COMPONENTS {
            return None;
        }
        let some: Vec<&Series> = training.iter().step_by(training.len().div_ceil(SAMPLE.1)).collect();
        let mut sample = Vec::new();
        for (index, series) in some.iter().enumerate() {
            let values = values(series);
            let frames = values.len() / channels;
            // Each series starts at another frame, so that all parts of the movement are seen.
            let stride = (frames * some.len()).div_ceil(SAMPLE.0);
            for frame in (index % stride..frames).step_by(stride) {
                sample.extend(values[frame..].iter().step_by(frames));
            }
        }
        let axes = leading_axes(DMatrix::from_vec(channels, sample.len() / channels, sample));
        Some(Self { axes: axes.column_iter().map(|axis| axis.iter().copied().collect()).collect() })
    }

    pub(super) fn components(&self) -> usize {
        self.axes.len()
    }

    pub(super) fn is_sound_for(&self, channels: usize) -> bool {
        let sound = |axis: &Vec<f64>| axis.len() == channels && axis.iter().all(|weight| weight.is_finite());
        (1..=channels).contains(&self.axes.len()) && self.axes.iter().all(sound)
    }

    /// The components of a series, and then its `values`, one channel after another.
    pub(super) fn in_front_of(&self, values: &[f64]) -> Vec<f64> {
        let channels = self.axes[0].len();
        let axes = DMatrix::from_fn(channels, self.axes.len(), |channel, axis| self.axes[axis][channel]);
        let components = DMatrixView::from_slice(values, values.len() / channels, channels) * axes;
        [components.as_slice(), values].concat()
    }
}

/// The directions in which the columns of `points` vary most. This never builds a channels × channels matrix.
fn leading_axes(mut points: DMatrix<f64>) -> DMatrix<f64> {
    let mean = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= &mean);
    let (count, transposed) = (COMPONENTS.min(points.ncols()), points.transpose());
    let spread: Vec<usize> = (0..count).map(|at| at * points.ncols() / count).collect();
    (0..ROUNDS).fold(points.select_columns(&spread), |axes, _| (&points * (&transposed * axes)).qr().q())
}
