//! Landmarks: a few samples that stand for a large training set.
//!
//! The metric is learned on them alone, and queries are compared with them alone. The ridge still learns from every
//! sample, through its distances to them. So training grows linearly, and a query's cost does not grow at all.

use std::sync::{Arc, Mutex, PoisonError};

use dtw_lmnn_core::{Labels, Metric};
use dtw_lmnn_knn::Training;
use dtw_lmnn_ridge::{LandmarkRidge, choose_landmarks};

use super::TrainedClassifier;
use crate::pairs::{TrainingSet, check_landmarks};
use crate::params::{Amount, Resolved, auto_landmarks};
use crate::{Error, data::PreparedSamples, predict::ReferenceSet};

/// The places in `set` of its landmarks, ascending; `None` if it is used whole.
pub(crate) fn landmarks_of(settings: &Resolved, set: &TrainingSet) -> Result<Option<Vec<usize>>, Error> {
    let Some(count) = settings.landmark_count(set.members.len()) else { return Ok(None) };
    let count = if settings.landmarks == Amount::Auto { auto_landmarks(&set.labels, settings.k) } else { count };
    let chosen = choose_landmarks(&set.labels, set.groups.as_ref(), count)?;
    check_landmarks(settings, &set.samples(), chosen.len())?;
    Ok(Some(with_first_of_each_class(chosen, &set.labels)))
}

/// `landmarks`, with each class's first sample in place of its first landmark. Classes are numbered by first
/// appearance, so the landmarks then number them as all the samples do.
pub(crate) fn with_first_of_each_class(mut landmarks: Vec<usize>, labels: &Labels) -> Vec<usize> {
    let mut seen = vec![false; labels.names().len()];
    landmarks.retain(|&landmark| std::mem::replace(&mut seen[labels.ids()[landmark]], true));
    landmarks.extend(labels.members().iter().map(|members| members[0]));
    landmarks.sort_unstable();
    landmarks
}

impl TrainedClassifier {
    /// A ridge on the distances from each of the `samples` to those of them that are `landmarks`.
    pub(crate) fn on_landmarks(
        samples: &PreparedSamples,
        training: &Training<'_>,
        landmarks: &[usize],
        metric: &Metric,
    ) -> Result<Self, Error> {
        let reference = ReferenceSet::new(&samples.select(landmarks), metric)?;
        let distances = Mutex::new(vec![0.0; samples.series.len() * landmarks.len()]);
        reference.map(&samples.series, training.monitor(), |sample, row| {
            let mut all = distances.lock().unwrap_or_else(PoisonError::into_inner);
            all[sample * row.len()..].iter_mut().zip(row).for_each(|(place, &distance)| *place = distance as f32);
            Ok(())
        })?;
        let distances = distances.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Self { fitted: Arc::new(LandmarkRidge::fit(training, landmarks, &distances)?), distances: None })
    }
}
