use nalgebra::{DMatrix, DVectorView};

use crate::error::{check_finite, check_size};
use crate::{EffectiveDims, Error, Projector, Spectrum, range::Range};

/// The uncentred `C = Σ x xᵀ` of a stream of vectors. It takes features × features numbers, however long the stream.
#[derive(Debug, Clone, PartialEq)]
pub struct Scatter {
    c: DMatrix<f64>,
}

impl Scatter {
    /// C of no vectors yet, each of `features` values.
    pub fn new(features: usize) -> Self {
        Self { c: DMatrix::zeros(features, features) }
    }

    /// C of all `vectors`.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn from_vectors(features: usize, vectors: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Result<Self, Error> {
        let mut scatter = Self::new(features);
        vectors.into_iter().try_for_each(|vector| scatter.push(vector.as_ref()))?;
        Ok(scatter)
    }

    /// Wraps a C that was summed elsewhere, such as `XᵀX`.
    ///
    /// # Errors
    /// Unless it is square, finite and symmetric to rounding, with no negative diagonal entry.
    pub fn from_matrix(c: DMatrix<f64>) -> Result<Self, Error> {
        check_size("columns in C", c.nrows(), c.ncols())?;
        check_finite("C", c.as_slice())?;
        for column in 0..c.ncols() {
            for row in column..c.nrows() {
                let slack = 1e-8 * c[(row, row)].sqrt() * c[(column, column)].sqrt();
                if slack.is_nan() || (c[(row, column)] - c[(column, row)]).abs() > slack {
                    return Err(Error::NotScatter { row, column });
                }
            }
        }
        Ok(Self { c })
    }

    /// Adds one vector.
    ///
    /// # Errors
    /// If its length is wrong, or a value is not finite or would overflow C. C is then unchanged.
    pub fn push(&mut self, vector: &[f64]) -> Result<(), Error> {
        let n = self.features();
        check_size("values in the vector", n, vector.len())?;
        if let Some(at) = (0..n).find(|&at| !(self.c[(at, at)] + vector[at] * vector[at]).is_finite()) {
            return Err(Error::NotFinite(format!("the sum of squares of feature {at}")));
        }
        let vector = DVectorView::from_slice(vector, n);
        self.c.ger(1.0, &vector, &vector, 1.0);
        Ok(())
    }

    /// The length of the vectors.
    pub fn features(&self) -> usize {
        self.c.nrows()
    }

    /// C itself.
    pub fn matrix(&self) -> &DMatrix<f64> {
        &self.c
    }

    /// C's eigenvalue profile, from which many projectors can be taken cheaply.
    ///
    /// # Errors
    /// [`Error::NoConvergence`].
    pub fn spectrum(&self) -> Result<Spectrum, Error> {
        Spectrum::new(Range::of(&self.c))
    }

    /// The projector Φ on C's leading eigenvectors.
    ///
    /// # Errors
    /// If `dims` is out of range, or as [`spectrum`](Self::spectrum).
    pub fn projector(&self, dims: EffectiveDims) -> Result<Projector, Error> {
        match dims {
            // The null space alone settles this, at a fraction of the eigenvectors' cost.
            EffectiveDims::All => Ok(Range::of(&self.c).projector()),
            _ => self.spectrum()?.projector(dims),
        }
    }

    /// Whether two matrices, each rank × features, map the data alike.
    ///
    /// They do when the norm of `(a − b) X` is at most `tolerance` times the larger of those of `a X` and `b X`.
    ///
    /// # Errors
    /// If their shapes differ or do not fit C, a value is not finite, or `tolerance` is negative.
    pub fn equivalent(&self, a: &DMatrix<f64>, b: &DMatrix<f64>, tolerance: f64) -> Result<bool, Error> {
        check_size("rows in the second matrix", a.nrows(), b.nrows())?;
        for l in [a, b] {
            check_size("columns in L", self.features(), l.ncols())?;
            check_finite("L", l.as_slice())?;
        }
        if !(0.0..).contains(&tolerance) {
            return Err(Error::Setting(format!("the tolerance must be at least 0, not {tolerance}")));
        }
        // Going through a factor of C keeps the digits that `tr(Δ C Δᵀ)` would lose to cancellation.
        let factor = Range::of(&self.c).factor();
        let (a, b) = (a * &factor, b * &factor);
        Ok((&a - &b).norm() <= tolerance * a.norm().max(b.norm()))
    }
}
