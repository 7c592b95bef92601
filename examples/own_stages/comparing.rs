//! The stages that turn two series into features.

use std::sync::Arc;

use dtw_lmnn::dtw::{self, Coupling, Distance, Progress, Signal};
use dtw_lmnn::features::{self, Feature, FeatureMap, FittedMap};
use dtw_lmnn::{Series, nalgebra::DVectorView};

fn vector(values: &[f64]) -> DVectorView<'_, f64> {
    DVectorView::from_slice(values, values.len())
}

/// A distance that ignores time: the gap between each channel's means.
#[derive(Debug)]
pub(crate) struct MeanGap;

impl MeanGap {
    pub(crate) const ID: &str = "example/mean-gap";
}

impl Distance for MeanGap {
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), dtw::Error> {
        coupling.check(&[a, b], 1, out)?;
        for (channel, out) in out.iter_mut().enumerate() {
            *out = (vector(a.channel(channel)).mean() - vector(b.channel(channel)).mean()).abs();
        }
        Ok(())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), Vec::new()))
    }
}

/// A feature map that aligns nothing: the gap between each channel's deviations.
#[derive(Debug, Default)]
pub(crate) struct Spreads {
    channels: usize,
}

impl Spreads {
    pub(crate) const ID: &str = "example/spreads";

    pub(crate) fn restore(state: &[u8]) -> Result<Self, features::Error> {
        serde_json::from_slice(state).map(|channels| Self { channels }).map_err(|_| features::Error::Damaged)
    }
}

impl FeatureMap for Spreads {
    fn fit(&self, training: &[Series], _: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, features::Error> {
        Ok(Arc::new(Self { channels: training.first().map_or(0, |series| series.channels().len()) }))
    }
}

impl FittedMap for Spreads {
    fn features(&self) -> Vec<Feature> {
        (0..self.channels).map(|channel| Feature::new(Some(channel), "spread")).collect()
    }

    fn block(
        &self,
        rows: &[Series],
        columns: &[Series],
        out: &mut [f64],
        _: Progress<'_>,
    ) -> Result<(), features::Error> {
        let spread =
            |series: &Series, channel| series.channel_values(channel).map_or(0.0, |x| vector(x).variance().sqrt());
        let pairs = rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)));
        for ((row, column), out) in pairs.zip(out.chunks_mut(self.channels)) {
            out.iter_mut().enumerate().for_each(|(at, out)| *out = (spread(row, at) - spread(column, at)).abs());
        }
        Ok(())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), serde_json::to_vec(&self.channels).ok()?))
    }
}
