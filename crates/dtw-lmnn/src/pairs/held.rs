//! The ways to hold the features of training pairs.

use dtw_lmnn_core::{DensePairs, Metric, Monitor, PairSource, VectorPairs};
use dtw_lmnn_features::{Aligner, FeatureSet, SparsePairs};
use nalgebra::DMatrix;

use crate::data::{PreparedSamples, concatenated};
use crate::memory::floats;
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
    /// Some recordings with every template.
    Templates(dtw_lmnn_templates::TemplatePairs),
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
            Self::Templates(pairs) => pairs,
        }
    }
}

/// Distances from features that are all held.
pub(super) struct HeldDistances<'a> {
    pairs: &'a DensePairs,
    /// The only features to read, if a mask leaves few; `metric` then takes only these.
    weighted: Option<Vec<usize>>,
    metric: Metric,
}

impl<'a> HeldDistances<'a> {
    pub(super) fn new(pairs: &'a DensePairs, metric: &Metric, is_masked: bool) -> Result<Self, Error> {
        let Some(l) = metric.as_diagonal().filter(|l| is_masked && l.amax() > 0.0) else {
            return Ok(Self { pairs, weighted: None, metric: metric.clone() });
        };
        let weighted: Vec<usize> = (0..l.len()).filter(|&feature| l[feature] != 0.0).collect();
        Ok(Self { pairs, metric: Metric::from_diagonal(l.select_rows(&weighted))?, weighted: Some(weighted) })
    }

    /// The distances of one sample to others.
    pub(super) fn row(&self, sample: usize, others: &[usize]) -> Vec<f64> {
        let mut features = Vec::with_capacity(others.len() * self.metric.features());
        for &other in others {
            match (self.pairs.stored(sample, other), &self.weighted) {
                (Some(all), None) => features.extend_from_slice(all),
                (Some(all), Some(weighted)) => features.extend(weighted.iter().map(|&feature| all[feature])),
                (None, _) => features.resize(features.len() + self.metric.features(), 0.0),
            }
        }
        self.metric.distances(&features)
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
