//! Classical scaling of learned distances.

use dtw_lmnn_core::{Metric, Monitor};
use nalgebra::{DMatrix, DVector};

use crate::learn::{evenly, ranking};
use crate::subset::{Queries, Subset};
use crate::{Data, Error, Model, index::Index, store::Store};

/// The most samples that fix the axes. The others are placed as new ones are, so time stays linear in their number.
const LANDMARKS: usize = 500;

/// Axes found by classical scaling among landmarks, and the means to place any sample on them.
#[derive(Debug)]
pub(crate) struct Scaling {
    /// Dimensions × landmarks: each eigenvector over twice the root of its eigenvalue.
    axes: DMatrix<f64>,
    /// Each landmark's mean distance to all.
    means: DVector<f64>,
    pub(crate) kept: f64,
}

impl Scaling {
    /// The landmarks among so many samples.
    pub(crate) fn landmarks(samples: usize) -> Vec<usize> {
        evenly(&(0..samples).collect::<Vec<_>>(), LANDMARKS)
    }

    /// From each landmark's distances to all landmarks. Learned distances are already squares.
    fn new(rows: &[Vec<f64>], dims: usize) -> Result<Self, Error> {
        let n = rows.len();
        let distances = DMatrix::from_fn(n, n, |i, j| rows[i][j]);
        let (means, mean) = (distances.column_mean(), distances.mean());
        let products = distances.map_with_location(|i, j, distance| (means[i] + means[j] - mean - distance) / 2.0);
        let eigen = products.try_symmetric_eigen(f64::EPSILON, 1000 + 100 * n);
        let eigen = eigen.ok_or_else(|| Error::Mismatch("the distances could not be scaled to a map".into()))?;
        let (mut axes, mut kept, total) = (DMatrix::zeros(dims, n), 0.0, eigen.eigenvalues.abs().sum());
        for (axis, at) in ranking(eigen.eigenvalues.as_slice()).into_iter().take(dims).enumerate() {
            let (value, vector) = (eigen.eigenvalues[at], eigen.eigenvectors.column(at));
            if value > 1e-12 * total {
                // An eigenvector's sign is arbitrary; fixing it keeps the map from flipping between machines.
                axes.set_row(axis, &(vector.transpose() * vector[vector.iamax()].signum() / (2.0 * value.sqrt())));
                kept += value / total;
            }
        }
        Ok(Self { axes, means, kept })
    }

    /// The coordinates of a sample, from its distances to the landmarks (Gower 1968).
    fn place(&self, distances: &[f64]) -> Vec<f64> {
        (&self.axes * (&self.means - DVector::from_column_slice(distances))).data.into()
    }

    /// A plane fitted to `train` under `metric`, and the places on it of `train` and then of `test`.
    pub(crate) fn of_fold(
        train: &Subset<'_>,
        test: &Queries,
        metric: &Metric,
        monitor: &dyn Monitor,
    ) -> Result<(Self, Vec<Vec<f64>>), Error> {
        let landmarks = train.fold(&Self::landmarks(train.samples.len()), &[]).train;
        let own = |subset: &Subset<'_>| Queries::Within(subset.samples.clone());
        let scaling = Self::new(&landmarks.map(&own(&landmarks), metric, monitor, |_, row| Ok(row.to_vec()))?, 2)?;
        let place = |queries: &Queries| landmarks.map(queries, metric, monitor, |_, row| Ok(scaling.place(row)));
        let places = [place(&own(train))?, place(test)?].concat();
        Ok((scaling, places))
    }
}

/// A map of a model's examples, on which near points are near under the learned distance. From [`Model::embed`].
#[derive(Debug)]
pub struct Embedding<'a> {
    model: &'a Model,
    landmarks: Index,
    scaling: Scaling,
}

impl Model {
    /// Fits a map of 1 to 3 dimensions by classical scaling, on at most 500 evenly spaced examples.
    ///
    /// # Errors
    /// If `dims` is out of range, or aligning fails.
    pub fn embed(&self, dims: usize) -> Result<Embedding<'_>, Error> {
        if !(1..=3).contains(&dims) {
            return Err(Error::Setting(format!("a map has 1 to 3 dimensions, not {dims}")));
        }
        let chosen = self.store.select(&Scaling::landmarks(self.store.len()));
        let landmarks = Index::new(&chosen, self.metric())?;
        let scaling = Scaling::new(&landmarks.map(&chosen, &*self.monitor, |_, row| Ok(row.to_vec()))?, dims)?;
        Ok(Embedding { model: self, landmarks, scaling })
    }
}

impl Embedding<'_> {
    /// The share of the distances that the map keeps: its eigenvalues over the absolute sum of all.
    pub fn kept(&self) -> f64 {
        self.scaling.kept
    }

    /// The coordinates of the model's examples, examples × dimensions.
    ///
    /// # Errors
    /// If aligning fails.
    pub fn examples(&self) -> Result<DMatrix<f64>, Error> {
        self.coordinates(&self.model.store)
    }

    /// The coordinates of new samples, samples × dimensions.
    ///
    /// # Errors
    /// As [`Model::predict`].
    pub fn place<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        self.coordinates(&self.model.encode(data.into())?)
    }

    fn coordinates(&self, samples: &Store) -> Result<DMatrix<f64>, Error> {
        let places = self.landmarks.map(samples, &*self.model.monitor, |_, row| Ok(self.scaling.place(row)))?;
        Ok(DMatrix::from_row_iterator(places.len(), self.scaling.axes.nrows(), places.into_iter().flatten()))
    }
}
