use dtw_lmnn_knn::nearest;
use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::Serialize;

use super::Model;
use crate::memory::{self, floats};
use crate::{Data, Error, cohort::Raw, store::Store, subset::classify};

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
    /// The k nearest examples, nearest first.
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
        self.predict_store(&self.encode(data.into())?)
    }

    /// Like [`predict`](Self::predict), but a recording that cannot be prepared fails alone.
    ///
    /// # Errors
    /// If the job as a whole fails, as when it is cancelled.
    pub fn predict_each<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Result<Prediction, Error>>, Error> {
        let data = data.into();
        let (Store::Series { preparer, .. }, Data::Recordings(recordings)) = (&self.store, data) else {
            return Ok(self.predict(data)?.into_iter().map(Ok).collect());
        };
        preparer.review(recordings, &*self.monitor);
        let prepared: Vec<_> = recordings.par_iter().map(|recording| preparer.apply(recording)).collect();
        let mut answers =
            match self.predict_store(&self.store.with_series(prepared.iter().flatten().cloned().collect())) {
                Ok(answers) => answers.into_iter(),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                // Some recording is to blame, as by overflowing, and only trying each alone tells which.
                Err(_) => return Ok(recordings.iter().map(|one| Ok(self.predict(one)?.remove(0))).collect()),
            };
        let answer = |prepared: Result<_, _>| {
            prepared.map_or_else(|error| Some(Err(Error::from(error))), |_| answers.next().map(Ok))
        };
        Ok(prepared.into_iter().filter_map(answer).collect())
    }

    /// For each sample, the `k` nearest examples, nearest first.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn search<'a>(&self, data: impl Into<Data<'a>>, k: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        self.index.map(&self.encode(data.into())?, &*self.monitor, |_, row| Ok(self.neighbours(row, k)))
    }

    /// The learned distance `|L D|²` of each sample to each example, samples × examples.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or if the matrix does not fit in memory.
    pub fn distances<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        self.matrix(&self.encode(data.into())?)
    }

    /// The learned distances among the examples, as for clustering elsewhere.
    ///
    /// # Errors
    /// If aligning fails, or the matrix does not fit in memory.
    pub fn example_distances(&self) -> Result<DMatrix<f64>, Error> {
        let mut distances = self.matrix(&self.store)?;
        distances.fill_upper_triangle_with_lower_triangle();
        Ok(distances)
    }

    /// `L x` for each row of a table, samples × rank, where Euclidean distance is the learned one.
    ///
    /// # Errors
    /// If the columns do not fit, or the model is of recordings. Their features belong to pairs, so L gives no
    /// coordinates; [`embed`](Self::embed) does.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        match self.encode(data.into())? {
            Store::Vectors(vectors) => Ok(self.metric().project(vectors.points.as_slice()).transpose()),
            Store::Series { .. } => {
                Err(Error::Mismatch("only a feature table can be transformed; embed maps recordings".into()))
            }
        }
    }

    pub(crate) fn encode(&self, data: Data<'_>) -> Result<Store, Error> {
        if let (Some(preparer), Data::Recordings(recordings)) = (self.preparer(), data) {
            preparer.review(recordings, &*self.monitor);
        }
        self.store.encode(&Raw::new(data)?)
    }

    fn matrix(&self, queries: &Store) -> Result<DMatrix<f64>, Error> {
        let (rows, columns) = (queries.len(), self.store.len());
        memory::check(None, &[(floats(&[2, rows, columns]), "ask about fewer samples at a time")])?;
        let all = self.index.map(queries, &*self.monitor, |_, row| Ok(row.to_vec()))?;
        Ok(DMatrix::from_row_iterator(rows, columns, all.into_iter().flatten()))
    }

    fn predict_store(&self, queries: &Store) -> Result<Vec<Prediction>, Error> {
        self.index.map(queries, &*self.monitor, |at, row| Ok(self.decide(queries.name(at), row)?.1))
    }

    /// The class, even if it is rejected, and the prediction, from a sample's distances to the examples.
    pub(super) fn decide(&self, sample: &str, row: &[f64]) -> Result<(usize, Prediction), Error> {
        let (labels, neighbours) = (self.labels(), self.neighbours(row, self.settings().k.max(1)));
        let (voted, scores) = classify(&*self.classifier, labels, row)?;
        let nearest = labels.ids()[neighbours[0].index];
        let class = if self.is_newly_taught(nearest) { nearest } else { voted };
        let by_class = || labels.ids().iter().copied().zip(row.iter().copied());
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

    fn neighbours(&self, row: &[f64], k: usize) -> Vec<Neighbour> {
        nearest(row, k).into_iter().map(|index| self.neighbour(index, row[index])).collect()
    }

    pub(super) fn neighbour(&self, index: usize, distance: f64) -> Neighbour {
        let label = self.labels().get(index).unwrap_or_default().into();
        Neighbour { index, sample: self.store.name(index).into(), label, distance }
    }
}
