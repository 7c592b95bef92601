//! Predicts a number.
//!
//! Ranges of the target stand in for classes: each gets its templates, and LMNN learns to tell them apart. The features
//! are then those of a classifier, with the duration added, and one linear ridge turns them into the number. A table's
//! features are its columns, each also cut at a few of its quantiles, so that a column's effect may bend.

mod features;
#[cfg(feature = "train")]
mod fit;

use dtw_lmnn_core::{Monitor, Series, Silent, parallel::*};
use serde::{Deserialize, Serialize};

pub(crate) use features::{Features, Owner};
#[cfg(feature = "train")]
pub(crate) use fit::fit_line;

use self::features::SavedFeatures;
use crate::Error;
use crate::data::{Data, RawSamples};
use crate::format::{REGRESSION_MAGIC, read_cbor, seal, unseal};

const VERSION: u32 = 1;

/// Predicts a number from a recording or a table's row. From [`DtwLmnn::fit_regression`](crate::DtwLmnn::fit_regression).
#[derive(Debug, Clone)]
pub struct Regressor {
    pub(crate) features: Features,
    pub(crate) line: Line,
}

/// From features to a number.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Line {
    pub(crate) weights: Vec<f32>,
    /// The number is `offset` plus `unit` times the weighted sum.
    offset: f64,
    pub(crate) unit: f64,
    /// How far a 90% interval reaches to each side; `None` if too few samples could be held out.
    pub(crate) reach: Option<f64>,
    pub(crate) samples: usize,
}

/// A regressor's answer for one sample.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The sample's name.
    pub sample: String,
    /// The number; `None` if the sample is unlike anything taught.
    pub value: Option<f64>,
    /// Where the true number lies for 90% of new people; `None` without a value, or if there were too few samples to tell.
    pub interval: Option<[f64; 2]>,
    /// Why there is no value.
    pub reason: Option<String>,
    /// What the value would be, whatever the reason.
    pub best: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    features: SavedFeatures,
    line: Line,
}

impl Regressor {
    /// The number for each sample, in order.
    ///
    /// # Errors
    /// If any sample cannot be prepared.
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Estimate>, Error> {
        self.predict_each(data, &Silent)?.into_iter().collect()
    }

    /// Like [`predict`](Self::predict), but a sample that cannot be prepared fails alone, and the monitor hears of odd ones.
    ///
    /// # Errors
    /// If the data is of the wrong kind.
    pub fn predict_each<'a>(
        &self,
        data: impl Into<Data<'a>>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Result<Estimate, Error>>, Error> {
        let (raw, preparation) = (RawSamples::new(data.into())?, self.features.preparation());
        preparation.review(&raw, monitor);
        Ok(preparation.apply_each(&raw)?.into_par_iter().map(|series| Ok(self.estimate(&series?)?.0)).collect())
    }

    /// It also gives the features.
    pub(crate) fn estimate(&self, series: &Series) -> Result<(Estimate, Vec<f32>), Error> {
        let (row, reason, Line { weights, offset, unit, reach, .. }) =
            (self.features.row(series)?, self.features.reason(series)?, &self.line);
        let best =
            offset + unit * row.iter().zip(weights).map(|(value, weight)| f64::from(value * weight)).sum::<f64>();
        let value = reason.is_none().then_some(best);
        let interval = value.zip(*reach).map(|(value, reach)| [value - reach, value + reach]);
        Ok((Estimate { sample: series.name().into(), value, interval, reason, best }, row))
    }

    /// How far its 90% intervals reach to each side; `None` if there were too few samples to tell.
    pub fn reach(&self) -> Option<f64> {
        self.line.reach
    }

    /// The number of samples that it was taught by.
    pub fn samples(&self) -> usize {
        self.line.samples
    }

    /// How recordings are prepared; `None` if it takes a feature table.
    pub fn preparer(&self) -> Option<&dtw_lmnn_prepare::Preparer> {
        self.features.preparation().preparer()
    }

    /// The names of the prepared channels, or of the table's columns.
    pub fn channels(&self) -> Vec<String> {
        self.features.preparation().channels().iter().map(|channel| channel.name().into()).collect()
    }

    /// The names by which a table's columns are matched; `None` for recordings, or if they are matched by place.
    pub fn columns(&self) -> Option<&[String]> {
        self.features.preparation().columns()
    }

    /// Whether these are the bytes of a regressor, and not of another kind of model. The first eight tell.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(REGRESSION_MAGIC)
    }

    /// It in a versioned format that later versions will read. That holds no samples.
    ///
    /// # Errors
    /// As [`Model::to_bytes`](crate::Model::to_bytes).
    #[cfg(feature = "train")]
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        seal(REGRESSION_MAGIC, VERSION, &Saved { features: self.features.save()?, line: self.line.clone() })
    }

    /// Restores what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// As [`Model::from_bytes`](crate::Model::from_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let Saved { features, line } = read_cbor(unseal(REGRESSION_MAGIC, VERSION, bytes)?.1)?;
        let features = features.restore()?;
        let is_sound = features.owners().len() == line.weights.len()
            && line.weights.iter().map(|&weight| weight.into()).chain([line.offset, line.unit]).all(f64::is_finite);
        if is_sound {
            Ok(Self { features, line })
        } else {
            Err(Error::Damaged("its parts do not fit each other".into()))
        }
    }

    /// Writes [`to_bytes`](Self::to_bytes) to a file, atomically. It replaces no file but a model.
    ///
    /// # Errors
    /// As `to_bytes`, or [`Error::File`].
    #[cfg(feature = "io")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        crate::format::files::FileKind::MODEL.write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// [`Error::File`], around an error of [`from_bytes`](Self::from_bytes) or of the system.
    #[cfg(feature = "io")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let found = std::fs::read(&path).map_err(Error::from).and_then(|bytes| Self::from_bytes(&bytes));
        found.map_err(|error| crate::format::files::in_file(path.as_ref(), error))
    }
}
