use nalgebra::{DMatrix, DMatrixView, DVector};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The distance `|L D|² = Dᵀ M D` on pair features `D`, where `M = LᵀL`.
///
/// A diagonal metric stores one number a feature, so it may have very many.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Metric(Factor);

#[derive(Debug, Clone, PartialEq)]
enum Factor {
    Dense(DMatrix<f64>),
    Diagonal(DVector<f64>),
}

const NAME: &str = "the metric";

impl Metric {
    /// The metric with this rank × features factor L.
    ///
    /// # Errors
    /// If L is empty or not finite.
    pub fn new(l: DMatrix<f64>) -> Result<Self, Error> {
        check(l.as_slice())?;
        Ok(Self(Factor::Dense(l)))
    }

    /// The metric whose L is diagonal with these entries: the roots of the features' weights.
    ///
    /// # Errors
    /// If there are none, or one is not finite.
    pub fn from_diagonal(l: DVector<f64>) -> Result<Self, Error> {
        check(l.as_slice())?;
        Ok(Self(Factor::Diagonal(l)))
    }

    /// `M = I`: the squared length of the features.
    pub fn identity(features: usize) -> Self {
        Self(Factor::Diagonal(DVector::repeat(features, 1.0)))
    }

    /// The number of columns of L.
    pub fn features(&self) -> usize {
        match &self.0 {
            Factor::Dense(l) => l.ncols(),
            Factor::Diagonal(l) => l.len(),
        }
    }

    /// The number of rows of L.
    pub fn rank(&self) -> usize {
        match &self.0 {
            Factor::Dense(l) => l.nrows(),
            Factor::Diagonal(l) => l.len(),
        }
    }

    /// The diagonal of L, if the metric is stored as a diagonal.
    pub fn as_diagonal(&self) -> Option<&DVector<f64>> {
        match &self.0 {
            Factor::Dense(_) => None,
            Factor::Diagonal(l) => Some(l),
        }
    }

    /// L, rank × features.
    pub fn l(&self) -> DMatrix<f64> {
        match &self.0 {
            Factor::Dense(l) => l.clone(),
            Factor::Diagonal(l) => DMatrix::from_diagonal(l),
        }
    }

    /// M, features × features.
    pub fn m(&self) -> DMatrix<f64> {
        match &self.0 {
            Factor::Dense(l) => l.transpose() * l,
            Factor::Diagonal(_) => DMatrix::from_diagonal(&self.weights()),
        }
    }

    /// The diagonal of M.
    pub fn weights(&self) -> DVector<f64> {
        match &self.0 {
            Factor::Dense(l) => DVector::from_iterator(l.ncols(), l.column_iter().map(|column| column.norm_squared())),
            Factor::Diagonal(l) => l.map(|root| root * root),
        }
    }

    /// The metric that gives on `D` what this one gives on `D` multiplied by `scales`, feature by feature.
    ///
    /// # Errors
    /// Unless there is one scale for each feature and the result is finite.
    pub fn absorb(&self, scales: &[f64]) -> Result<Self, Error> {
        Error::check_shape(NAME, "scales", self.features(), scales.len())?;
        match &self.0 {
            Factor::Dense(l) => Self::new(l.map_with_location(|_, column, value| value * scales[column])),
            Factor::Diagonal(l) => Self::from_diagonal(l.map_with_location(|row, _, value| value * scales[row])),
        }
    }

    /// `L D` for each vector in `vectors`, where they lie one after another: a rank × count matrix.
    /// Values after the last whole vector are ignored.
    pub fn project(&self, vectors: &[f64]) -> DMatrix<f64> {
        let n = self.features();
        let vectors = DMatrixView::from_slice(vectors, n, vectors.len().checked_div(n).unwrap_or(0));
        match &self.0 {
            Factor::Dense(l) => l * vectors,
            Factor::Diagonal(l) => vectors.map_with_location(|row, _, value| value * l[row]),
        }
    }

    /// `|L D|²` for each vector in `vectors`, laid out as for [`project`](Self::project).
    pub fn distances(&self, vectors: &[f64]) -> Vec<f64> {
        let Some(l) = self.as_diagonal().filter(|l| !l.is_empty()) else {
            return self.project(vectors).column_iter().map(|column| column.norm_squared()).collect();
        };
        // One vector at a time stays in the cache.
        let mut projected = DVector::zeros(l.len());
        let distance = |vector: &[f64]| {
            let products = vector.iter().zip(l.as_slice()).map(|(value, l)| value * l);
            projected.as_mut_slice().iter_mut().zip(products).for_each(|(out, product)| *out = product);
            projected.norm_squared()
        };
        vectors.chunks_exact(l.len()).map(distance).collect()
    }

    /// Each feature's part `D_f (M D)_f` of one distance, for a `vector` of [`features`](Self::features) values.
    /// The parts sum to the distance. One is negative where a feature cancels others.
    pub fn parts(&self, vector: &[f64]) -> Vec<f64> {
        let projected = self.project(vector);
        let pulled = match &self.0 {
            Factor::Dense(l) => l.tr_mul(&projected),
            Factor::Diagonal(_) => self.project(projected.as_slice()),
        };
        pulled.iter().zip(vector).map(|(pull, value)| pull * value).collect()
    }
}

fn check(entries: &[f64]) -> Result<(), Error> {
    Error::check_count(NAME, "entries", entries.len(), usize::MAX)?;
    match entries.iter().position(|value| !value.is_finite()) {
        None => Ok(()),
        Some(at) => Err(Error::NotFinite { name: NAME.into(), place: format!("entry {}", at + 1), value: entries[at] }),
    }
}

#[derive(Serialize, Deserialize)]
enum Stored {
    Dense { rank: usize, column_major: Vec<f64> },
    Diagonal(Vec<f64>),
}

impl From<Metric> for Stored {
    fn from(metric: Metric) -> Self {
        match metric.0 {
            Factor::Dense(l) => Self::Dense { rank: l.nrows(), column_major: l.data.into() },
            Factor::Diagonal(l) => Self::Diagonal(l.data.into()),
        }
    }
}

impl TryFrom<Stored> for Metric {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        match stored {
            Stored::Dense { rank, column_major } => {
                let features = column_major.len().checked_div(rank).unwrap_or(0);
                Error::check_shape(NAME, "entries", rank * features, column_major.len())?;
                Self::new(DMatrix::from_vec(rank, features, column_major))
            }
            Stored::Diagonal(l) => Self::from_diagonal(DVector::from_vec(l)),
        }
    }
}
