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
use crate::rounds::{Method, Outcome};
use crate::solution::gap;
use crate::working_set::{Shape, WorkingSet};
use crate::{Error, Progress};

/// The most passes over one working set.
const PASSES: usize = 40;
/// The most steps in one pass.
const STEPS: usize = 100;
/// The first stiffness, and the greatest slack.
const STIFFNESS: f64 = 2.0;
const SLACK: f64 = 0.05;

/// One way to write M as a factor L.
pub(super) trait Factor {
    const SHAPE: Shape;
    const IS_CONVEX: bool;

    fn cold_start(&self) -> Result<Metric, Error>;

    fn factor_of(metric: &Metric) -> DMatrix<f64>;

    fn metric_of(l: &DMatrix<f64>) -> Result<Metric, Error>;

    /// The terms of the model that are smooth, frozen triplets and shrinkage, and the gradient in L of those plus
    /// `Σ w d` over the set's pairs.
    fn gradient(
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        metric: &Metric,
        weights: &[f64],
        progress: &Progress<'_>,
    ) -> Result<(f64, DMatrix<f64>), Error>;

    /// Fits the preconditioner to the hinges' `curvature` in each pair's distance, and gives the L to go on from.
    /// That may lie a step away, whose length is scaled by `boldness`.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        curvature: &[f64],
        boldness: f64,
        progress: &Progress<'_>,
    ) -> Result<DMatrix<f64>, Error>;

    fn precondition(&self, gradient: &DMatrix<f64>, progress: &Progress<'_>) -> Result<DMatrix<f64>, Error>;

    /// The bound from the set's multipliers, which were updated at `point`.
    fn bound(&mut self, set: &WorkingSet<'_>, point: &Point, progress: &Progress<'_>) -> Result<f64, Error>;
}

pub(super) struct Multipliers<F> {
    factor: F,
    /// The violation that moves a multiplier by its typical size is one over this.
    stiffness: f64,
    /// How exactly a pass minimises, as a share of the change that it makes to the multipliers.
    slack: f64,
}

impl<F: Factor> Multipliers<F> {
    pub(super) fn new(factor: F) -> Self {
        Self { factor, stiffness: STIFFNESS, slack: SLACK }
    }

    /// The first point of a pass. Outliers can make the factor's own step costly, and then it is cut short.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: DMatrix<f64>,
        (rates, curvature): (&[f64], &[f64]),
        goal: f64,
        progress: &Progress<'_>,
    ) -> Result<Point, Error> {
        let slack = self.slack;
        let at = |factor: &F, l| Smoothed { factor, set, rates, slack }.at(l, progress);
        let (old, mut boldness) = (at(&self.factor, l)?, 1.0);
        loop {
            let l = self.factor.prepare(set, &old.x, curvature, boldness, progress)?;
            let new = at(&self.factor, l)?;
            if new.value - old.value <= old.negligible / slack + goal * old.value.abs() || boldness == 0.0 {
                return Ok(new);
            }
            boldness = if boldness > 1e-15 { 0.01 * boldness } else { 0.0 };
        }
    }

    /// Each triplet's ρ.
    fn rates(&self, set: &WorkingSet<'_>, distances: &[f64]) -> Vec<f64> {
        let pushing = set.triplets.iter().filter(|triplet| triplet.alpha > 0.0);
        let (used, room) = pushing.fold((0.0, 0.0), |(used, room), t| (used + t.alpha - t.low, room + t.high - t.low));
        let fill = if room > 0.0 { used / room } else { (1.0 / set.problem.c()).min(1.0) };
        let rate = self.stiffness * fill;
        set.triplets.iter().map(|t| rate * (t.high - t.low) / (1.0 + distances[t.target])).collect()
    }
}

/// The smooth objective of one pass.
struct Smoothed<'a, F> {
    factor: &'a F,
    set: &'a WorkingSet<'a>,
    rates: &'a [f64],
    slack: f64,
}

/// The multipliers that these distances ask for.
fn updated<'a>(set: &'a WorkingSet<'_>, rates: &'a [f64], distances: &'a [f64]) -> impl Iterator<Item = f64> {
    set.triplets.iter().zip(rates).map(|(t, rate)| (t.alpha + rate * t.violation(distances)).max(t.low).min(t.high))
}

impl<F: Factor> Function for Smoothed<'_, F> {
    fn at(&self, x: DMatrix<f64>, progress: &Progress<'_>) -> Result<Point, Error> {
        let (set, metric) = (self.set, F::metric_of(&x)?);
        let distances = set.distances(&metric, progress)?;
        let (mut hinge, mut moved) = (0.0, 0.0);
        let multipliers = updated(set, self.rates, &distances).zip(&set.triplets).zip(self.rates);
        let weights = set.weights(multipliers.map(|((a, triplet), rate)| {
            hinge += a * triplet.violation(&distances);
            moved += (a - triplet.alpha).powi(2) / (2.0 * rate);
            a
        }));
        let (smooth, gradient) = F::gradient(set, &x, &metric, &weights, progress)?;
        let value = set.constant() + distances[..set.targets].iter().sum::<f64>() + smooth + hinge - moved;
        // No objective is negative: frozen triplets have led too far, and the next scan will say so.
        let is_astray = set.frozen.is_some() && value + moved < 0.0;
        let negligible = if is_astray { f64::INFINITY } else { self.slack * moved + 1e-22 * value.abs() };
        Ok(Point { x, value, gradient, negligible })
    }

    fn precondition(&self, gradient: &DMatrix<f64>, progress: &Progress<'_>) -> Result<DMatrix<f64>, Error> {
        self.factor.precondition(gradient, progress)
    }
}

/// How sharply the smooth objective bends in each pair's distance.
fn curvature(set: &WorkingSet<'_>, rates: &[f64], distances: &[f64]) -> Vec<f64> {
    let mut curvature = vec![0.0; set.pairs.len()];
    for ((triplet, rate), a) in set.triplets.iter().zip(rates).zip(updated(set, rates, distances)) {
        if triplet.is_free() || a != triplet.alpha {
            curvature[triplet.target] += rate;
            curvature[triplet.impostor] += rate;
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
        progress: &mut Progress<'_>,
    ) -> Result<Outcome, Error> {
        let (mut l, mut distances) = (F::factor_of(start), set.distances(start, progress)?);
        // A sample's certificate proves little and is slow to tighten, so it waits for the last round.
        let is_rough = set.is_sample() && goal > progress.tolerance();
        self.slack = (16.0 * self.slack).min(SLACK);
        if set.is_sample() {
            self.stiffness = self.stiffness.min(2.0 / goal.sqrt());
        }
        let mut pass = 0;
        loop {
            let rates = self.rates(set, &distances);
            let point = self.prepare(set, l, (&rates, &curvature(set, &rates, &distances)), goal, progress)?;
            let smoothed = Smoothed { factor: &self.factor, set, rates: &rates, slack: self.slack };
            let before = progress.iterations();
            let point = lbfgs::minimise(&smoothed, point, STEPS, progress)?;
            let taken = progress.iterations() - before;

            let metric = F::metric_of(&point.x)?;
            distances = set.distances(&metric, progress)?;
            let multipliers: Vec<f64> = updated(set, &rates, &distances).collect();
            set.triplets.iter_mut().zip(multipliers).for_each(|(triplet, a)| triplet.alpha = a);
            let bound = self.factor.bound(set, &point, progress)?;
            let (scale, value) = set.best_scale(&metric, &distances);
            // The gap has two parts: margins that are missed, and an L that is not yet stationary.
            let hinge: f64 = set.triplets.iter().map(|t| t.alpha * t.violation(&distances)).sum();
            let lagrangian = set.constant() + set.linear(&metric, &distances) + set.problem.penalty(&metric) + hinge;
            let bound = if F::IS_CONVEX { bound } else { lagrangian - left_to_gain(lagrangian - bound, value) };
            let floor = if is_rough && taken < STEPS { lagrangian.min(value) } else { bound };
            let (primal, dual) = ((value - lagrangian).abs(), (lagrangian - floor).abs());
            pass += 1;
            let is_astray = point.negligible == f64::INFINITY;
            if gap(value, floor) <= goal || pass == PASSES || is_astray || progress.limit().is_some() {
                return Ok(Outcome { metric: scale_metric(&metric, scale)?, value, bound });
            }
            if primal > dual {
                self.stiffness = (self.stiffness * 4.0).min(1e6);
                self.slack = (self.slack * 2.0).min(SLACK);
            } else if dual > 3.0 * primal {
                if taken < STEPS {
                    self.slack = (self.slack / 4.0).max(1e-8);
                } else if F::IS_CONVEX {
                    // Without convexity, the multipliers settle only above some stiffness, so it never falls.
                    self.stiffness = (self.stiffness / 2.0).max(0.1);
                }
            }
            l = point.x;
        }
    }
}
