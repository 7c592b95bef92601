//! Newton's method on the dual, for a full M with shrinkage.
//!
//! Write the shrinkage as `λ |M − s I|²` with s free. For given multipliers, with `G = S + A`, the best M is
//!
//! ```text
//! M = the positive part of (s I − G / 2λ)
//! ```
//!
//! so the dual is smooth, and its gradient is each triplet's violation. Only a few eigenvalues are clipped, and only
//! some hundreds of multipliers are between their bounds. A step therefore costs those few eigenvectors and a small
//! quadratic program, where a step on L costs several products of full matrices and does far less.

mod block;

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use crate::bound::{Certifier, shrunk_bound};
use crate::linalg::{cholesky, dense_metric, product, scale_metric, scale_rows};
use crate::rounds::{Method, Outcome};
use crate::scan::Scanner;
use crate::solution::gap;
use crate::spectrum::Spectrum;
use crate::working_set::{Shape, WorkingSet};
use crate::{Error, Tracker};
use block::{Block, Curvature};

/// The dual is −∞ where `tr G < 0`. Tying s to its last value with this share of λ removes that edge.
const TIE: f64 = 0.3;
/// The most steps on one working set, before the other method takes over.
const STEPS: usize = 40;
/// With fewer features, or more targets or pairs for each, steps on L are the cheaper ones.
const FEWEST_FEATURES: usize = 20;
const TARGETS_PER_FEATURE: usize = 50;
/// When classes are apart, and when they are crowded.
const PAIRS_PER_FEATURE: [usize; 2] = [400, 8];
/// Classes are crowded past so many violated triplets for each target.
const CROWD: usize = 20;

/// Takes the working sets that suit it, and leaves the others to `fallback`.
pub(crate) struct Newton<M> {
    fallback: M,
    /// `None` without shrinkage, and once the method has failed to converge.
    certifier: Option<Certifier>,
    /// The last s.
    level: f64,
    /// From 0 for Newton's own step to 1 for one that ignores the clipping, which always ascends.
    damping: f64,
}

/// The dual at some multipliers.
struct Dual {
    /// `Σ α`.
    total: f64,
    g: DMatrix<f64>,
    spectrum: Spectrum,
}

impl Dual {
    fn new(total: f64, g: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<Self, Error> {
        Ok(Self { total, spectrum: Spectrum::new(g.clone(), tracker)?, g })
    }

    /// The best s when it is tied to `last`, and the dual's value.
    fn best_level(&self, lambda: f64, last: f64) -> (f64, f64) {
        // s solves Σ min(g / 2λ, s) = TIE (last − s). Eigenvalues are clipped in turn, from the largest.
        let cuts = || self.spectrum.values.iter().map(|g| g / (2.0 * lambda));
        let (mut pull, mut clipped) = (TIE * last - cuts().sum::<f64>(), TIE);
        for cut in cuts() {
            if cut * clipped <= pull {
                break;
            }
            (pull, clipped) = (pull + cut, clipped + 1.0);
        }
        let level = pull / clipped;
        let terms = cuts().map(|cut| 2.0 * cut * (level - cut).max(0.0) + cut.min(level).powi(2));
        (level, self.total + lambda * (terms.sum::<f64>() + TIE * (level - last).powi(2)))
    }

    /// The best M at this s, as a triangular factor, and how it responds to a change of G.
    fn primal(&self, lambda: f64, level: f64, tracker: &Tracker<'_>) -> Result<(Metric, Curvature), Error> {
        let n = self.g.nrows();
        let eigenvalues: Vec<f64> = self.spectrum.values.iter().map(|g| level - g / (2.0 * lambda)).collect();
        let clipped = &eigenvalues[..eigenvalues.partition_point(|&value| value < 0.0)];
        let vectors = self.spectrum.vectors(clipped.len(), tracker)?;
        let lift = product(&vectors.transpose(), &scale_rows(&vectors, clipped.iter().map(|value| -value)), tracker)?;
        // The clipped eigenvalues are left just above zero, where rounding cannot make them negative.
        let ridge = 1e-14 * n as f64 * (eigenvalues[0].abs() + eigenvalues[n - 1].abs() + level.abs()) + 1e-200;
        let m = lift - &self.g / (2.0 * lambda) + DMatrix::identity(n, n) * (level + ridge);
        let metric = dense_metric(cholesky(m, tracker)?.transpose())?;
        Ok((metric, Curvature { vectors, depths: clipped.iter().map(|value| -value).collect(), tie: TIE }))
    }
}

impl<M: Method> Newton<M> {
    pub(crate) fn new(scanner: &Scanner<'_>, fallback: M, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let n = scanner.problem.pairs().features();
        let suits = scanner.problem.shrinkage() > 0.0
            && n >= FEWEST_FEATURES
            && scanner.targets.len() <= TARGETS_PER_FEATURE * n;
        let certifier = suits.then(|| Certifier::new(scanner, Shape::Full, tracker)).transpose()?;
        Ok(Self { fallback, certifier, level: f64::NAN, damping: 0.0 })
    }

    /// Finds multipliers to start from by ignoring `M ⪰ 0`, since at `α = 0` every eigenvalue is clipped.
    fn initialise_dual(
        &mut self,
        set: &mut WorkingSet<'_>,
        start: &Metric,
        tracker: &Tracker<'_>,
    ) -> Result<(), Error> {
        let (n, lambda) = (start.features(), set.problem.shrinkage());
        self.level = start.weights().mean();
        let (_, g) = set.dual(tracker)?;
        let cut = g / (2.0 * lambda);
        // This M is not positive, so its distances come from a shifted one.
        let (level, shift) = (self.level - cut.trace() / TIE, 1.001 * cut.norm() + 1e-200);
        let shifted = dense_metric(cholesky(DMatrix::identity(n, n) * shift - cut, tracker)?.transpose())?;
        let (distances, lengths) = (set.distances(&shifted, tracker)?, set.distances(&Metric::identity(n), tracker)?);
        let distances: Vec<f64> =
            distances.iter().zip(lengths).map(|(d, length)| d + (level - shift) * length).collect();
        let block = Block::choose(set, &set.distances(start, tracker)?);
        let curvature = Curvature { vectors: DMatrix::zeros(0, n), depths: Vec::new(), tie: TIE };
        for (at, change) in block.solve(set, &distances, &curvature, 0.0, 1e-4, tracker)? {
            set.triplets[at].alpha += change;
        }
        Ok(())
    }

    /// `None` if the steps ran out first.
    fn ascend(
        &mut self,
        certifier: &Certifier,
        set: &mut WorkingSet<'_>,
        goal: f64,
        tracker: &mut Tracker<'_>,
    ) -> Result<Option<Outcome>, Error> {
        let lambda = set.problem.shrinkage();
        let (total, g) = set.dual(tracker)?;
        let mut dual = Dual::new(total, g, tracker)?;
        for _ in 0..STEPS {
            let (level, height) = dual.best_level(lambda, self.level);
            let (metric, curvature) = dual.primal(lambda, level, tracker)?;
            let distances = set.distances(&metric, tracker)?;
            let (scale, value) = set.best_scale(&metric, &distances);
            let bound = match dual.g.trace() {
                0.0.. => shrunk_bound(dual.total, &dual.spectrum.values, lambda),
                _ => certifier.bound(dual.total, &dual.g, tracker)?,
            };
            if gap(value, bound) <= goal || tracker.limit().is_some() {
                return Ok(Some(Outcome { metric: scale_metric(&metric, scale)?, value, bound }));
            }
            let block = Block::choose(set, &distances);
            let changes = block.solve(set, &distances, &curvature, self.damping, 0.03, tracker)?;
            tracker.step()?;

            let mut weights = vec![0.0; set.pairs.len()];
            let (mut rise, mut added) = (0.0, 0.0);
            for &(at, change) in &changes {
                let triplet = &set.triplets[at];
                weights[triplet.target] += change;
                weights[triplet.impostor] -= change;
                (rise, added) = (rise + change * triplet.violation(&distances), added + change);
            }
            let moved = Shape::Full.sum(set.problem.pairs(), &set.pairs, &weights, tracker)?;
            let mut length = 1.0;
            let (next, level) = loop {
                let trial = Dual::new(dual.total + length * added, &dual.g + &moved * length, tracker)?;
                let (level, reached) = trial.best_level(lambda, self.level);
                let gain = reached - height;
                if gain >= 0.05 * length * rise - 1e-13 * height.abs() {
                    break (trial, level);
                }
                if length < 1e-4 {
                    return Ok(None);
                }
                length *= (0.5 * length * rise / (length * rise - gain)).clamp(0.1, 0.6);
            };
            self.damping = if length < 1.0 { (4.0 * self.damping).clamp(0.2, 1.0) } else { 0.3 * self.damping };
            for (at, change) in changes {
                let triplet = &mut set.triplets[at];
                triplet.alpha = snap(triplet.alpha + length * change, triplet.low, triplet.high);
            }
            (dual, self.level) = (next, level);
        }
        Ok(None)
    }
}

/// A multiplier that was sent to a bound arrives there, whatever the rounding.
fn snap(alpha: f64, low: f64, high: f64) -> f64 {
    let is_at = |bound: f64| (alpha - bound).abs() <= 4.0 * f64::EPSILON * bound.abs();
    if alpha <= low || is_at(low) {
        low
    } else if alpha >= high || is_at(high) {
        high
    } else {
        alpha
    }
}

impl<M: Method> Method for Newton<M> {
    fn shape(&self) -> Shape {
        Shape::Full
    }

    fn takes_samples(&self) -> bool {
        self.certifier.is_none()
    }

    fn cold_start(&self) -> Result<Metric, Error> {
        self.fallback.cold_start()
    }

    fn solve(
        &mut self,
        set: &mut WorkingSet<'_>,
        start: &Metric,
        goal: f64,
        tracker: &mut Tracker<'_>,
    ) -> Result<Outcome, Error> {
        // The kernel of a block grows with the square of its size, and a step on L only with the features'.
        let is_crowded = !self.level.is_nan() && set.violated > (CROWD * set.targets) as u64;
        let is_small = set.pairs.len() <= PAIRS_PER_FEATURE[usize::from(is_crowded)] * start.features();
        if let Some(certifier) = self.certifier.take().filter(|_| is_small) {
            if self.level.is_nan() {
                self.initialise_dual(set, start, tracker)?;
            }
            if let Some(outcome) = self.ascend(&certifier, set, goal, tracker)? {
                self.certifier = Some(certifier);
                return Ok(outcome);
            }
        }
        self.fallback.solve(set, start, goal, tracker)
    }
}
