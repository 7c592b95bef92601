//! The Cholesky factorisation that the solvers and the ridge share.
//!
//! Working in panels turns nearly all the work into matrix products, which run many times faster than nalgebra's
//! column-by-column routines. Between panels `go_on` is asked, and a `false` ends the work with `None`.

use nalgebra::DMatrix;

/// Columns or rows that are taken at once.
const PANEL: usize = 32;

/// The lower triangular F with `F Fᵀ = matrix`, or `None` if that is not positive definite.
/// Only the lower triangle matters.
pub fn factor(mut matrix: DMatrix<f64>, go_on: &dyn Fn() -> bool) -> Option<DMatrix<f64>> {
    let n = matrix.nrows();
    for start in (0..n).step_by(PANEL) {
        go_on().then_some(())?;
        let end = n.min(start + PANEL);
        let (done, mut panel) = matrix.columns_range_pair_mut(..start, start..end);
        panel.rows_range_mut(start..).gemm(
            -1.0,
            &done.rows_range(start..),
            &done.rows_range(start..end).transpose(),
            1.0,
        );
        for j in start..end {
            let (done, rest) = matrix.as_mut_slice().split_at_mut(j * n);
            let column = &mut rest[j..n];
            for earlier in done.chunks_exact(n).skip(start) {
                column.iter_mut().zip(&earlier[j..]).for_each(|(a, b)| *a -= earlier[j] * b);
            }
            let pivot = Some(column[0].sqrt()).filter(|pivot| pivot.is_normal())?;
            column.iter_mut().for_each(|a| *a /= pivot);
        }
    }
    matrix.fill_upper_triangle(0.0, 1);
    Some(matrix)
}

/// The inverse of a Cholesky factor. It whitens: `F⁻¹ (F Fᵀ) F⁻ᵀ = I`.
pub fn invert(factor: &DMatrix<f64>, go_on: &dyn Fn() -> bool) -> Option<DMatrix<f64>> {
    let n = factor.nrows();
    let mut inverse = DMatrix::identity(n, n);
    for start in (0..n).step_by(PANEL) {
        go_on().then_some(())?;
        let end = n.min(start + PANEL);
        let known = -(factor.view_range(start..end, ..start) * inverse.view_range(..start, ..start));
        inverse.view_range_mut(start..end, ..start).copy_from(&known);
        factor
            .view_range(start..end, start..end)
            .solve_lower_triangular_mut(&mut inverse.view_range_mut(start..end, ..end));
    }
    Some(inverse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_inverts_on_both_sides_of_a_panel_and_refuses_indefinite_matrices() {
        for n in [1, PANEL, PANEL + 1, 4 * PANEL + 3] {
            let mut a = DMatrix::from_fn(n, n, |i, j| 0.8_f64.powi(i.abs_diff(j) as i32));
            let w = invert(&factor(a.lower_triangle(), &|| true).unwrap(), &|| true).unwrap();
            approx::assert_relative_eq!(w.transpose() * w * &a, DMatrix::identity(n, n), epsilon = 1e-12);
            assert!(factor(a.clone(), &|| false).is_none());
            a[(n - 1, n - 1)] = -0.1;
            assert!(factor(a, &|| true).is_none());
        }
    }
}
