//! The weights that the multipliers imply, and the step that moves one multiplier.
//!
//! Write the shrinkage as `λ |w − s|²`, with the level s free. For given multipliers α, the best weights are
//!
//! ```text
//! w = max(0, s − g / 2λ),    g = Σ q_ij + Σ α (q_ij − q_il)
//! ```
//!
//! The dual's slope in one α is that triplet's violation, and its curvature is at most `|q_ij − q_il|² / 2λ`. A step
//! moves α by their ratio, within `[0, c]`. The best s is the mean of w, and it is moved there after each sweep.

use dtw_lmnn_core::Metric;
use fearless_simd::{f32x16, prelude::*};
use nalgebra::DMatrix;

use super::pool::{LANES, Lanes, Pool};
use crate::linalg::diagonal_metric;

/// All of it is in the pool's unit.
pub(super) struct Dual {
    features: usize,
    /// `g / 2λ`: what each weight falls short of the level, unless that would make it negative.
    cuts: Vec<Lanes>,
    level: f32,
    shrinkage: f64,
    /// `c / 2λ`.
    rate: f32,
}

impl Dual {
    /// Starts with all multipliers at zero, where g is the targets' `pull`.
    pub(super) fn new(pool: &Pool<'_>, start: &Metric, pull: &DMatrix<f64>) -> Self {
        let problem = pool.scanner.problem;
        let shrinkage = problem.shrinkage() / pool.unit / pool.unit;
        let mut dual = Self {
            features: start.features(),
            cuts: vec![[0.0; LANES]; pool.squares.width],
            level: (start.weights().mean() * pool.unit) as f32,
            shrinkage,
            rate: (problem.c() / (2.0 * shrinkage)) as f32,
        };
        dual.correct(pool, pull);
        dual
    }

    /// Takes the exact g, which clears the rounding errors that the steps have heaped up.
    pub(super) fn correct(&mut self, pool: &Pool<'_>, slope: &DMatrix<f64>) {
        let cuts = self.cuts.as_flattened_mut().iter_mut();
        cuts.zip(slope).for_each(|(cut, g)| *cut = (g / pool.unit / (2.0 * self.shrinkage)) as f32);
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        self.cuts.as_flattened()[..self.features].iter().map(|cut| f64::from((self.level - cut).max(0.0)))
    }

    fn mean_weight(&self) -> f64 {
        self.weights().sum::<f64>() / self.features as f64
    }

    /// `None` if single precision has overflowed.
    pub(super) fn metric(&self, pool: &Pool<'_>) -> Option<Metric> {
        diagonal_metric(self.weights().map(|weight| (weight / pool.unit).sqrt())).ok()
    }

    /// The shrinkage term, and about how much of the gap comes from a level that is not yet the mean weight.
    pub(super) fn shrinkage_and_lag(&self) -> (f64, f64) {
        let mean = self.mean_weight();
        let spread: f64 = self.weights().map(|weight| (weight - mean).powi(2)).sum();
        let lag = 2.0 * self.features as f64 * mean * (mean - f64::from(self.level)).abs();
        (self.shrinkage * spread, self.shrinkage * lag)
    }

    pub(super) fn move_level(&mut self) {
        self.level = self.mean_weight() as f32;
    }

    /// `q · w`.
    #[inline(always)]
    pub(super) fn distance<S: Simd>(&self, simd: S, squares: &[Lanes]) -> f32 {
        let mut sums = f32x16::splat(simd, 0.0);
        for (squares, cuts) in squares.iter().zip(&self.cuts) {
            sums += f32x16::from_slice(simd, squares) * self.weights_of(simd, cuts);
        }
        sums.reduce_sum()
    }

    /// Moves one triplet's multiplier, and gives the violation that moved it.
    #[inline(always)]
    pub(super) fn step<S: Simd>(&mut self, simd: S, target: &[Lanes], impostor: &[Lanes], share: &mut f32) -> f32 {
        let (mut sums, mut lengths) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for ((a, b), cuts) in target.iter().zip(impostor).zip(&self.cuts) {
            let difference = f32x16::from_slice(simd, a) - f32x16::from_slice(simd, b);
            sums += difference * self.weights_of(simd, cuts);
            lengths += difference * difference;
        }
        let (violation, curvature) = (1.0 + sums.reduce_sum(), self.rate * lengths.reduce_sum() + f32::MIN_POSITIVE);
        let old = std::mem::replace(share, (*share + violation / curvature).clamp(0.0, 1.0));
        if *share != old {
            let change = self.rate * (*share - old);
            for ((a, b), cuts) in target.iter().zip(impostor).zip(&mut self.cuts) {
                let difference = f32x16::from_slice(simd, a) - f32x16::from_slice(simd, b);
                (f32x16::from_slice(simd, cuts) + difference * change).store_slice(cuts);
            }
        }
        violation
    }

    #[inline(always)]
    fn weights_of<S: Simd>(&self, simd: S, cuts: &Lanes) -> f32x16<S> {
        (f32x16::splat(simd, self.level) - f32x16::from_slice(simd, cuts)).max(f32x16::splat(simd, 0.0))
    }
}
