use std::collections::HashMap;

use dtw_lmnn_core::Table;
use nalgebra::DMatrix;

use crate::Error;

/// Named feature vectors.
#[derive(Debug, Clone)]
pub(crate) struct Vectors {
    pub(crate) columns: Option<Vec<String>>,
    pub(crate) names: Vec<String>,
    /// Features × samples, so that each vector is contiguous.
    pub(crate) points: DMatrix<f64>,
}

impl Vectors {
    pub(crate) fn new(table: &Table) -> Self {
        let columns = table.columns().map(<[String]>::to_vec);
        Self { columns, names: table.samples().to_vec(), points: table.values().transpose() }
    }

    pub(crate) fn column_names(&self) -> Vec<String> {
        let numbered = || (1..=self.points.nrows()).map(|column| format!("column {column}")).collect();
        self.columns.clone().unwrap_or_else(numbered)
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        let names = samples.iter().map(|&sample| self.names[sample].clone()).collect();
        Self { columns: self.columns.clone(), names, points: self.points.select_columns(samples) }
    }

    /// The same samples with only these features.
    pub(crate) fn narrow(&self, features: &[usize]) -> Self {
        let columns = self.columns.as_ref().map(|names| features.iter().map(|&at| names[at].clone()).collect());
        Self { columns, names: self.names.clone(), points: self.points.select_rows(features) }
    }

    /// `other` with our columns: by name when both have names, and otherwise by place.
    pub(crate) fn conform(&self, other: &Self) -> Result<Self, Error> {
        let (Some(ours), Some(theirs)) = (&self.columns, &other.columns) else {
            let (expected, found) = (self.points.nrows(), other.points.nrows());
            if expected != found {
                return Err(Error::Mismatch(format!("the model takes {expected} features, but the table has {found}")));
            }
            return Ok(Self { columns: self.columns.clone(), ..other.clone() });
        };
        let places: HashMap<&String, usize> = theirs.iter().zip(0..).collect();
        let missing: Vec<&str> = ours.iter().filter(|name| !places.contains_key(name)).map(String::as_str).collect();
        if !missing.is_empty() {
            return Err(Error::Mismatch(format!("the table lacks the columns {}", missing.join(", "))));
        }
        Ok(other.narrow(&ours.iter().map(|name| places[name]).collect::<Vec<_>>()))
    }

    /// Our samples, then those of `other`, which has been conformed.
    pub(crate) fn join(&self, other: &Self) -> Self {
        let names = [&self.names[..], &other.names].concat();
        let values = [self.points.as_slice(), other.points.as_slice()].concat();
        Self {
            columns: self.columns.clone(),
            points: DMatrix::from_vec(self.points.nrows(), names.len(), values),
            names,
        }
    }
}
