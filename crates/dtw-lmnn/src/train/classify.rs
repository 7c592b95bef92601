//! Fits the classifier under a metric, and scores metrics by how well they classify.

use std::sync::{Arc, OnceLock};

use dtw_lmnn_core::{Labels, Metric, Monitor};
use dtw_lmnn_knn::{Classifier, Decision, FittedClassifier, Knn, Training};

use crate::order::{evenly, pick};
use crate::pairs::{INNER_TESTS, Queries, TrainingSet};
use crate::{Error, params::Resolved, predict::decide};

#[derive(Clone)]
pub(crate) struct TrainedClassifier {
    pub(crate) fitted: Arc<dyn FittedClassifier>,
    /// The condensed training distances, if it asked for them. With these, an update aligns only its new examples.
    pub(crate) distances: Option<Arc<[f64]>>,
}

impl TrainedClassifier {
    pub(crate) fn new(
        settings: &Resolved,
        set: &TrainingSet,
        metric: &Metric,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let asked = OnceLock::new();
        let distances = || {
            let distances: Arc<[f64]> = set.distances(settings, metric, monitor)?.into();
            Ok(asked.get_or_init(|| distances).clone())
        };
        let classifier = settings.classifier(set.members.len(), monitor)?;
        let fitted = classifier.fit(&set.for_classifier(monitor)?.with_distances(&distances))?;
        Ok(Self { fitted, distances: asked.into_inner() })
    }

    /// The answer to each query, given the set and the metric that it was fitted with.
    pub(crate) fn decide(
        &self,
        set: &TrainingSet,
        queries: &Queries,
        metric: &Metric,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Decision>, Error> {
        set.map(queries, metric, monitor, |_, row| decide(&*self.fitted, &set.labels, row))
    }
}

/// How many of the queries a classifier that is fitted to `set` under `metric` gives their true class.
pub(crate) fn count_right(
    settings: &Resolved,
    set: &TrainingSet,
    metric: &Metric,
    (queries, truth): (&Queries, &Labels),
    monitor: &dyn Monitor,
) -> Result<usize, Error> {
    let decisions = TrainedClassifier::new(settings, set, metric, monitor)?.decide(set, queries, metric, monitor)?;
    Ok(right_among(&decisions, &set.labels, truth))
}

/// How many `decisions`, of a classifier that was trained on `labels`, name the true class.
pub(crate) fn right_among(decisions: &[Decision], labels: &Labels, truth: &Labels) -> usize {
    decisions.iter().zip(truth.iter()).filter(|(decision, truth)| labels.names()[decision.class] == *truth).count()
}

/// The share of the members that kNN recognises from the others, or from those of other groups.
/// This overestimates the accuracy, since the metric was learned on them.
pub(crate) fn leave_one_out(set: &TrainingSet, k: usize, metric: &Metric, monitor: &dyn Monitor) -> Result<f64, Error> {
    let knn = Knn::new(k)?.fit(&Training::new(&set.labels))?;
    let (places, groups) = (evenly(set.members.len(), 2 * INNER_TESTS), set.distinct_groups().map(Labels::ids));
    let right = set.map(&Queries::Pooled(pick(&set.members, &places)), metric, monitor, |at, row| {
        let own = |other: usize| groups.map_or(other == places[at], |groups| groups[other] == groups[places[at]]);
        let row: Vec<f64> = (0..row.len()).map(|other| if own(other) { f64::INFINITY } else { row[other] }).collect();
        Ok(knn.predict(&row)?.class == set.labels.ids()[places[at]])
    })?;
    Ok(right.iter().filter(|&&right| right).count() as f64 / right.len() as f64)
}
