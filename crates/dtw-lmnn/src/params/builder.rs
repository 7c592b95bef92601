use std::{fmt, ops::ControlFlow, sync::Arc, time::Duration};

use dtw_lmnn_core::{Metric, Monitor, Silent};
use dtw_lmnn_dtw::{Band, Cost, Distance, Precision};
use dtw_lmnn_features::{FeatureMap, View, prepare::Preparation};
use dtw_lmnn_knn::Classifier;
use dtw_lmnn_regularize::Regularizer;
use dtw_lmnn_solver::{Iterate, Solver, TargetChooser};

use super::{Amount, ClassifierKind, Dims, Grid, Method, PairStorage, Params, Preset, Selection, SolverKind};

pub(crate) type Observer = Arc<dyn Fn(&Iterate) -> ControlFlow<()> + Send + Sync>;

/// The settings of the whole method, from preparation to classifier. [`fit`](Self::fit) turns them into a
/// [`Model`](crate::Model).
///
/// A [`Preset`] gives the defaults, and a setter overrides it whatever the order of the calls. Settings are checked
/// when they are used.
///
/// ```
/// use dtw_lmnn::{DtwLmnn, Preset, dtw::Band};
///
/// let settings = DtwLmnn::default().with_preset(Preset::Paper).with_band(Band::Fraction(0.1)).with_rank(3);
/// assert_eq!(settings.dtw()?.band(), Band::Fraction(0.1));
/// # Ok::<(), dtw_lmnn::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct DtwLmnn {
    pub(super) params: Params,
    pub(super) own: OwnStages,
    pub(super) warm_start: Option<Metric>,
    pub(super) observer: Option<Observer>,
    pub(crate) monitor: Arc<dyn Monitor>,
}

/// The stages that a user gave in place of the built-in ones.
#[derive(Clone, Default)]
pub(super) struct OwnStages {
    pub(super) distance: Option<Arc<dyn Distance>>,
    pub(super) maps: Vec<Arc<dyn FeatureMap>>,
    pub(super) targets: Option<Arc<dyn TargetChooser>>,
    pub(super) solver: Option<Arc<dyn Solver>>,
    pub(super) regularizer: Option<Arc<dyn Regularizer>>,
    pub(super) classifier: Option<Arc<dyn Classifier>>,
}

impl Default for DtwLmnn {
    fn default() -> Self {
        Params::default().into()
    }
}

impl From<Params> for DtwLmnn {
    fn from(params: Params) -> Self {
        Self { params, own: OwnStages::default(), warm_start: None, observer: None, monitor: Arc::new(Silent) }
    }
}

impl From<DtwLmnn> for Params {
    fn from(settings: DtwLmnn) -> Self {
        settings.params
    }
}

/// What is learned.
impl DtwLmnn {
    /// The settings as plain data, as they were given.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// Sets the defaults of the other settings: [`Preset::Fast`] for recordings, [`Preset::Paper`] for tables.
    pub fn with_preset(self, preset: Preset) -> Self {
        Self { params: Params { preset: Some(preset), ..self.params }, ..self }
    }

    /// Fits another method than LMNN, for comparison.
    pub fn with_method(self, method: Method) -> Self {
        Self { params: Params { method: Some(method), ..self.params }, ..self }
    }

    /// Sets how recordings are made comparable.
    pub fn with_preparation(self, preparation: Preparation) -> Self {
        Self { params: Params { preparation, ..self.params }, ..self }
    }

    /// Sets DTW's cost.
    pub fn with_cost(self, cost: Cost) -> Self {
        Self { params: Params { cost: Some(cost), ..self.params }, ..self }
    }

    /// Sets how far DTW may warp; without limit by default.
    pub fn with_band(self, band: Band) -> Self {
        Self { params: Params { band, ..self.params }, ..self }
    }

    /// Sets the precision of DTW. Everything else is in f64.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { params: Params { precision: Some(precision), ..self.params }, ..self }
    }

    /// Sets the built-in feature maps, in place of the preset's. [`with_frames`](Self::with_frames) sets their length.
    pub fn with_views(self, views: impl Into<Vec<View>>) -> Self {
        Self { params: Params { views: Some(views.into()), ..self.params }, ..self }
    }

    /// Sets the length to which the built-in views bring each series before they align. The model keeps whole
    /// recordings, and bands and warping paths stay in their own frames.
    pub fn with_frames(self, frames: impl Into<Amount>) -> Self {
        Self { params: Params { frames: Some(frames.into()), ..self.params }, ..self }
    }

    /// Learns the metric on so many of the samples, and compares queries with those alone. Kernel ridge still learns
    /// from all. [`Amount::Auto`] takes 600 of more than 1,000 samples, if kernel ridge classifies,
    /// or k + 1 for each class if that is more.
    pub fn with_landmarks(self, landmarks: impl Into<Amount>) -> Self {
        Self { params: Params { landmarks: Some(landmarks.into()), ..self.params }, ..self }
    }

    /// Says whether each sample's targets come from other groups, when there are groups. A subject's own repeats teach
    /// little about new subjects.
    pub fn with_targets_across_groups(self, across: bool) -> Self {
        Self { params: Params { targets_across_groups: Some(across), ..self.params }, ..self }
    }

    /// Says whether kernel ridge is made fair to rare classes. On landmarks it always is.
    pub fn with_balanced(self, balanced: bool) -> Self {
        Self { params: Params { balanced: Some(balanced), ..self.params }, ..self }
    }

    /// Sets the number of targets of each sample, and of kNN's votes; 3 by default.
    pub fn with_k(self, k: usize) -> Self {
        Self { params: Params { k, ..self.params }, ..self }
    }

    /// Sets the weight of margin violations against the pull of targets; 1 by default.
    pub fn with_c(self, c: f64) -> Self {
        Self { params: Params { c, ..self.params }, ..self }
    }

    /// Picks one of the built-in solvers.
    pub fn with_solver_kind(self, solver: SolverKind) -> Self {
        Self { params: Params { solver: Some(solver), ..self.params }, ..self }
    }

    /// Limits L to this many rows. That problem is not convex, so it has no certificate.
    pub fn with_rank(self, rank: usize) -> Self {
        Self { params: Params { rank: Some(rank), ..self.params }, ..self }
    }

    /// Says whether the features of recordings are the square roots of their distances. The metric then adds up
    /// distances and not their squares, so that one odd channel cannot decide alone.
    pub fn with_roots(self, roots: bool) -> Self {
        Self { params: Params { roots: Some(roots), ..self.params }, ..self }
    }

    /// Says whether each feature is scaled to a root mean square of 1 over the training pairs.
    pub fn with_scaling(self, scaling: bool) -> Self {
        Self { params: Params { scaling: Some(scaling), ..self.params }, ..self }
    }

    /// Pulls M toward a multiple of the identity, with λ of `shrinkage` × target pairs / features. It is meant for
    /// scaled features.
    pub fn with_shrinkage(self, shrinkage: f64) -> Self {
        Self { params: Params { shrinkage: Some(shrinkage), ..self.params }, ..self }
    }

    /// Picks one of the built-in classifiers.
    pub fn with_classifier_kind(self, classifier: ClassifierKind) -> Self {
        Self { params: Params { classifier: Some(classifier), ..self.params }, ..self }
    }

    /// Says whether kernel ridge classifies, in place of kNN. Past 3,000 training samples it needs landmarks,
    /// or kNN takes over.
    pub fn with_kernel_ridge(self, kernel_ridge: bool) -> Self {
        self.with_classifier_kind(if kernel_ridge { ClassifierKind::KernelRidge } else { ClassifierKind::Knn })
    }

    /// Sets how many dimensions the regulariser keeps; all outside the null space by default.
    pub fn with_effective_dims(self, dims: impl Into<Dims>) -> Self {
        Self { params: Params { effective_dims: dims.into(), ..self.params }, ..self }
    }

    /// Solves up to this many times, choosing the targets again under the last metric; once by default.
    pub fn with_passes(self, passes: usize) -> Self {
        Self { params: Params { passes, ..self.params }, ..self }
    }

    /// Chooses k and c by an inner cross-validation of the training data. Ties go to those nearest the set k and c.
    pub fn with_tuning(self, grid: Grid) -> Self {
        Self { params: Params { tuning: Some(grid), ..self.params }, ..self }
    }

    /// Keeps only some channels, and learns again on those.
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { params: Params { selection, ..self.params }, ..self }
    }

    /// Says whether [`fit`](Self::fit) also calibrates [rejection](crate::Model::with_rejection), which takes up to five
    /// more solves. It does by default.
    pub fn with_calibration(self, calibration: bool) -> Self {
        Self { params: Params { calibration, ..self.params }, ..self }
    }

    /// Seeds the inner cross-validations; 0 by default.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { params: Params { seed, ..self.params }, ..self }
    }
}

/// Replacing a stage.
impl DtwLmnn {
    /// Aligns with this in place of the built-in DTW, whose cost, band and precision are then unused.
    /// The preset's views that it does not support are left out.
    pub fn with_distance(self, distance: impl Distance + 'static) -> Self {
        Self { own: OwnStages { distance: Some(Arc::new(distance)), ..self.own }, ..self }
    }

    /// Adds a feature map. Once there is one, the preset's views are not used.
    pub fn with_feature_map(mut self, map: impl FeatureMap + 'static) -> Self {
        self.own.maps.push(Arc::new(map));
        self
    }

    /// Chooses targets with this, in place of each sample's nearest of its class.
    ///
    /// Fixed [`Targets`](crate::solver::Targets) index the whole training set, so they rule out cross-validation, and
    /// with it tuning and calibration.
    pub fn with_targets(self, targets: impl TargetChooser + 'static) -> Self {
        Self { own: OwnStages { targets: Some(Arc::new(targets)), ..self.own }, ..self }
    }

    /// Solves with this. It sees only the features that are not zero on every training pair.
    pub fn with_solver(self, solver: impl Solver + 'static) -> Self {
        Self { own: OwnStages { solver: Some(Arc::new(solver)), ..self.own }, ..self }
    }

    /// Regularises with this, in place of the rule for effective dimensions.
    pub fn with_regularizer(self, regularizer: impl Regularizer + 'static) -> Self {
        Self { own: OwnStages { regularizer: Some(Arc::new(regularizer)), ..self.own }, ..self }
    }

    /// Classifies with this.
    pub fn with_classifier(self, classifier: impl Classifier + 'static) -> Self {
        Self { own: OwnStages { classifier: Some(Arc::new(classifier)), ..self.own }, ..self }
    }
}

/// How the work is done.
impl DtwLmnn {
    /// Starts the solver from an earlier [`Model::metric`](crate::Model::metric) with the same features.
    /// Cross-validation ignores it, since it may have seen the test samples. So does the default preset, with a
    /// warning, if the features differ: the metric may come from a release with another default.
    pub fn with_warm_start(self, metric: Metric) -> Self {
        Self { warm_start: Some(metric), ..self }
    }

    /// Sets the relative gap at which the solver stops; 1e-5 by default.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { params: Params { tolerance: Some(tolerance), ..self.params }, ..self }
    }

    /// Stops each solve after this many iterations, with its best metric so far.
    pub fn with_max_iterations(self, iterations: usize) -> Self {
        Self { params: Params { max_iterations: Some(iterations), ..self.params }, ..self }
    }

    /// Stops each solve after this long, with its best metric so far. Results then depend on the machine.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { params: Params { time_limit: Some(limit.as_secs_f64()), ..self.params }, ..self }
    }

    /// Shows `observer` the objective and the gap as the solver goes, except in inner cross-validations.
    /// `Break` cancels the job.
    pub fn with_observer(self, observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Sets who hears of progress and warnings, and may cancel. A fitted model keeps it.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }

    /// Says which pair features to hold.
    pub fn with_pair_storage(self, storage: PairStorage) -> Self {
        Self { params: Params { pair_storage: storage, ..self.params }, ..self }
    }

    /// Refuses jobs that would need more bytes than this, in place of the memory available.
    pub fn with_max_memory(self, bytes: u64) -> Self {
        Self { params: Params { max_memory: Some(bytes), ..self.params }, ..self }
    }

    /// Keeps the alignments of training pairs in this folder, so that an interrupted or repeated run does not redo them.
    #[cfg(feature = "io")]
    pub fn with_cache(self, folder: impl Into<std::path::PathBuf>) -> Self {
        Self { params: Params { cache: Some(folder.into()), ..self.params }, ..self }
    }
}

impl fmt::Debug for DtwLmnn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DtwLmnn").field("params", &self.params).finish_non_exhaustive()
    }
}
