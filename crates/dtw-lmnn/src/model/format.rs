//! The bytes of a model: the magic, a little-endian `u32` version, [`Saved`] in postcard, and an XXH3-128 of all that.
//!
//! postcard writes no field names, so any change to a type inside [`Saved`] needs a new version, with the old types kept
//! here to be converted. The saved models among the examples' tests catch a change that forgets.

use std::sync::Arc;

use dtw_lmnn_core::{Metric, Series, Table};
use dtw_lmnn_features::{FeatureSet, prepare::Preparer};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::{Examples, Learning, Model, Stages};
use crate::store::{Store, pairs_among};
use crate::{Error, vectors::Vectors};

const MAGIC: &[u8; 8] = b"DTWLMNN\0";
const VERSION: u32 = 1;

/// A stage's id and state.
type Stage = (String, Vec<u8>);

#[derive(Serialize, Deserialize)]
struct Saved {
    input: Input,
    /// Each example's name and values.
    samples: Vec<(String, Vec<f64>)>,
    metric: Metric,
    classifier: Stage,
    examples: Examples,
    learning: Learning,
}

#[derive(Serialize, Deserialize)]
enum Input {
    Recordings { preparer: Arc<Preparer>, distance: Stage, maps: Vec<Stage>, roots: bool },
    Table { columns: Option<Vec<String>> },
}

impl Model {
    /// The model in a compact, versioned format that later versions will read.
    ///
    /// # Errors
    /// [`Error::Unsaveable`] if a user's own stage does not implement `save`.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (input, values): (_, Vec<&[f64]>) = match &self.store {
            Store::Series { preparer, set, series } => {
                let distance = set.distance().save().ok_or(Error::Unsaveable("distance"))?;
                let maps = set
                    .maps()
                    .iter()
                    .map(|map| map.save())
                    .collect::<Option<_>>()
                    .ok_or(Error::Unsaveable("feature map"))?;
                (
                    Input::Recordings { preparer: preparer.clone(), distance, maps, roots: set.roots() },
                    series.iter().map(Series::values).collect(),
                )
            }
            Store::Vectors(Vectors { columns, points, .. }) => {
                (Input::Table { columns: columns.clone() }, points.as_slice().chunks(points.nrows()).collect())
            }
        };
        let saved = Saved {
            input,
            samples: self.examples().zip(values).map(|(name, values)| (name.into(), values.into())).collect(),
            metric: self.metric().clone(),
            classifier: self.classifier.save().ok_or(Error::Unsaveable("classifier"))?,
            examples: self.examples.clone(),
            learning: self.learning.clone(),
        };
        let head = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&saved, head).map_err(|_| Error::Unsaveable("preparation"))?;
        bytes.extend(XxHash3_128::oneshot(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Restores a model that has only built-in stages. For others, see [`Stages::restore`].
    ///
    /// # Errors
    /// [`Error::Damaged`], [`Error::NewerModel`] or [`Error::MissingStage`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Stages::default().restore(bytes)
    }
}

impl Stages {
    /// Restores a model that may use these stages.
    ///
    /// # Errors
    /// As [`Model::from_bytes`], or what restoring a stage returns.
    pub fn restore(&self, bytes: &[u8]) -> Result<Model, Error> {
        let Saved { input, samples, metric, classifier, examples, learning } = decode(bytes)?;
        let count = samples.len();
        let store = match input {
            Input::Recordings { preparer, distance, maps, roots } => {
                let distance = self.distance(&distance)?;
                let maps = maps.iter().map(|map| self.map(map, &distance)).collect::<Result<_, _>>()?;
                let series = |(name, values): (String, _)| {
                    Series::from_channel_major(&name, preparer.channels().clone(), values)
                };
                let series = samples.into_iter().map(series).collect::<Result<_, _>>()?;
                Store::of_series(preparer, FeatureSet::new(maps, distance)?.with_roots(roots), series)?
            }
            Input::Table { columns } => {
                require(samples.iter().all(|(_, values)| values.len() == metric.features()))?;
                let (names, rows): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
                let table = Table::new(DMatrix::from_row_slice(count, metric.features(), &rows.concat()))?
                    .with_samples(names)?;
                Store::Vectors(Vectors::new(&columns.into_iter().try_fold(table, Table::with_columns)?))
            }
        };
        require(count > 0 && examples.labels.len() == count && examples.added.len() == count)?;
        require(examples.groups.as_ref().is_none_or(|groups| groups.len() == count))?;
        require(examples.distances.as_ref().is_none_or(|distances| distances.len() == pairs_among(count)))?;
        require(examples.calibration.as_ref().is_none_or(|calibration| calibration.fits(count)))?;
        require(metric.features() == store.features() && learning.weights.len() == store.features())?;
        Model::new(store, &metric, self.classifier(&classifier)?, examples, learning)
    }
}

fn decode(bytes: &[u8]) -> Result<Saved, Error> {
    let damaged = |cause: &str| Error::Damaged(cause.into());
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not start as a dtw-lmnn model does"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    match u32::from_le_bytes(*version) {
        found if found > VERSION => return Err(Error::NewerModel { found, supported: VERSION }),
        found => require(found == VERSION)?,
    }
    let (body, checksum) = rest.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
    if u128::from_le_bytes(*checksum) != XxHash3_128::oneshot(&bytes[..bytes.len() - checksum.len()]) {
        return Err(damaged("its checksum is wrong, so it was cut short or changed"));
    }
    postcard::from_bytes(body).map_err(|cause| Error::Damaged(cause.to_string()))
}

fn require(sound: bool) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(Error::Damaged("its parts do not fit each other".into())) }
}
