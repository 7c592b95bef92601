use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dtw_lmnn_core::{Labels, Step};
use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cholesky::{inverse_factor, largest_eigenvalue};
use crate::error::check_distances;
use crate::{Classifier, Decision, Error, FittedClassifier, Training};

/// The values of γ that are tried, over the median training distance.
const SHARPNESS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// The ridges that are tried, from the largest down. The kernel's diagonal is 1.
const RIDGES: [f64; 4] = [1.0, 0.3, 0.1, 0.03];

/// Ridge regression of class indicators on the kernel `exp(−γ d)`.
///
/// γ and the ridge are those with the least leave-one-out loss, found in closed form; whole groups are left out when
/// there are groups. DTW is no Euclidean distance, so the kernel can be indefinite: only ridges of at least twice its
/// most negative eigenvalue are considered. A class's score is near 1 for its own members and near 0 for others.
///
/// Fitting takes time in samples³, so it is refused past [`MAX_SAMPLES`](Self::MAX_SAMPLES).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelRidge;

impl KernelRidge {
    /// The id under which it is saved.
    pub const ID: &str = "kernel-ridge";
    /// The most training samples.
    pub const MAX_SAMPLES: usize = 3_000;

    /// The classifier; it has no settings.
    pub fn new() -> Self {
        Self
    }

    /// Restores what [`FittedClassifier::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        let fitted: Expansion = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let samples = fitted.coefficients.first().map_or(0, Vec::len);
        let sound = |class: &Vec<f64>| class.len() == samples && class.iter().all(|value| value.is_finite());
        if samples > 0 && fitted.gamma.is_normal() && fitted.gamma > 0.0 && fitted.coefficients.iter().all(sound) {
            return Ok(Arc::new(fitted));
        }
        Err(Error::Damaged)
    }
}

impl Classifier for KernelRidge {
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        let samples = training.labels().len();
        if !(1..=Self::MAX_SAMPLES).contains(&samples) {
            let most = Self::MAX_SAMPLES;
            return Err(Error::Input(format!("kernel ridge takes 1 to {most} samples, not {samples}; use kNN")));
        }
        let distances = training.distances()?;
        let regression = Regression::new(&distances, training.labels(), training.groups());
        let (done, cancelled) = (AtomicU64::new(0), AtomicBool::new(false));
        let go_on = || {
            let total = SHARPNESS.len() as u64;
            let stop = training.monitor().progress(Step::Classifying, done.load(Relaxed), total).is_break();
            !(cancelled.fetch_or(stop, Relaxed) || stop)
        };
        let unit = median_of_positive(&distances);
        let try_width = |sharpness: &f64| {
            // Once a ridge is too small for the kernel, so are the rest.
            let fits: Vec<_> =
                RIDGES.iter().map_while(|&ridge| regression.fit(sharpness / unit, ridge, &go_on)).collect();
            done.fetch_add(1, Relaxed);
            fits
        };
        let fits: Vec<_> = SHARPNESS.par_iter().flat_map_iter(try_width).collect();
        let best = fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        // No eigenvalue of any kernel is as large as the number of samples.
        match best.or_else(|| regression.fit(1.0 / unit, 2.0 * samples as f64, &go_on)) {
            _ if !go_on() => Err(Error::Cancelled),
            Some((_, expansion)) => Ok(Arc::new(expansion)),
            None => Err(Error::Input("the kernel of the training distances cannot be inverted".into())),
        }
    }
}

fn median_of_positive(distances: &[f64]) -> f64 {
    let mut positive: Vec<f64> = distances.iter().copied().filter(|distance| distance.is_normal()).collect();
    let middle = positive.len() / 2;
    if positive.is_empty() { 1.0 } else { *positive.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The parts of the fit that do not depend on γ or the ridge.
struct Regression<'a> {
    distances: &'a [f64],
    classes: &'a [usize],
    /// Samples × classes: 1 for a sample's own class.
    indicators: DMatrix<f64>,
    /// The sets of samples that are left out together.
    blocks: Vec<Vec<usize>>,
}

impl<'a> Regression<'a> {
    fn new(distances: &'a [f64], labels: &'a Labels, groups: Option<&Labels>) -> Self {
        let classes = labels.ids();
        let indicators =
            DMatrix::from_fn(labels.len(), labels.names().len(), |i, class| f64::from(classes[i] == class));
        let grouped = groups.map(Labels::members).filter(|groups| groups.len() > 1);
        let blocks = grouped.unwrap_or_else(|| (0..labels.len()).map(|sample| vec![sample]).collect());
        Self { distances, classes, indicators, blocks }
    }

    /// The held-out loss and the fit, or `None` if the ridge is too small for the kernel.
    fn fit(&self, gamma: f64, ridge: f64, go_on: &dyn Fn() -> bool) -> Option<(f64, Expansion)> {
        let (coefficients, held_out) = self.solve(gamma, ridge, go_on)?;
        // A score past its target is no error.
        let miss =
            |sample: usize, class: usize, score: f64| if self.classes[sample] == class { 1.0 - score } else { score };
        let loss = held_out.map_with_location(miss).iter().map(|miss| miss.max(0.0).powi(2)).sum();
        let coefficients = coefficients.column_iter().map(|class| class.iter().copied().collect()).collect();
        Some((loss, Expansion { gamma, coefficients }))
    }

    /// The coefficients `α = A⁻¹ Y`, and each sample's scores when its block B is left out: `Y_B − (A⁻¹)_BB⁻¹ α_B`.
    fn solve(&self, gamma: f64, ridge: f64, go_on: &dyn Fn() -> bool) -> Option<(DMatrix<f64>, DMatrix<f64>)> {
        let n = self.classes.len();
        let mut a = DMatrix::from_diagonal_element(n, n, 1.0 + ridge);
        let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (i, j)));
        for ((i, j), distance) in pairs.zip(self.distances) {
            a[(j, i)] = (-gamma * distance).exp();
        }
        a.fill_lower_triangle_with_upper_triangle();
        // A ridge that only just cancels a negative eigenvalue gives huge coefficients. Leaving a group out does not
        // show that, since the rest of the kernel has other eigenvalues.
        let w = inverse_factor(a, go_on).filter(|w| largest_eigenvalue(w) <= 2.0 / ridge)?;
        let coefficients = ((&w * &self.indicators).transpose() * &w).transpose();
        let mut held_out = self.indicators.clone();
        for block in &self.blocks {
            let columns = w.select_columns(block);
            let inner = inverse_factor(columns.transpose() * columns, &|| true)?;
            let residuals = inner.transpose() * (inner * coefficients.select_rows(block));
            for (&sample, residual) in block.iter().zip(residuals.row_iter()) {
                held_out.set_row(sample, &(self.indicators.row(sample) - residual));
            }
        }
        Some((coefficients, held_out))
    }
}

/// Each class's score as a weighted sum of kernels around the training samples.
#[derive(Debug, Serialize, Deserialize)]
struct Expansion {
    gamma: f64,
    /// For each class, one coefficient a sample.
    coefficients: Vec<Vec<f64>>,
}

impl FittedClassifier for Expansion {
    fn predict(&self, distances: &[f64]) -> Result<Decision, Error> {
        check_distances(self.coefficients[0].len(), distances)?;
        // Far from every sample the kernel underflows, so the class is chosen relative to the nearest one.
        let least = distances.iter().copied().fold(f64::MAX, f64::min);
        let kernel: Vec<f64> = distances.iter().map(|distance| (-self.gamma * (distance - least)).exp()).collect();
        let score = |class: &Vec<f64>| class.iter().zip(&kernel).map(|(weight, kernel)| weight * kernel).sum();
        let scores: Vec<f64> = self.coefficients.iter().map(score).collect();
        let class = (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best });
        let fade = (-self.gamma * least).exp();
        Ok(Decision::new(class, scores.into_iter().map(|score| score * fade).collect()))
    }

    fn refit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        KernelRidge.fit(training)
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((KernelRidge::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ridge_that_barely_mends_an_indefinite_kernel_is_passed_over() {
        // The first sample is as good as equal to two that are far apart, so the least eigenvalue is 1 − √2.
        let (labels, distances) = (Labels::new([0, 0, 1]), [0.0, 0.0, 1e3]);
        let fits = |ridge| Regression::new(&distances, &labels, None).fit(1.0, ridge, &|| true).is_some();
        assert_eq!([0.4, 0.42, 0.8, 0.85].map(fits), [false, false, false, true]);
    }

    #[test]
    fn closed_form_scores_equal_those_of_refitting_without_the_block() {
        let points: Vec<f64> = (0..30).map(|i| f64::from(i * i % 17) / 4.0 + f64::from(i) / 50.0).collect();
        let distance = |i: usize, j: usize| (points[i] - points[j]).powi(2);
        let condensed = |kept: &[usize]| -> Vec<f64> {
            kept.iter().enumerate().flat_map(|(at, &i)| kept[..at].iter().map(move |&j| distance(i, j))).collect()
        };
        let all: Vec<usize> = (0..30).collect();
        let (labels, groups) = (Labels::new(all.iter().map(|i| i % 3)), Labels::new(all.iter().map(|i| i / 6)));
        for (groups, left_out) in [(None, 7..8), (Some(&groups), 6..12)] {
            let (_, held_out) = Regression::new(&condensed(&all), &labels, groups).solve(0.7, 0.1, &|| true).unwrap();
            let kept: Vec<usize> = all.iter().copied().filter(|i| !left_out.contains(i)).collect();
            let (distances, labels) = (condensed(&kept), labels.select(&kept));
            let (_, refitted) = Regression::new(&distances, &labels, None).fit(0.7, 0.1, &|| true).unwrap();
            let scores = refitted.predict(&kept.iter().map(|&j| distance(7, j)).collect::<Vec<_>>()).unwrap().scores;
            approx::assert_relative_eq!(held_out.row(7).transpose().as_slice(), &scores[..], epsilon = 1e-10);
        }
    }
}
