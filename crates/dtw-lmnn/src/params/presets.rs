//! What each preset means. A released preset never changes.

use dtw_lmnn_dtw::{Cost, Coupling, Distance, Precision};
use dtw_lmnn_features::{Transform, View, prepare::Posture};

use super::{Amount, ClassifierKind, Method, Params, Preset, SolverKind};

/// The values that a preset gives to the settings that a user left unset.
pub(super) struct Defaults {
    pub(super) posture: Posture,
    pub(super) cost: Cost,
    pub(super) precision: Precision,
    /// The views, of those that a distance can compute.
    pub(super) views: fn(&dyn Distance) -> Vec<View>,
    pub(super) frames: Amount,
    pub(super) landmarks: Amount,
    pub(super) roots: bool,
    pub(super) scaling: bool,
    pub(super) targets_across_groups: bool,
    pub(super) shrinkage: f64,
    pub(super) solver: SolverKind,
    pub(super) diagonal_fallback: bool,
    pub(super) tolerance: f64,
    pub(super) classifier: ClassifierKind,
    pub(super) balanced: bool,
}

const PAPER: Defaults = Defaults {
    posture: Posture::Off,
    cost: Cost::Euclidean,
    precision: Precision::F64,
    views: |_| vec![View::default()],
    frames: Amount::All,
    landmarks: Amount::All,
    roots: false,
    scaling: false,
    targets_across_groups: false,
    shrinkage: 0.0,
    solver: SolverKind::Lagrangian,
    diagonal_fallback: false,
    tolerance: 1e-5,
    classifier: ClassifierKind::Knn,
    balanced: false,
};

const FULL: Defaults = Defaults {
    cost: Cost::Absolute,
    precision: Precision::F32,
    views: |distance| {
        let couplings = [Coupling::PerChannel, Coupling::SharedPath].into_iter().filter(|&one| distance.supports(one));
        let transforms = [Transform::Values, Transform::ZScore, Transform::Derivative];
        couplings.flat_map(|coupling| transforms.map(|transform| View::new(transform, coupling))).collect()
    },
    roots: true,
    scaling: true,
    shrinkage: 0.3,
    diagonal_fallback: true,
    classifier: ClassifierKind::KernelRidge,
    ..PAPER
};

const FAST: Defaults = Defaults {
    posture: Posture::Auto,
    views: View::for_fast,
    frames: Amount::Auto,
    landmarks: Amount::Auto,
    targets_across_groups: true,
    shrinkage: 0.1,
    solver: SolverKind::Diagonal,
    balanced: true,
    ..FULL
};

impl Params {
    /// The defaults for `method`.
    pub(super) fn defaults(&self, method: Method) -> Defaults {
        let preset = match method {
            Method::DtwLmnn | Method::Lmnn => self.preset.unwrap_or(Preset::default_for(method)),
            _ => Preset::Paper,
        };
        match preset {
            Preset::Paper => PAPER,
            Preset::Full | Preset::Accurate => FULL,
            Preset::Fast => FAST,
        }
    }
}
