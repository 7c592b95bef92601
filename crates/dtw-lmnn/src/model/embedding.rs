//! Maps of learned distances, by classical multidimensional scaling (MDS).

use dtw_lmnn_core::{Series, pca};
use nalgebra::{DMatrix, DVector};

use super::Model;
use crate::order::evenly;
use crate::{Error, data::Data, predict::ReferenceSet};

/// The most *anchors*: samples that fix the axes. The others are placed as new ones are, so time stays linear.
const ANCHORS: usize = 500;

/// Axes found by classical scaling among anchors, and the means to place any sample on them.
#[derive(Debug)]
pub(crate) struct ClassicalMds {
    /// Dimensions × anchors: each eigenvector over twice the root of its eigenvalue.
    axes: DMatrix<f64>,
    /// Each anchor's mean distance to all.
    means: DVector<f64>,
    /// The share of the distances that the axes keep.
    pub(crate) kept: f64,
}

impl ClassicalMds {
    /// The anchors among so many samples.
    pub(crate) fn anchors(samples: usize) -> Vec<usize> {
        evenly(samples, ANCHORS)
    }

    /// From each anchor's distances to all anchors. Learned distances are already squares.
    pub(crate) fn new(rows: &[Vec<f64>], dims: usize) -> Result<Self, Error> {
        let n = rows.len();
        let distances = DMatrix::from_fn(n, n, |i, j| rows[i][j]);
        let (means, mean) = (distances.column_mean(), distances.mean());
        let products = distances.map_with_location(|i, j, distance| (means[i] + means[j] - mean - distance) / 2.0);
        let failed = || Error::Mismatch("the distances could not be scaled to a map".into());
        let (values, vectors) = pca::eigen(products).ok_or_else(failed)?;
        let (mut axes, mut kept, total) =
            (DMatrix::zeros(dims, n), 0.0, values.iter().map(|value| value.abs()).sum::<f64>());
        for (axis, (&value, vector)) in values.iter().zip(vectors.column_iter()).take(dims).enumerate() {
            if value > 1e-12 * total {
                // An eigenvector's sign is arbitrary; fixing it keeps the map from flipping between machines.
                axes.set_row(axis, &(vector.transpose() * vector[vector.iamax()].signum() / (2.0 * value.sqrt())));
                kept += value / total;
            }
        }
        Ok(Self { axes, means, kept })
    }

    /// The coordinates of a sample, from its distances to the anchors (Gower 1968).
    pub(crate) fn place(&self, distances: &[f64]) -> Vec<f64> {
        (&self.axes * (&self.means - DVector::from_column_slice(distances))).data.into()
    }
}

/// A map of a model's examples, on which near points are near under the learned distance. From [`Model::embed`].
#[derive(Debug)]
pub struct Embedding<'a> {
    model: &'a Model,
    examples: Vec<Series>,
    anchors: ReferenceSet,
    mds: ClassicalMds,
}

impl Model {
    /// Fits a map of 1 to 3 dimensions by classical scaling, on at most 500 evenly spaced examples. In a model that
    /// holds none, its templates take their place.
    ///
    /// # Errors
    /// If `dims` is out of range, or aligning fails.
    pub fn embed(&self, dims: usize) -> Result<Embedding<'_>, Error> {
        if !(1..=3).contains(&dims) {
            return Err(Error::setting(format!("a map has 1 to 3 dimensions, not {dims}")));
        }
        let all = self.examples_or_templates()?;
        let chosen = all.select(&ClassicalMds::anchors(self.labels().len()));
        let anchors = ReferenceSet::new(&chosen, self.metric())?;
        let mds = ClassicalMds::new(&anchors.rows(&chosen.series, &*self.monitor)?, dims)?;
        Ok(Embedding { model: self, examples: all.series, anchors, mds })
    }
}

impl Embedding<'_> {
    /// The share of the distances that the map keeps: its eigenvalues over the absolute sum of all.
    pub fn kept(&self) -> f64 {
        self.mds.kept
    }

    /// The names of the examples, or of the templates.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.examples.iter().map(Series::name)
    }

    /// The coordinates of the model's examples, examples × dimensions.
    ///
    /// # Errors
    /// If aligning fails.
    pub fn examples(&self) -> Result<DMatrix<f64>, Error> {
        self.coordinates(&self.examples)
    }

    /// The coordinates of new samples, samples × dimensions.
    ///
    /// # Errors
    /// As [`Model::predict`].
    pub fn place<'a>(&self, data: impl Into<Data<'a>>) -> Result<DMatrix<f64>, Error> {
        self.coordinates(&self.model.prepare(data.into())?)
    }

    fn coordinates(&self, samples: &[Series]) -> Result<DMatrix<f64>, Error> {
        let places = self.anchors.map(samples, &*self.model.monitor, |_, row| Ok(self.mds.place(row)))?;
        Ok(DMatrix::from_row_iterator(places.len(), self.mds.axes.nrows(), places.into_iter().flatten()))
    }
}
