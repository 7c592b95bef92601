use std::sync::Arc;

use dtw_lmnn_knn::{Classifier, Decision, Error, FittedClassifier, Training, check_distances};
use nalgebra::DMatrix;

use crate::{KernelRidge, LandmarkRidge};

/// A fitted ridge. Each output is a weighted sum of kernels around the training samples, or around the landmarks.
#[derive(Debug)]
pub struct FittedRidge {
    id: &'static str,
    gamma: f64,
    /// For each output, one coefficient a sample.
    coefficients: Vec<Vec<f64>>,
}

impl FittedRidge {
    /// The ids under which it is saved. Each names the ridge that made it.
    pub const IDS: [&str; 3] = [KernelRidge::ID, KernelRidge::BALANCED_ID, LandmarkRidge::ID];

    /// Takes the coefficients as samples × outputs.
    pub(crate) fn new(id: &'static str, gamma: f64, coefficients: &DMatrix<f64>) -> Self {
        Self { id, gamma, coefficients: coefficients.column_iter().map(|one| one.iter().copied().collect()).collect() }
    }

    /// Restores what [`FittedClassifier::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(id: &str, state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        let id = Self::IDS.into_iter().find(|&known| known == id).ok_or(Error::Damaged)?;
        let (gamma, coefficients): (f64, Vec<Vec<f64>>) = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let samples = coefficients.first().map_or(0, Vec::len);
        let sound = |output: &Vec<f64>| output.len() == samples && output.iter().all(|value| value.is_finite());
        let is_sound = samples > 0 && gamma.is_normal() && gamma > 0.0 && coefficients.iter().all(sound);
        if is_sound { Ok(Arc::new(Self { id, gamma, coefficients })) } else { Err(Error::Damaged) }
    }

    /// The target's outputs for a query, given its distance to each training sample, or to each landmark. They fall
    /// to 0 far from all of them.
    ///
    /// # Errors
    /// If the distances are too few or too many, or one is negative or NaN.
    pub fn outputs(&self, distances: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.predict(distances)?.scores)
    }
}

impl FittedClassifier for FittedRidge {
    fn predict(&self, distances: &[f64]) -> Result<Decision, Error> {
        check_distances(self.coefficients.first().map_or(0, Vec::len), distances)?;
        // Far from every sample the kernel underflows, so the class is chosen relative to the nearest one.
        let least = distances.iter().copied().fold(f64::MAX, f64::min);
        let kernel: Vec<f64> = distances.iter().map(|distance| (-self.gamma * (distance - least)).exp()).collect();
        let score = |class: &Vec<f64>| class.iter().zip(&kernel).map(|(weight, kernel)| weight * kernel).sum();
        let scores: Vec<f64> = self.coefficients.iter().map(score).collect();
        let class = (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best });
        let fade = (-self.gamma * least).exp();
        Ok(Decision::new(class, scores.into_iter().map(|score| score * fade).collect()))
    }

    fn refit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        match self.id {
            KernelRidge::ID => KernelRidge::new().fit(training),
            KernelRidge::BALANCED_ID => KernelRidge::balanced().fit(training),
            _ => Err(Error::NoRefit),
        }
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((self.id.into(), postcard::to_stdvec(&(self.gamma, &self.coefficients)).ok()?))
    }
}
