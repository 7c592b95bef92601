//! Splits feature space into what the data reaches and what it does not.

use nalgebra::DMatrix;

use crate::Projector;

/// A feature is a combination of others when they leave less than this share of its sum of squares unexplained.
const UNEXPLAINED: f64 = 1e-12;

/// A pivoted Cholesky factor of C after scaling to a unit diagonal, so that a small feature is not taken for null space.
#[derive(Debug, Clone)]
pub(crate) struct Range {
    features: usize,
    /// The features that are not always zero, in pivot order: the first `rank` are independent.
    order: Vec<usize>,
    /// The root of C's diagonal, in the same order.
    sizes: Vec<f64>,
    /// `order.len()` × rank, lower trapezoidal.
    lower: DMatrix<f64>,
}

impl Range {
    pub(crate) fn of(c: &DMatrix<f64>) -> Self {
        let size = |feature: usize| c[(feature, feature)].sqrt();
        let mut order: Vec<usize> = (0..c.nrows()).filter(|&feature| size(feature) > 0.0).collect();
        let n = order.len();
        let (mut lower, mut unexplained) = (DMatrix::zeros(n, n), vec![1.0_f64; n]);
        let mut rank = 0;
        while let Some(pivot) = (rank..n).max_by(|&a, &b| unexplained[a].total_cmp(&unexplained[b]).then(b.cmp(&a))) {
            if unexplained[pivot] <= UNEXPLAINED {
                break;
            }
            order.swap(rank, pivot);
            unexplained.swap(rank, pivot);
            lower.swap_rows(rank, pivot);
            let (feature, root) = (order[rank], unexplained[rank].sqrt());
            let explained = lower.view((rank, 0), (n - rank, rank)) * lower.view((rank, 0), (1, rank)).transpose();
            lower[(rank, rank)] = root;
            for row in rank + 1..n {
                let correlation = c[(order[row], feature)] / size(order[row]) / size(feature);
                lower[(row, rank)] = (correlation - explained[row - rank]) / root;
                unexplained[row] -= lower[(row, rank)].powi(2);
            }
            rank += 1;
        }
        let sizes = order.iter().map(|&feature| size(feature)).collect();
        Self { features: c.nrows(), order, sizes, lower: lower.columns(0, rank).into() }
    }

    pub(crate) fn rank(&self) -> usize {
        self.lower.ncols()
    }

    /// The features that are not always zero, in the order of the rows of [`live_factor`](Self::live_factor).
    pub(crate) fn live(&self) -> &[usize] {
        &self.order
    }

    /// B with `C = B Bᵀ` on the live features.
    pub(crate) fn live_factor(&self) -> DMatrix<f64> {
        self.lower.map_with_location(|row, _, value| value * self.sizes[row])
    }

    /// B with `C = B Bᵀ`, features × rank.
    pub(crate) fn factor(&self) -> DMatrix<f64> {
        self.spread(&self.live_factor())
    }

    /// Moves rows from pivot order to their features' places, with zeros for the others.
    pub(crate) fn spread(&self, rows: &DMatrix<f64>) -> DMatrix<f64> {
        let mut all = DMatrix::zeros(self.features, rows.ncols());
        for (row, &feature) in rows.row_iter().zip(self.live()) {
            all.set_row(feature, &row);
        }
        all
    }

    /// The projector that removes exactly the null space.
    pub(crate) fn projector(&self) -> Projector {
        let (n, rank) = (self.order.len(), self.rank());
        let mut live = vec![false; self.features];
        self.order.iter().for_each(|&feature| live[feature] = true);
        if rank == n {
            return Projector::without(live, DMatrix::zeros(self.features, 0));
        }
        // Each dependent feature gives one null vector: itself, less the combination of independent ones that it equals.
        let dependent = self.lower.rows(rank, n - rank).transpose();
        let combinations = self.lower.rows(0, rank).tr_solve_lower_triangular_unchecked(&dependent);
        let null = DMatrix::from_fn(n, n - rank, |row, column| {
            let entry = if row < rank { -combinations[(row, column)] } else { f64::from(row - rank == column) };
            // Unscaling would blow up the rounding noise that falls on a small feature.
            if entry.abs() < UNEXPLAINED { 0.0 } else { entry * self.sizes[rank + column] / self.sizes[row] }
        });
        Projector::without(live, self.spread(&null.qr().q()))
    }
}
