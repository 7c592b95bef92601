use std::{fmt::Debug, sync::Arc};

use dtw_lmnn_core::Series;
use dtw_lmnn_dtw::{Distance, Progress, Signal, pairs_among};
use serde::Serialize;

use crate::{Error, error::check_output};

/// What one entry of `D_ij` measures.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Feature {
    /// The index of the channel; `None` if it mixes all of them.
    pub channel: Option<usize>,
    /// The name of the view, such as `values`.
    pub view: String,
}

impl Feature {
    /// A feature of one channel, or of all.
    pub fn new(channel: Option<usize>, view: impl Into<String>) -> Self {
        Self { channel, view: view.into() }
    }
}

/// The settings of a way to compare two series. A pipeline joins the features of several.
pub trait FeatureMap: Send + Sync + Debug {
    /// Fits it to training series, which share their channels. It may align with `distance`, or ignore it.
    ///
    /// # Errors
    /// [`Error::Custom`] carries your own.
    fn fit(&self, training: &[Series], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error>;

    /// Whether cross-validation must fit it, and align, afresh in each fold. By default it must.
    ///
    /// Answer `false` to have it fitted once on all series, which is sound if it takes no more from them than
    /// label-free statistics such as a channel's scale.
    fn depends_on_training(&self) -> bool {
        true
    }
}

/// A feature map that is ready to compare series. Its features are finite, and the same in either order of a pair.
pub trait FittedMap: Send + Sync + Debug {
    /// What each of its outputs measures.
    fn features(&self) -> Vec<Feature>;

    /// Fills `out`, rows × columns × features.
    ///
    /// # Errors
    /// If a series has other channels than the training series, or `progress` cancels.
    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error>;

    /// Fills `out` with each unordered pair once: `i` and `j < i` start at `(i(i − 1)/2 + j) × features`.
    ///
    /// # Errors
    /// As [`block`](Self::block).
    fn triangle(&self, set: &[Series], mut out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let (features, total) = (self.features().len(), pairs_among(set.len()));
        check_output(total, features, out)?;
        for i in 1..set.len() {
            let (row, rest) = out.split_at_mut(i * features);
            self.block(&set[i..=i], &set[..i], row, &|_, _| progress(pairs_among(i) as u64, total as u64))?;
            out = rest;
        }
        Ok(())
    }

    /// Prepares `columns` once for many queries. Features that are not `needed` may then be left at zero.
    /// `None`, the default, means that [`block`](Self::block) does as well.
    fn bind(&self, _columns: &[Series], _needed: &[bool]) -> Result<Option<Box<dyn BoundMap>>, Error> {
        Ok(None)
    }

    /// The working memory of one thread, in bytes, for pairs of series with these two lengths. By default 0.
    fn scratch_bytes(&self, _frames: (usize, usize)) -> u64 {
        0
    }

    /// Refuses, without aligning, a pair of series with these two lengths that is past a limit.
    ///
    /// # Errors
    /// By default, none.
    fn check_lengths(&self, _frames: (usize, usize)) -> Result<(), Error> {
        Ok(())
    }

    /// Whether each feature depends on its own channel alone, so that dropping a channel changes no other's features.
    /// By default it may not.
    fn keeps_channels_apart(&self) -> bool {
        false
    }

    /// An id and the state from which it can be restored. Without them, a model that uses it cannot be saved, and its
    /// alignments are not cached.
    fn save(&self) -> Option<(String, Vec<u8>)> {
        None
    }

    /// The version of the state that [`save`](Self::save) gives; 1 by default. Raise it when that state changes shape.
    fn state_version(&self) -> u32 {
        1
    }
}

/// A feature map whose columns [`FittedMap::bind`] has laid out.
pub trait BoundMap: Send + Sync {
    /// Does what [`FittedMap::block`] does, with the bound columns.
    ///
    /// # Errors
    /// As [`FittedMap::block`].
    fn block(&self, rows: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error>;
}

/// The number of channels that all `series` have.
pub(crate) fn training_channels(series: &[Series]) -> Result<usize, Error> {
    let first = series.first().ok_or_else(|| Error::Input("there are no training series".into()))?;
    check_channels(series, first.channels().len()).map(|()| first.channels().len())
}

pub(crate) fn check_channels(series: &[Series], expected: usize) -> Result<(), Error> {
    match series.iter().find(|one| one.channels().len() != expected) {
        None => Ok(()),
        Some(odd) => Err(Error::Input(format!("{} has {} channels, not {expected}", odd.name(), odd.channels().len()))),
    }
}

pub(crate) fn signals(series: &[Vec<f64>], channels: usize) -> Result<Vec<Signal<'_>>, Error> {
    series.iter().map(|values| Ok(Signal::new(values, channels)?)).collect()
}
