//! Views without alignment: each channel of a series becomes a few numbers, and a pair's feature is their L1 distance.

use std::sync::Arc;

use dtw_lmnn_core::Series;
use dtw_lmnn_dtw::{Distance, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Comparison, View, scale::scales};
use crate::coarse::median_frames;
use crate::map::{check_channels, pairs_among, training_channels};
use crate::{BoundMap, Error, Feature, FittedMap, error::check_output};

const QUANTILES: [f64; 7] = [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0];
/// Changes below this share of a channel's deviation count as none, so that a still channel has a logarithm.
const STILL: f64 = 1e-3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct SummaryView {
    view: View,
    /// One for each channel; 0 for a dead one.
    scales: Vec<f64>,
    /// How many widths roughness is measured at.
    widths: u8,
}

impl SummaryView {
    pub(super) const ID: &str = "summary-view";

    pub(super) fn fit(view: View, training: &[Series]) -> Result<Self, Error> {
        training_channels(training)?;
        // The widest windows fit twice in the median series.
        let widths = median_frames(training).ilog2().max(1) as u8;
        Ok(Self { view, scales: scales(view, training), widths })
    }

    pub(super) fn restore(state: &[u8], _: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        let map: Self = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let has_scales = !map.scales.is_empty() && map.scales.iter().all(|scale| scale.is_finite());
        let sound = has_scales && map.view.comparison.coupling().is_none() && map.view.frames.is_none();
        if sound && map.widths > 0 { Ok(Arc::new(map)) } else { Err(Error::Damaged) }
    }

    /// Numbers × channels, so that a pair's features are summed side by side.
    fn summary(&self, series: &Series) -> Vec<f64> {
        let (channels, quantiles) = (self.scales.len(), self.view.comparison == Comparison::Quantiles);
        let mut summary = vec![0.0; channels * if quantiles { QUANTILES.len() } else { self.widths.into() }];
        let mut values = Vec::with_capacity(series.frames());
        for (channel, (source, &scale)) in series.values().chunks(series.frames()).zip(&self.scales).enumerate() {
            values.clear();
            self.view.apply(source, scale, &mut values);
            let numbers = summary[channel..].iter_mut().step_by(channels);
            if quantiles { write_quantiles(&mut values, numbers) } else { write_roughness(&mut values, numbers) }
        }
        summary
    }

    fn summaries(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        check_channels(series, self.scales.len())?;
        Ok(series.par_iter().with_min_len(16).map(|series| self.summary(series)).collect())
    }

    /// Writes the features of the summary `row` with each of `columns`, for as many as `out` has room.
    fn compare(&self, row: &[f64], columns: &[Vec<f64>], out: &mut [f64]) {
        let channels = self.scales.len();
        out.fill(0.0);
        for (features, column) in out.chunks_exact_mut(channels).zip(columns) {
            for (a, b) in row.chunks_exact(channels).zip(column.chunks_exact(channels)) {
                features.iter_mut().zip(a.iter().zip(b)).for_each(|(feature, (a, b))| *feature += (a - b).abs());
            }
        }
    }
}

fn write_quantiles<'a>(values: &mut [f64], out: impl Iterator<Item = &'a mut f64>) {
    values.sort_unstable_by(f64::total_cmp);
    for (out, share) in out.zip(QUANTILES) {
        let place = share * (values.len() - 1) as f64;
        let (below, above) = (values[place as usize], values[place.ceil() as usize]);
        *out = below + place.fract() * (above - below);
    }
}

/// At widths 1, 2, 4…, the logarithm of the mean absolute difference between the means of neighbouring windows.
/// Once two windows no longer fit, the last figure is repeated.
fn write_roughness<'a>(mut means: &mut [f64], out: impl Iterator<Item = &'a mut f64>) {
    let (mut width, mut change) = (1, 0.0);
    for out in out {
        if means.len() > width {
            let (count, mut sum) = (means.len() - width, 0.0);
            for at in 0..count {
                sum += (means[at + width] - means[at]).abs();
                means[at] = (means[at] + means[at + width]) / 2.0;
            }
            (means, width, change) = (&mut means[..count], 2 * width, sum / count as f64);
        }
        *out = (change + STILL).ln();
    }
}

impl FittedMap for SummaryView {
    fn features(&self) -> Vec<Feature> {
        (0..self.scales.len()).map(|channel| Feature::new(Some(channel), self.view.to_string())).collect()
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        BoundSummaries { view: self.clone(), columns: self.summaries(columns)? }.block(rows, out, progress)
    }

    fn triangle(&self, set: &[Series], mut out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        check_output(pairs_among(set.len()), self.scales.len(), out)?;
        let summaries = self.summaries(set)?;
        for (earlier, summary) in summaries.iter().enumerate() {
            let (row, rest) = out.split_at_mut(earlier * self.scales.len());
            self.compare(summary, &summaries, row);
            out = rest;
        }
        if progress(1, 1).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn bind(&self, columns: &[Series], _: &[bool]) -> Result<Option<Box<dyn BoundMap>>, Error> {
        Ok(Some(Box::new(BoundSummaries { view: self.clone(), columns: self.summaries(columns)? })))
    }

    fn keeps_channels_apart(&self) -> bool {
        true
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}

struct BoundSummaries {
    view: SummaryView,
    columns: Vec<Vec<f64>>,
}

impl BoundMap for BoundSummaries {
    fn block(&self, rows: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let Self { view, columns } = self;
        check_output(rows.len().saturating_mul(columns.len()), view.scales.len(), out)?;
        let lines = out.par_chunks_mut((columns.len() * view.scales.len()).max(1));
        lines.zip(view.summaries(rows)?).for_each(|(line, row)| view.compare(&row, columns, line));
        if progress(1, 1).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
