use std::sync::Arc;

use dtw_lmnn_core::{Series, hint};
use dtw_lmnn_knn::{Decision, nearest};
use nalgebra::DMatrix;
use serde::Serialize;

use super::Model;
use crate::data::{Data, RawSamples, concatenated};
use crate::pairs::memory::{self, floats};
use crate::{Error, pairs::ReferenceSet, train::decide};

/// A model's answer for one sample.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The sample's name.
    pub sample: String,
    /// Its class; `None` if it was [rejected](Model::with_rejection).
    pub label: Option<String>,
    /// The classifier's score for each class, in the order of [`Model::labels`]'s names. Higher is likelier.
    pub scores: Vec<f64>,
    /// The k nearest examples, nearest first; of the [landmarks](Model::landmarks), if there are any.
    pub neighbours: Vec<Neighbour>,
}

/// One of a model's examples, seen from a query.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its place among [`Model::examples`].
    pub index: usize,
    /// Its name.
    pub sample: String,
    /// Its class.
    pub label: String,
    /// The learned distance `|L D|²`.
    pub distance: f64,
}

impl Model {
    /// Classifies each sample, in order. Channels and named columns are matched by name.
    ///
    /// # Errors
    /// If any sample cannot be prepared, as when it lacks a channel or has a long gap.
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Prediction>, Error> {
        self.predict_series(&self.prepare(data.into())?)
    }

    /// Like [`predict`](Self::predict), but a sample that cannot be prepared fails alone.
    ///
    /// # Errors
    /// If the job as a whole fails, as when it is cancelled.
    pub fn predict_each<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Result<Prediction, Error>>, Error> {
        let raw = RawSamples::new(data.into())?;
        self.samples.preparation.review(&raw, &*self.monitor);
        let prepared = self.samples.preparation.apply_each(&raw)?;
        let mut answers = match self.predict_series(&prepared.iter().flatten().cloned().collect::<Vec<_>>()) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            answers => answers.unwrap_or_default().into_iter(),
        };
        // If the batch failed, some sample is to blame, as by overflowing. Only trying each alone tells which.
        let mut answer = |series| answers.next().map_or_else(|| Ok(self.predict_series(&[series])?.remove(0)), Ok);
        Ok(prepared.into_iter().map(|series| answer(series?)).collect())
    }

    /// For each sample, the `k` nearest examples, nearest first.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn search<'a>(&self, data: impl Into<Data<'a>>, k: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        let neighbours =
            |_, row: &[f64]| Ok(nearest(row, k).into_iter().map(|at| self.neighbour(at, row[at])).collect());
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
        let mut distances = self.matrix(&self.samples.series)?;
        distances.fill_upper_triangle_with_lower_triangle();
        Ok(distances)
    }

    /// `L x` for each row of a table, samples × rank, where Euclidean distance is the learned one.
    ///
    /// # Errors
    /// If the columns do not fit, or the model is of recordings. Their features belong to pairs, so L gives no
    /// coordinates; [`embed`](Self::embed) does.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        let rows = self.prepare(data.into())?;
        if self.preparer().is_some() {
            return Err(Error::Mismatch("only a feature table can be transformed; embed maps recordings".into()));
        }
        Ok(self.metric().project(&concatenated(&rows)).transpose())
    }

    /// New samples, prepared as the examples were.
    pub(super) fn prepare(&self, data: Data<'_>) -> Result<Vec<Series>, Error> {
        let raw = RawSamples::new(data)?;
        self.samples.preparation.review(&raw, &*self.monitor);
        self.samples.preparation.apply(&raw)
    }

    fn all_examples(&self) -> Result<Arc<ReferenceSet>, Error> {
        Ok(if self.landmarks().is_none() {
            self.reference.clone()
        } else {
            ReferenceSet::new(&self.samples, self.metric())?.into()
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

    fn predict_series(&self, queries: &[Series]) -> Result<Vec<Prediction>, Error> {
        self.reference.map(queries, &*self.monitor, |at, row| Ok(self.answer(queries[at].name(), row)?.1))
    }

    /// The class, even if it is rejected, and the prediction, from a sample's distances to the compared examples.
    pub(super) fn answer(&self, sample: &str, row: &[f64]) -> Result<(usize, Prediction), Error> {
        let (labels, places) = (self.labels(), nearest(row, self.settings().k.max(1)).into_iter());
        let neighbours: Vec<Neighbour> = places.map(|at| self.neighbour(self.compared[at], row[at])).collect();
        let Decision { class: voted, scores, .. } = decide(&*self.classifier.fitted, labels, row)?;
        let nearest = labels.ids()[neighbours[0].index];
        let class = if self.is_newly_taught(nearest) { nearest } else { voted };
        let by_class = || self.compared.iter().map(|&example| labels.ids()[example]).zip(row.iter().copied());
        let known = self.rejection.as_ref().is_none_or(|thresholds| thresholds.accept(class, by_class()));
        let label = known.then(|| labels.names()[class].clone());
        Ok((class, Prediction { sample: sample.into(), label, scores, neighbours }))
    }

    /// Whether a class was added with too few examples to win a vote: fewer than k, three, or half the usual number.
    pub(super) fn is_newly_taught(&self, class: usize) -> bool {
        let members = || self.labels().ids().iter().zip(&self.examples.added).filter(|(id, _)| **id == class);
        let usual = self.labels().len() / self.labels().names().len();
        members().all(|(_, added)| *added) && members().count() < self.settings().k.max(3).max(usual.div_ceil(2))
    }

    pub(super) fn neighbour(&self, index: usize, distance: f64) -> Neighbour {
        let label = self.labels().get(index).unwrap_or_default().into();
        Neighbour { index, sample: self.samples.series[index].name().into(), label, distance }
    }
}
