//! The leading principal components of a view's channels.

use dtw_lmnn_core::{Series, pca};
use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

use super::channels::Channels;

/// The components come from about this many frames, of at most this many series.
const SAMPLE_FRAMES: usize = 1024;
const SAMPLE_SERIES: usize = 64;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Components {
    /// For each component, a weight for each live channel. No mean is subtracted, since it cancels in every use.
    weights: Vec<f64>,
    count: usize,
}

impl Components {
    /// Finds up to `count` of them. At least one channel must be live.
    pub(super) fn fit(count: usize, channels: &Channels, training: &[Series]) -> Self {
        let some: Vec<&Series> = training.iter().step_by(training.len().div_ceil(SAMPLE_SERIES)).collect();
        let (live, mut sample) = (channels.live().count(), Vec::new());
        for (index, series) in some.iter().enumerate() {
            let (values, frames) = (channels.of(series), channels.length(series.frames()));
            // Each series starts at another frame, so that all parts of the movement are seen.
            let stride = (frames * some.len()).div_ceil(SAMPLE_FRAMES);
            for frame in (index % stride..frames).step_by(stride) {
                sample.extend(values[frame..].iter().step_by(frames));
            }
        }
        let axes = pca::leading_axes(DMatrix::from_vec(live, sample.len() / live, sample), count);
        Self { count: axes.ncols(), weights: axes.data.into() }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Whether what was read from a file can be used with these channels.
    pub(super) fn suit(&self, channels: &Channels) -> bool {
        let live = channels.live().count();
        (1..=live).contains(&self.count)
            && self.weights.len() == self.count * live
            && self.weights.iter().all(|weight| weight.is_finite())
    }

    /// Frames × components, for the `values` of the live channels.
    pub(super) fn of(&self, values: &[f64]) -> DMatrix<f64> {
        let live = self.weights.len() / self.count;
        DMatrixView::from_slice(values, values.len() / live, live)
            * DMatrixView::from_slice(&self.weights, live, self.count)
    }
}
