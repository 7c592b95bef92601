//! Views without alignment: each channel of a series becomes a few numbers, and a pair's feature is their L1 distance.

use dtw_lmnn_core::Series;
use dtw_lmnn_core::parallel::*;
use dtw_lmnn_dtw::{Progress, pairs_among};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::statistics::{QUANTILES, correlations, quantiles, roughness};
use super::{Comparison, View, channels::Channels, components::Components};
use crate::{BoundMap, Error, Feature, FittedMap, coarse::median_frames, error::check_output};

/// The principal components that each channel is correlated with.
const COMPONENTS: usize = 8;
const LANES: usize = 8;
/// Summaries that differ by less than this are equal. Otherwise, where all are equal but for rounding, the scaling of
/// features would turn that rounding into signal.
const ROUNDING: f64 = 1e-9;

/// For each eight channels, their numbers side by side.
type Summary = Vec<[f64; LANES]>;

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Statistic {
    Quantiles,
    Roughness { widths: u8 },
    Correlations(Components),
}

/// A fitted [`View`] that does not align, and so describes each series by itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SummaryView {
    channels: Channels,
    statistic: Statistic,
}

impl SummaryView {
    pub(super) const ID: &str = "summary-view";

    /// Fits a view of quantiles, roughness or correlations.
    ///
    /// # Errors
    /// If the view aligns, or there are no series, or their channels differ.
    pub fn fit(view: View, training: &[Series]) -> Result<Self, Error> {
        let channels = Channels::fit(view, training)?;
        let statistic = match view.comparison {
            // The widest windows fit twice in the median series.
            Comparison::Roughness => Statistic::Roughness { widths: median_frames(training).ilog2().max(1) as u8 },
            Comparison::Correlations if channels.live().next().is_some() => {
                Statistic::Correlations(Components::fit(COMPONENTS, &channels, training))
            }
            // With no live channel there are no components, and any statistic gives zeros.
            Comparison::Quantiles | Comparison::Correlations => Statistic::Quantiles,
            _ => return Err(Error::Input(format!("the view '{view}' aligns, and gives no summary"))),
        };
        Ok(Self { channels, statistic })
    }

    /// The channel of each of the [`numbers`](Self::numbers).
    pub fn owners(&self) -> Vec<usize> {
        self.channels.live().flat_map(|channel| std::iter::repeat_n(channel, self.numbers_each())).collect()
    }

    /// The numbers that describe a series, channel by channel. A channel that never changed in training has none.
    ///
    /// # Errors
    /// If the series has other channels.
    pub fn numbers(&self, series: &Series) -> Result<Vec<f32>, Error> {
        let (summary, each) = (self.summaries(std::slice::from_ref(series))?.concat(), self.numbers_each());
        let mut numbers = Vec::with_capacity(summary.len() * LANES);
        for channel in self.channels.live() {
            numbers.extend(summary[channel / LANES * each..][..each].iter().map(|lanes| lanes[channel % LANES] as f32));
        }
        Ok(numbers)
    }

    fn numbers_each(&self) -> usize {
        match &self.statistic {
            Statistic::Quantiles => QUANTILES.len(),
            Statistic::Roughness { widths } => usize::from(*widths),
            Statistic::Correlations(components) => 2 * components.count(),
        }
    }

    /// Restores what [`FittedMap::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Self, Error> {
        let view: Self = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let is_sound = match &view.statistic {
            Statistic::Quantiles => true,
            Statistic::Roughness { widths } => *widths > 0,
            Statistic::Correlations(components) => components.suit(&view.channels),
        };
        if is_sound && view.channels.is_sound() { Ok(view) } else { Err(Error::Damaged) }
    }

    fn summaries(&self, series: &[Series]) -> Result<Vec<Summary>, Error> {
        self.channels.map(series, |values, frames| dispatch!(Level::new(), simd => self.summary(simd, values, frames)))
    }

    #[inline(always)]
    fn summary<S: Simd>(&self, simd: S, mut values: Vec<f64>, mut length: usize) -> Summary {
        if let Statistic::Correlations(components) = &self.statistic {
            values = correlations(values, length, components);
            length = 2 * components.count();
        }
        let (mut summary, mut live, mut block) = (Vec::new(), values.chunks(length), Vec::new());
        for scales in self.channels.scales.chunks(LANES) {
            block.clear();
            block.resize(length, f64x8::splat(simd, 0.0));
            for (lane, channel) in (0..scales.len()).filter(|&lane| scales[lane] != 0.0).zip(&mut live) {
                block.iter_mut().zip(channel).for_each(|(lanes, &value)| lanes[lane] = value);
            }
            match self.statistic {
                Statistic::Quantiles => quantiles(&mut block, &mut summary),
                Statistic::Roughness { widths } => roughness(simd, &mut block, widths.into(), &mut summary),
                Statistic::Correlations(_) => summary.extend(block.iter().map(|lanes| lanes.to_array())),
            }
        }
        summary
    }

    /// Writes the features of `row` with each of `columns`, for as many as `out` has room.
    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, row: &Summary, columns: &[Summary], out: &mut [f64]) {
        let numbers = row.len() / self.channels.count().div_ceil(LANES);
        for (features, column) in out.chunks_exact_mut(self.channels.count()).zip(columns) {
            for (block, features) in features.chunks_mut(LANES).enumerate() {
                let mut sums = f64x8::splat(simd, 0.0);
                for (&a, &b) in row[block * numbers..][..numbers].iter().zip(&column[block * numbers..]) {
                    sums += (f64x8::load_array(simd, a) - f64x8::load_array(simd, b)).abs();
                }
                let sums = sums.simd_lt(ROUNDING).select(f64x8::splat(simd, 0.0), sums);
                features.iter_mut().zip(sums.to_array()).for_each(|(feature, sum)| *feature = sum);
            }
        }
    }

    /// Fills one line of features for each of `rows`. This is quick enough to report its progress only at its end.
    fn fill(
        &self,
        lines: Vec<&mut [f64]>,
        rows: &[Summary],
        columns: &[Summary],
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let fill = |(line, row)| dispatch!(Level::new(), simd => self.compare(simd, row, columns, line));
        lines.into_par_iter().zip(rows).with_min_len(8).for_each(fill);
        if progress(1, 1).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl FittedMap for SummaryView {
    fn features(&self) -> Vec<Feature> {
        (0..self.channels.count()).map(|channel| Feature::new(Some(channel), self.channels.view.to_string())).collect()
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        BoundSummaries { view: self.clone(), columns: self.summaries(columns)? }.block(rows, out, progress)
    }

    fn triangle(&self, set: &[Series], mut out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        check_output(pairs_among(set.len()), self.channels.count(), out)?;
        let lines = (0..set.len()).filter_map(|earlier| out.split_off_mut(..earlier * self.channels.count())).collect();
        let summaries = self.summaries(set)?;
        self.fill(lines, &summaries, &summaries, progress)
    }

    fn bind(&self, columns: &[Series], _: &[bool]) -> Result<Option<Box<dyn BoundMap>>, Error> {
        Ok(Some(Box::new(BoundSummaries { view: self.clone(), columns: self.summaries(columns)? })))
    }

    fn keeps_channels_apart(&self) -> bool {
        self.channels.view.keeps_channels_apart()
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}

struct BoundSummaries {
    view: SummaryView,
    columns: Vec<Summary>,
}

impl BoundMap for BoundSummaries {
    fn block(&self, rows: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let Self { view, columns } = self;
        check_output(rows.len().saturating_mul(columns.len()), view.channels.count(), out)?;
        let lines = out.chunks_mut((columns.len() * view.channels.count()).max(1)).collect();
        view.fill(lines, &view.summaries(rows)?, columns, progress)
    }
}
