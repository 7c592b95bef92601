//! The certificate: a lower bound on the objective from any multipliers `α ∈ [0, c]`.
//!
//! Each hinge is at least `θ α z` for `0 ≤ θ ≤ 1`. Summing, the objective is at least
//!
//! ```text
//! θ Σα + ⟨S + θA, M⟩ + λ |M − (tr M / n) I|²,    A = Σ α (D_ij D_ijᵀ − D_il D_ilᵀ)
//! ```
//!
//! whose least value over `M ⪰ 0` has a closed form. θ is the largest that keeps it finite.

use nalgebra::DMatrix;

use crate::linalg::{cholesky, congruence, eigenvalues, invert_lower};
use crate::scan::Scanner;
use crate::working_set::Shape;
use crate::{Error, Tracker};

pub(crate) struct Certifier {
    shape: Shape,
    shrinkage: f64,
    /// The targets' scatter S.
    pub(crate) scatter: DMatrix<f64>,
    /// W with `W S Wᵀ = I`, for a full M without shrinkage.
    pub(crate) whitener: Option<DMatrix<f64>>,
}

impl Certifier {
    /// Without shrinkage, S must not be singular.
    pub(crate) fn new(scanner: &Scanner<'_>, shape: Shape, tracker: &Tracker<'_>) -> Result<Self, Error> {
        let (targets, shrinkage) = (&scanner.targets, scanner.problem.shrinkage());
        let scatter = shape.sum(scanner.problem.pairs(), targets, &vec![1.0; targets.len()], tracker)?;
        let is_plain = shape == Shape::Full && shrinkage == 0.0;
        let whitener = is_plain.then(|| invert_lower(&cholesky(scatter.clone(), tracker)?, tracker)).transpose()?;
        Ok(Self { shape, shrinkage, scatter, whitener })
    }

    /// The bound for multipliers whose sum is `total`, and for which `S + A` is `g`.
    pub(crate) fn bound(&self, total: f64, g: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<f64, Error> {
        if self.shrinkage == 0.0 {
            // Where S is I, the least eigenvalue of S + θA is 1 + θ (least − 1).
            let spectrum = match &self.whitener {
                Some(whitener) => eigenvalues(congruence(whitener, g, tracker)?, tracker)?,
                None => g.component_div(&self.scatter).data.into(),
            };
            return Ok(total / (1.0 - spectrum.into_iter().fold(0.0, f64::min)));
        }
        let trace = |sum: &DMatrix<f64>| if self.shape == Shape::Full { sum.trace() } else { sum.sum() };
        let (pull, net) = (trace(&self.scatter), trace(g));
        let theta = if net < 0.0 { pull / (pull - net) } else { 1.0 };
        let g = g * theta + &self.scatter * (1.0 - theta);
        let spectrum = if self.shape == Shape::Full { eigenvalues(g, tracker)? } else { g.data.into() };
        Ok(shrunk_bound(theta * total, &spectrum, self.shrinkage))
    }
}

/// The bound with shrinkage, from the eigenvalues of an `S + A` whose trace is not negative.
pub(crate) fn shrunk_bound(total: f64, spectrum: &[f64], shrinkage: f64) -> f64 {
    let tau = level(spectrum);
    total - spectrum.iter().map(|g| g.min(tau).powi(2)).sum::<f64>() / (4.0 * shrinkage)
}

/// The least `τ ≥ 0` with `Σ min(g, τ) = 0`, for values whose sum is not negative.
fn level(spectrum: &[f64]) -> f64 {
    let mut sorted = spectrum.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut below = 0.0;
    for (at, &value) in sorted.iter().enumerate() {
        let above = (sorted.len() - at) as f64;
        if below + above * value >= 0.0 {
            return -below / above;
        }
        below += value;
    }
    // The sum is zero but for rounding.
    f64::INFINITY
}
