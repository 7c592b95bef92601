//! What the head sees of a recording: the logarithms of its costs, then each summary, all centred and weighted.

use std::{ops::Range, sync::Arc};

use dtw_lmnn_core::{Series, parallel::*};
use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::{Aligned, Error, FittedSummary, Summary, Template, packed::Packed, pairs::Learned, require};

/// Summaries are fitted to so many recordings.
const SUMMARY_SAMPLE: usize = 128;
/// This share of the mean cost is added to each, so that the logarithm does not magnify what is near 0.
const FLOOR: f64 = 0.1;
/// How much the costs count, beside each [`Summary::weight`].
const COSTS_WEIGHT: f64 = 3.0;
/// The share of a feature's weight that follows the metric. The rest is equal for all.
const LEARNED: f64 = 0.5;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scaling {
    /// For each view and channel, what is added to a cost before its logarithm is taken.
    floors: Vec<f32>,
    /// The number of templates in training.
    slots: usize,
    means: Packed,
    factors: Packed,
}

#[derive(Debug, Clone)]
pub(crate) struct Inputs {
    pub(crate) scaling: Scaling,
    pub(crate) summaries: Vec<Arc<dyn FittedSummary>>,
    /// Where each summary's features lie.
    spans: Vec<Range<usize>>,
}

impl Inputs {
    fn new(scaling: Scaling, summaries: Vec<Arc<dyn FittedSummary>>) -> Self {
        let mut end = scaling.floors.len().saturating_mul(scaling.slots);
        let span = |summary: &Arc<dyn FittedSummary>| {
            let start = end;
            end = end.saturating_add(summary.features().len());
            start..end
        };
        Self { spans: summaries.iter().map(span).collect(), scaling, summaries }
    }

    pub(crate) fn restore(
        scaling: Scaling,
        summaries: Vec<Arc<dyn FittedSummary>>,
        costs: usize,
        templates: &[Template],
    ) -> Result<Self, Error> {
        let inputs = Self::new(scaling, summaries);
        let Scaling { floors, slots, means, factors } = &inputs.scaling;
        require(floors.len() == costs && floors.iter().all(|floor| floor.is_normal() && *floor > 0.0))?;
        require(means.has(inputs.len()) && factors.has(inputs.len()))?;
        require(templates.iter().all(|template| template.slot.is_none_or(|slot| slot < *slots))).map(|()| inputs)
    }

    /// The inputs, and their values for the sample of the training recordings.
    pub(crate) fn fit(
        aligned: &Aligned,
        learned: &Learned,
        summaries: &[Arc<dyn Summary>],
    ) -> Result<(Self, DMatrix<f32>), Error> {
        let (templates, count) = (&aligned.templates.all, aligned.sample.len());
        let (width, channels) = (aligned.templates.views.costs(), aligned.templates.views.channels());
        let mut mean_costs: Vec<f64> = crate::maker::mean(aligned.costs.chunks(width));
        let floors: Vec<f32> = mean_costs.iter().map(|cost: &f64| ((FLOOR * cost) as f32).clamp(1e-9, 1e30)).collect();
        let some = aligned.labels.select(&aligned.sample);
        let some = dtw_lmnn_ridge::choose_landmarks(&some, None, SUMMARY_SAMPLE).map_err(crate::from_ridge)?;
        let some = Vec::from_iter(some.iter().map(|&place| aligned.measured[place].movement.clone()));
        let fitted: Vec<_> = summaries.par_iter().map(|summary| summary.fit(&some)).collect::<Result<_, _>>()?;
        for (summary, fitted) in summaries.iter().zip(&fitted) {
            let are_channels = fitted.features().into_iter().flatten().all(|channel| channel < channels);
            if !((0.0..=1e6).contains(&summary.weight()) && are_channels) {
                let needs = format!("a weight from 0 to a million, and features of its {channels} channels");
                return Err(Error::Input(format!("{} must have {needs}", name(&**fitted))));
            }
        }
        let none = Packed::new::<f32>(&[]);
        let mut inputs =
            Self::new(Scaling { floors, slots: templates.len(), means: none.clone(), factors: none }, fitted);

        let mut rows = DMatrix::from_vec(inputs.len(), count, vec![0.0; inputs.len() * count]);
        let write = |(at, row): (usize, _)| {
            inputs.write_unscaled(templates, &aligned.measured[at].movement, aligned.costs_of(at), row)
        };
        rows.as_mut_slice().par_chunks_mut(inputs.len()).enumerate().try_for_each(write)?;
        let (means, variances) = moments(&rows);

        // What LMNN learned carries over: a feature counts by its share of the distance, and a summary's by its channel's.
        mean_costs
            .iter_mut()
            .zip(&learned.weights)
            .for_each(|(cost, weight)| *cost = weight * cost.powi(if learned.roots { 1 } else { 2 }));
        let (shares, total) = (&mean_costs, mean_costs.iter().sum::<f64>().max(f64::MIN_POSITIVE));
        let of_channel = |at: usize| shares.iter().skip(at).step_by(channels).sum::<f64>() * channels as f64 / total;
        let (by_channel, mix) = (Vec::from_iter((0..channels).map(of_channel)), LEARNED * aligned.trust);
        let costs = shares
            .iter()
            .map(|share| 1.0 - mix + mix * share * width as f64 / total)
            .cycle()
            .take(width * templates.len());
        let mut blocks = vec![(COSTS_WEIGHT, Vec::from_iter(costs))];
        for (summary, fitted) in summaries.iter().zip(&inputs.summaries) {
            let weight =
                |owner: Option<usize>| 1.0 - mix + mix * owner.and_then(|at| by_channel.get(at)).unwrap_or(&1.0);
            blocks
                .push((aligned.trust.max(0.1) * summary.weight(), fitted.features().into_iter().map(weight).collect()));
        }
        let (all, mut factors): (f64, Vec<f64>) = (blocks.iter().map(|block| block.0).sum(), Vec::new());
        for (weight, features) in &blocks {
            factors.extend(block_factors(weight / all, features, &variances[factors.len()..][..features.len()]));
        }
        (inputs.scaling.means, inputs.scaling.factors) = (Packed::new(&means), Packed::new(&factors));
        rows.as_mut_slice().par_chunks_mut(inputs.len()).for_each(|row| inputs.scale(templates, row));
        Ok((inputs, rows))
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.last().map_or(self.scaling.floors.len().saturating_mul(self.scaling.slots), |last| last.end)
    }

    /// Writes the features of a `movement` that has these `costs` against the `templates`.
    pub(crate) fn write(
        &self,
        templates: &[Template],
        movement: &Series,
        costs: &[f64],
        row: &mut [f32],
    ) -> Result<(), Error> {
        self.write_unscaled(templates, movement, costs, row).map(|()| self.scale(templates, row))
    }

    /// Puts other `costs` against the template of one `slot` into a finished `row`.
    pub(crate) fn rewrite(&self, slot: usize, costs: &[f64], row: &mut [f32]) {
        let (Scaling { floors, means, factors, .. }, start) = (&self.scaling, slot * costs.len());
        for (at, (&cost, floor)) in (start..).zip(costs.iter().zip(floors)) {
            row[at] = (log2(cost as f32 + floor) - means.get(at)) * factors.get(at);
        }
    }

    fn write_unscaled(
        &self,
        templates: &[Template],
        movement: &Series,
        costs: &[f64],
        row: &mut [f32],
    ) -> Result<(), Error> {
        let floors = &self.scaling.floors;
        for (slot, costs) in
            templates.iter().zip(costs.chunks(floors.len())).filter_map(|(one, costs)| Some((one.slot?, costs)))
        {
            let places = row[slot * floors.len()..].iter_mut().zip(costs).zip(floors);
            dispatch!(Level::new(), _ => places.for_each(|((out, &cost), floor)| *out = log2(cost as f32 + floor)));
        }
        for (summary, span) in self.summaries.iter().zip(&self.spans) {
            summary.write(movement, &mut row[span.clone()])?;
            if let Some(at) = row[span.clone()].iter().position(|value| !value.is_finite()) {
                return Err(Error::Input(format!(
                    "{}: feature {at} of {} is not finite",
                    movement.name(),
                    name(&**summary)
                )));
            }
        }
        Ok(())
    }

    fn scale(&self, templates: &[Template], row: &mut [f32]) {
        let Scaling { floors, slots, means, factors } = &self.scaling;
        dispatch!(Level::new(), _ => row.iter_mut().zip(means.iter()).for_each(|(value, mean)| *value -= mean));
        // The head still expects the templates of a class that was removed. The mean of the others stands in for each.
        let kept = Vec::from_iter(templates.iter().filter_map(|template| template.slot));
        if kept.len() < *slots {
            let mean = |at: usize| {
                kept.iter().map(|slot| row[slot * floors.len() + at]).sum::<f32>() / kept.len().max(1) as f32
            };
            let means = Vec::from_iter((0..floors.len()).map(mean));
            let removed =
                row.chunks_mut(floors.len()).take(*slots).enumerate().filter(|(slot, _)| !kept.contains(slot));
            removed.for_each(|(_, costs)| costs.copy_from_slice(&means));
        }
        dispatch!(Level::new(), _ => row.iter_mut().zip(factors.iter()).for_each(|(value, factor)| *value *= factor));
    }
}

fn name(summary: &dyn FittedSummary) -> String {
    summary.save().map_or_else(|| "a summary".into(), |(id, _)| format!("the summary '{id}'"))
}

/// Each feature's mean and variance.
fn moments(rows: &DMatrix<f32>) -> (Vec<f64>, Vec<f64>) {
    let (mut means, mut squares) = (vec![0.0; rows.nrows()], vec![0.0; rows.nrows()]);
    for row in rows.as_slice().chunks(rows.nrows()) {
        let places = means.iter_mut().zip(&mut squares).zip(row);
        dispatch!(Level::new(), _ => places.for_each(|((sum, square), &value)| {
            (*sum, *square) = (*sum + f64::from(value), *square + f64::from(value).powi(2));
        }));
    }
    let count = rows.ncols() as f64;
    means.iter_mut().for_each(|sum| *sum /= count);
    let variances = squares.iter().zip(&means).map(|(square, mean)| (square / count - mean * mean).max(0.0)).collect();
    (means, variances)
}

/// Factors that give each feature a variance in proportion to its weight, and all together one of `total`.
/// A feature that hardly varies is not magnified in full.
fn block_factors(total: f64, weights: &[f64], variances: &[f64]) -> Vec<f64> {
    let least = 0.1 * variances.iter().sum::<f64>() / variances.len() as f64 + 1e-6;
    let squares = weights.iter().zip(variances).map(|(weight, variance)| weight / (variance + least));
    let sum: f64 = squares.clone().zip(variances).map(|(square, variance)| square * variance).sum();
    squares.map(|square| (square * total / sum.max(1.0)).sqrt()).collect()
}

/// Within 0.008 of the logarithm of a positive number, with the same bits on every machine, and in SIMD.
#[inline(always)]
fn log2(value: f32) -> f32 {
    // The bits of a float are its logarithm, with a straight line from each power of two to the next.
    let (exponent, fraction) =
        (value.to_bits().cast_signed() >> 23, f32::from_bits(value.to_bits() & 0x7f_ffff | 0x3f80_0000) - 1.0);
    (exponent - 127) as f32 + fraction + 0.3466 * fraction * (1.0 - fraction)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_logarithm_is_near_the_true_one() {
        for value in (-900..900).map(|step| 1.07_f32.powi(step)) {
            assert!((super::log2(value) - value.log2()).abs() < 0.008, "{value}");
        }
    }
}
