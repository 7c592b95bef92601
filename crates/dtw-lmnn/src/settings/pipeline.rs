use std::{fmt, ops::ControlFlow, sync::Arc, time::Duration};

use dtw_lmnn_core::{Metric, Monitor, Silent};
use dtw_lmnn_dtw::{Band, Cost, Distance, Precision};
use dtw_lmnn_features::{FeatureMap, prepare::Preparation};
use dtw_lmnn_knn::Classifier;
use dtw_lmnn_regularize::{EffectiveDims, Regularizer};
use dtw_lmnn_solver::{Iterate, NearestTargets, Solver, TargetChooser};

use super::{Dims, Grid, Method, PairStorage, Preset, Selection};

type Observer = Arc<dyn Fn(&Iterate) -> ControlFlow<()> + Send + Sync>;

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
pub struct DtwLmnn {
    pub(crate) preset: Option<Preset>,
    pub(crate) method: Option<Method>,
    pub(crate) preparation: Preparation,
    pub(crate) cost: Option<Cost>,
    pub(crate) band: Band,
    pub(crate) precision: Option<Precision>,
    pub(crate) k: usize,
    pub(crate) c: f64,
    pub(crate) rank: Option<usize>,
    pub(crate) roots: Option<bool>,
    pub(crate) scaling: Option<bool>,
    pub(crate) shrinkage: Option<f64>,
    pub(crate) kernel_ridge: Option<bool>,
    pub(crate) dims: Dims,
    pub(crate) passes: usize,
    pub(crate) grid: Option<Grid>,
    pub(crate) selection: Selection,
    pub(crate) calibration: bool,
    pub(crate) seed: u64,

    pub(crate) distance: Option<Arc<dyn Distance>>,
    pub(crate) maps: Option<Vec<Arc<dyn FeatureMap>>>,
    pub(crate) targets: Arc<dyn TargetChooser>,
    pub(crate) solver: Option<Arc<dyn Solver>>,
    pub(crate) regularizer: Option<Arc<dyn Regularizer>>,
    pub(crate) classifier: Option<Arc<dyn Classifier>>,

    pub(crate) warm_start: Option<Metric>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) observer: Option<Observer>,
    pub(crate) monitor: Arc<dyn Monitor>,
    pub(crate) storage: PairStorage,
    pub(crate) max_memory: Option<u64>,
    #[cfg(feature = "io")]
    pub(crate) cache: Option<std::path::PathBuf>,
}

impl Default for DtwLmnn {
    fn default() -> Self {
        Self {
            preset: None,
            method: None,
            preparation: Preparation::default(),
            cost: None,
            band: Band::None,
            precision: None,
            k: 3,
            c: 1.0,
            rank: None,
            roots: None,
            scaling: None,
            shrinkage: None,
            kernel_ridge: None,
            dims: Dims::Rule(EffectiveDims::All),
            passes: 1,
            grid: None,
            selection: Selection::All,
            calibration: true,
            seed: 0,
            distance: None,
            maps: None,
            targets: Arc::new(NearestTargets),
            solver: None,
            regularizer: None,
            classifier: None,
            warm_start: None,
            tolerance: None,
            max_iterations: None,
            time_limit: None,
            observer: None,
            monitor: Arc::new(Silent),
            storage: PairStorage::Auto,
            max_memory: None,
            #[cfg(feature = "io")]
            cache: None,
        }
    }
}

/// What is learned.
impl DtwLmnn {
    /// Sets the defaults of the other settings: [`Preset::Accurate`] for recordings, [`Preset::Paper`] for tables.
    pub fn with_preset(self, preset: Preset) -> Self {
        Self { preset: Some(preset), ..self }
    }

    /// Fits another method than LMNN, for comparison.
    pub fn with_method(self, method: Method) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Sets how recordings are made comparable.
    pub fn with_preparation(self, preparation: Preparation) -> Self {
        Self { preparation, ..self }
    }

    /// Sets DTW's cost.
    pub fn with_cost(self, cost: Cost) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// Sets how far DTW may warp; without limit by default.
    pub fn with_band(self, band: Band) -> Self {
        Self { band, ..self }
    }

    /// Sets the precision of DTW. Everything else is in f64.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Sets the number of targets of each sample, and of kNN's votes; 3 by default.
    pub fn with_k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Sets the weight of margin violations against the pull of targets; 1 by default.
    pub fn with_c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Limits L to this many rows. That problem is not convex, so it has no certificate.
    pub fn with_rank(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// Says whether the features of recordings are the square roots of their distances. The metric then adds up
    /// distances and not their squares, so that one odd channel cannot decide alone.
    pub fn with_roots(self, roots: bool) -> Self {
        Self { roots: Some(roots), ..self }
    }

    /// Says whether each feature is scaled to a root mean square of 1 over the training pairs.
    pub fn with_scaling(self, scaling: bool) -> Self {
        Self { scaling: Some(scaling), ..self }
    }

    /// Pulls M toward a multiple of the identity, with λ of `shrinkage` × target pairs / features. It is meant for
    /// scaled features.
    pub fn with_shrinkage(self, shrinkage: f64) -> Self {
        Self { shrinkage: Some(shrinkage), ..self }
    }

    /// Says whether kernel ridge classifies, in place of kNN. Past 3,000 training samples, kNN does.
    pub fn with_kernel_ridge(self, kernel_ridge: bool) -> Self {
        Self { kernel_ridge: Some(kernel_ridge), ..self }
    }

    /// Sets how many dimensions the regulariser keeps; all outside the null space by default.
    pub fn with_effective_dims(self, dims: impl Into<Dims>) -> Self {
        Self { dims: dims.into(), ..self }
    }

    /// Solves up to this many times, choosing the targets again under the last metric; once by default.
    pub fn with_passes(self, passes: usize) -> Self {
        Self { passes, ..self }
    }

    /// Chooses k and c by an inner cross-validation of the training data. Ties go to those nearest the set k and c.
    pub fn with_tuning(self, grid: Grid) -> Self {
        Self { grid: Some(grid), ..self }
    }

    /// Keeps only some channels, and learns again on those.
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Says whether [`fit`](Self::fit) also calibrates [rejection](crate::Model::with_rejection), which takes up to five
    /// more solves. It does by default.
    pub fn with_calibration(self, calibration: bool) -> Self {
        Self { calibration, ..self }
    }

    /// Seeds the inner cross-validations; 0 by default.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// Replacing a stage.
impl DtwLmnn {
    /// Aligns with this in place of the built-in DTW, whose cost, band and precision are then unused.
    /// The preset's views that it does not support are left out.
    pub fn with_distance(self, distance: impl Distance + 'static) -> Self {
        Self { distance: Some(Arc::new(distance)), ..self }
    }

    /// Adds a feature map. Once there is one, the preset's views are not used.
    pub fn with_feature_map(mut self, map: impl FeatureMap + 'static) -> Self {
        self.maps.get_or_insert_default().push(Arc::new(map));
        self
    }

    /// Chooses targets with this, in place of each sample's nearest of its class.
    ///
    /// Fixed [`Targets`](crate::solver::Targets) index the whole training set, so they rule out cross-validation, and
    /// with it tuning and calibration.
    pub fn with_targets(self, targets: impl TargetChooser + 'static) -> Self {
        Self { targets: Arc::new(targets), ..self }
    }

    /// Solves with this. It sees only the features that are not zero on every training pair.
    pub fn with_solver(self, solver: impl Solver + 'static) -> Self {
        Self { solver: Some(Arc::new(solver)), ..self }
    }

    /// Regularises with this, in place of the rule for effective dimensions.
    pub fn with_regularizer(self, regularizer: impl Regularizer + 'static) -> Self {
        Self { regularizer: Some(Arc::new(regularizer)), ..self }
    }

    /// Classifies with this.
    pub fn with_classifier(self, classifier: impl Classifier + 'static) -> Self {
        Self { classifier: Some(Arc::new(classifier)), ..self }
    }
}

/// How the work is done.
impl DtwLmnn {
    /// Starts the solver from an earlier [`Model::metric`](crate::Model::metric) with the same features.
    /// Cross-validation ignores it, since it may have seen the test samples.
    pub fn with_warm_start(self, metric: Metric) -> Self {
        Self { warm_start: Some(metric), ..self }
    }

    /// Sets the relative gap at which the solver stops; 1e-5 by default.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Stops each solve after this many iterations, with its best metric so far.
    pub fn with_max_iterations(self, iterations: usize) -> Self {
        Self { max_iterations: Some(iterations), ..self }
    }

    /// Stops each solve after this long, with its best metric so far. Results then depend on the machine.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Shows `observer` the objective and the gap as the solver goes, except in inner cross-validations.
    /// `Break` cancels the job.
    pub fn with_observer(self, observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Sets who hears of progress and warnings, and may cancel.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }

    /// Says which pair features to hold.
    pub fn with_pair_storage(self, storage: PairStorage) -> Self {
        Self { storage, ..self }
    }

    /// Refuses jobs that would need more bytes than this, in place of the memory available.
    pub fn with_max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Keeps the alignments of training pairs in this folder, so that an interrupted or repeated run does not redo them.
    #[cfg(feature = "io")]
    pub fn with_cache(self, folder: impl Into<std::path::PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }
}

impl fmt::Debug for DtwLmnn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("DtwLmnn");
        out.field("preset", &self.preset).field("method", &self.method).field("k", &self.k).field("c", &self.c);
        out.finish_non_exhaustive()
    }
}
