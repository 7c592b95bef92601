use std::{collections::BTreeMap, fmt, sync::Arc};

use dtw_lmnn_dtw::{Distance, Dtw};
use dtw_lmnn_features::{FittedMap, Lockstep, PrincipalComponents, View};
use dtw_lmnn_knn::{FittedClassifier, KernelRidge, Knn};

use crate::Error;

type Restored<T> = Result<Arc<T>, Error>;
type Restore<T> = Arc<dyn Fn(&[u8]) -> Restored<T> + Send + Sync>;
type RestoreMap = Arc<dyn Fn(&[u8], &Arc<dyn Distance>) -> Restored<dyn FittedMap> + Send + Sync>;

/// Restores the stages of a saved model from their ids and states. The default knows the built-in ones.
///
/// Giving a built-in id replaces that stage, as to run a model's DTW on another back end.
#[derive(Clone)]
pub struct Stages {
    distances: BTreeMap<String, Restore<dyn Distance>>,
    maps: BTreeMap<String, RestoreMap>,
    classifiers: BTreeMap<String, Restore<dyn FittedClassifier>>,
}

impl Default for Stages {
    fn default() -> Self {
        Self { distances: BTreeMap::new(), maps: BTreeMap::new(), classifiers: BTreeMap::new() }
            .with_distance(Dtw::ID, |state| Ok(Arc::new(Dtw::restore(state)?)))
            .with_distance(Lockstep::ID, |_| Ok(Arc::new(Lockstep::new())))
            .with_feature_map(View::ID, |state, distance| Ok(View::restore(state, distance)?))
            .with_feature_map(PrincipalComponents::ID, |state, distance| {
                Ok(PrincipalComponents::restore(state, distance)?)
            })
            .with_classifier(Knn::ID, |state| Ok(Knn::restore(state)?))
            .with_classifier(KernelRidge::ID, |state| Ok(KernelRidge::restore(state)?))
    }
}

impl Stages {
    /// Says how to restore the distance that saved this `id`.
    pub fn with_distance(
        mut self,
        id: &str,
        restore: impl Fn(&[u8]) -> Result<Arc<dyn Distance>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.distances.insert(id.into(), Arc::new(restore));
        self
    }

    /// Says how to restore the feature map that saved this `id`, given the model's distance.
    pub fn with_feature_map(
        mut self,
        id: &str,
        restore: impl Fn(&[u8], &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.maps.insert(id.into(), Arc::new(restore));
        self
    }

    /// Says how to restore the classifier that saved this `id`.
    pub fn with_classifier(
        mut self,
        id: &str,
        restore: impl Fn(&[u8]) -> Result<Arc<dyn FittedClassifier>, Error> + Send + Sync + 'static,
    ) -> Self {
        self.classifiers.insert(id.into(), Arc::new(restore));
        self
    }

    pub(super) fn distance(&self, (id, state): &(String, Vec<u8>)) -> Restored<dyn Distance> {
        find(&self.distances, "distance", id)?(state)
    }

    pub(super) fn map(&self, (id, state): &(String, Vec<u8>), distance: &Arc<dyn Distance>) -> Restored<dyn FittedMap> {
        find(&self.maps, "feature map", id)?(state, distance)
    }

    pub(super) fn classifier(&self, (id, state): &(String, Vec<u8>)) -> Restored<dyn FittedClassifier> {
        find(&self.classifiers, "classifier", id)?(state)
    }
}

fn find<'a, T>(known: &'a BTreeMap<String, T>, stage: &'static str, id: &str) -> Result<&'a T, Error> {
    known.get(id).ok_or_else(|| Error::MissingStage { stage, id: id.into() })
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.distances.keys().chain(self.maps.keys()).chain(self.classifiers.keys())).finish()
    }
}
