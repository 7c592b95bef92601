use std::{collections::HashMap, sync::Arc};

use dtw_lmnn_core::{Channel, Series};

use crate::{Error, order::pick};

/// The columns of a feature table, as the channels of its rows.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Columns {
    /// `None` for a table without a header, whose columns are matched by place.
    pub(crate) names: Option<Vec<String>>,
    pub(crate) channels: Arc<[Channel]>,
}

impl Columns {
    pub(crate) fn new(names: Option<Vec<String>>, count: usize) -> Self {
        let channels = match &names {
            Some(names) => names.iter().map(Channel::new).collect(),
            None => (1..=count).map(|column| Channel::new(format!("column {column}"))).collect(),
        };
        Self { names, channels }
    }

    /// Only these columns; `None` without names, when leaving one out would shift the others.
    pub(super) fn select(&self, columns: &[usize]) -> Option<Self> {
        Some(Self::new(Some(pick(self.names.as_ref()?, columns)), columns.len()))
    }

    pub(super) fn row(&self, name: &str, values: Vec<f64>) -> Result<Series, Error> {
        Ok(Series::from_channel_major(name, self.channels.clone(), values)?)
    }

    /// Where each of our columns is among `theirs`: by name when both have names, and otherwise by place.
    pub(super) fn places_in(&self, theirs: &Self) -> Result<Vec<usize>, Error> {
        let (Some(ours), Some(theirs)) = (&self.names, &theirs.names) else {
            let (expected, found) = (self.channels.len(), theirs.channels.len());
            if expected != found {
                return Err(Error::Mismatch(format!("the model takes {expected} features, but the table has {found}")));
            }
            return Ok((0..found).collect());
        };
        let places: HashMap<&String, usize> = theirs.iter().zip(0..).collect();
        let missing: Vec<&str> = ours.iter().filter(|name| !places.contains_key(name)).map(String::as_str).collect();
        if !missing.is_empty() {
            return Err(Error::Mismatch(format!("the table lacks the columns {}", missing.join(", "))));
        }
        Ok(ours.iter().map(|name| places[name]).collect())
    }
}
