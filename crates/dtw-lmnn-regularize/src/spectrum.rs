use nalgebra::DMatrix;

use crate::{EffectiveDims, Error, Projector, range::Range};

/// The eigenvalues and eigenvectors of C outside its null space.
///
/// The rank is decided after scaling C to a unit diagonal, so it does not depend on the features' units.
#[derive(Debug, Clone)]
pub struct Spectrum {
    eigenvalues: Vec<f64>,
    eigenvectors: DMatrix<f64>,
    whole: Projector,
}

impl Spectrum {
    pub(crate) fn new(range: Range) -> Result<Self, Error> {
        let whole = range.projector();
        if range.rank() == 0 {
            return Ok(Self { eigenvalues: Vec::new(), eigenvectors: range.factor(), whole });
        }
        // A factor's singular values resolve eigenvalues down to 1e-32 of the largest; C's own stop at 1e-16.
        let most_sweeps = 1000 + 100 * range.rank();
        let svd = range.live_factor().try_svd(true, false, f64::EPSILON, most_sweeps).ok_or(Error::NoConvergence)?;
        let eigenvalues = svd.singular_values.iter().map(|root| root * root).collect();
        Ok(Self { eigenvalues, eigenvectors: range.spread(&svd.u.ok_or(Error::NoConvergence)?), whole })
    }

    /// The eigenvalues outside the null space, largest first. Their number is C's rank.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// The projector Φ on the leading eigenvectors.
    ///
    /// # Errors
    /// If `dims` is out of range.
    pub fn projector(&self, dims: EffectiveDims) -> Result<Projector, Error> {
        let count = dims.validate()?.count(&self.eigenvalues);
        if count == self.eigenvalues.len() {
            return Ok(self.whole.clone());
        }
        Ok(Projector::onto(self.eigenvectors.columns(0, count).into()))
    }
}
