use std::fmt::Debug;

use nalgebra::DMatrix;

use crate::{EffectiveDims, Error, Scatter};

/// Replaces a learned L by one whose weights can be trusted. [`EffectiveDims`] is the built-in one.
pub trait Regularizer: Send + Sync + Debug {
    /// Regularises `l`, rank × features, given C of the data that it was learned on.
    ///
    /// # Errors
    /// [`Error::Custom`] carries your own.
    fn regularize(&self, l: &DMatrix<f64>, scatter: &Scatter) -> Result<Regularized, Error>;
}

/// What a [`Regularizer`] returns.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Regularized {
    /// The new L, with as many columns as the old.
    pub l: DMatrix<f64>,
    /// The number of dimensions of feature space that it still uses.
    pub dims: usize,
}

impl Regularized {
    /// A result that keeps `dims` dimensions.
    pub fn new(l: DMatrix<f64>, dims: usize) -> Self {
        Self { l, dims }
    }
}

impl Regularizer for EffectiveDims {
    fn regularize(&self, l: &DMatrix<f64>, scatter: &Scatter) -> Result<Regularized, Error> {
        let projector = scatter.projector(*self)?;
        Ok(Regularized::new(projector.apply(l)?, projector.dims()))
    }
}

/// The relevance profile `diag(LᵀL)`, scaled so that its largest entry is 1. All zeros when L is.
pub fn relevance(l: &DMatrix<f64>) -> Vec<f64> {
    // Dividing first keeps the squares of very large or small entries in range.
    let unit = l.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let weights: Vec<f64> = (0..l.ncols()).map(|at| (l.column(at) / unit).norm_squared()).collect();
    let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    weights.into_iter().map(|weight| weight / largest).collect()
}
