use std::{collections::BTreeMap, fmt, sync::Arc};

use dtw_lmnn_dtw::{Distance, Dtw};
use dtw_lmnn_features::{FittedMap, Lockstep, PrincipalComponents, View};
use dtw_lmnn_knn::{FittedClassifier, Knn};
use dtw_lmnn_ridge::FittedRidge;
use dtw_lmnn_templates::{Convolutions, FittedHead, FittedSummary, LinearHead, Statistics, Views};

use super::body::SavedStage;
use crate::Error;

type Restored<T> = Result<Arc<T>, Error>;
type Restore<T> = Arc<dyn Fn(&[u8]) -> Restored<T> + Send + Sync>;
type RestoreMap = Arc<dyn Fn(&[u8], &Arc<dyn Distance>) -> Restored<dyn FittedMap> + Send + Sync>;

/// Restores the stages of a saved model from their ids and states. The default knows the built-in ones.
///
/// Giving a built-in id replaces that stage, as to run a model's DTW on another back end.
#[derive(Clone)]
#[must_use]
pub struct Stages {
    /// The state version that the next `with_*` calls are for.
    version: u32,
    distances: BTreeMap<(String, u32), Restore<dyn Distance>>,
    maps: BTreeMap<(String, u32), RestoreMap>,
    classifiers: BTreeMap<(String, u32), Restore<dyn FittedClassifier>>,
    summaries: BTreeMap<(String, u32), Restore<dyn FittedSummary>>,
    heads: BTreeMap<(String, u32), Restore<dyn FittedHead>>,
}

impl Default for Stages {
    fn default() -> Self {
        let (distances, maps, classifiers, summaries, heads) = Default::default();
        let for_templates = Self { version: 1, distances, maps, classifiers, summaries, heads }
            .with_distance(Dtw::ID, |state| Ok(Arc::new(Dtw::restore(state)?)))
            .with_summary(Statistics::ID, |state| Ok(Statistics::restore(state)?))
            .with_summary(Convolutions::ID, |state| Ok(Convolutions::restore(state)?))
            .with_head(LinearHead::ID, |state| Ok(LinearHead::restore(state)?));
        if !cfg!(feature = "every-model") {
            return for_templates;
        }
        let with_view = |stages: Self, id| {
            stages.with_feature_map(id, move |state, distance| Ok(View::restore(id, state, distance)?))
        };
        let with_ridge =
            |stages: Self, id| stages.with_classifier(id, move |state| Ok(FittedRidge::restore(id, state)?));
        (View::IDS.into_iter().fold(FittedRidge::IDS.into_iter().fold(for_templates, with_ridge), with_view))
            .with_distance(Lockstep::ID, |_| Ok(Arc::new(Lockstep::new())))
            .with_feature_map(PrincipalComponents::ID, |state, distance| {
                Ok(PrincipalComponents::restore(state, distance)?)
            })
            .with_classifier(Knn::ID, |state| Ok(Knn::restore(state)?))
    }
}

impl Stages {
    /// Makes the `with_*` calls in `add` restore states of this version, as a stage's `state_version` gave it.
    /// Other calls are for version 1.
    pub fn with_state_version(self, version: u32, add: impl FnOnce(Self) -> Self) -> Self {
        Self { version: self.version, ..add(Self { version, ..self }) }
    }

    /// Says how to restore the distance that saved this `id`.
    pub fn with_distance(
        mut self,
        id: &str,
        restore: impl Fn(&[u8]) -> Result<Arc<dyn Distance>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.distances.insert((id.into(), self.version), Arc::new(restore));
        self
    }

    /// Says how to restore the feature map that saved this `id`, given the model's distance.
    pub fn with_feature_map(
        mut self,
        id: &str,
        restore: impl Fn(&[u8], &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.maps.insert((id.into(), self.version), Arc::new(restore));
        self
    }

    /// Says how to restore the classifier that saved this `id`.
    pub fn with_classifier(
        mut self,
        id: &str,
        restore: impl Fn(&[u8]) -> Result<Arc<dyn FittedClassifier>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.classifiers.insert((id.into(), self.version), Arc::new(restore));
        self
    }

    /// Says how to restore the summary that saved this `id`.
    pub fn with_summary(
        mut self,
        id: &str,
        restore: impl Fn(&[u8]) -> Result<Arc<dyn FittedSummary>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.summaries.insert((id.into(), self.version), Arc::new(restore));
        self
    }

    /// Says how to restore the head that saved this `id`.
    pub fn with_head(
        mut self,
        id: &str,
        restore: impl Fn(&[u8]) -> Result<Arc<dyn FittedHead>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.heads.insert((id.into(), self.version), Arc::new(restore));
        self
    }

    pub(super) fn summary(&self, saved: &SavedStage) -> Restored<dyn FittedSummary> {
        find(&self.summaries, "summary", saved)?(&saved.state)
    }

    pub(super) fn head(&self, saved: &SavedStage) -> Restored<dyn FittedHead> {
        find(&self.heads, "head", saved)?(&saved.state)
    }

    pub(super) fn views(&self, saved: &SavedStage, distance: &Arc<dyn Distance>) -> Result<Views, Error> {
        find(&BTreeMap::from([((Views::ID.into(), 1), ())]), "feature map", saved)?;
        Ok(Views::restore(&saved.state, distance)?)
    }

    pub(super) fn distance(&self, saved: &SavedStage) -> Restored<dyn Distance> {
        find(&self.distances, "distance", saved)?(&saved.state)
    }

    pub(super) fn map(&self, saved: &SavedStage, distance: &Arc<dyn Distance>) -> Restored<dyn FittedMap> {
        find(&self.maps, "feature map", saved)?(&saved.state, distance)
    }

    pub(super) fn classifier(&self, saved: &SavedStage) -> Restored<dyn FittedClassifier> {
        find(&self.classifiers, "classifier", saved)?(&saved.state)
    }
}

fn find<'a, T>(known: &'a BTreeMap<(String, u32), T>, stage: &'static str, saved: &SavedStage) -> Result<&'a T, Error> {
    let id = saved.id.clone();
    match known.get(&(id.clone(), saved.version)) {
        Some(restore) => Ok(restore),
        None if known.keys().any(|(known, _)| *known == id) => {
            Err(Error::StageVersion { stage, id, found: saved.version })
        }
        None => Err(Error::MissingStage { stage, id }),
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set()
            .entries(
                self.distances
                    .keys()
                    .chain(self.maps.keys())
                    .chain(self.classifiers.keys())
                    .chain(self.summaries.keys())
                    .chain(self.heads.keys()),
            )
            .finish()
    }
}
