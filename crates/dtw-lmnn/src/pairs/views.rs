//! Fits the views to the training series.

use std::sync::Arc;

use dtw_lmnn_core::Series;
use dtw_lmnn_features::{FeatureSet, coarse_frames, median_frames};
use dtw_lmnn_templates::Views;

use crate::data::{FittedPreparation, PreparedSamples};
use crate::params::{Amount, Resolved};
use crate::{Error, order::pairs_among};

impl PreparedSamples {
    /// Fits the feature maps to `series`, which `preparation` gave.
    pub(crate) fn fit(settings: &Resolved, preparation: FittedPreparation, series: Vec<Series>) -> Result<Self, Error> {
        if settings.method.takes_table() {
            return Self::new(preparation, None, series);
        }
        if settings.uses_templates() {
            let frames = match settings.frames {
                Amount::Count(frames) => frames,
                Amount::Auto => Views::usual_frames(&series),
                Amount::All => median_frames(&series),
            };
            let (distance, roots) = (settings.distance()?, settings.roots);
            return Self::with_views(preparation, Views::fit(&series, frames, &distance)?, (distance, roots), series);
        }
        let frames = frames_for(settings, &series);
        let views = settings.views.iter().flatten().map(|view| Arc::new(view.with_frames(frames)) as _);
        let maps: Vec<_> = views.chain(settings.feature_maps()).collect();
        let set = FeatureSet::fit(&maps, &series, settings.distance()?)?.with_roots(settings.roots);
        Ok(Self { frames, ..Self::new(preparation, Some(set), series)? })
    }

    /// The same samples with only these channels, and feature maps fitted afresh. `None` for a table without a header.
    pub(crate) fn narrow(&self, settings: &Resolved, channels: &[usize]) -> Result<Option<Self>, Error> {
        let Some(preparation) = self.preparation.select(channels)? else { return Ok(None) };
        let narrow = |series: &Series| {
            let values = channels.iter().filter_map(|&channel| series.channel_values(channel)).flatten();
            Series::from_channel_major(series.name(), preparation.channels().clone(), values.copied().collect())
        };
        let series = self.series.iter().map(narrow).collect::<Result<_, _>>()?;
        Self::fit(settings, preparation, series).map(Some)
    }
}

/// The length at which the built-in views align these training series; `None` for every frame.
pub(crate) fn frames_for(settings: &Resolved, series: &[Series]) -> Option<usize> {
    let count = series.len();
    let pairs = settings.landmark_count(count).map_or(pairs_among(count), |landmarks| count.saturating_mul(landmarks));
    match settings.frames {
        Amount::Auto if settings.views.is_some() => Some(coarse_frames(series, pairs as u64)),
        Amount::Count(frames) if settings.views.is_some() => Some(frames),
        _ => None,
    }
}
