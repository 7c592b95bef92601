//! A factor with a fixed number of rows.

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use super::lbfgs::Point;
use super::multipliers::Factor;
use crate::linalg::{cholesky, congruence, dense_metric, eigen, invert_lower, product, row_dots, scale_rows};
use crate::reduce::feature_sizes;
use crate::scan::Scanner;
use crate::spectrum::Spectrum;
use crate::working_set::{Shape, WorkingSet, sum_slices};
use crate::{Error, Tracker};

pub(super) struct LowRank {
    /// The second moments C of all pairs.
    moments: DMatrix<f64>,
    /// C's leading directions, measured against the targets' scatter and scaled by it.
    leading: DMatrix<f64>,
    /// The targets' scatter with a ridge, and its inverse.
    scatter: DMatrix<f64>,
    inverse: DMatrix<f64>,
    /// Each row's curvature, where that scatter is the identity.
    hessian: Vec<f64>,
}

impl LowRank {
    pub(super) fn new(scanner: &Scanner<'_>, rank: usize, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let (source, targets) = (scanner.problem.pairs(), &scanner.targets);
        let (n, count) = (source.features(), targets.len() as f64);
        let mut scatter = Shape::Full.sum(source, targets, &vec![1.0; targets.len()], tracker)?;
        // With few targets for the features, the small eigenvalues of their scatter are chance.
        let ridge = (1e-2 * (n as f64 / count).powi(2)).clamp(1e-8, 1e-5);
        for (at, size) in feature_sizes(scanner).0.into_iter().enumerate() {
            scatter[(at, at)] += ridge * size * size + (scanner.problem.shrinkage() * count).sqrt();
        }
        let whiten = invert_lower(&cholesky(scatter.clone(), tracker)?, tracker)?;
        let moments = source.second_moments();
        let spectrum = Spectrum::new(congruence(&whiten, &moments, tracker)?, tracker)?;
        let leading = product(&spectrum.vectors(rank, tracker)?, &whiten, tracker)?;
        let inverse = product(&whiten.transpose(), &whiten, tracker)?;
        Ok(Self { moments, leading, scatter, inverse, hessian: Vec::new() })
    }

    /// The rows of `metric` that carry the most distance. A zero row would stay zero, so small ones fill any gap.
    pub(super) fn truncate(&self, metric: &Metric, tracker: &Tracker<'_>) -> Result<Metric, Error> {
        let (values, turn) = eigen(congruence(&metric.l(), &self.moments, tracker)?, tracker)?;
        let kept = values.iter().take(self.leading.nrows()).filter(|&&value| value > 1e-9 * values[0]).count();
        let size = congruence(&self.leading, &self.moments, tracker)?.trace();
        let mut l = &self.leading * (1e-4 * values[0] / size).sqrt();
        l.rows_mut(0, kept).copy_from(&(turn.rows(0, kept) * metric.l()));
        dense_metric(l)
    }
}

impl Factor for LowRank {
    const IS_CONVEX: bool = false;

    fn cold_start(&self) -> Result<Metric, Error> {
        dense_metric(self.leading.clone())
    }

    /// Turns the rows, which changes no distance, so that their curvatures are independent.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        curvature: &[f64],
        step_scale: f64,
        tracker: &Tracker<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let metric = Self::metric_of(l)?;
        let part = |pairs: &[_], weights: &[_]| set.problem.pairs().projected_scatter(&metric, pairs, weights);
        let scatter = sum_slices(&set.pairs, curvature, 2 * l.len(), tracker, part)?;
        let (values, turn) = eigen(product(&scatter, &l.transpose(), tracker)?, tracker)?;
        self.hessian = values.iter().map(|value| 1.0 + 4.0 * value.max(0.0) / set.targets as f64).collect();
        // A row that has shrunk to nothing has no gradient, so it is seeded again.
        let (mut l, negligible) = (product(&turn, l, tracker)?, 1e-10 * curvature.iter().sum::<f64>());
        for row in (0..values.len()).filter(|&row| values[row] < negligible) {
            let seeded = l.row(row) + self.leading.row(row) * (1e-3 * step_scale * set.targets as f64).sqrt();
            l.set_row(row, &seeded);
        }
        Ok(l)
    }

    fn precondition(&self, gradient: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
        Ok(scale_rows(&product(gradient, &self.inverse, tracker)?, self.hessian.iter().map(|bend| 1.0 / bend)))
    }

    /// Not a proof: the Lagrangian's value if L were stationary, less what the gradient could take from it over a
    /// step as long as L itself.
    fn bound(&mut self, set: &WorkingSet<'_>, point: &Point, tracker: &Tracker<'_>) -> Result<f64, Error> {
        let squared = |x, norm| product(x, norm, tracker).map(|product| row_dots(&product, x).sum());
        let residual = 0.5 * (squared(&point.gradient, &self.inverse)? * squared(&point.x, &self.scatter)?).sqrt();
        let total = set.constant() + set.triplets.iter().map(|triplet| triplet.alpha).sum::<f64>();
        Ok(total - set.problem.shrinkage_term(&Self::metric_of(&point.x)?) - residual)
    }
}
