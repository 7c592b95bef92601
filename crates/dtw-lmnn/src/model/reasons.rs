use dtw_lmnn_knn::nearest;
use serde::Serialize;

use super::Model;
use crate::predict::{Neighbour, Prediction, ReferenceSet};
use crate::{Error, data::Data};

/// Why a model gave one answer. From [`Model::why`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reasons {
    /// The answer.
    pub prediction: Prediction,
    /// The comparison with each of the prediction's neighbours.
    pub nearest: Vec<Comparison>,
    /// The comparison with the nearest example of the runner-up: the best-scoring other class, or the nearest on a tie.
    pub runner_up: Option<Comparison>,
}

/// A distance to one example, split by channel.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The example and the distance.
    pub neighbour: Neighbour,
    /// One share for each of [`Model::channels`]. They sum to the distance. A share is negative where the metric
    /// offsets one channel's difference against another's.
    pub shares: Vec<f64>,
}

impl Model {
    /// Classifies each sample, and splits by channel its distances to its neighbours and to the runner-up class.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn why<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Reasons>, Error> {
        let (queries, predictor) = (self.prepare(data.into())?, &self.predictor);
        let layout = predictor.compared.layout();
        predictor.reference.map(&queries, &*self.monitor, |query, row| {
            let compare = |at: usize| {
                let parts =
                    ReferenceSet::new(&predictor.compared.select(&[at]), self.metric())?.parts(&queries[query])?;
                Ok::<_, Error>(Comparison {
                    neighbour: predictor.neighbour(at, row),
                    shares: layout.by_channel(&parts),
                })
            };
            let (class, prediction) = predictor.answer(queries[query].name(), row)?;
            let class_at = |at: usize| self.labels().ids()[predictor.places[at]];
            let score = |at: usize| prediction.scores[class_at(at)];
            let others = (0..row.len()).filter(|&at| class_at(at) != class);
            let runner_up = others.min_by(|&a, &b| score(b).total_cmp(&score(a)).then(row[a].total_cmp(&row[b])));
            let nearest =
                nearest(row, prediction.neighbours.len()).into_iter().map(compare).collect::<Result<_, _>>()?;
            Ok(Reasons { nearest, runner_up: runner_up.map(compare).transpose()?, prediction })
        })
    }
}
