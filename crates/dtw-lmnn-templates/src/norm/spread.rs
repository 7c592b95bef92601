//! How good recordings vary, and how far another lies from them.
//!
//! People stand differently, so each channel's mean *level* is judged apart from its *shape*. A shape deviates in a span
//! if it is higher or lower there than the rest of it leads one to expect. That is a matched filter (generalised least
//! squares): the slow swells in which good recordings differ count for little, and so does their noise.

use std::ops::Range;

use dtw_lmnn_core::pca;
use nalgebra::{DMatrix, RowDVector};
use serde::{Deserialize, Serialize};

use super::place::Placed;
use crate::packed::Packed;

/// Until recordings show otherwise, they are taken to differ by this share of how much they move, and as much in tempo.
const PRIOR: f64 = 0.15;
/// The most ways to vary that a distance forgives.
const COMPONENTS: usize = 8;
/// From so many recordings on, they show in which ways they vary, and how smoothly.
const ENOUGH: usize = 12;
/// The lengths of the spans that are tried, as shares of the movement.
const SPANS: [f64; 6] = [0.1, 0.13, 0.19, 0.25, 0.35, 0.5];

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spread {
    /// Points × channels, as is the deviation of the shapes from it.
    mean: Packed,
    deviation: Packed,
    /// The deviation of each channel's level.
    levels: Packed,
    /// The mean and the deviation of the logarithm of the length.
    tempo: [f32; 2],
    /// The ways in which the shapes vary most, one after another.
    components: Packed,
    /// Points × points, pooled over the channels; `None` with few recordings.
    correlation: Option<Packed>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Shape,
    Level,
    Tempo,
}

/// The largest way in which one channel, or the tempo, deviates.
#[derive(Debug, Clone)]
pub(super) struct Deviation {
    pub(super) kind: Kind,
    pub(super) channel: usize,
    pub(super) points: Range<usize>,
    /// In a movement's units, or in frames.
    pub(super) difference: f64,
    /// In standard deviations.
    pub(super) score: f64,
}

/// The mean of each channel, and the channels less that.
fn level_and_shape(mut values: DMatrix<f64>) -> (RowDVector<f64>, DMatrix<f64>) {
    let level = values.row_mean();
    values.row_iter_mut().for_each(|mut point| point -= &level);
    (level, values)
}

impl Spread {
    /// Of at least one recording.
    pub(super) fn new(all: &[&Placed], components: usize) -> Self {
        let ((points, channels), count) = (all[0].values.shape(), all.len() as f64);
        let mean = all.iter().fold(DMatrix::zeros(points, channels), |sum, one| sum + &one.values) / count;
        let (levels, shapes): (Vec<_>, Vec<_>) = all.iter().map(|one| level_and_shape(&one.values - &mean)).unzip();
        let freedom = (count - 1.0).max(1.0);
        let movement = level_and_shape(mean.clone()).1.norm_squared() / mean.len() as f64;
        let prior = PRIOR.powi(2) * movement.max(1e-6) / count.powi(2);

        // Few recordings tell one point's variance poorly, so it leans on its neighbours', its channel's and everything's.
        let squares =
            shapes.iter().fold(DMatrix::zeros(points, channels), |sum, one| sum + one.component_mul(one)) / freedom;
        let (by_channel, overall) = (squares.row_mean(), squares.mean());
        let deviation = DMatrix::from_fn(points, channels, |at, channel| {
            let near = squares.view_range(at.saturating_sub(2)..points.min(at + 3), channel).mean();
            (0.95 * near.midpoint(by_channel[channel]) + 0.05 * overall + prior).sqrt()
        });
        let level = |channel: usize| {
            let variance = levels.iter().map(|one| one[channel].powi(2)).sum::<f64>() / freedom;
            // People differ more in how they stand than in how they move.
            (variance + 0.25 * deviation.column(channel).norm_squared() / points as f64 + 16.0 * prior).sqrt()
        };
        let lengths = Vec::from_iter(all.iter().map(|one| (one.frames as f64).ln()));
        let (length, spread) = dtw_lmnn_core::stats::mean_and_deviation(&lengths);
        // A length is known only to a frame or so.
        let tempo = [length, spread.hypot(PRIOR / count).hypot((-length).exp())].map(|value| value as f32);

        let scores = Vec::from_iter(shapes.iter().map(|one| one.component_div(&deviation)));
        let is_enough = all.len() >= ENOUGH;
        let components = if is_enough { components.min(COMPONENTS).min(all.len() / 4) } else { 0 };
        let flat = || DMatrix::from_iterator(mean.len(), all.len(), scores.iter().flatten().copied());
        let components = if components > 0 { pca::leading_axes(flat(), components).data.into() } else { Vec::new() };
        let correlation = || {
            let sum = scores.iter().fold(DMatrix::zeros(points, points), |sum, one| sum + one * one.transpose());
            Packed::new((&sum * (points as f64 / sum.trace().max(1e-9))).as_slice())
        };
        Self {
            levels: Packed::new(&Vec::from_iter((0..channels).map(level))),
            components: Packed::new::<f64>(&components),
            correlation: is_enough.then(correlation),
            mean: Packed::new(mean.as_slice()),
            deviation: Packed::new(deviation.as_slice()),
            tempo,
        }
    }

    pub(super) fn fits(&self, points: usize, channels: usize) -> bool {
        let size = points * channels;
        [&self.mean, &self.deviation].iter().all(|one| one.has(size))
            && self.levels.has(channels)
            && self.components.has(size * (self.components.len() / size).min(COMPONENTS))
            && self.correlation.iter().all(|one| one.has(points * points))
            && self.tempo[0].abs() < 30.0
            && self.tempo[1] > 0.0
    }

    pub(super) fn scanner(&self) -> Scanner<'_> {
        let (channels, size) = (self.levels.len(), self.mean.len());
        let points = size / channels;
        let [mean, deviation] =
            [&self.mean, &self.deviation].map(|one| DMatrix::from_vec(points, channels, one.widened()));
        let smooth = DMatrix::from_fn(points, points, |a, b| 0.8_f64.powi(a.abs_diff(b) as i32));
        let correlation =
            self.correlation.as_ref().map_or(smooth, |own| DMatrix::from_vec(points, points, own.widened()));
        // The large constant lets a level be anything, and the diagonal keeps tiny wiggles from seeming certain.
        let covariance = correlation.add_scalar(100.0) + DMatrix::from_diagonal_element(points, points, 0.05);
        let precision =
            covariance.cholesky().map_or_else(|| DMatrix::identity(points, points), |factor| factor.inverse());
        let mut lengths = Vec::from(SPANS.map(|share| ((share * points as f64).round() as usize).max(1)));
        lengths.dedup();
        let spans =
            Vec::from_iter(lengths.into_iter().flat_map(|length| (0..=points - length).map(move |at| at..at + length)));
        let soft = |span: usize, at: usize| {
            let inside = |at: usize| f64::from(spans[span].contains(&at));
            0.25 * (inside(at.saturating_sub(1)) + inside((at + 1).min(points - 1))) + 0.5 * inside(at)
        };
        let windows = DMatrix::from_fn(spans.len(), points, soft);
        let mut filters = &windows * precision;
        for (mut filter, window) in filters.row_iter_mut().zip(windows.row_iter()) {
            filter /= filter.dot(&window).max(1e-12).sqrt();
        }
        let components = DMatrix::from_vec(size, self.components.len() / size, self.components.widened());
        // Packing may have rounded a small deviation to nothing.
        let least = (1e-4 * deviation.max()).max(1e-30);
        Scanner { spread: self, mean, deviation: deviation.map(|one| one.max(least)), components, spans, filters }
    }
}

/// A [`Spread`], ready for recordings.
pub(super) struct Scanner<'a> {
    spread: &'a Spread,
    pub(super) mean: DMatrix<f64>,
    pub(super) deviation: DMatrix<f64>,
    components: DMatrix<f64>,
    spans: Vec<Range<usize>>,
    /// Spans × points.
    filters: DMatrix<f64>,
}

impl Scanner<'_> {
    /// How far each channel's level, and each point of its shape, lie from the norm's.
    pub(super) fn residuals(&self, one: &Placed) -> (RowDVector<f64>, DMatrix<f64>) {
        level_and_shape(&one.values - &self.mean)
    }

    /// The mean size, in deviations, of what the usual ways to vary do not explain.
    pub(super) fn distance(&self, one: &Placed, weights: &[f32]) -> f64 {
        let scores = self.residuals(one).1.component_div(&self.deviation);
        let flat = nalgebra::DVector::from_column_slice(scores.as_slice());
        let rest = &flat - &self.components * self.components.tr_mul(&flat);
        let size = |channel: &[f64]| channel.iter().map(|value| value.abs()).sum::<f64>() / channel.len() as f64;
        rest.as_slice()
            .chunks(scores.nrows())
            .zip(weights)
            .map(|(channel, &weight)| f64::from(weight) * size(channel))
            .sum()
    }

    pub(super) fn deviations(&self, one: &Placed) -> Vec<Deviation> {
        let ((levels, shapes), whole) = (self.residuals(one), 0..self.mean.nrows());
        let (scores, [length, spread]) =
            (&self.filters * shapes.component_div(&self.deviation), self.spread.tempo.map(f64::from));
        let (difference, score) =
            (one.frames as f64 - length.exp(), ((one.frames as f64).ln() - length).abs() / spread);
        let mut all = vec![Deviation { kind: Kind::Tempo, channel: 0, points: whole.clone(), difference, score }];
        for (channel, (shape, scores)) in shapes.column_iter().zip(scores.column_iter()).enumerate() {
            // The level of the rest of the channel is what a span is measured from.
            let difference = |span: &Range<usize>| {
                shape.rows_range(span.clone()).mean() * whole.end as f64 / (whole.end - span.len()).max(1) as f64
            };
            let agreeing = self.spans.iter().zip(&scores).filter(|(span, score)| *score * difference(span) > 0.0);
            if let Some((span, score)) = agreeing.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
                let (points, difference) = (span.clone(), difference(span));
                all.push(Deviation { kind: Kind::Shape, channel, points, difference, score: score.abs() });
            }
            let difference = dtw_lmnn_core::stats::median(shape.iter().copied()).unwrap_or(0.0) + levels[channel];
            let score = difference.abs()
                / f64::from(self.spread.levels.get(channel)).max(self.deviation.column(channel).min() / 2.0);
            all.push(Deviation { kind: Kind::Level, channel, points: whole.clone(), difference, score });
        }
        all
    }
}
