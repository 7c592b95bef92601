//! The method of multipliers on the hinges of a working set.
//!
//! A hinge is `max a z` over `a ∈ [low, high]`. Holding `a` near its last value α makes it smooth:
//!
//! ```text
//! max a z − (a − α)² / 2ρ,    reached at a = clamp(α + ρ z)
//! ```
//!
//! Each pass minimises the smooth objective over a factor L of M, which keeps `M ⪰ 0`, and then sets α to a.

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use super::lbfgs::{self, Function, Point};
use crate::linalg::scale_metric;
use crate::linalg::{dense_metric, product};
use crate::rounds::{Method, Outcome};
use crate::solution::gap;
use crate::working_set::{Shape, WorkingSet, sum_slices};
use crate::{Error, Tracker};

/// The most passes over one working set.
const MAX_PASSES: usize = 40;
/// The most steps in one pass.
const MAX_STEPS: usize = 100;
/// See the fields of [`Multipliers`].
const FIRST_PENALTY: f64 = 2.0;
const MOST_INEXACTNESS: f64 = 0.05;

/// One way to write M as a factor L. The defaults are for a dense one.
pub(super) trait Factor {
    const SHAPE: Shape = Shape::Full;
    const IS_CONVEX: bool;

    /// As [`Method::cold_start`].
    fn cold_start(&self) -> Result<Metric, Error>;

    fn factor_of(metric: &Metric) -> DMatrix<f64> {
        metric.l()
    }

    fn metric_of(l: &DMatrix<f64>) -> Result<Metric, Error> {
        dense_metric(l.clone())
    }

    /// The terms of the model that are smooth, frozen triplets and shrinkage, and the gradient in L of those plus
    /// `Σ w d` over the set's pairs.
    fn gradient(
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        metric: &Metric,
        weights: &[f64],
        tracker: &Tracker<'_>,
    ) -> Result<(f64, DMatrix<f64>), Error> {
        let (source, lambda) = (set.problem.pairs(), set.problem.shrinkage());
        let part = |pairs: &[_], weights: &[_]| source.projected_scatter(metric, pairs, weights);
        let (mut value, mut half) = (0.0, sum_slices(&set.pairs, weights, 2 * l.len(), tracker, part)?);
        if let Some(frozen) = &set.frozen {
            let pull = product(l, &frozen.sum, tracker)?;
            value += pull.dot(l);
            half += pull;
        }
        if lambda > 0.0 {
            let (rank, n) = l.shape();
            let mean = l.norm_squared() / n as f64;
            let spread = product(l, &l.transpose(), tracker)? - DMatrix::identity(rank, rank) * mean;
            value += lambda * (spread.norm_squared() + (n as f64 - rank as f64) * mean * mean);
            half += product(&spread, l, tracker)? * (2.0 * lambda);
        }
        Ok((value, half * 2.0))
    }

    /// Fits the preconditioner to the hinges' `curvature` in each pair's distance, and gives the L to go on from.
    /// That may lie a step away, whose length is scaled by `step_scale`.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        curvature: &[f64],
        step_scale: f64,
        tracker: &Tracker<'_>,
    ) -> Result<DMatrix<f64>, Error>;

    /// An estimate of the inverse Hessian times `gradient`.
    fn precondition(&self, gradient: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error>;

    /// The bound from the set's multipliers, which were updated at `point`.
    fn bound(&mut self, set: &WorkingSet<'_>, point: &Point, tracker: &Tracker<'_>) -> Result<f64, Error>;
}

pub(super) struct Multipliers<F> {
    factor: F,
    /// The augmented Lagrangian's penalty ρ, in units of a typical multiplier.
    penalty: f64,
    /// A pass stops when less is left to gain than this share of what moving the multipliers costs.
    inexactness: f64,
}

impl<F: Factor> Multipliers<F> {
    pub(super) fn new(factor: F) -> Self {
        Self { factor, penalty: FIRST_PENALTY, inexactness: MOST_INEXACTNESS }
    }

    /// The first point of a pass. Outliers can make the factor's own step costly, and then it is cut short.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: DMatrix<f64>,
        (penalties, curvature): (&[f64], &[f64]),
        goal: f64,
        tracker: &Tracker<'_>,
    ) -> Result<Point, Error> {
        let inexactness = self.inexactness;
        let at = |factor: &F, l| Smoothed { factor, set, penalties, inexactness }.at(l, tracker);
        let (old, mut step_scale) = (at(&self.factor, l)?, 1.0);
        loop {
            let l = self.factor.prepare(set, &old.x, curvature, step_scale, tracker)?;
            let new = at(&self.factor, l)?;
            if new.value - old.value <= old.negligible / inexactness + goal * old.value.abs() || step_scale == 0.0 {
                return Ok(new);
            }
            step_scale = if step_scale > 1e-15 { 0.01 * step_scale } else { 0.0 };
        }
    }

    /// Each triplet's ρ: in proportion to its multiplier's range, and to one over the size of its distances.
    fn penalties(&self, set: &WorkingSet<'_>, distances: &[f64]) -> Vec<f64> {
        let pushing = set.triplets.iter().filter(|triplet| triplet.alpha > 0.0);
        let (used, room) = pushing.fold((0.0, 0.0), |(used, room), t| (used + t.alpha - t.low, room + t.high - t.low));
        // How much of its range a typical multiplier takes up.
        let fill = if room > 0.0 { used / room } else { (1.0 / set.problem.c()).min(1.0) };
        let rho = self.penalty * fill;
        set.triplets.iter().map(|t| rho * (t.high - t.low) / (1.0 + distances[t.target])).collect()
    }
}

/// The smooth objective of one pass.
struct Smoothed<'a, F> {
    factor: &'a F,
    set: &'a WorkingSet<'a>,
    penalties: &'a [f64],
    inexactness: f64,
}

/// The multipliers that these distances ask for.
fn updated<'a>(set: &'a WorkingSet<'_>, penalties: &'a [f64], distances: &'a [f64]) -> impl Iterator<Item = f64> {
    set.triplets.iter().zip(penalties).map(|(t, rho)| (t.alpha + rho * t.violation(distances)).max(t.low).min(t.high))
}

impl<F: Factor> Function for Smoothed<'_, F> {
    fn at(&self, x: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<Point, Error> {
        let (set, metric) = (self.set, F::metric_of(&x)?);
        let distances = set.distances(&metric, tracker)?;
        let (mut hinge, mut moved) = (0.0, 0.0);
        let multipliers = updated(set, self.penalties, &distances).zip(&set.triplets).zip(self.penalties);
        let weights = set.weights(multipliers.map(|((a, triplet), rho)| {
            hinge += a * triplet.violation(&distances);
            moved += (a - triplet.alpha).powi(2) / (2.0 * rho);
            a
        }));
        let (smooth, gradient) = F::gradient(set, &x, &metric, &weights, tracker)?;
        let value = set.constant() + distances[..set.targets].iter().sum::<f64>() + smooth + hinge - moved;
        // No objective is negative: frozen triplets have led too far, and the next scan will say so.
        let has_overshot = set.frozen.is_some() && value + moved < 0.0;
        let negligible = if has_overshot { f64::INFINITY } else { self.inexactness * moved + 1e-22 * value.abs() };
        Ok(Point { x, value, gradient, negligible })
    }

    fn precondition(&self, gradient: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
        self.factor.precondition(gradient, tracker)
    }
}

/// How sharply the smooth objective bends in each pair's distance.
fn curvature(set: &WorkingSet<'_>, penalties: &[f64], distances: &[f64]) -> Vec<f64> {
    let mut curvature = vec![0.0; set.pairs.len()];
    for ((triplet, rho), a) in set.triplets.iter().zip(penalties).zip(updated(set, penalties, distances)) {
        if triplet.is_free() || a != triplet.alpha {
            curvature[triplet.target] += rho;
            curvature[triplet.impostor] += rho;
        }
    }
    // Every target gets a little, so that no direction looks flat.
    let floor = 0.05 * (curvature.iter().sum::<f64>() / set.targets as f64).max(1e-3 * set.problem.c().min(1.0));
    curvature[..set.targets].iter_mut().for_each(|curvature| *curvature += floor);
    curvature
}

/// What a gradient that promises `slope` over a step as long as L may really gain: near a minimum, about its square.
fn left_to_gain(slope: f64, value: f64) -> f64 {
    slope.abs().min(10.0 * slope * slope / value.max(1.0))
}

impl<F: Factor> Method for Multipliers<F> {
    fn shape(&self) -> Shape {
        F::SHAPE
    }

    fn is_convex(&self) -> bool {
        F::IS_CONVEX
    }

    fn cold_start(&self) -> Result<Metric, Error> {
        self.factor.cold_start()
    }

    fn solve(
        &mut self,
        set: &mut WorkingSet<'_>,
        start: &Metric,
        goal: f64,
        tracker: &mut Tracker<'_>,
    ) -> Result<Outcome, Error> {
        let (mut l, mut distances) = (F::factor_of(start), set.distances(start, tracker)?);
        // A sample's certificate proves little and is slow to tighten, so it waits for the last round.
        let is_rough = set.is_sample() && goal > tracker.tolerance();
        self.inexactness = (16.0 * self.inexactness).min(MOST_INEXACTNESS);
        if set.is_sample() {
            self.penalty = self.penalty.min(2.0 / goal.sqrt());
        }
        let mut pass = 0;
        loop {
            let penalties = self.penalties(set, &distances);
            let point = self.prepare(set, l, (&penalties, &curvature(set, &penalties, &distances)), goal, tracker)?;
            let smoothed = Smoothed { factor: &self.factor, set, penalties: &penalties, inexactness: self.inexactness };
            let before = tracker.iterations();
            let point = lbfgs::minimise(&smoothed, point, MAX_STEPS, tracker)?;
            let taken = tracker.iterations() - before;

            let metric = F::metric_of(&point.x)?;
            distances = set.distances(&metric, tracker)?;
            let multipliers: Vec<f64> = updated(set, &penalties, &distances).collect();
            set.triplets.iter_mut().zip(multipliers).for_each(|(triplet, a)| triplet.alpha = a);
            let bound = self.factor.bound(set, &point, tracker)?;
            let (scale, value) = set.best_scale(&metric, &distances);
            // The gap has two parts: margins that are missed, and an L that is not yet stationary.
            let hinge: f64 = set.triplets.iter().map(|t| t.alpha * t.violation(&distances)).sum();
            let lagrangian =
                set.constant() + set.linear(&metric, &distances) + set.problem.shrinkage_term(&metric) + hinge;
            let bound = if F::IS_CONVEX { bound } else { lagrangian - left_to_gain(lagrangian - bound, value) };
            let floor = if is_rough && taken < MAX_STEPS { lagrangian.min(value) } else { bound };
            let (primal, dual) = ((value - lagrangian).abs(), (lagrangian - floor).abs());
            pass += 1;
            let has_overshot = point.negligible == f64::INFINITY;
            if gap(value, floor) <= goal || pass == MAX_PASSES || has_overshot || tracker.limit().is_some() {
                return Ok(Outcome { metric: scale_metric(&metric, scale)?, value, bound });
            }
            // A larger penalty meets the margins sooner. A smaller one, or a more exact pass, makes L stationary.
            if primal > dual {
                self.penalty = (self.penalty * 4.0).min(1e6);
                self.inexactness = (self.inexactness * 2.0).min(MOST_INEXACTNESS);
            } else if dual > 3.0 * primal {
                if taken < MAX_STEPS {
                    self.inexactness = (self.inexactness / 4.0).max(1e-8);
                } else if F::IS_CONVEX {
                    // Without convexity, the multipliers settle only above some penalty, so it never falls.
                    self.penalty = (self.penalty / 2.0).max(0.1);
                }
            }
            l = point.x;
        }
    }
}

#[cfg(test)]
mod tests {
    use dtw_lmnn_core::{Labels, VectorPairs};

    use super::super::{Full, LowRank, Weights};
    use super::*;
    use crate::policy::Policy;
    use crate::scan::Scanner;
    use crate::select::select;
    use crate::{Control, NearestTargets, Problem, TargetChooser};

    fn check_gradient<F: Factor>(factor: &F, scanner: &Scanner<'_>, l: &DMatrix<f64>) {
        let tracker = Control::default().start().unwrap();
        for freezes in [false, true] {
            let mut policy = Policy::new(F::SHAPE, scanner.targets.len());
            policy.freezes = freezes;
            let set = select(scanner, &F::metric_of(l).unwrap(), policy, None, &tracker).unwrap().set;
            assert_eq!(set.frozen.is_some(), freezes);
            let penalties = vec![0.8; set.triplets.len()];
            let smoothed = Smoothed { factor, set: &set, penalties: &penalties, inexactness: 0.0 };
            let gradient = smoothed.at(l.clone(), &tracker).unwrap().gradient;
            for at in 0..l.len() {
                let [above, below] = [1e-6, -1e-6].map(|step| {
                    let mut moved = l.clone();
                    moved[at] += step;
                    smoothed.at(moved, &tracker).unwrap().value
                });
                let slope = (above - below) / 2e-6;
                assert!((slope - gradient[at]).abs() < 1e-6 * gradient.amax(), "{slope} is not {}", gradient[at]);
            }
        }
    }

    #[test]
    fn gradients_match_finite_differences() {
        let wave = |rows, columns| DMatrix::from_fn(rows, columns, |i, j| ((1 + i * columns + j).pow(2) as f64).sin());
        let (pairs, labels) = (VectorPairs::new(&wave(30, 4)).unwrap(), Labels::new((0..30).map(|i| i % 3)));
        let targets = NearestTargets.choose(&pairs, &labels, 2, &Metric::identity(4)).unwrap();
        let problem = Problem::new(&pairs, &labels, &targets).unwrap().with_c(0.7).unwrap();
        let tracker = Control::default().start().unwrap();
        for lambda in [0.0, 30.0] {
            let scanner = Scanner::new(problem.with_shrinkage(lambda).unwrap());
            check_gradient(&Full::new(&scanner, &tracker).unwrap(), &scanner, &wave(4, 4));
            check_gradient(&LowRank::new(&scanner, 2, &tracker).unwrap(), &scanner, &wave(2, 4));
            check_gradient(&Weights::new(&scanner, &tracker).unwrap(), &scanner, &wave(1, 4));
        }
    }
}
