use nalgebra::{DMatrix, DVector};

/// Below this size, nalgebra's own unblocked routines are as fast.
const SMALL: usize = 24;

/// The lower triangular W with `A⁻¹ = WᵀW`, or `None` if A is not positive definite or `go_on` says to stop.
///
/// Halving A turns nearly all the work into matrix products, which run many times faster than nalgebra's
/// column-by-column factorisation.
pub(crate) fn inverse_factor(a: DMatrix<f64>, go_on: &dyn Fn() -> bool) -> Option<DMatrix<f64>> {
    let n = a.nrows();
    if n <= SMALL {
        return a.cholesky()?.unpack().solve_lower_triangular(&DMatrix::identity(n, n));
    }
    let (half, rest) = (n / 2, n - n / 2);
    let first = inverse_factor(a.view((0, 0), (half, half)).into(), go_on)?;
    let below = a.view((half, 0), (rest, half)) * first.transpose();
    go_on().then_some(())?;
    let second = inverse_factor(a.view((half, half), (rest, rest)) - &below * below.transpose(), go_on)?;
    let mut w = a;
    w.view_mut((half, 0), (rest, half)).gemm(-1.0, &second, &(below * &first), 0.0);
    w.view_mut((0, half), (half, rest)).fill(0.0);
    w.view_mut((0, 0), (half, half)).copy_from(&first);
    w.view_mut((half, half), (rest, rest)).copy_from(&second);
    Some(w)
}

/// The largest eigenvalue of `WᵀW`, from below, by power iteration. One that stands far out is found at once.
pub(crate) fn largest_eigenvalue(w: &DMatrix<f64>) -> f64 {
    let start = DVector::from_fn(w.ncols(), |at, _| (1.0 + at as f64).powi(2).sin());
    (0..20).fold(start, |vector, _| w.tr_mul(&(w * vector.normalize()))).norm()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_inverts_on_both_sides_of_the_split_and_refuses_indefinite_matrices() {
        for n in [1, SMALL, SMALL + 1, 4 * SMALL + 3] {
            let mut a = DMatrix::from_fn(n, n, |i, j| 0.8_f64.powi(i.abs_diff(j) as i32));
            let w = inverse_factor(a.clone(), &|| true).unwrap();
            approx::assert_relative_eq!(w.transpose() * w * &a, DMatrix::identity(n, n), epsilon = 1e-12);
            a[(n - 1, n - 1)] = -0.1;
            assert!(inverse_factor(a, &|| true).is_none());
        }
    }
}
