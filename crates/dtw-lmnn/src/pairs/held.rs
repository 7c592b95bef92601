//! The ways to hold the features of training pairs.

use dtw_lmnn_core::{DensePairs, Monitor, PairSource, VectorPairs};
use dtw_lmnn_features::{Aligner, FeatureSet, SparsePairs};
use nalgebra::DMatrix;

use super::memory::floats;
use crate::data::{PreparedSamples, concatenated};
use crate::params::{PairStorage, Resolved};
use crate::{Error, order::pairs_among};

/// Past this many bytes of pair features, only candidates are kept. It is fixed, so that results do not depend on the
/// machine.
const DENSE_LIMIT: u64 = 1_000_000_000;

pub(crate) enum PairFeatures {
    /// Every pair of series.
    Dense(DensePairs),
    /// Each series with its candidate targets and impostors.
    Sparse(SparsePairs),
    /// A table's rows, whose differences are computed when they are needed.
    Rows(VectorPairs),
}

impl PairFeatures {
    /// The features of every pair of `samples`.
    pub(crate) fn all(settings: &Resolved, samples: &PreparedSamples, monitor: &dyn Monitor) -> Result<Self, Error> {
        let rows = || DMatrix::from_row_slice(samples.series.len(), samples.features(), &concatenated(&samples.series));
        Ok(match &samples.feature_set {
            Some(set) => Self::Dense(aligner(settings, set, monitor).dense(&samples.series)?),
            None => Self::Rows(VectorPairs::new(&rows())?),
        })
    }

    pub(super) fn source(&self) -> &dyn PairSource {
        match self {
            Self::Dense(pairs) => pairs,
            Self::Sparse(pairs) => pairs,
            Self::Rows(pairs) => pairs,
        }
    }
}

/// Whether the features of all pairs of these series are held at once.
pub(crate) fn is_dense(settings: &Resolved, samples: &PreparedSamples) -> bool {
    match settings.pair_storage {
        PairStorage::Auto => floats(&[pairs_among(samples.series.len()), samples.features()]) <= DENSE_LIMIT,
        storage => storage == PairStorage::Dense,
    }
}

#[cfg_attr(not(feature = "io"), expect(unused_variables))]
pub(crate) fn aligner<'a>(settings: &'a Resolved, set: &'a FeatureSet, monitor: &'a dyn Monitor) -> Aligner<'a> {
    let aligner = Aligner::new(set).with_monitor(monitor);
    #[cfg(feature = "io")]
    if let Some(folder) = &settings.cache {
        return aligner.with_cache(folder);
    }
    aligner
}
