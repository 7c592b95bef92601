//! Training samples after preparation.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Series};
use dtw_lmnn_features::{Feature, FeatureSet};
use dtw_lmnn_templates::Views;

use super::{FittedPreparation, Layout};
use crate::{Error, order::pick};

/// Prepared samples, with all that is needed to compare new ones with them. Clones share their values.
#[derive(Debug, Clone)]
pub(crate) struct PreparedSamples {
    pub(crate) preparation: FittedPreparation,
    /// How two series are compared; `None` for a table, where a pair's features are the difference of its rows.
    pub(crate) feature_set: Option<FeatureSet>,
    /// The one map of `feature_set`, if queries are aligned with templates.
    pub(crate) views: Option<Arc<Views>>,
    /// The length that the built-in views were fitted with; `None` for every frame, or once the model is saved.
    pub(crate) frames: Option<usize>,
    pub(crate) series: Vec<Series>,
}

impl PreparedSamples {
    pub(crate) fn new(
        preparation: FittedPreparation,
        feature_set: Option<FeatureSet>,
        series: Vec<Series>,
    ) -> Result<Self, Error> {
        let channels = preparation.channels().len();
        let mut features = feature_set.iter().flat_map(FeatureSet::features);
        if let Some(Feature { view, .. }) = features.find(|feature| feature.channel.is_some_and(|at| at >= channels)) {
            return Err(Error::Mismatch(format!("the view '{view}' names a channel past the {channels} there are")));
        }
        Ok(Self { preparation, feature_set, views: None, frames: None, series })
    }

    /// Samples that are aligned with templates by these `views`.
    pub(crate) fn with_views(
        preparation: FittedPreparation,
        views: Views,
        (distance, roots): (Arc<dyn dtw_lmnn_dtw::Distance>, bool),
        series: Vec<Series>,
    ) -> Result<Self, Error> {
        let (frames, views) = (Some(views.frames()), Arc::new(views));
        let set = FeatureSet::new(vec![views.clone()], distance)?.with_roots(roots);
        Ok(Self { views: Some(views), frames, ..Self::new(preparation, Some(set), series)? })
    }

    /// The same preparation and feature maps around other series.
    pub(crate) fn with_series(&self, series: Vec<Series>) -> Self {
        Self {
            preparation: self.preparation.clone(),
            feature_set: self.feature_set.clone(),
            views: self.views.clone(),
            frames: self.frames,
            series,
        }
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        self.with_series(pick(&self.series, samples))
    }

    /// Whether each feature depends on one channel alone, so that leaving out other channels does not change it.
    pub(crate) fn keeps_channels_apart(&self) -> bool {
        self.feature_set.iter().flat_map(FeatureSet::maps).all(|map| map.keeps_channels_apart())
    }

    /// The number of features of a pair.
    pub(crate) fn features(&self) -> usize {
        self.feature_set.as_ref().map_or(self.preparation.channels().len(), |set| set.features().len())
    }

    pub(crate) fn layout(&self) -> Layout {
        let columns = || (0..self.features()).map(|column| Feature::new(Some(column), "values")).collect();
        let features: Vec<Feature> = self.feature_set.as_ref().map_or_else(columns, |set| set.features().to_vec());
        Layout {
            channels: self.preparation.channels().to_vec(),
            owners: features.iter().map(|feature| feature.channel).collect(),
            views: Labels::new(features.iter().map(|feature| &feature.view)),
        }
    }
}

/// The values of one series after another. For a table, that is its rows as a metric takes them.
pub(crate) fn concatenated(series: &[Series]) -> Vec<f64> {
    series.iter().flat_map(Series::values).copied().collect()
}
