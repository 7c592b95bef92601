//! A fitted ridge of any kind.

use std::sync::Arc;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::{BalancedRidge, KernelRidge, LandmarkRidge};
use crate::error::check_distances;
use crate::{Classifier, Decision, Error, FittedClassifier, Training};

/// Each class's score as a weighted sum of kernels around the training samples, or around the landmarks.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Expansion {
    gamma: f64,
    /// For each class, one coefficient a sample.
    coefficients: Vec<Vec<f64>>,
}

impl Expansion {
    /// Takes the coefficients as samples × classes.
    pub(super) fn new(gamma: f64, coefficients: &DMatrix<f64>) -> Self {
        Self { gamma, coefficients: coefficients.column_iter().map(|class| class.iter().copied().collect()).collect() }
    }

    pub(super) fn predict(&self, distances: &[f64]) -> Result<Decision, Error> {
        check_distances(self.coefficients[0].len(), distances)?;
        // Far from every sample the kernel underflows, so the class is chosen relative to the nearest one.
        let least = distances.iter().copied().fold(f64::MAX, f64::min);
        let kernel: Vec<f64> = distances.iter().map(|distance| (-self.gamma * (distance - least)).exp()).collect();
        let score = |class: &Vec<f64>| class.iter().zip(&kernel).map(|(weight, kernel)| weight * kernel).sum();
        let scores: Vec<f64> = self.coefficients.iter().map(score).collect();
        let class = (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best });
        let fade = (-self.gamma * least).exp();
        Ok(Decision::new(class, scores.into_iter().map(|score| score * fade).collect()))
    }
}

/// The classifier that made an expansion.
#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Full,
    Balanced,
    Landmark,
}

#[derive(Debug)]
pub(super) struct Fitted {
    kind: Kind,
    expansion: Expansion,
}

impl Fitted {
    pub(super) fn shared(kind: Kind, expansion: Expansion) -> Arc<dyn FittedClassifier> {
        Arc::new(Self { kind, expansion })
    }

    pub(super) fn restore(kind: Kind, state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        let saved: Expansion = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let samples = saved.coefficients.first().map_or(0, Vec::len);
        let sound = |class: &Vec<f64>| class.len() == samples && class.iter().all(|value| value.is_finite());
        if samples > 0 && saved.gamma.is_normal() && saved.gamma > 0.0 && saved.coefficients.iter().all(sound) {
            return Ok(Self::shared(kind, saved));
        }
        Err(Error::Damaged)
    }
}

impl FittedClassifier for Fitted {
    fn predict(&self, distances: &[f64]) -> Result<Decision, Error> {
        self.expansion.predict(distances)
    }

    fn refit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        match self.kind {
            Kind::Full => KernelRidge.fit(training),
            Kind::Balanced => BalancedRidge.fit(training),
            Kind::Landmark => Err(Error::NoRefit),
        }
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        let id = match self.kind {
            Kind::Full => KernelRidge::ID,
            Kind::Balanced => BalancedRidge::ID,
            Kind::Landmark => LandmarkRidge::ID,
        };
        Some((id.into(), postcard::to_stdvec(&self.expansion).ok()?))
    }
}
