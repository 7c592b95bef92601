use nalgebra::DMatrix;

use crate::Error;
use crate::error::{check_finite, check_size};

/// The orthogonal projector Φ on the directions that are kept.
#[derive(Debug, Clone)]
pub struct Projector {
    /// Orthonormal columns, features × count.
    basis: DMatrix<f64>,
    role: Role,
}

#[derive(Debug, Clone)]
enum Role {
    Kept,
    /// The basis is removed, and so is each feature that is not live. When nothing is, L keeps every bit.
    Removed {
        live: Vec<bool>,
    },
}

impl Projector {
    pub(crate) fn onto(basis: DMatrix<f64>) -> Self {
        Self { basis, role: Role::Kept }
    }

    pub(crate) fn without(live: Vec<bool>, basis: DMatrix<f64>) -> Self {
        Self { basis, role: Role::Removed { live } }
    }

    /// The number of dimensions kept.
    pub fn dims(&self) -> usize {
        match &self.role {
            Role::Kept => self.basis.ncols(),
            Role::Removed { live } => live.iter().filter(|&&live| live).count() - self.basis.ncols(),
        }
    }

    /// Φ, features × features.
    pub fn matrix(&self) -> DMatrix<f64> {
        self.project(&DMatrix::identity(self.basis.nrows(), self.basis.nrows()))
    }

    /// `L Φ`, for L of rank × features.
    ///
    /// # Errors
    /// If L has another number of columns, or is not finite.
    pub fn apply(&self, l: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
        check_size("columns in L", self.basis.nrows(), l.ncols())?;
        check_finite("L", l.as_slice())?;
        Ok(self.project(l))
    }

    fn project(&self, l: &DMatrix<f64>) -> DMatrix<f64> {
        let along = l * &self.basis * self.basis.transpose();
        match &self.role {
            Role::Kept => along,
            Role::Removed { live } => (l - along).map_with_location(|_, at, value| if live[at] { value } else { 0.0 }),
        }
    }
}
