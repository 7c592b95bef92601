//! A diagonal factor, held as one row.

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use super::lbfgs::Point;
use super::multipliers::Factor;
use crate::bound::Certifier;
use crate::linalg::diagonal_metric;
use crate::scan::Scanner;
use crate::working_set::{Shape, WorkingSet};
use crate::{Error, Tracker};

pub(super) struct Weights {
    certifier: Certifier,
    is_shrunk: bool,
    /// The gradient in the weights at the end of the last pass.
    slope: Option<DMatrix<f64>>,
    /// The diagonal of the Hessian in L.
    hessian: DMatrix<f64>,
}

impl Weights {
    pub(super) fn new(scanner: &Scanner<'_>, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let (certifier, is_shrunk) =
            (Certifier::new(scanner, Shape::Diagonal, tracker)?, scanner.problem.shrinkage() > 0.0);
        Ok(Self { certifier, is_shrunk, slope: None, hessian: DMatrix::default() })
    }
}

/// The weights less their mean.
fn spread(l: &DMatrix<f64>) -> DMatrix<f64> {
    let weights = l.component_mul(l);
    weights.add_scalar(-weights.mean())
}

impl Factor for Weights {
    const SHAPE: Shape = Shape::Diagonal;
    const IS_CONVEX: bool = true;

    fn cold_start(&self) -> Result<Metric, Error> {
        diagonal_metric(self.certifier.scatter.iter().map(|pull| if self.is_shrunk { 1.0 } else { 1.0 / pull.sqrt() }))
    }

    fn factor_of(metric: &Metric) -> DMatrix<f64> {
        DMatrix::from_iterator(1, metric.features(), metric.weights().iter().map(|weight| weight.sqrt()))
    }

    fn metric_of(l: &DMatrix<f64>) -> Result<Metric, Error> {
        diagonal_metric(l.iter().copied())
    }

    fn gradient(
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        _: &Metric,
        weights: &[f64],
        tracker: &Tracker<'_>,
    ) -> Result<(f64, DMatrix<f64>), Error> {
        let (mut value, mut slope) = (0.0, Shape::Diagonal.sum(set.problem.pairs(), &set.pairs, weights, tracker)?);
        if let Some(frozen) = &set.frozen {
            value += frozen.sum.dot(&l.component_mul(l));
            slope += &frozen.sum;
        }
        if let lambda @ f64::MIN_POSITIVE.. = set.problem.shrinkage() {
            let spread = spread(l);
            value += lambda * spread.norm_squared();
            slope += spread * (2.0 * lambda);
        }
        Ok((value, slope.component_mul(l) * 2.0))
    }

    /// A weight of zero has no gradient in L, so a short projected gradient step in the weights comes first.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        curvature: &[f64],
        step_scale: f64,
        tracker: &Tracker<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let total: f64 = curvature.iter().sum();
        let scatter = Shape::Diagonal.sum(set.problem.pairs(), &set.pairs, curvature, tracker)?;
        // The root of the second derivative in a weight, which itself could overflow.
        let bend = scatter.map(|square| (square / total.sqrt()).hypot((2.0 * set.problem.shrinkage()).sqrt()));
        let mut weights = l.component_mul(l);
        if let Some(slope) = &self.slope {
            let share = step_scale / (l.len() as f64 + 2.0);
            weights = weights
                .zip_zip_map(slope, &bend, |weight, slope, bend| (weight - share * slope / bend / bend).max(0.0));
        }
        let pull = &self.certifier.scatter;
        let flat = self.slope.as_ref().unwrap_or(pull).zip_map(pull, |slope, pull| 2.0 * (slope.abs() + 0.01 * pull));
        self.hessian = flat
            .zip_zip_map(&weights, &bend, |flat, weight, bend| flat + 4.0 * weight * bend * bend + f64::MIN_POSITIVE);
        Ok(weights.map(f64::sqrt))
    }

    fn precondition(&self, gradient: &DMatrix<f64>, _: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
        Ok(gradient.component_div(&self.hessian))
    }

    fn bound(&mut self, set: &WorkingSet<'_>, point: &Point, tracker: &Tracker<'_>) -> Result<f64, Error> {
        let (total, slope) = set.dual(tracker)?;
        let bound = self.certifier.bound(total, &slope, tracker);
        self.slope = Some(slope + spread(&point.x) * (2.0 * set.problem.shrinkage()));
        bound
    }
}
