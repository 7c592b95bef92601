//! Features of a recording that need no alignment.

mod convolutions;
mod statistics;

use std::{fmt::Debug, sync::Arc};

use dtw_lmnn_core::Series;

pub use convolutions::Convolutions;
pub use statistics::Statistics;

use crate::Error;

/// The settings of a way to describe a whole recording by a fixed number of features.
///
/// It sees each recording without its idle ends and its dead channels, and with each other channel
/// in units of its deviation in training.
pub trait Summary: Send + Sync + Debug {
    /// Fits it to a sample of the training recordings, of which there is at least one.
    ///
    /// # Errors
    /// [`Error::Custom`] carries your own.
    fn fit(&self, training: &[Series]) -> Result<Arc<dyn FittedSummary>, Error>;

    /// How much all its features together count, where the costs count 3. By default 1.
    fn weight(&self) -> f64 {
        1.0
    }
}

/// A summary that is ready for recordings.
pub trait FittedSummary: Send + Sync + Debug {
    /// For each feature, the channel that it describes, or `None` if it mixes several.
    fn features(&self) -> Vec<Option<usize>>;

    /// Writes a finite value for each feature. The head centres and scales them.
    ///
    /// # Errors
    /// If the recording has other channels than those of training.
    fn write(&self, recording: &Series, out: &mut [f32]) -> Result<(), Error>;

    /// An id and the state from which it can be restored. Without them, a model that uses it cannot be saved.
    fn save(&self) -> Option<(String, Vec<u8>)> {
        None
    }

    /// The version of the state that [`save`](Self::save) gives; 1 by default. Raise it when that state changes shape.
    fn state_version(&self) -> u32 {
        1
    }
}

/// The quantiles of `values`, of which there is at least one, at these `shares`.
fn knots(values: &mut [f32], shares: impl Iterator<Item = f64>) -> Vec<f32> {
    values.sort_unstable_by(f32::total_cmp);
    shares.map(|share| values[((share * values.len() as f64) as usize).min(values.len() - 1)]).collect()
}
