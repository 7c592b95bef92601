//! The t statistic of each pair of classes, at each of N points.

use std::array::from_fn;

use dtw_lmnn_core::nalgebra::DMatrix;
use dtw_lmnn_validation::t_reach;

use crate::Effect;
use crate::chance::{Terms, terms};
use crate::layout::Layout;

/// A difference below this share of the values is rounding.
const ROUNDING: f64 = 1e-12;

/// Observations less the mean of their block, which takes out what a subject always does. Shuffles do not change them.
pub(crate) struct Residuals<'a, const N: usize> {
    layout: &'a Layout,
    /// In units of `scale`, so that single precision serves.
    rows: Vec<[f32; N]>,
    scale: f64,
    squares: [f32; N],
}

/// How high each class lies, and one over the variance of an observation.
struct Fit<const N: usize> {
    effects: Vec<[f32; N]>,
    precision: [f32; N],
}

impl<'a, const N: usize> Residuals<'a, N> {
    /// From the values of each series. `None` if nothing varies within a block.
    pub(crate) fn new(layout: &'a Layout, values: &[[f64; N]]) -> Option<Self> {
        let mut rows: Vec<[f64; N]> = layout.members.iter().map(|members| mean_of(values, members)).collect();
        for block in &layout.blocks {
            let mean = mean_of(&rows, block);
            block.iter().for_each(|&at| rows[at] = from_fn(|point| rows[at][point] - mean[point]));
        }
        if let Some(nuisance) = &layout.nuisance {
            let rest = nuisance.removed(DMatrix::from_row_slice(rows.len(), N, rows.as_flattened()), None);
            rows = rest.row_iter().map(|row| from_fn(|point| row[point])).collect();
        }
        let largest = |rows: &[[f64; N]]| rows.as_flattened().iter().fold(0.0, |most, value| value.abs().max(most));
        let scale = Some(largest(&rows)).filter(|&scale| scale.is_normal() && scale > ROUNDING * largest(values))?;
        let rows: Vec<[f32; N]> = rows.iter().map(|row| row.map(|value| (value / scale) as f32)).collect();
        let squares = from_fn(|point| rows.iter().map(|row| row[point] * row[point]).sum());
        Some(Self { layout, rows, scale, squares })
    }

    /// Few subjects give a poor estimate of each point's variance, so it is averaged with that of the whole curve.
    fn fit(&self, terms: &Terms) -> Fit<N> {
        let add = |sum: &mut [f32; N], row: &[f32; N], weight: f32| {
            sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
        };
        let inverse = &self.layout.inverse;
        let (mut sums, mut effects) = (vec![[0.0; N]; inverse.nrows()], vec![[0.0; N]; inverse.nrows()]);
        terms.iter().for_each(|&(at, class, weight)| add(&mut sums[class as usize], &self.rows[at as usize], weight));
        let mut left = self.squares;
        for ((effect, own), weights) in effects.iter_mut().zip(&sums).zip(inverse.column_iter()) {
            let weighted = sums.iter().zip(&weights).filter(|&(_, &weight)| weight != 0.0);
            weighted.for_each(|(sum, &weight)| add(effect, sum, weight as f32));
            left = from_fn(|point| left[point] - effect[point] * own[point]);
        }
        let left = left.map(|left| left.max(1e-6));
        let (usual, freedom) = (left.iter().sum::<f32>() / N as f32, self.layout.freedom() as f32);
        Fit { effects, precision: left.map(|left| 2.0 * freedom / (left + usual)) }
    }

    /// Under each of the `draws`, the largest |t| of any two classes at any point.
    pub(crate) fn largest_by_chance(&self, draws: &[Terms]) -> Vec<f64> {
        let compared = &self.layout.compared;
        let largest = |terms: &Terms| {
            let (Fit { effects, precision }, mut tops) = (self.fit(terms), [0.0; N]);
            for (&a, &b) in (0..).zip(compared).flat_map(|(at, a)| compared[..at].iter().map(move |b| (a, b))) {
                let weight = self.layout.variance(a, b).recip() as f32;
                for ((top, a), b) in tops.iter_mut().zip(&effects[a]).zip(&effects[b]) {
                    let square = weight * (a - b) * (a - b);
                    *top = if square > *top { square } else { *top };
                }
            }
            f64::from(tops.iter().zip(precision).map(|(top, precision)| top * precision).fold(0.0, f32::max)).sqrt()
        };
        draws.iter().map(largest).collect()
    }

    /// For each class, at each point: how far it lies above the median of the others, and the largest t by which it lies
    /// above most of them, or below most. So one unusual class does not make the others differ.
    pub(crate) fn observed(&self) -> Vec<[(f64, f64); N]> {
        let (Fit { effects, precision }, compared) = (self.fit(&terms(&self.layout.classes)), &self.layout.compared);
        let most = (effects.len() - 1) / 2 + 1;
        let at_point = |class: usize, point: usize| {
            let against = |&other: &usize| {
                let lead = f64::from(effects[class][point] - effects[other][point]);
                (lead, lead * (f64::from(precision[point]) / self.layout.variance(class, other)).sqrt())
            };
            let (mut leads, mut ts): (Vec<f64>, Vec<f64>) =
                compared.iter().filter(|&&other| other != class).map(against).unzip();
            [&mut leads, &mut ts].into_iter().for_each(|values| values.sort_by(f64::total_cmp));
            let median = leads[leads.len() / 2].midpoint(leads[(leads.len() - 1) / 2]);
            (median * self.scale, ts[ts.len() - most].max(-ts[most - 1]).max(0.0))
        };
        let of_class = |class: usize| match compared.len() > most && compared.contains(&class) {
            true => from_fn(|point| at_point(class, point)),
            false => [(0.0, 0.0); N],
        };
        (0..effects.len()).map(of_class).collect()
    }
}

impl Residuals<'_, 1> {
    /// How sure and how large one class's `difference` from the others is.
    pub(crate) fn effect(&self, class: usize, difference: f64) -> Effect {
        let (layout, precision) = (self.layout, self.fit(&terms(&self.layout.classes)).precision[0]);
        let others = layout.compared.iter().filter(|&&other| other != class);
        let variance = dtw_lmnn_core::stats::median(others.map(|&other| layout.variance(class, other))).unwrap_or(0.0);
        let deviation = self.scale / f64::from(precision).sqrt();
        let reach = t_reach(layout.freedom()) * deviation * variance.sqrt();
        Effect { interval: [difference - reach, difference + reach], effect_size: difference / deviation }
    }
}

pub(crate) fn mean_of<const N: usize>(rows: &[[f64; N]], chosen: &[usize]) -> [f64; N] {
    from_fn(|point| chosen.iter().map(|&at| rows[at][point]).sum::<f64>() / chosen.len() as f64)
}
