//! Which preset applies, and its two defaults that do not fit a row of the table. A released preset never changes.

use dtw_lmnn_dtw::{Coupling, Distance};
use dtw_lmnn_features::{Transform, View};
use dtw_lmnn_prepare::Posture;

use super::{Method, Params, Preset};

impl Params {
    /// The preset that gives `method` its defaults.
    pub(super) fn preset_for(&self, method: Method) -> Preset {
        match method {
            Method::DtwLmnn | Method::Lmnn => self.preset.unwrap_or(Preset::default_for(method)),
            _ => Preset::Paper,
        }
    }
}

impl Preset {
    pub(super) fn pick<T>(self, paper: T, full: T, fast: T) -> T {
        match self {
            Self::Paper => paper,
            Self::Full => full,
            Self::Fast => fast,
        }
    }

    pub(super) fn posture(self) -> Posture {
        self.pick(Posture::Off, Posture::Off, Posture::Auto)
    }

    /// Its views, of those that `distance` can compute.
    pub(super) fn views(self, distance: &dyn Distance) -> Vec<View> {
        let couplings = [Coupling::PerChannel, Coupling::SharedPath].into_iter().filter(|&one| distance.supports(one));
        let transforms = [Transform::Values, Transform::ZScore, Transform::Derivative];
        let full = couplings.flat_map(|coupling| transforms.map(|transform| View::new(transform, coupling)));
        self.pick(vec![View::default()], full.collect(), View::for_fast(distance))
    }
}
