use std::{fmt, ops::ControlFlow, sync::Arc};

use dtw_lmnn_core::{Metric, Monitor, Silent};
use dtw_lmnn_dtw::Distance;
use dtw_lmnn_features::FeatureMap;
use dtw_lmnn_knn::Classifier;
use dtw_lmnn_regularize::Regularizer;
use dtw_lmnn_solver::{Iterate, Solver, TargetChooser};
use dtw_lmnn_templates::{ClassSizes, Head, Summary, TemplateMaker};

use super::{Method, Params, Preset};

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
#[must_use]
pub struct DtwLmnn {
    pub(super) params: Params,
    pub(super) own: Own,
    pub(crate) monitor: Arc<dyn Monitor>,
}

/// What a user gave that is not plain data: stages in place of the built-in ones, and what steers the solver.
#[derive(Clone, Default)]
pub(crate) struct Own {
    pub(super) distance: Option<Arc<dyn Distance>>,
    pub(super) maps: Vec<Arc<dyn FeatureMap>>,
    pub(super) targets: Option<Arc<dyn TargetChooser>>,
    pub(super) solver: Option<Arc<dyn Solver>>,
    pub(crate) regularizer: Option<Arc<dyn Regularizer>>,
    pub(super) classifier: Option<Arc<dyn Classifier>>,
    pub(super) template_maker: Option<Arc<dyn TemplateMaker>>,
    pub(super) summaries: Vec<Arc<dyn Summary>>,
    pub(super) drops_built_in_summaries: bool,
    pub(super) head: Option<Arc<dyn Head>>,
    /// Whether the groups only pair each recording with its mirror image.
    pub(crate) groups_are_pairs: bool,
    /// Empty unless the training set is a sample.
    pub(crate) class_sizes: ClassSizes,
    pub(crate) warm_start: Option<Metric>,
    pub(crate) observer: Option<Observer>,
}

impl Default for DtwLmnn {
    fn default() -> Self {
        Params::default().into()
    }
}

impl From<Params> for DtwLmnn {
    fn from(params: Params) -> Self {
        Self { params, own: Own::default(), monitor: Arc::new(Silent) }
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
}

/// Replacing a stage.
impl DtwLmnn {
    /// Aligns with this in place of the built-in DTW, whose cost, band and precision are then unused.
    /// The preset's views that it does not support are left out.
    pub fn with_distance(self, distance: impl Distance + 'static) -> Self {
        Self { own: Own { distance: Some(Arc::new(distance)), ..self.own }, ..self }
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
        Self { own: Own { targets: Some(Arc::new(targets)), ..self.own }, ..self }
    }

    /// Solves with this. It sees only the features that are not zero on every training pair.
    pub fn with_solver(self, solver: impl Solver + 'static) -> Self {
        Self { own: Own { solver: Some(Arc::new(solver)), ..self.own }, ..self }
    }

    /// Regularises with this, in place of the rule for effective dimensions.
    pub fn with_regularizer(self, regularizer: impl Regularizer + 'static) -> Self {
        Self { own: Own { regularizer: Some(Arc::new(regularizer)), ..self.own }, ..self }
    }

    /// Makes each class's templates with this.
    pub fn with_template_maker(self, maker: impl TemplateMaker + 'static) -> Self {
        Self { own: Own { template_maker: Some(Arc::new(maker)), ..self.own }, ..self }
    }

    /// Adds a summary for the head of the templates, beside the built-in ones.
    pub fn with_summary(mut self, summary: impl Summary + 'static) -> Self {
        self.own.summaries.push(Arc::new(summary));
        self
    }

    /// Leaves the head only the costs, and the summaries that [`with_summary`](Self::with_summary) adds.
    pub fn without_built_in_summaries(self) -> Self {
        Self { own: Own { drops_built_in_summaries: true, ..self.own }, ..self }
    }

    /// Scores the classes with this, from the costs against templates and the summaries.
    pub fn with_head(self, head: impl Head + 'static) -> Self {
        Self { own: Own { head: Some(Arc::new(head)), ..self.own }, ..self }
    }

    /// Classifies with this, by the distances to all training samples, and not by templates.
    pub fn with_classifier(self, classifier: impl Classifier + 'static) -> Self {
        Self { own: Own { classifier: Some(Arc::new(classifier)), ..self.own }, ..self }
    }
}

/// Steering and watching the work.
impl DtwLmnn {
    /// Starts the solver from an earlier [`Model::metric`](crate::Model::metric) with the same features.
    /// Cross-validation ignores it, since it may have seen the test samples.
    pub fn with_warm_start(self, metric: Metric) -> Self {
        Self { own: Own { warm_start: Some(metric), ..self.own }, ..self }
    }

    /// Shows `observer` the objective and the gap as the solver goes, except in inner cross-validations.
    /// `Break` cancels the job.
    pub fn with_observer(self, observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { own: Own { observer: Some(Arc::new(observer)), ..self.own }, ..self }
    }

    /// Sets who hears of progress and warnings, and may cancel. A fitted model keeps it.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }
}

impl fmt::Debug for DtwLmnn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DtwLmnn").field("params", &self.params).finish_non_exhaustive()
    }
}
