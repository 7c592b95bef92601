//! Resolves the settings, once, before any work, and builds the stages that they name. `table.rs` lists the fields.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Setting, Warning, WarningKind, hint, limits::MAX_FULL_FEATURES};
use dtw_lmnn_dtw::{Coupling, Distance, Dtw};
use dtw_lmnn_features::{FeatureMap, Lockstep, PrincipalComponents, Transform, View};
use dtw_lmnn_knn::{Classifier, Knn};
use dtw_lmnn_ridge::KernelRidge;
use dtw_lmnn_solver::{Diagonal, Lagrangian, NearestTargets, Sdp, Solver, TargetChooser};
use dtw_lmnn_templates::{ClassSizes, LinearHead, TemplateStages};

use super::builder::Own;
use super::{Amount, ClassifierKind, Dims, DtwLmnn, Method, Preset, Resolved, Selection, SolverKind};
use crate::Error;

/// The gap at which trial fits stop. It is enough to rank neighbours.
const TRIAL_TOLERANCE: f64 = 1e-3;

/// The landmarks that [`Amount::Auto`] takes.
const AUTO_LANDMARKS: usize = 600;
/// It takes them past this many samples, where aligning all pairs would be about as much work.
const AUTO_LANDMARKS_PAST: usize = 1_000;

impl DtwLmnn {
    /// The DTW that these settings resolve to for recordings, from which another back end can be built.
    ///
    /// # Errors
    /// If the band is out of range.
    pub fn dtw(&self) -> Result<Dtw, Error> {
        self.params.clone().filled(self.params.method.unwrap_or(Method::DtwLmnn), self.own.clone()).dtw()
    }

    /// Checks the settings, and fills in the defaults for a feature table or for recordings.
    pub(crate) fn resolve(&self, is_table: bool) -> Result<Resolved, Error> {
        self.params.check()?;
        let method = self.params.method.unwrap_or(if is_table { Method::Lmnn } else { Method::DtwLmnn });
        if method.takes_table() != is_table {
            let (found, instead) = if is_table { ("a feature table", "lmnn") } else { ("recordings", "dtw-lmnn") };
            return Err(Error::Mismatch(format!("the method {method} does not take {found}; use {instead}")));
        }
        let Self { mut params, own, .. } = self.clone().without_what_it_ignores(method);
        let (preset, asked_solver) = (params.preset_for(method), params.solver);
        params.preparation = params.preparation.with_default_posture(preset.posture());
        // A rank asks for the one solver that takes it.
        params.solver = asked_solver.or(params.rank.map(|_| SolverKind::Lagrangian));

        let compares_recordings = is_table
            || params.views.is_some()
            || matches!(params.landmarks, Some(Amount::Count(_)))
            || !own.maps.is_empty()
            || own.classifier.is_some()
            || own.targets.as_ref().is_some_and(|targets| targets.is_fixed());
        if compares_recordings && params.classifier == Some(ClassifierKind::Templates) {
            let cause =
                "templates take no feature table, and no views, landmarks, fixed targets or other classifier; use ";
            return Err(Error::setting(hint![cause, Setting::Classifier.to("kernel-ridge")]));
        }
        params.classifier = params
            .classifier
            .or((compares_recordings && preset == Preset::Fast).then_some(ClassifierKind::KernelRidge));

        let mut resolved = params.filled(method, own);
        let Own { template_maker, summaries, head, .. } = &resolved.own;
        let has_stages = template_maker.is_some() || head.is_some() || !summaries.is_empty();
        if !resolved.uses_templates() && (resolved.either_side || has_stages) {
            let what =
                if has_stages { hint!["a template maker, a summary or a head"] } else { hint![Setting::EitherSide] };
            let cause = ", which another preset, or a feature map or classifier of your own, rules out";
            return Err(Error::setting(hint![what, " needs ", Setting::Classifier.to("templates"), cause]));
        }
        if resolved.uses_templates() && resolved.cache.is_some() {
            self.monitor.warn(Warning::new(WarningKind::Cache, "templates align few pairs, so the cache is not used"));
        }
        let distance = resolved.distance()?;
        if resolved.rank.is_some() && !resolved.uses_lagrangian() {
            return Err(Error::setting("only the lagrangian solver takes a rank"));
        }
        if method == Method::DtwLmnn && resolved.own.maps.is_empty() && !resolved.uses_templates() {
            resolved.saved.views = Some(resolved.views.get_or_insert_with(|| preset.views(&*distance)).clone());
        }
        if resolved.own.solver.is_some() {
            resolved.saved.solver = asked_solver;
        }
        resolved.roots &= !is_table;
        // These two belong to one machine.
        (resolved.saved.max_memory, resolved.saved.cache) = (None, None);
        Ok(resolved)
    }

    /// The settings for a sample of a training set with these classes.
    pub(crate) fn for_sample_of(mut self, class_sizes: ClassSizes) -> Self {
        self.own.class_sizes = class_sizes;
        self
    }

    /// A method for comparison stays what its name says.
    fn without_what_it_ignores(mut self, method: Method) -> Self {
        if matches!(method, Method::DtwLmnn | Method::Lmnn) {
            return self;
        }
        let Self { params, own, .. } = &mut self;
        (params.either_side, own.template_maker, own.summaries, own.head) = Default::default();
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
            let ignored = "views, frames, landmarks, roots, scaling, shrinkage, classifier and selection";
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
        let tolerance = self.tolerance.max(TRIAL_TOLERANCE);
        let mut trial =
            Self { tuning: None, selection: Selection::All, landmarks: Amount::All, tolerance, ..self.unobserved() };
        trial.own.warm_start = None;
        trial
    }

    /// The same settings for a fit that the observer is not shown.
    pub(crate) fn unobserved(&self) -> Self {
        Self { own: Own { observer: None, ..self.own.clone() }, ..self.clone() }
    }

    /// The settings for a training set that has been given its mirror images.
    pub(crate) fn after_mirroring(&self, had_groups: bool) -> Self {
        Self { either_side: false, own: Own { groups_are_pairs: !had_groups, ..self.own.clone() }, ..self.clone() }
    }

    /// The same settings with kNN as the classifier.
    pub(crate) fn with_knn(&self) -> Self {
        Self { classifier: ClassifierKind::Knn, own: Own { classifier: None, ..self.own.clone() }, ..self.clone() }
    }

    fn dtw(&self) -> Result<Dtw, Error> {
        Ok(Dtw::default().with_cost(self.cost).with_precision(self.precision).with_band(self.band)?)
    }

    pub(crate) fn distance(&self) -> Result<Arc<dyn Distance>, Error> {
        let dtw = self.dtw()?;
        Ok(match self.method {
            Method::EuclideanLmnn => Arc::new(Lockstep::new()),
            _ => self.own.distance.clone().unwrap_or_else(|| Arc::new(dtw)),
        })
    }

    /// The feature maps other than `views`, which get their length when they are fitted.
    pub(crate) fn feature_maps(&self) -> Vec<Arc<dyn FeatureMap>> {
        match self.method {
            Method::DtwKnn => vec![Arc::new(View::new(Transform::Values, Coupling::Dependent))],
            Method::PcaDtwKnn => vec![Arc::new(PrincipalComponents::new(3))],
            Method::DtwiKnn | Method::EuclideanLmnn => vec![Arc::new(View::default())],
            _ => self.own.maps.clone(),
        }
    }

    pub(crate) fn targets(&self) -> &dyn TargetChooser {
        self.own.targets.as_deref().unwrap_or(&NearestTargets)
    }

    /// Whether the built-in solver of a full metric solves.
    pub(crate) fn uses_lagrangian(&self) -> bool {
        self.own.solver.is_none() && self.solver == SolverKind::Lagrangian
    }

    /// Whether the solver's metrics are always diagonal.
    pub(crate) fn is_diagonal(&self) -> bool {
        self.own.solver.as_ref().map_or(self.solver == SolverKind::Diagonal, |own| own.is_diagonal())
    }

    pub(crate) fn uses_templates(&self) -> bool {
        self.classifier == ClassifierKind::Templates
    }

    pub(crate) fn has_own_head(&self) -> bool {
        self.own.head.is_some()
    }

    pub(crate) fn linear_head(&self) -> LinearHead {
        LinearHead::default().with_balanced(self.balanced)
    }

    pub(crate) fn template_stages(&self) -> TemplateStages {
        let (mut stages, Own { template_maker, summaries, head, .. }) = (TemplateStages::default(), self.own.clone());
        stages.maker = template_maker.unwrap_or(stages.maker);
        stages.head = head.unwrap_or_else(|| Arc::new(self.linear_head()));
        stages.summaries.retain(|_| !self.own.drops_built_in_summaries);
        stages.summaries.extend(summaries);
        stages
    }

    /// Whether the built-in kernel ridge classifies.
    pub(crate) fn uses_ridge(&self) -> bool {
        self.own.classifier.is_none() && self.classifier == ClassifierKind::KernelRidge
    }

    /// How many of so many training samples are landmarks, unless there are very many classes; `None` for all.
    pub(crate) fn landmark_count(&self, samples: usize) -> Option<usize> {
        match self.landmarks {
            Amount::Count(count) if count < samples => Some(count),
            // Any other classifier would know only the landmarks, and fixed targets index all samples.
            Amount::Auto if samples > AUTO_LANDMARKS_PAST && self.uses_ridge() && !self.targets().is_fixed() => {
                Some(AUTO_LANDMARKS)
            }
            _ => None,
        }
    }

    /// The solver for so many `features`, of which `live` are not always zero.
    pub(crate) fn solver(&self, features: usize, live: usize) -> Arc<dyn Solver> {
        match (&self.own.solver, self.solver, self.rank) {
            (Some(own), ..) => own.clone(),
            (_, SolverKind::Sdp, _) => Arc::new(Sdp::default()),
            (_, SolverKind::Diagonal, _) => Arc::new(Diagonal::default()),
            _ if features > MAX_FULL_FEATURES => Arc::new(Diagonal::default()),
            (_, SolverKind::Lagrangian, Some(rank)) => Arc::new(Lagrangian::default().with_rank(rank.min(live))),
            (_, SolverKind::Lagrangian, None) => Arc::new(Lagrangian::default()),
        }
    }

    /// Whether a user asked the regulariser for more than removing the null space.
    pub(crate) fn cuts_dimensions(&self) -> bool {
        self.own.regularizer.is_some() || self.effective_dims != Dims::ALL
    }

    /// Whether learning on so many features builds features × features matrices. A diagonal metric needs none.
    pub(crate) fn uses_full_matrices(&self, features: usize) -> bool {
        self.method.learns() && features <= MAX_FULL_FEATURES && (!self.is_diagonal() || self.cuts_dimensions())
    }

    /// Whether the classifier of so many samples may ask for the distances of all their pairs.
    pub(crate) fn uses_all_distances(&self, samples: usize) -> bool {
        (self.classifier != ClassifierKind::Knn || self.own.classifier.is_some()) && samples <= KernelRidge::MAX_SAMPLES
    }

    /// The classifier for so many training samples.
    pub(crate) fn classifier(&self, samples: usize, monitor: &dyn Monitor) -> Result<Arc<dyn Classifier>, Error> {
        Ok(match (&self.own.classifier, self.classifier) {
            (Some(own), _) => own.clone(),
            (None, ClassifierKind::Knn) => Arc::new(Knn::new(self.k)?),
            _ if samples > KernelRidge::MAX_SAMPLES => Arc::new(knn_in_place_of_ridge(self.k, monitor)?),
            _ if self.balanced => Arc::new(KernelRidge::balanced()),
            _ => Arc::new(KernelRidge::new()),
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
