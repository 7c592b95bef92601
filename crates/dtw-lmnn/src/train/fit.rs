//! The one function that fits a training set.

use std::collections::BTreeSet;

use dtw_lmnn_core::{Labels, Metric, Monitor, Warning, WarningKind, listed};
use dtw_lmnn_dtw::Dtw;
use dtw_lmnn_knn::Decision;
use dtw_lmnn_ridge::KernelRidge;
use dtw_lmnn_templates::Aligned;

use super::templates::{self, TrainedTemplates};
use super::{LearnedMetric, TrainedClassifier, landmarks_of, leave_one_out, select, tune, with_pair_features};
use crate::Error;
use crate::pairs::{Queries, TrainingSet};
use crate::params::{FitSummary, Resolved, Selection};

/// All that was fitted to a training set.
pub(crate) struct Fitted {
    /// With k, c and the effective dimensions as they were chosen.
    pub(crate) settings: Resolved,
    /// The training set, with only the selected channels.
    pub(crate) all: TrainingSet,
    /// The places of its landmarks, if it has them.
    pub(crate) landmarks: Option<Vec<usize>>,
    /// What the metric was learned on, and what queries are compared with: the landmarks, or else all.
    pub(crate) set: TrainingSet,
    pub(crate) learned: LearnedMetric,
    /// The final metric, on the unscaled features.
    pub(crate) metric: Metric,
    pub(crate) classifier: Classifying,
}

/// What gives the classes, once there is a metric.
pub(crate) enum Classifying {
    ByExamples(TrainedClassifier),
    ByTemplates(TrainedTemplates, Box<Aligned>),
}

/// Aligns, tunes, selects channels, learns the metric and fits the classifier, as far as `settings` ask for each.
///
/// A model, each fold of an experiment, and each fold of calibration come from here, so what is scored is what is saved.
pub(crate) fn fit(settings: &Resolved, all: &TrainingSet, monitor: &dyn Monitor) -> Result<Fitted, Error> {
    if settings.either_side {
        // The views are fitted again, since a limb that rests on one side may move on the other.
        let (both, channels) = (all.with_mirror_images()?, Vec::from_iter(0..all.pool.preparation.channels().len()));
        return fit(&settings.after_mirroring(all.groups.is_some()), &both.narrowed(settings, &channels)?, monitor);
    }
    let fit_only = |channels: &[usize]| {
        let (settings, all) = select::narrow(settings, all, channels)?;
        fit(&settings, &all, monitor)
    };
    if let Selection::Channels(names) = &settings.selection {
        let layout = all.pool.layout();
        return fit_only(
            &Labels::new(names).names().iter().map(|name| layout.find(name)).collect::<Result<Vec<_>, _>>()?,
        );
    }
    // Templates are made from every channel, so none can be merely masked.
    if let Some(channels) = all.mask.as_ref().filter(|_| settings.uses_templates()) {
        return fit_only(channels);
    }
    let landmarks = landmarks_of(settings, all)?;
    let set = all.select_or_all(landmarks.as_deref());
    let set = if settings.uses_templates() { set } else { with_pair_features(settings, &set, monitor)? };
    let tuned = tune::effective_dims(&tune::k_and_c(settings, &set, monitor)?, &set, monitor)?;
    if let Some(channels) = select::most_relevant(&tuned, &set, monitor)? {
        return fit_only(&channels);
    }
    let aligned = settings.uses_templates().then(|| templates::align(&tuned, &set, monitor)).transpose()?;
    let pairs = aligned.as_ref().map_or_else(|| Ok(set.clone()), |aligned| templates::pairs(&tuned, &set, aligned))?;
    let learned = LearnedMetric::new(&tuned, &pairs, monitor)?;
    drop(pairs);
    let metric = learned.metric()?;
    let classifier = match aligned {
        Some(aligned) => {
            Classifying::ByTemplates(TrainedTemplates::new(&tuned, &set, &aligned, &metric, monitor)?, aligned.into())
        }
        None => Classifying::ByExamples(fit_classifier(&tuned, all, landmarks.as_deref(), &set, &metric, monitor)?),
    };
    Ok(Fitted { settings: tuned, all: all.clone(), landmarks, set, learned, metric, classifier })
}

fn fit_classifier(
    settings: &Resolved,
    all: &TrainingSet,
    landmarks: Option<&[usize]>,
    set: &TrainingSet,
    metric: &Metric,
    monitor: &dyn Monitor,
) -> Result<TrainedClassifier, Error> {
    match landmarks.filter(|_| settings.uses_ridge()) {
        Some(landmarks) => {
            TrainedClassifier::on_landmarks(&all.samples(), &all.for_classifier(monitor)?, landmarks, metric)
        }
        None => TrainedClassifier::new(settings, set, metric, monitor),
    }
}

impl Fitted {
    /// The classifier's answer to each query.
    pub(crate) fn decide(&self, queries: &Queries, monitor: &dyn Monitor) -> Result<Vec<Decision>, Error> {
        Ok(self.decide_and_count_unknown(queries, monitor)?.0)
    }

    /// The same, and how many of the queries a model would call unknown.
    pub(crate) fn decide_and_count_unknown(
        &self,
        queries: &Queries,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Decision>, usize), Error> {
        match &self.classifier {
            Classifying::ByExamples(classifier) => {
                Ok((classifier.decide(&self.set, queries, &self.metric, monitor)?, 0))
            }
            Classifying::ByTemplates(templates, _) => templates.decide(&self.set, queries, monitor),
        }
    }

    /// The answers that the same fit would give if it had learned no weights.
    pub(crate) fn decide_unlearned(&self, queries: &Queries, monitor: &dyn Monitor) -> Result<Vec<Decision>, Error> {
        let (Self { settings, all, landmarks, set, .. }, metric) = (self, self.learned.unlearned_metric()?);
        if let Classifying::ByTemplates(_, aligned) = &self.classifier {
            let templates = TrainedTemplates::new(settings, set, aligned, &metric, monitor)?;
            return Ok(templates.decide(set, queries, monitor)?.0);
        }
        fit_classifier(settings, all, landmarks.as_deref(), set, &metric, monitor)?
            .decide(set, queries, &metric, monitor)
    }

    /// The share of its own samples that are recognised when each, or its group, is left out of the classifier.
    pub(crate) fn training_accuracy(&self, monitor: &dyn Monitor) -> Result<f64, Error> {
        let known =
            if let Classifying::ByTemplates(templates, _) = &self.classifier { templates.accuracy() } else { None };
        known.map_or_else(|| leave_one_out(&self.set, self.settings.k, &self.metric, monitor), Ok)
    }

    /// The settings as they were used.
    pub(crate) fn describe(&self) -> FitSummary {
        let (settings, pool) = (&self.settings, &self.set.pool);
        let distance = pool.feature_set.as_ref().and_then(|set| set.distance().save());
        let dtw = distance.as_ref().filter(|(id, _)| id == Dtw::ID).and_then(|(_, state)| Dtw::restore(state).ok());
        let is_ridge = |fitted: &TrainedClassifier| {
            settings.uses_ridge() && (self.landmarks.is_some() || fitted.distances.is_some())
        };
        let (classifier, templates) = match &self.classifier {
            Classifying::ByExamples(fitted) if is_ridge(fitted) => (Some(KernelRidge::ID.into()), None),
            Classifying::ByExamples(other) => (other.fitted.save().map(|(id, _)| id), None),
            Classifying::ByTemplates(all, _) => {
                (Some(settings.classifier.to_string()), Some(all.classifier.templates().len()))
            }
        };
        FitSummary {
            method: settings.method.to_string(),
            views: if settings.method.takes_table() { Vec::new() } else { pool.layout().views.names().to_vec() },
            distance: distance.map(|(id, _)| id),
            cost: dtw.map(|dtw| dtw.cost().to_string()),
            band: dtw.map(|dtw| dtw.band().to_string()),
            precision: dtw.map(|dtw| dtw.precision().to_string()),
            k: settings.k,
            c: settings.c,
            tuned: settings.tuning.is_some(),
            rank: settings.rank.filter(|_| settings.method.learns()),
            roots: settings.roots,
            scaling: settings.scaling,
            shrinkage: settings.shrinkage,
            effective_dims: if settings.own.regularizer.is_some() {
                "custom".into()
            } else {
                settings.effective_dims.to_string()
            },
            passes: settings.passes,
            classifier,
            templates,
            seed: settings.seed,
            frames: pool.frames,
            landmarks: self.landmarks.as_ref().map(Vec::len),
        }
    }
}

/// Warns once of the classes that have too few members for k targets, in any of the training sets.
pub(crate) fn warn_of_small_classes(
    settings: &Resolved,
    sets: impl IntoIterator<Item = Labels>,
    monitor: &dyn Monitor,
) {
    let (k, mut small) = (settings.k, BTreeSet::new());
    for labels in sets.into_iter().filter(|_| settings.method.learns() && !settings.uses_templates()) {
        let classes = labels.members().into_iter().zip(labels.names());
        small.extend(classes.filter(|(members, _)| members.len() <= k).map(|(_, name)| name.clone()));
    }
    if !small.is_empty() {
        let (count, names) = (small.len(), listed(small, 8));
        let message =
            format!("with {k} or fewer training samples, {count} of the classes use the targets they have: {names}");
        monitor.warn(Warning::new(WarningKind::SmallClass, message));
    }
}
