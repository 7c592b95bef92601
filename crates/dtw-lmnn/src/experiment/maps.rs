use dtw_lmnn_core::Monitor;
use serde::Serialize;

use crate::subset::{Fold, Queries};
use crate::{Error, embedding::Scaling, learn::Learned};

/// One split's samples on a plane, by classical scaling of the training distances before and after learning.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Maps {
    /// The training samples, then the held-out ones.
    pub points: Vec<MapPoint>,
    /// The share of the distances that the plane keeps, before learning.
    pub kept_before: f64,
    /// The same after learning.
    pub kept_after: f64,
}

/// One sample on the [`Maps`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MapPoint {
    /// Its name.
    pub sample: String,
    /// Its true class.
    pub label: String,
    /// Whether neither the metric nor the axes have seen it. Only these show what learning is worth.
    pub held_out: bool,
    /// Its place when all features weigh the same.
    pub before: [f64; 2],
    /// Its place under the learned metric.
    pub after: [f64; 2],
}

impl Maps {
    pub(super) fn new(fold: &Fold<'_>, learned: &Learned, monitor: &dyn Monitor) -> Result<Self, Error> {
        let (train, store) = (&fold.train, &fold.train.aligned.store);
        let (plain, before) = Scaling::of_fold(train, &fold.test, &learned.unlearned_metric()?, monitor)?;
        let (weighed, after) = Scaling::of_fold(train, &fold.test, &learned.metric()?, monitor)?;
        let name = |at: usize| match (at.checked_sub(train.samples.len()), &fold.test) {
            (None, _) => store.name(train.samples[at]),
            (Some(at), Queries::Within(samples)) => store.name(samples[at]),
            (Some(at), Queries::Apart(queries)) => queries.name(at),
        };
        let point = |(at, label): (usize, &str)| MapPoint {
            sample: name(at).into(),
            label: label.into(),
            held_out: at >= train.samples.len(),
            before: [before[at][0], before[at][1]],
            after: [after[at][0], after[at][1]],
        };
        let points = train.labels.iter().chain(fold.truth.iter()).enumerate().map(point).collect();
        Ok(Self { points, kept_before: plain.kept, kept_after: weighed.kept })
    }
}
