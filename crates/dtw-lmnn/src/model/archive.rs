//! The calls that need every training example, and not only those that the predictor compares with.

use std::sync::Arc;

use dtw_lmnn_core::{Recording, Series, Setting, hint};
use dtw_lmnn_dtw::Signal;
use dtw_lmnn_knn::nearest;
use nalgebra::DMatrix;

use super::Model;
use crate::memory::{self, floats};
use crate::predict::{Neighbour, ReferenceSet};
use crate::{Error, data::Data, data::PreparedSamples};

impl Model {
    /// The name of each example. A model of templates that was saved without its examples has none, and then refuses
    /// the calls that need them.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &str> {
        self.archive.samples.series.iter().map(|series| series.name())
    }

    /// For each sample, the `k` nearest examples, nearest first.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn search<'a>(&self, data: impl Into<Data<'a>>, k: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        let neighbours = |_, row: &[f64]| {
            Ok(nearest(row, k)
                .into_iter()
                .map(|at| Neighbour::new(at, &self.archive.samples.series[at], self.labels(), row[at]))
                .collect())
        };
        self.all_examples()?.map(&self.prepare(data.into())?, &*self.monitor, neighbours)
    }

    /// The learned distance `|L D|²` of each sample to each example, samples × examples.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or if the matrix does not fit in memory.
    pub fn distances<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        self.matrix(&self.prepare(data.into())?)
    }

    /// The learned distances among the examples, as for clustering elsewhere.
    ///
    /// # Errors
    /// If aligning fails, or the matrix does not fit in memory.
    pub fn example_distances(&self) -> Result<DMatrix<f64>, Error> {
        let mut distances = self.matrix(&self.archive.samples.series)?;
        distances.fill_upper_triangle_with_lower_triangle();
        Ok(distances)
    }

    /// The warping path of one channel's values: matched frames of the prepared `query` and of an example or a template,
    /// from 0. `example` is a [neighbour's index](Neighbour::index).
    ///
    /// # Errors
    /// If there is no such channel or example, the query cannot be prepared, or the distance gives no paths.
    pub fn warping_path(&self, query: &Recording, example: usize, channel: &str) -> Result<Vec<(usize, usize)>, Error> {
        let (preparation, series) = (&self.archive.samples.preparation, &self.archive.samples.series);
        let (preparer, set) =
            self.preparer().zip(self.archive.samples.feature_set.as_ref()).ok_or(preparation.wrong_kind())?;
        let missing = || Error::setting(format!("there is no example {example} among the model's {}", series.len()));
        let (query, channel) = (preparer.apply(query)?, self.archive.samples.layout().find(channel)?);
        fn signal(series: &Series, channel: usize) -> Result<Signal<'_>, Error> {
            Ok(Signal::new(series.channel_values(channel).unwrap_or_default(), 1)?)
        }
        let other = match self.predictor.by_templates().zip(example.checked_sub(self.samples())) {
            Some((own, template)) if template < self.templates().len() => own.series(template)?,
            _ => self.check_examples().and_then(|()| series.get(example).cloned().ok_or_else(missing))?,
        };
        Ok(set.distance().path(signal(&query, channel)?, signal(&other, channel)?)?)
    }

    pub(super) fn check_examples(&self) -> Result<(), Error> {
        let cause = hint![
            "this needs the training recordings, and the model holds none; train it with ",
            Setting::KeepExamples
        ];
        if self.archive.samples.series.is_empty() { Err(Error::setting(cause)) } else { Ok(()) }
    }

    /// What [`labels`](Self::labels) counts: the examples, or the templates if it holds none.
    pub(super) fn examples_or_templates(&self) -> Result<PreparedSamples, Error> {
        let Some(own) = self.predictor.by_templates().filter(|_| self.archive.samples.series.is_empty()) else {
            return Ok(self.archive.samples.clone());
        };
        Ok(own.compared.with_series((0..self.templates().len()).map(|at| own.series(at)).collect::<Result<_, _>>()?))
    }

    fn all_examples(&self) -> Result<Arc<ReferenceSet>, Error> {
        self.check_examples()?;
        Ok(match self.predictor.by_examples().filter(|_| self.landmarks().is_none()) {
            Some(own) => own.reference.clone(),
            None => ReferenceSet::new(&self.archive.samples, self.metric())?.into(),
        })
    }

    fn matrix(&self, queries: &[Series]) -> Result<DMatrix<f64>, Error> {
        let (rows, columns) = (queries.len(), self.labels().len());
        memory::check(floats(&[2, rows, columns]), hint!["ask about fewer samples at a time"])?;
        Ok(DMatrix::from_row_iterator(
            rows,
            columns,
            self.all_examples()?.rows(queries, &*self.monitor)?.into_iter().flatten(),
        ))
    }
}
