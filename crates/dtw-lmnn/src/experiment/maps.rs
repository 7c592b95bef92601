use dtw_lmnn_core::{Labels, Metric, Monitor};
use serde::Serialize;

use crate::{Error, model::ClassicalMds, order::evenly, order::pick, pairs::Queries, train::Fitted};

/// The most training samples that are drawn.
const MOST_POINTS: usize = 1_000;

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
    pub(super) fn new(fitted: &Fitted, test: &Queries, truth: &Labels, monitor: &dyn Monitor) -> Result<Self, Error> {
        let train = &fitted.set.select(&evenly(fitted.set.members.len(), MOST_POINTS));
        let count = train.members.len();
        let anchors = train.select(&ClassicalMds::anchors(count));
        let draw = |metric: &Metric| {
            let rows =
                anchors.map(&Queries::Pooled(anchors.members.clone()), metric, monitor, |_, row| Ok(row.to_vec()))?;
            let mds = ClassicalMds::new(&rows, 2)?;
            let place = |queries: &Queries| anchors.map(queries, metric, monitor, |_, row| Ok(mds.place(row)));
            Ok::<_, Error>(([place(&Queries::Pooled(train.members.clone()))?, place(test)?].concat(), mds.kept))
        };
        let ((before, kept_before), (after, kept_after)) =
            (draw(&fitted.learned.unlearned_metric()?)?, draw(&fitted.metric)?);
        let mut series = train.samples().series;
        series.extend(match test {
            Queries::Pooled(indexes) => pick(&train.pool.series, indexes),
            Queries::New(series) => series.clone(),
        });
        let point = |(at, label): (usize, &str)| MapPoint {
            sample: series[at].name().into(),
            label: label.into(),
            held_out: at >= count,
            before: [before[at][0], before[at][1]],
            after: [after[at][0], after[at][1]],
        };
        Ok(Self {
            points: train.labels.iter().chain(truth.iter()).enumerate().map(point).collect(),
            kept_before,
            kept_after,
        })
    }
}
