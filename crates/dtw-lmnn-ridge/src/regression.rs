//! The regression on all training samples, with its held-out scores in closed form.

use dtw_lmnn_core::{Labels, cholesky};
use nalgebra::{DMatrix, DVector};

/// The parts of the fit that do not depend on γ or the ridge.
pub(crate) struct Regression<'a> {
    distances: &'a [f64],
    /// Samples × outputs.
    wanted: DMatrix<f64>,
    /// The sets of samples that are left out together.
    blocks: Vec<Vec<usize>>,
    /// The steps of the power iteration that looks for a ridge too small for the kernel.
    power_steps: usize,
}

impl<'a> Regression<'a> {
    pub(crate) fn new(distances: &'a [f64], wanted: DMatrix<f64>, groups: Option<&Labels>, power_steps: usize) -> Self {
        let blocks = blocks(wanted.nrows(), groups);
        Self { distances, wanted, blocks, power_steps }
    }

    /// The coefficients `α = A⁻¹ Y`, and each sample's scores when its block B is left out: `Y_B − (A⁻¹)_BB⁻¹ α_B`.
    /// A is the kernel plus the ridge, and Y holds the wanted outputs. `None` if the ridge is too small for the kernel.
    pub(crate) fn solve(
        &self,
        gamma: f64,
        ridge: f64,
        go_on: &dyn Fn() -> bool,
    ) -> Option<(DMatrix<f64>, DMatrix<f64>)> {
        let n = self.wanted.nrows();
        let mut a = DMatrix::from_diagonal_element(n, n, 1.0 + ridge);
        let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (i, j)));
        for (pair, distance) in pairs.zip(self.distances) {
            a[pair] = (-gamma * distance).exp();
        }
        // A ridge that only just cancels a negative eigenvalue gives huge coefficients. Leaving a group out does not
        // show that, since the rest of the kernel has other eigenvalues.
        let w = inverse_factor(a, go_on).filter(|w| largest_eigenvalue(w, self.power_steps) <= 2.0 / ridge)?;
        solve_and_hold_out(&w, &self.wanted, &self.blocks)
    }
}

/// The sets of samples that are left out together: the groups if there are several, or else each sample.
pub(crate) fn blocks(samples: usize, groups: Option<&Labels>) -> Vec<Vec<usize>> {
    let grouped = groups.map(Labels::members).filter(|groups| groups.len() > 1);
    grouped.unwrap_or_else(|| (0..samples).map(|sample| vec![sample]).collect())
}

/// What [`Regression::solve`] gives, from the [`inverse_factor`] of A.
pub(crate) fn solve_and_hold_out(
    w: &DMatrix<f64>,
    wanted: &DMatrix<f64>,
    blocks: &[Vec<usize>],
) -> Option<(DMatrix<f64>, DMatrix<f64>)> {
    let coefficients = ((w * wanted).transpose() * w).transpose();
    let mut held_out = wanted.clone();
    for block in blocks {
        let columns = w.select_columns(block);
        let inner = inverse_factor(columns.transpose() * columns, &|| true)?;
        let residuals = inner.transpose() * (inner * coefficients.select_rows(block));
        for (&sample, residual) in block.iter().zip(residuals.row_iter()) {
            held_out.set_row(sample, &(wanted.row(sample) - residual));
        }
    }
    Some((coefficients, held_out))
}

/// The lower triangular W with `A⁻¹ = WᵀW`.
pub(crate) fn inverse_factor(a: DMatrix<f64>, go_on: &dyn Fn() -> bool) -> Option<DMatrix<f64>> {
    cholesky::invert(&cholesky::factor(a, go_on)?, go_on)
}

/// The largest eigenvalue of `WᵀW`, from below, by power iteration. One that stands far out is found at once.
fn largest_eigenvalue(w: &DMatrix<f64>, steps: usize) -> f64 {
    let start = DVector::from_fn(w.ncols(), |at, _| (1.0 + at as f64).powi(2).sin());
    (0..steps).fold(start, |vector, _| w.tr_mul(&(w * vector.normalize()))).norm()
}

#[cfg(test)]
mod tests {
    use dtw_lmnn_core::Target;

    use super::*;
    use crate::FittedRidge;

    #[test]
    fn a_ridge_that_barely_mends_an_indefinite_kernel_is_passed_over() {
        // The first sample is as good as equal to two that are far apart, so the least eigenvalue is 1 − √2.
        let regression = Regression::new(&[0.0, 0.0, 1e3], DMatrix::identity(3, 3), None, 20);
        let fits = |ridge| regression.solve(1.0, ridge, &|| true).is_some();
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
            let solve = |kept: &[usize], groups| {
                Regression::new(&condensed(kept), labels.outputs(kept), groups, 20).solve(0.7, 0.1, &|| true).unwrap()
            };
            let kept: Vec<usize> = all.iter().copied().filter(|i| !left_out.contains(i)).collect();
            let (held_out, refitted) = (solve(&all, groups).1, FittedRidge::new("", 0.7, &solve(&kept, None).0));
            let scores = refitted.outputs(&kept.iter().map(|&j| distance(7, j)).collect::<Vec<_>>()).unwrap();
            approx::assert_relative_eq!(held_out.row(7).transpose().as_slice(), &scores[..], epsilon = 1e-10);
        }
    }
}
