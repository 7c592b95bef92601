//! A factor of any rank.

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use super::lbfgs::Point;
use super::multipliers::Factor;
use crate::bound::Certifier;
use crate::linalg::{cholesky, congruence, dense_metric, eigen, invert_lower, positive_factor, product, row_dots};
use crate::scan::Scanner;
use crate::working_set::{Shape, WorkingSet};
use crate::{Error, Tracker};

pub(super) struct Full {
    certifier: Certifier,
    /// The gradient in M at the end of the last pass.
    slope: Option<DMatrix<f64>>,
    /// The rows are directions in which the Hessian in L is nearly diagonal.
    basis: DMatrix<f64>,
    basis_transposed: DMatrix<f64>,
    /// That diagonal, rank × features.
    hessian: DMatrix<f64>,
}

impl Full {
    pub(super) fn new(scanner: &Scanner<'_>, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let certifier = Certifier::new(scanner, Shape::Full, tracker)?;
        let (basis, basis_transposed, hessian) = Default::default();
        Ok(Self { certifier, slope: None, basis, basis_transposed, hessian })
    }
}

impl Factor for Full {
    const IS_CONVEX: bool = true;

    fn cold_start(&self) -> Result<Metric, Error> {
        let identity = || Ok(Metric::identity(self.certifier.scatter.nrows()));
        self.certifier.whitener.clone().map_or_else(identity, dense_metric)
    }

    /// The Hessian in M is about `C ⊗ C + 2λ`, where C is the scatter of the pairs by their curvature. Where that is
    /// the identity, one eigendecomposition takes a short projected gradient step and diagonalises the Hessian in L.
    /// The step drops rows of L that have died, and adds those that are missing, which no step in L itself can do.
    fn prepare(
        &mut self,
        set: &WorkingSet<'_>,
        l: &DMatrix<f64>,
        curvature: &[f64],
        step_scale: f64,
        tracker: &Tracker<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let (n, lambda) = (l.ncols(), set.problem.shrinkage());
        let scatter = Shape::Full.sum(set.problem.pairs(), &set.pairs, curvature, tracker)?;
        let scatter = scatter / curvature.iter().sum::<f64>().sqrt();
        let mut ridged = scatter.clone();
        ridged.set_diagonal(&scatter.diagonal().map(|square| square * (1.0 + 1e-11) + (2.0 * lambda).sqrt()));
        let root = cholesky(ridged, tracker)?;
        let whiten = invert_lower(&root, tracker)?;
        let whitened = product(l, &root, tracker)?;
        let mut moved = product(&whitened.transpose(), &whitened, tracker)?;
        if let Some(slope) = &self.slope {
            moved -= congruence(&whiten, slope, tracker)? * (step_scale / (n as f64 + 2.0));
        }
        let (values, vectors) = eigen(moved, tracker)?;
        let l = product(&positive_factor(&values, &vectors), &whiten, tracker)?;
        self.basis = product(&vectors, &whiten, tracker)?;
        self.basis_transposed = self.basis.transpose();

        let along = |sum| product(&self.basis, sum, tracker).map(|product| row_dots(&product, &self.basis));
        let (spread, slope) = (along(&scatter)?, along(self.slope.as_ref().unwrap_or(&self.certifier.scatter))?);
        let (length, pull) = (row_dots(&self.basis, &self.basis), along(&self.certifier.scatter)?);
        // A share of the pull keeps a direction without slope from looking flat.
        self.hessian = DMatrix::from_fn(l.nrows(), n, |a, b| {
            let bend = spread[a] * spread[b] + 2.0 * lambda * length[a] * length[b];
            2.0 * (slope[b].abs() + 0.01 * pull[b])
                + 4.0 * (values[a].max(0.0) + 1e-9 * values[0].abs()) * bend
                + f64::MIN_POSITIVE
        });
        Ok(l)
    }

    fn precondition(&self, gradient: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
        product(&product(gradient, &self.basis_transposed, tracker)?.component_div(&self.hessian), &self.basis, tracker)
    }

    fn bound(&mut self, set: &WorkingSet<'_>, point: &Point, tracker: &Tracker<'_>) -> Result<f64, Error> {
        let (total, mut slope) = set.dual(tracker)?;
        let bound = self.certifier.bound(total, &slope, tracker)?;
        let (l, n, lambda) = (&point.x, point.x.ncols(), set.problem.shrinkage());
        if lambda > 0.0 {
            let mean = DMatrix::identity(n, n) * (l.norm_squared() / n as f64);
            slope += (product(&l.transpose(), l, tracker)? - mean) * (2.0 * lambda);
        }
        self.slope = Some(slope);
        Ok(bound)
    }
}
