//! A working set as a conic program, in the upper triangle of M and one slack ξ for each triplet:
//!
//! ```text
//! minimise ⟨S, M⟩ + c Σ ξ + shrinkage    where  ξ ≥ 1 + d(i, j) − d(i, l),  ξ ≥ 0,  M ⪰ 0
//! ```

use std::f64::consts::SQRT_2;
use std::sync::mpsc;

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, SupportedConeT};
use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use crate::bound::Certifier;
use crate::linalg::{dense_metric, eigen, positive_factor, scale_metric};
use crate::rounds::{Method, Outcome};
use crate::scan::Scanner;
use crate::working_set::{Shape, WorkingSet};
use crate::{Error, Tracker};

pub(super) struct Interior {
    certifier: Certifier,
    /// Maps features to the program's coordinates. Shrinkage is not invariant, so with it this is the identity.
    basis: DMatrix<f64>,
}

/// Clarabel's order of a symmetric matrix's entries, each with the factor that keeps inner products.
fn triangle(n: usize) -> Vec<(usize, usize, f64)> {
    (0..n)
        .flat_map(|column| (0..=column).map(move |row| (row, column, if row == column { 1.0 } else { SQRT_2 })))
        .collect()
}

/// A sparse matrix from its non-zero `(row, column, value)`s.
fn sparse(rows: usize, columns: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> CscMatrix {
    let (at_rows, at_columns, values) = entries.filter(|entry| entry.2 != 0.0).collect();
    CscMatrix::new_from_triplets(rows, columns, at_rows, at_columns, values)
}

impl Interior {
    pub(super) fn new(scanner: &Scanner<'_>, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let (certifier, n) = (Certifier::new(scanner, Shape::Full, tracker)?, scanner.problem.pairs().features());
        let unit = (scanner.targets.len() as f64).sqrt();
        let basis = certifier.whitener.as_ref().map_or_else(|| DMatrix::identity(n, n), |whitener| whitener * unit);
        Ok(Self { certifier, basis })
    }

    fn program(&self, set: &WorkingSet<'_>) -> Result<DefaultSolver, Error> {
        let (n, lambda) = (self.basis.nrows(), set.problem.shrinkage());
        let mut features = DMatrix::zeros(n, set.pairs.len());
        set.problem.pairs().gather(&set.pairs, features.as_mut_slice());
        let (features, entries) = (&self.basis * features, triangle(n));
        let (size, count) = (entries.len(), set.triplets.len());
        let distance = |pair: usize, at: usize| {
            let (row, column, factor) = entries[at];
            factor * features[(row, pair)] * features[(column, pair)]
        };

        let is_diagonal = |at: usize| entries[at].0 == entries[at].1;
        let quadratic = (0..size).flat_map(|b| (0..=b).map(move |a| (a, b))).map(|(a, b)| {
            (a, b, 2.0 * lambda * (f64::from(a == b) - f64::from(is_diagonal(a) && is_diagonal(b)) / n as f64))
        });
        let pull = (0..size).map(|at| (0..set.targets).map(|target| distance(target, at)).sum());
        let costs: Vec<f64> = pull.chain(set.triplets.iter().map(|triplet| triplet.high)).collect();

        // Clarabel asks that b − A x lie in the cones. The rows are the margins, the slacks' signs, and M.
        let margins = set.triplets.iter().enumerate().flat_map(|(row, triplet)| {
            let weights =
                (0..size).map(move |at| (row, at, distance(triplet.target, at) - distance(triplet.impostor, at)));
            weights.chain([(row, size + row, -1.0), (count + row, size + row, -1.0)])
        });
        let rows =
            sparse(2 * count + size, size + count, margins.chain((0..size).map(|at| (2 * count + at, at, -1.0))));
        let limits = [vec![-1.0; count], vec![0.0; count + size]].concat();
        let cones = [SupportedConeT::NonnegativeConeT(2 * count), SupportedConeT::PSDTriangleConeT(n)];
        let settings = DefaultSettings { verbose: false, chordal_decomposition_enable: false, ..Default::default() };
        DefaultSolver::new(&sparse(size + count, size + count, quadratic), &costs, &rows, &limits, &cones, settings)
            .map_err(|error| Error::Custom(error.into()))
    }

    /// The primal and dual variables. Clarabel's callback cannot borrow `tracker`, so Clarabel runs on a thread of
    /// its own and asks this one before each step.
    fn run(&self, set: &WorkingSet<'_>, tracker: &mut Tracker<'_>) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (ask, questions) = mpsc::channel();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let mut solver = self.program(set)?;
                solver.set_termination_callback(move |_: &DefaultInfo<f64>| {
                    let (consent, answer) = mpsc::channel();
                    ask.send(consent).is_err() || answer.recv().is_err()
                });
                solver.solve();
                Ok((solver.solution.x, solver.solution.z))
            });
            let mut watched = Ok(());
            for consent in questions {
                if watched.is_ok() && tracker.limit().is_none() {
                    watched = tracker.step().map(|()| consent.send(()).unwrap_or_default());
                }
            }
            watched.and(worker.join().unwrap_or(Err(Error::NotFinite)))
        })
    }
}

impl Method for Interior {
    fn shape(&self) -> Shape {
        Shape::Full
    }

    fn takes_samples(&self) -> bool {
        false
    }

    fn cold_start(&self) -> Result<Metric, Error> {
        dense_metric(self.basis.clone())
    }

    fn solve(
        &mut self,
        set: &mut WorkingSet<'_>,
        _: &Metric,
        _: f64,
        tracker: &mut Tracker<'_>,
    ) -> Result<Outcome, Error> {
        let ((primal, dual), n) = (self.run(set, tracker)?, self.basis.nrows());
        let mut m = DMatrix::zeros(n, n);
        triangle(n)
            .into_iter()
            .zip(primal)
            .for_each(|((row, column, factor), value)| m[(column, row)] = value / factor);
        let (values, vectors) = eigen(m, tracker)?;
        let metric = dense_metric(positive_factor(&values, &vectors) * &self.basis)?;

        // The bound is worked out here, so that it holds whatever Clarabel's status.
        set.triplets.iter_mut().zip(dual).for_each(|(triplet, alpha)| triplet.alpha = alpha.max(0.0).min(triplet.high));
        let (total, g) = set.dual(tracker)?;
        let bound = self.certifier.bound(total, &g, tracker)?;
        // Interior multipliers never reach zero, and would keep every triplet in the set.
        let negligible = 1e-7 * set.problem.c().min(1.0);
        set.triplets.iter_mut().filter(|triplet| triplet.alpha < negligible).for_each(|triplet| triplet.alpha = 0.0);
        let (scale, value) = set.best_scale(&metric, &set.distances(&metric, tracker)?);
        Ok(Outcome { metric: scale_metric(&metric, scale)?, value, bound })
    }
}
