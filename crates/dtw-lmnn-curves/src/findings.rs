//! Turns statistics into findings.

use dtw_lmnn_core::Labels;
use serde::Serialize;

use crate::axis::{Curve, POINTS};
use crate::statistic::{Residuals, mean_of};
use crate::{chance::SHUFFLES, layout::Layout};

/// The largest p-value that is reported.
const LEVEL: f64 = 0.05;

/// A part of the movement in which one class lies above most others, or below most. Times are shares from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DifferingPhase {
    /// The class.
    pub class: String,
    /// Where it begins.
    pub from: f64,
    /// Where it ends.
    pub to: f64,
    /// The class less the median of the others, on average over the span, in the channel's unit.
    pub mean: f64,
    /// The same where it is furthest from 0.
    pub peak: f64,
    /// Where that is.
    pub peak_at: f64,
    /// The largest |t| in the span.
    pub t: f64,
    /// The p-value of that. Every point of the span has 0.05 or less.
    pub p_value: f64,
    /// How sure and how large `mean` is.
    #[serde(flatten)]
    pub effect: Effect,
}

/// How sure and how large a difference is. Neither allows for its having been searched for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// A 95% interval.
    pub interval: [f64; 2],
    /// Cohen's d: the difference over the standard deviation of an observation, within classes and blocks.
    pub effect_size: f64,
}

/// How one class differs from most others in a single number.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The class.
    pub class: String,
    /// Its mean.
    pub mean: f64,
    /// The class less the median of the others.
    pub difference: f64,
    /// The |t| of the difference.
    pub t: f64,
    /// Its p-value.
    pub p_value: f64,
    /// How sure and how large it is.
    #[serde(flatten)]
    pub effect: Effect,
}

/// Keeps the differences that shuffled labels seldom reach.
pub(crate) struct SignificanceTest<'a> {
    layout: &'a Layout,
    labels: &'a Labels,
    /// The largest |t| of each shuffle, ascending.
    by_chance: Vec<f64>,
}

impl<'a> SignificanceTest<'a> {
    pub(crate) fn new(layout: &'a Layout, labels: &'a Labels, mut by_chance: Vec<f64>) -> Self {
        by_chance.sort_by(f64::total_cmp);
        Self { layout, labels, by_chance }
    }

    fn p_value(&self, t: f64) -> f64 {
        // A shuffle that only swaps two classes gives the same t, apart from rounding.
        let below = self.by_chance.partition_point(|&top| top < t * (1.0 - 1e-3));
        (1 + SHUFFLES - below) as f64 / (1 + SHUFFLES) as f64
    }

    /// The classes that are reported, each with its number, and its difference and |t| at each point.
    fn observed<const N: usize>(&self, values: &[[f64; N]]) -> Vec<(usize, [(f64, f64); N])> {
        let names = self.labels.names();
        let all = Residuals::new(self.layout, values).map(|residuals| residuals.observed()).unwrap_or_default();
        all.into_iter().enumerate().filter(|&(class, _)| names.len() > 2 || names[class] > names[1 - class]).collect()
    }

    fn effect(&self, values: &[[f64; 1]], class: usize, difference: f64) -> Effect {
        Residuals::new(self.layout, values).map(|residuals| residuals.effect(class, difference)).unwrap_or_default()
    }

    /// Each class's largest |t|; 0 for one that is not reported.
    pub(crate) fn largest_t<const N: usize>(&self, values: &[[f64; N]]) -> Vec<f64> {
        let mut largest = vec![0.0; self.labels.names().len()];
        for (class, points) in self.observed(values) {
            largest[class] = points.iter().map(|point| point.1).fold(0.0, f64::max);
        }
        largest
    }

    pub(crate) fn spans(&self, curves: &[Curve]) -> Vec<DifferingPhase> {
        let (mut spans, share) = (Vec::new(), |point: usize| point as f64 / (POINTS - 1) as f64);
        for (class, points) in self.observed(curves) {
            let side = |&(difference, t): &(f64, f64)| (self.p_value(t) <= LEVEL).then_some(difference > 0.0);
            let mut start = 0;
            for run in points.chunk_by(|a, b| side(a) == side(b)) {
                if side(&run[0]).is_some() {
                    let peak = (0..run.len()).max_by(|&a, &b| run[a].0.abs().total_cmp(&run[b].0.abs())).unwrap_or(0);
                    let t = run.iter().map(|point| point.1).fold(0.0, f64::max);
                    let mean = run.iter().map(|point| point.0).sum::<f64>() / run.len() as f64;
                    let within = |curve: &Curve| [curve[start..][..run.len()].iter().sum::<f64>() / run.len() as f64];
                    let span = DifferingPhase {
                        effect: self.effect(&Vec::from_iter(curves.iter().map(within)), class, mean),
                        class: self.labels.names()[class].clone(),
                        from: share(start),
                        to: share(start + run.len() - 1),
                        mean,
                        peak: run[peak].0,
                        peak_at: share(start + peak),
                        t,
                        p_value: self.p_value(t),
                    };
                    spans.push((run.iter().map(|point| point.1 * point.1).sum::<f64>(), span));
                }
                start += run.len();
            }
        }
        spans.sort_by(|a, b| b.0.total_cmp(&a.0));
        spans.into_iter().map(|(_, span)| span).collect()
    }

    pub(crate) fn contrasts(&self, values: &[[f64; 1]]) -> Vec<Contrast> {
        let members = self.labels.members();
        let contrast = |(class, [(difference, t)]): (usize, [(f64, f64); 1])| {
            let [mean] = mean_of(values, &members[class]);
            let effect = self.effect(values, class, difference);
            Contrast {
                effect,
                class: self.labels.names()[class].clone(),
                mean,
                difference,
                t,
                p_value: self.p_value(t),
            }
        };
        let mut contrasts: Vec<Contrast> = self.observed(values).into_iter().map(contrast).collect();
        contrasts.retain(|contrast| contrast.p_value <= LEVEL);
        contrasts.sort_by(|a, b| b.t.total_cmp(&a.t));
        contrasts
    }
}
