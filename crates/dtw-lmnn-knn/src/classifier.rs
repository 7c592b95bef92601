use std::{fmt::Debug, sync::Arc};

use dtw_lmnn_core::{BoxError, Labels, Monitor, Silent, Target};

use crate::Error;
use crate::error::{check_count, check_distances};

/// The settings of a classifier that works on distances.
pub trait Classifier: Send + Sync + Debug {
    /// Fits it to training samples.
    ///
    /// # Errors
    /// [`Error::Custom`] carries your own.
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error>;
}

/// A classifier that is ready to predict.
pub trait FittedClassifier: Send + Sync + Debug {
    /// Classifies a query, given its distance to each training sample.
    ///
    /// # Errors
    /// If the distances are too few or too many, or one is negative or NaN.
    fn predict(&self, distances: &[f64]) -> Result<Decision, Error>;

    /// Fits the same kind of classifier to other samples. Adding or removing a model's examples needs it.
    ///
    /// # Errors
    /// [`Error::NoRefit`] by default.
    fn refit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        let _ = training;
        Err(Error::NoRefit)
    }

    /// An id and the state from which it can be restored. Without them, a model that uses it cannot be saved.
    fn save(&self) -> Option<(String, Vec<u8>)> {
        None
    }

    /// The version of the state that [`save`](Self::save) gives; 1 by default. Raise it when that state changes shape.
    fn state_version(&self) -> u32 {
        1
    }
}

/// A classifier's answer.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// The index of the class among the training labels' names.
    pub class: usize,
    /// One score for each class; higher is likelier. They are not probabilities.
    pub scores: Vec<f64>,
}

impl Decision {
    /// An answer with its scores.
    pub fn new(class: usize, scores: Vec<f64>) -> Self {
        Self { class, scores }
    }
}

/// Computes the distance of each pair of training samples; that of `i` and `j < i` lies at `i(i − 1)/2 + j`.
pub type TrainingDistances<'a> = &'a (dyn Fn() -> Result<Arc<[f64]>, BoxError> + Sync);

/// What a classifier is fitted on. Distances are computed only if it asks for them, as they grow with samples².
#[derive(Clone, Copy)]
#[must_use]
pub struct Training<'a, T = Labels> {
    target: &'a T,
    groups: Option<&'a Labels>,
    distances: Option<TrainingDistances<'a>>,
    monitor: &'a dyn Monitor,
}

impl<'a> Training<'a> {
    /// The samples' classes.
    pub fn labels(&self) -> &'a Labels {
        self.target
    }
}

impl<'a, T: Target> Training<'a, T> {
    /// Samples with this target, and no groups or distances yet.
    pub fn new(target: &'a T) -> Self {
        Self { target, groups: None, distances: None, monitor: &Silent }
    }

    /// Sets the samples' groups, which inner validation keeps apart.
    ///
    /// # Errors
    /// Unless there is one for each sample.
    pub fn with_groups(self, groups: Option<&'a Labels>) -> Result<Self, Error> {
        groups.map_or(Ok(()), |groups| check_count("groups", self.target.samples(), groups.len()))?;
        Ok(Self { groups, ..self })
    }

    /// Says how to get the distances between the samples.
    pub fn with_distances(self, distances: TrainingDistances<'a>) -> Self {
        Self { distances: Some(distances), ..self }
    }

    /// Sets who hears of progress.
    pub fn with_monitor(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// What is to be predicted.
    pub fn target(&self) -> &'a T {
        self.target
    }

    /// The samples' groups.
    pub fn groups(&self) -> Option<&'a Labels> {
        self.groups
    }

    /// Who hears of progress.
    pub fn monitor(&self) -> &'a dyn Monitor {
        self.monitor
    }

    /// The distances, laid out as [`TrainingDistances`] says.
    ///
    /// # Errors
    /// If there are none, computing them fails, or they are of the wrong number, negative or NaN.
    pub fn distances(&self) -> Result<Arc<[f64]>, Error> {
        let compute = self.distances.ok_or_else(|| Error::Input("the classifier needs training distances".into()))?;
        let (distances, samples) = (compute().map_err(Error::Custom)?, self.target.samples());
        check_distances(samples * samples.saturating_sub(1) / 2, &distances)?;
        Ok(distances)
    }
}

impl<T: Debug> Debug for Training<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Training").field("target", self.target).field("groups", &self.groups).finish_non_exhaustive()
    }
}
