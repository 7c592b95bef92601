use dtw_lmnn_core::{Recording, Series};
use dtw_lmnn_dtw::Signal;
use serde::Serialize;

use super::{Model, Neighbour, Prediction};
use crate::{Error, data::Data, pairs::ReferenceSet};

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
        let (queries, layout, classes) = (self.prepare(data.into())?, self.samples.layout(), self.labels().ids());
        self.reference.map(&queries, &*self.monitor, |query, row| {
            let compare = |neighbour: Neighbour| {
                let parts = ReferenceSet::new(&self.samples.select(&[neighbour.index]), self.metric())?
                    .parts(&queries[query])?;
                let shares = layout.by_channel(&parts);
                Ok::<_, Error>(Comparison { neighbour, shares })
            };
            let (class, prediction) = self.answer(queries[query].name(), row)?;
            let class_at = |at: usize| classes[self.compared[at]];
            let score = |at: usize| prediction.scores[class_at(at)];
            let others = (0..row.len()).filter(|&at| class_at(at) != class);
            let runner_up = others.min_by(|&a, &b| score(b).total_cmp(&score(a)).then(row[a].total_cmp(&row[b])));
            let runner_up = runner_up.map(|at| self.neighbour(self.compared[at], row[at]));
            let nearest = prediction.neighbours.iter().cloned().map(compare).collect::<Result<_, _>>()?;
            Ok(Reasons { nearest, runner_up: runner_up.map(compare).transpose()?, prediction })
        })
    }

    /// The warping path of one channel's values: matched frames of the prepared `query` and of an example, from 0.
    ///
    /// # Errors
    /// If there is no such channel or example, the query cannot be prepared, or the distance gives no paths.
    pub fn warping_path(&self, query: &Recording, example: usize, channel: &str) -> Result<Vec<(usize, usize)>, Error> {
        let (preparation, series) = (&self.samples.preparation, &self.samples.series);
        let (preparer, set) = self.preparer().zip(self.samples.feature_set.as_ref()).ok_or(preparation.wrong_kind())?;
        let missing =
            || Error::Setting(format!("there is no example {example} among the model's {}", series.len()).into());
        let (query, channel) = (preparer.apply(query)?, self.samples.layout().find(channel)?);
        fn signal(series: &Series, channel: usize) -> Result<Signal<'_>, Error> {
            Ok(Signal::new(series.channel_values(channel).unwrap_or_default(), 1)?)
        }
        Ok(set.distance().path(signal(&query, channel)?, signal(series.get(example).ok_or_else(missing)?, channel)?)?)
    }
}
