//! From a recording's features to a score for each class.

use std::{borrow::Cow, fmt::Debug, sync::Arc};

use dtw_lmnn_core::{Labels, Monitor};
use dtw_lmnn_knn::Training;
use dtw_lmnn_ridge::{LinearFit, LinearRidge};
use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::{Error, TemplateClassifier, from_ridge, packed::Packed, require};

/// The penalty on the squared weights. From 0.03 to 0.3, accuracy is much the same.
const RIDGE: f64 = 0.05;

/// The settings of a classifier that works on features.
pub trait Head: Send + Sync + Debug {
    /// Fits it to training recordings.
    ///
    /// # Errors
    /// [`Error::Custom`] carries your own.
    fn fit(&self, training: &HeadTraining<'_>) -> Result<HeadFit, Error>;
}

/// A head that is ready to predict.
pub trait FittedHead: Send + Sync + Debug {
    /// A score for each of the training labels' names. Higher is likelier.
    ///
    /// # Errors
    /// If the features are too few or too many.
    fn scores(&self, features: &[f32]) -> Result<Vec<f64>, Error>;

    /// An id and the state from which it can be restored. Without them, a model that uses it cannot be saved.
    fn save(&self) -> Option<(String, Vec<u8>)> {
        None
    }

    /// The version of the state that [`save`](Self::save) gives; 1 by default. Raise it when that state changes shape.
    fn state_version(&self) -> u32 {
        1
    }
}

pub(crate) type Rows<'a> = &'a (dyn Fn(&[usize]) -> Result<Cow<'a, DMatrix<f32>>, Error> + Sync);

/// What a head is fitted on. The features of a large set are computed when they are asked for.
#[non_exhaustive]
pub struct HeadTraining<'a> {
    /// The recordings' classes.
    pub labels: &'a Labels,
    /// Their groups, which inner validation should keep apart.
    pub groups: Option<&'a Labels>,
    /// The number of features. Each has a mean of about 0, and the squares of a recording's add up to about 1.
    pub features: usize,
    /// Who hears of progress.
    pub monitor: &'a dyn Monitor,
    pub(crate) rows: Rows<'a>,
}

impl<'a> HeadTraining<'a> {
    /// Features × recordings, for the recordings at these places.
    ///
    /// # Errors
    /// If a place is past the end, or a stage fails.
    pub fn of(&self, recordings: &[usize]) -> Result<Cow<'a, DMatrix<f32>>, Error> {
        (self.rows)(recordings)
    }
}

/// What fitting a head gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HeadFit {
    /// The head.
    pub head: Arc<dyn FittedHead>,
    /// Some recordings' places, and their scores under a head that had not seen them or their groups. Without these, a
    /// model gives no probabilities.
    pub held_out: HeldOutScores,
}

/// The places of some training samples, each with its score for every class.
pub type HeldOutScores = Vec<(usize, Vec<f64>)>;

impl HeadFit {
    /// A head with no held-out scores.
    pub fn new(head: impl FittedHead + 'static) -> Self {
        Self { head: Arc::new(head), held_out: Vec::new() }
    }
}

/// Linear ridge regression of the classes on the features.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinearHead {
    is_balanced: bool,
}

impl LinearHead {
    /// The id under which it is saved.
    pub const ID: &str = "linear-head";

    /// Says whether the scores of rare classes are boosted, as far as held-out recordings allow.
    #[must_use]
    pub fn with_balanced(self, is_balanced: bool) -> Self {
        Self { is_balanced }
    }

    /// The regression that it runs.
    pub fn ridge(&self) -> LinearRidge {
        LinearRidge::new(RIDGE).with_balanced(self.is_balanced)
    }

    /// Restores what [`FittedHead::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedHead>, Error> {
        let head: Linear = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        require(head.0.iter().all(|(weights, offset)| weights.has(weights.len()) && offset.abs() < 1e9))?;
        Ok(Arc::new(head))
    }
}

impl Head for LinearHead {
    fn fit(&self, training: &HeadTraining<'_>) -> Result<HeadFit, Error> {
        if training.labels.names().len() == 1 {
            return Ok(HeadFit::new(Linear(vec![(Packed::new(&vec![0.0; training.features]), 1.0)])));
        }
        let classes = Training::new(training.labels).with_groups(training.groups).map_err(from_ridge)?;
        let rows = |recordings: &[usize]| Ok(training.of(recordings)?);
        let classes = classes.with_monitor(training.monitor);
        let fit = self.ridge().fit(&classes, training.features, &rows).map_err(from_ridge)?;
        Ok(HeadFit { head: Arc::new(Linear::new(&fit)), held_out: fit.held_out })
    }
}

impl TemplateClassifier {
    /// It with another head: a `fit` of these `classes` to its [`inputs`](Self::inputs).
    ///
    /// # Errors
    /// If the fit is of other features or classes.
    pub fn with_linear_head(&self, fit: &LinearFit, classes: &[String]) -> Result<Self, Error> {
        let own = self.classes().names();
        if fit.weights.shape() != (self.inputs.len(), classes.len()) || !own.iter().all(|one| classes.contains(one)) {
            return Err(Error::Input("the head was fitted to other features or classes".into()));
        }
        let mut new = self.clone();
        new.head = Arc::new(Linear::new(fit));
        new.scored = classes.iter().map(|class| own.contains(class).then(|| class.clone())).collect();
        Ok(new)
    }
}

/// Each class's weights and offset.
#[derive(Debug, Serialize, Deserialize)]
struct Linear(Vec<(Packed, f64)>);

impl Linear {
    fn new(fit: &LinearFit) -> Self {
        let weights = fit.weights.as_slice().chunks(fit.weights.nrows()).map(Packed::new);
        Self(weights.zip(fit.offsets.iter().copied()).collect())
    }
}

impl FittedHead for Linear {
    fn scores(&self, features: &[f32]) -> Result<Vec<f64>, Error> {
        require(self.0.iter().all(|(weights, _)| weights.len() == features.len()))?;
        let score = |(weights, offset): &(Packed, f64)| dispatch!(Level::new(), _ => offset + weights.dot(features));
        Ok(self.0.iter().map(score).collect())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((LinearHead::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}
