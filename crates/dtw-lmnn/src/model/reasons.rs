use dtw_lmnn_knn::nearest;
use serde::Serialize;

use super::Model;
use crate::predict::{Neighbour, Prediction, Predictor, ReferenceSet};
use crate::{Error, data::Data};

/// Why a model gave one answer. From [`Model::why`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reasons {
    /// The answer.
    pub prediction: Prediction,
    /// The comparison with each of the prediction's neighbours.
    pub nearest: Vec<Comparison>,
    /// The comparison with the nearest example or template of the runner-up: the best-scoring other class, or the nearest on a tie.
    pub runner_up: Option<Comparison>,
}

/// A distance to one example or template, split by channel.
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
        let (queries, layout) = (self.prepare(data.into())?, self.predictor.compared().layout());
        let compare = |neighbour, parts: Vec<f64>| Comparison { neighbour, shares: layout.by_channel(&parts) };
        match &self.predictor {
            Predictor::ByExamples(own) => own.reference.map(&queries, &*self.monitor, |query, row| {
                let class_at = |at: usize| self.labels().ids()[own.places[at]];
                Reasons::new(own.answer(queries[query].name(), row)?, row, class_at, |at| {
                    let parts =
                        ReferenceSet::new(&own.compared.select(&[at]), self.metric())?.parts(&queries[query])?;
                    Ok(compare(own.neighbour(at, row), parts))
                })
            }),
            Predictor::ByTemplates(own) => {
                let reasons = |(query, answer): (_, dtw_lmnn_templates::Answer)| {
                    let (features, count) = (own.classifier.features(query)?, self.metric().features());
                    let class_at = |at: usize| own.classifier.classes().ids()[at];
                    Reasons::new((answer.class, own.prediction(query, &answer)), &answer.distances, class_at, |at| {
                        Ok(compare(own.neighbour(at, &answer), self.metric().parts(&features[at * count..][..count])))
                    })
                };
                queries.iter().zip(own.answer(&queries, &*self.monitor)?).map(reasons).collect()
            }
        }
    }
}

impl Reasons {
    /// From an answer, its `row` of distances, and the class and the comparison at each place of that.
    fn new(
        (class, prediction): (usize, Prediction),
        row: &[f64],
        class_at: impl Fn(usize) -> usize,
        compare: impl Fn(usize) -> Result<Comparison, Error>,
    ) -> Result<Self, Error> {
        let (score, others) =
            (|at: usize| prediction.scores[class_at(at)], (0..row.len()).filter(|&at| class_at(at) != class));
        let runner_up = others.min_by(|&a, &b| score(b).total_cmp(&score(a)).then(row[a].total_cmp(&row[b])));
        let nearest = nearest(row, prediction.neighbours.len()).into_iter().map(&compare).collect::<Result<_, _>>()?;
        Ok(Self { nearest, runner_up: runner_up.map(compare).transpose()?, prediction })
    }
}
