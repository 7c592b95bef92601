//! Fills in the defaults and builds the stages, once, before any work.

use std::{path::PathBuf, sync::Arc, time::Duration};

use dtw_lmnn_core::{Labels, Metric, Monitor, Setting, Warning, WarningKind, hint, limits::MAX_FULL_FEATURES};
use dtw_lmnn_dtw::{Coupling, Distance, Dtw};
use dtw_lmnn_features::prepare::Preparation;
use dtw_lmnn_features::{FeatureMap, Lockstep, PrincipalComponents, Transform, View};
use dtw_lmnn_knn::{BalancedRidge, Classifier, KernelRidge, Knn};
use dtw_lmnn_regularize::Regularizer;
use dtw_lmnn_solver::{Diagonal, Lagrangian, NearestTargets, Sdp, Solver, TargetChooser};

use super::builder::Observer;
use super::{Amount, ClassifierKind, Dims, DtwLmnn, Grid, Method, PairStorage, Params, Selection, SolverKind};
use crate::Error;

/// The gap at which trial fits stop. It is enough to rank neighbours.
const TRIAL_TOLERANCE: f64 = 1e-3;

/// The landmarks that [`Amount::Auto`] takes.
const AUTO_LANDMARKS: usize = 600;
/// It takes them past this many samples, where aligning all pairs would be about as much work.
const AUTO_LANDMARKS_PAST: usize = 1_000;

/// Checked settings for one kind of data. No field is left to a preset, and [`Params`] explains each.
#[derive(Clone)]
pub(crate) struct Resolved {
    /// The settings that repeat this run, as a model saves them. Training reads only the other fields.
    pub(crate) saved: Params,
    pub(crate) method: Method,
    pub(crate) preparation: Preparation,
    pub(crate) distance: Arc<dyn Distance>,
    /// The built-in views, which get their length when they are fitted.
    pub(crate) views: Vec<View>,
    pub(crate) frames: Amount,
    /// The other feature maps.
    pub(crate) feature_maps: Vec<Arc<dyn FeatureMap>>,
    pub(crate) landmarks: Amount,
    pub(crate) roots: bool,
    pub(crate) scaling: bool,
    pub(crate) targets: Arc<dyn TargetChooser>,
    pub(crate) targets_across_groups: bool,
    pub(crate) k: usize,
    pub(crate) c: f64,
    pub(crate) shrinkage: f64,
    /// `None` for the Lagrangian solver, which is built for each problem's rank.
    pub(crate) solver: Option<Arc<dyn Solver>>,
    pub(crate) diagonal_fallback: bool,
    pub(crate) rank: Option<usize>,
    pub(crate) dims: Dims,
    /// A user's own, in place of `dims`.
    pub(crate) regularizer: Option<Arc<dyn Regularizer>>,
    pub(crate) passes: usize,
    pub(crate) tuning: Option<Grid>,
    pub(crate) selection: Selection,
    pub(crate) classifier: ClassifierKind,
    pub(crate) own_classifier: Option<Arc<dyn Classifier>>,
    pub(crate) balanced: bool,
    pub(crate) calibration: bool,
    pub(crate) seed: u64,
    pub(crate) warm_start: Option<Metric>,
    /// Whether a warm start with other features is passed over, and not refused.
    pub(crate) warm_start_may_differ: bool,
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) observer: Option<Observer>,
    pub(crate) pair_storage: PairStorage,
    pub(crate) max_memory: Option<u64>,
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    pub(crate) cache: Option<PathBuf>,
}

impl DtwLmnn {
    /// The DTW that these settings resolve to for recordings, from which another back end can be built.
    ///
    /// # Errors
    /// If the band is out of range.
    pub fn dtw(&self) -> Result<Dtw, Error> {
        let (params, defaults) = (&self.params, self.params.defaults(self.params.method.unwrap_or(Method::DtwLmnn)));
        let dtw = Dtw::default().with_cost(params.cost.unwrap_or(defaults.cost));
        Ok(dtw.with_precision(params.precision.unwrap_or(defaults.precision)).with_band(params.band)?)
    }

    /// Checks the settings, and fills in the defaults for a feature table or for recordings.
    pub(crate) fn resolve(&self, is_table: bool) -> Result<Resolved, Error> {
        self.params.validate()?;
        let method = self.params.method.unwrap_or(if is_table { Method::Lmnn } else { Method::DtwLmnn });
        if method.takes_table() != is_table {
            let (found, instead) = if is_table { ("a feature table", "lmnn") } else { ("recordings", "dtw-lmnn") };
            return Err(Error::Mismatch(format!("the method {method} does not take {found}; use {instead}")));
        }
        let given = self.clone().with_method(method).without_what_it_ignores(method);
        let (dtw, defaults) = (given.dtw()?, given.params.defaults(method));
        let DtwLmnn { params: mut saved, own, warm_start, observer, .. } = given;

        let warm_start_may_differ = saved.preset.is_none() && method == Method::DtwLmnn;

        // Each default is written back, so that what a model saves does not depend on a preset.
        (saved.preset, saved.cost, saved.precision) = (None, Some(dtw.cost()), Some(dtw.precision()));
        saved.preparation = saved.preparation.with_default_posture(defaults.posture);
        let distance: Arc<dyn Distance> = match method {
            Method::EuclideanLmnn => Arc::new(Lockstep::new()),
            _ => own.distance.unwrap_or_else(|| Arc::new(dtw)),
        };
        let maps: Vec<Arc<dyn FeatureMap>> = match method {
            Method::DtwKnn => vec![Arc::new(View::new(Transform::Values, Coupling::Dependent))],
            Method::PcaDtwKnn => vec![Arc::new(PrincipalComponents::new(3))],
            Method::DtwiKnn | Method::EuclideanLmnn => vec![Arc::new(View::default())],
            _ => own.maps,
        };
        if method == Method::DtwLmnn && maps.is_empty() {
            saved.views.get_or_insert_with(|| (defaults.views)(&*distance));
        }
        // A rank asks for the one solver that takes it.
        let usual_solver = if saved.rank.is_some() { SolverKind::Lagrangian } else { defaults.solver };
        let solver = own.solver.or_else(|| match saved.solver.get_or_insert(usual_solver) {
            SolverKind::Lagrangian => None,
            SolverKind::Diagonal => Some(Arc::new(Diagonal::unlimited())),
            SolverKind::Sdp => Some(Arc::new(Sdp::default())),
        });
        if saved.rank.is_some() && solver.is_some() {
            return Err(Error::Setting("only the lagrangian solver takes a rank".into()));
        }
        Ok(Resolved {
            method,
            preparation: saved.preparation.clone(),
            distance,
            views: saved.views.clone().unwrap_or_default(),
            frames: *saved.frames.get_or_insert(defaults.frames),
            feature_maps: maps,
            landmarks: *saved.landmarks.get_or_insert(defaults.landmarks),
            roots: *saved.roots.get_or_insert(defaults.roots) && !is_table,
            scaling: *saved.scaling.get_or_insert(defaults.scaling),
            targets: own.targets.unwrap_or_else(|| Arc::new(NearestTargets)),
            targets_across_groups: *saved.targets_across_groups.get_or_insert(defaults.targets_across_groups),
            k: saved.k,
            c: saved.c,
            shrinkage: *saved.shrinkage.get_or_insert(defaults.shrinkage),
            solver,
            diagonal_fallback: *saved.diagonal_fallback.get_or_insert(defaults.diagonal_fallback),
            rank: saved.rank,
            dims: saved.effective_dims,
            regularizer: own.regularizer,
            passes: saved.passes,
            tuning: saved.tuning.clone(),
            selection: saved.selection.clone(),
            classifier: *saved.classifier.get_or_insert(defaults.classifier),
            own_classifier: own.classifier,
            balanced: *saved.balanced.get_or_insert(defaults.balanced),
            calibration: saved.calibration,
            seed: saved.seed,
            warm_start,
            warm_start_may_differ,
            tolerance: *saved.tolerance.get_or_insert(defaults.tolerance),
            max_iterations: saved.max_iterations,
            time_limit: saved.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            observer,
            pair_storage: saved.pair_storage,
            // These two belong to one machine, so they are not saved.
            max_memory: saved.max_memory.take(),
            cache: saved.cache.take(),
            saved,
        })
    }

    /// A method for comparison stays what its name says.
    fn without_what_it_ignores(mut self, method: Method) -> Self {
        if matches!(method, Method::DtwLmnn | Method::Lmnn) {
            return self;
        }
        let Self { params, own, .. } = &mut self;
        let was_set = [
            params.views.take().is_some() | !std::mem::take(&mut own.maps).is_empty(),
            params.classifier.take().is_some_and(|kind| kind != ClassifierKind::Knn) | own.classifier.take().is_some(),
            [params.frames.take(), params.landmarks.take()].iter().flatten().any(|&amount| amount != Amount::All),
            params.scaling.take() == Some(true),
            params.roots.take() == Some(true),
            params.shrinkage.take().is_some_and(|shrinkage| shrinkage > 0.0),
            std::mem::take(&mut params.selection) != Selection::All,
        ];
        if was_set.contains(&true) {
            let ignored = "views, frames, landmarks, scaling, shrinkage, classifier and selection";
            let message = format!("{method} is for comparison, and ignores {ignored}");
            self.monitor.warn(Warning::new(WarningKind::Mismatch, message));
        }
        self
    }
}

impl Resolved {
    /// The settings for trial fits inside the training data. They choose nothing of their own, and have no warm start,
    /// which may have seen their test samples.
    pub(crate) fn for_trials(&self) -> Self {
        let (tolerance, selection) = (self.tolerance.max(TRIAL_TOLERANCE), Selection::All);
        Self {
            tuning: None,
            selection,
            landmarks: Amount::All,
            warm_start: None,
            observer: None,
            tolerance,
            ..self.clone()
        }
    }

    /// The same settings with kNN as the classifier.
    pub(crate) fn with_knn(&self) -> Self {
        Self { classifier: ClassifierKind::Knn, own_classifier: None, ..self.clone() }
    }

    /// Whether the built-in kernel ridge classifies.
    pub(crate) fn uses_ridge(&self) -> bool {
        self.own_classifier.is_none() && self.classifier == ClassifierKind::KernelRidge
    }

    /// How many of so many training samples are landmarks, unless there are very many classes; `None` for all.
    pub(crate) fn landmark_count(&self, samples: usize) -> Option<usize> {
        match self.landmarks {
            Amount::Count(count) if count < samples => Some(count),
            // Any other classifier would know only the landmarks, and fixed targets index all samples.
            Amount::Auto if samples > AUTO_LANDMARKS_PAST && self.uses_ridge() && !self.targets.is_fixed() => {
                Some(AUTO_LANDMARKS)
            }
            _ => None,
        }
    }

    /// The solver for so many `features`, of which `live` are not always zero.
    pub(crate) fn solver(&self, features: usize, live: usize) -> Arc<dyn Solver> {
        match (&self.solver, self.rank) {
            (Some(solver), _) => solver.clone(),
            (None, _) if features > MAX_FULL_FEATURES => Arc::new(Diagonal::unlimited()),
            (None, Some(rank)) => Arc::new(Lagrangian::default().with_rank(rank.min(live))),
            (None, None) => Arc::new(Lagrangian::default()),
        }
    }

    /// Whether a user asked the regulariser for more than removing the null space.
    pub(crate) fn cuts_dimensions(&self) -> bool {
        self.regularizer.is_some() || self.dims != Dims::ALL
    }

    /// Whether learning on so many features builds features × features matrices. A diagonal metric needs none.
    pub(crate) fn uses_full_matrices(&self, features: usize) -> bool {
        let is_diagonal = self.solver.as_ref().is_some_and(|solver| solver.is_diagonal());
        self.method.learns() && features <= MAX_FULL_FEATURES && (!is_diagonal || self.cuts_dimensions())
    }

    /// Whether the classifier of so many samples may ask for the distances of all their pairs.
    pub(crate) fn uses_all_distances(&self, samples: usize) -> bool {
        (self.classifier != ClassifierKind::Knn || self.own_classifier.is_some()) && samples <= KernelRidge::MAX_SAMPLES
    }

    /// The classifier for so many training samples.
    pub(crate) fn classifier(&self, samples: usize, monitor: &dyn Monitor) -> Result<Arc<dyn Classifier>, Error> {
        Ok(match (&self.own_classifier, self.classifier) {
            (Some(own), _) => own.clone(),
            (None, ClassifierKind::Knn) => Arc::new(Knn::new(self.k)?),
            _ if samples > KernelRidge::MAX_SAMPLES => Arc::new(knn_in_place_of_ridge(self.k, monitor)?),
            (None, ClassifierKind::KernelRidge) if self.balanced => Arc::new(BalancedRidge::new()),
            (None, ClassifierKind::KernelRidge) => Arc::new(KernelRidge::new()),
        })
    }
}

pub(crate) fn knn_in_place_of_ridge(k: usize, monitor: &dyn Monitor) -> Result<Knn, Error> {
    let most = KernelRidge::MAX_SAMPLES;
    let message = format!("kernel ridge takes at most {most} training samples, so kNN classifies instead");
    monitor.warn(Warning::new(WarningKind::CheaperForm, message).with_hint(hint![Setting::Landmarks, " avoids that"]));
    Ok(Knn::new(k)?)
}

/// The landmarks that [`Amount::Auto`] takes. Many classes get more, so that each can have k targets.
pub(crate) fn auto_landmarks(labels: &Labels, k: usize) -> usize {
    AUTO_LANDMARKS.max(labels.names().len().saturating_mul(k.saturating_add(1)))
}
