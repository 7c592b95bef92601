//! The symmetric eigenproblem: Householder reduction, then implicit QR (Golub and Van Loan, section 8.3).
//!
//! Both steps are recorded and replayed on only the eigenvectors that are asked for. The solvers often need none or a
//! few, and a large matrix takes long enough that it must be possible to cancel.

use dtw_lmnn_core::parallel::*;
use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;

use crate::{Error, Tracker};

/// Eigenvectors that are replayed together, in the SIMD lanes.
const STRIP: usize = 16;

pub(crate) struct Spectrum {
    /// The eigenvalues, largest first.
    pub(crate) values: Vec<f64>,
    /// Where each ended on the diagonal.
    places: Vec<usize>,
    /// Below the diagonal of column k, the v of the reflection `I − v vᵀ` that cleared it.
    reflections: DMatrix<f64>,
    /// Each turns coordinates `k` and `k + 1` by a cosine and a sine.
    rotations: Vec<(usize, f64, f64)>,
}

impl Spectrum {
    /// Reads the lower triangle of `matrix`.
    pub(crate) fn new(mut matrix: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let n = matrix.nrows();
        if matrix.iter().any(|value| !value.is_finite()) {
            return Err(Error::NotFinite);
        }
        let size = matrix.amax().max(f64::MIN_POSITIVE);
        matrix /= size;
        let (mut diagonal, mut off) = (vec![0.0; n], vec![0.0; n]);
        let (mut pending, level) = (Reflection { v: vec![0.0; n], w: vec![0.0; n] }, Level::new());
        for k in 0..n {
            if k % 32 == 0 {
                tracker.poll()?;
            }
            (diagonal[k], off[k]) = dispatch!(level, _ => clear_column(matrix.as_mut_slice(), k, &mut pending));
        }
        let rotations = diagonalise(&mut diagonal, &mut off)?;
        let mut places: Vec<usize> = (0..n).collect();
        places.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
        Ok(Self {
            values: places.iter().map(|&at| diagonal[at] * size).collect(),
            places,
            reflections: matrix,
            rotations,
        })
    }

    /// The eigenvectors of the `count` largest eigenvalues, as rows.
    pub(crate) fn vectors(&self, count: usize, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error> {
        let (n, level) = (self.values.len(), Level::new());
        let replay = |places: &[usize]| dispatch!(level, _ => self.replay(places));
        let mut strips = Vec::new();
        for batch in self.places[..count].chunks(8 * STRIP) {
            tracker.poll()?;
            if n < 128 {
                strips.extend(batch.chunks(STRIP).map(replay));
            } else {
                strips.extend(batch.par_chunks(STRIP).map(replay).collect::<Vec<_>>());
            }
        }
        Ok(DMatrix::from_fn(count, n, |row, column| strips[row / STRIP][column][row % STRIP]))
    }

    #[inline(always)]
    fn replay(&self, places: &[usize]) -> Vec<[f64; STRIP]> {
        let n = self.values.len();
        let mut strip = vec![[0.0; STRIP]; n];
        places.iter().enumerate().for_each(|(lane, &place)| strip[place][lane] = 1.0);
        for &(k, cos, sin) in self.rotations.iter().rev() {
            let (a, b) = (strip[k], strip[k + 1]);
            for lane in 0..STRIP {
                strip[k][lane] = cos * a[lane] - sin * b[lane];
                strip[k + 1][lane] = sin * a[lane] + cos * b[lane];
            }
        }
        for k in (0..n).rev() {
            let (v, rows) = (&self.reflections.as_slice()[k * n + k + 1..(k + 1) * n], &mut strip[k + 1..]);
            let mut along = [0.0; STRIP];
            for (row, v) in rows.iter().zip(v) {
                along.iter_mut().zip(row).for_each(|(along, x)| *along += v * x);
            }
            for (row, v) in rows.iter_mut().zip(v) {
                row.iter_mut().zip(along).for_each(|(x, along)| *x -= v * along);
            }
        }
        strip
    }
}

/// Reflecting both sides of a matrix subtracts `v wᵀ + w vᵀ` from it.
struct Reflection {
    v: Vec<f64>,
    w: Vec<f64>,
}

impl Reflection {
    /// Applies it to column `j`, from the diagonal down.
    #[inline(always)]
    fn apply(&self, column: &mut [f64], j: usize) {
        let (vj, wj) = (self.v[j], self.w[j]);
        column.iter_mut().zip(&self.v[j..]).zip(&self.w[j..]).for_each(|((a, v), w)| *a -= v * wj + w * vj);
    }
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Finds the reflection for column `k`, and gives that column's two tridiagonal entries. The last reflection is
/// applied on the way, so that the matrix is read once a column.
#[inline(always)]
fn clear_column(matrix: &mut [f64], k: usize, pending: &mut Reflection) -> (f64, f64) {
    let n = pending.v.len();
    let column = &mut matrix[k * n + k..(k + 1) * n];
    pending.apply(column, k);
    let (diagonal, below) = (column[0], &mut column[1..]);
    let Some(&first) = below.first() else { return (diagonal, 0.0) };
    let length = dot(below, below).sqrt().copysign(first);
    // The largest entry is 1, so a column this short is clear already.
    let scale = if length.abs() > 1e-100 { 1.0 / (length * (length + first)).sqrt() } else { 0.0 };
    below[0] += length;
    below.iter_mut().for_each(|v| *v *= scale);

    let (mut v, mut w) = (vec![0.0; n], vec![0.0; n]);
    v[k + 1..].copy_from_slice(below);
    for j in k + 1..n {
        let column = &mut matrix[j * n + j..(j + 1) * n];
        pending.apply(column, j);
        let vj = v[j];
        w[j] += dot(column, &v[j..]);
        w[j + 1..].iter_mut().zip(&column[1..]).for_each(|(w, a)| *w += a * vj);
    }
    let half = 0.5 * dot(&v, &w);
    w.iter_mut().zip(&v).for_each(|(w, v)| *w -= half * v);
    *pending = Reflection { v, w };
    (diagonal, -length)
}

/// Chases bulges down a tridiagonal matrix of norm about 1 until it is diagonal, and gives the rotations.
fn diagonalise(d: &mut [f64], e: &mut [f64]) -> Result<Vec<(usize, f64, f64)>, Error> {
    let is_zero = |off: &f64| off.abs() <= 0.5 * f64::EPSILON;
    let (mut rotations, mut last) = (Vec::new(), d.len().saturating_sub(1));
    for _ in 0..=30 * d.len() {
        let Some(end) = e[..last].iter().rposition(|off| !is_zero(off)) else { return Ok(rotations) };
        last = end + 1;
        let first = e[..last].iter().rposition(is_zero).map_or(0, |at| at + 1);
        let half = 0.5 * (d[end] - d[last]);
        let shift = d[last] - e[end] * e[end] / (half + half.hypot(e[end]).copysign(half));
        let (mut x, mut bulge) = (d[first] - shift, e[first]);
        for k in first..last {
            let length = (x * x + bulge * bulge).sqrt();
            let (cos, sin) = if length > 1e-150 { (x / length, bulge / length) } else { (1.0, 0.0) };
            if k > first {
                e[k - 1] = length;
            }
            let mixed = sin * (d[k + 1] - d[k]) + 2.0 * cos * e[k];
            d[k] += sin * mixed;
            d[k + 1] -= sin * mixed;
            e[k] = cos * mixed - e[k];
            if k < end {
                (x, bulge) = (e[k], sin * e[k + 1]);
                e[k + 1] *= cos;
            }
            rotations.push((k, cos, sin));
        }
    }
    Err(Error::NotFinite)
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;
    use crate::Control;

    #[test]
    fn rebuilds_the_matrix_from_orthonormal_vectors() {
        let tracker = Control::default().start().unwrap();
        for n in [1, 2, 3, 15, 16, 17, 40, 131] {
            let noise = DMatrix::from_fn(n, n, |row, column| ((row * n + column).pow(2) as f64).sin());
            let low_rank = noise.columns(0, n / 3) * noise.columns(0, n / 3).transpose();
            let zero_rows = low_rank.map_with_location(|row, column, x| x * ((row % 2) * (column % 2)) as f64);
            let symmetric = &noise + noise.transpose();
            let special = [DMatrix::zeros(n, n), DMatrix::identity(n, n), DMatrix::repeat(n, n, 1.0)];
            for matrix in
                [&symmetric * 1e-200, &symmetric * 1e200, symmetric, low_rank, zero_rows].into_iter().chain(special)
            {
                let spectrum = Spectrum::new(matrix.clone(), &tracker).unwrap();
                let vectors = spectrum.vectors(n, &tracker).unwrap();
                assert!(spectrum.values.is_sorted_by(|a, b| a >= b));
                assert!((&vectors * vectors.transpose() - DMatrix::identity(n, n)).amax() < 1e-13);
                let values = DMatrix::from_diagonal(&DVector::from_vec(spectrum.values.clone()));
                assert!((vectors.transpose() * values * &vectors - &matrix).amax() <= 1e-12 * matrix.amax());
                assert_eq!(spectrum.vectors(n / 2, &tracker).unwrap(), vectors.rows(0, n / 2));
            }
        }
    }
}
