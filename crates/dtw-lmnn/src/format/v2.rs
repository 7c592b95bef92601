//! Format 2: a CBOR map with named fields, whose large arrays are raw little-endian `f64`.
//!
//! A new field needs no new format. Give it a default that means what older models did. An older reader refuses a field
//! that it does not know, since it could not honour it.

use std::sync::Arc;

use dtw_lmnn_core::{Metric, Series};
use dtw_lmnn_features::FeatureSet;
use dtw_lmnn_prepare::Preparer;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Stages;
use crate::data::{Columns, FittedPreparation, PreparedSamples};
use crate::model::{Archive, Learning, Model};
use crate::{Error, order::pairs_among, predict::Examples};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedModel {
    pub(super) input: SavedInput,
    /// Each example's name, and its values one channel after another.
    pub(super) samples: Vec<(String, Array)>,
    pub(super) metric: SavedMetric,
    pub(super) classifier: SavedStage,
    /// The condensed distances among the examples, if the classifier uses them.
    pub(super) distances: Option<Array>,
    pub(super) examples: Examples,
    pub(super) learning: Learning,
    pub(super) rejection: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedInput {
    Recordings { preparer: Arc<Preparer>, distance: SavedStage, maps: Vec<SavedStage>, roots: bool },
    Table { columns: Option<Vec<String>> },
}

/// L.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedMetric {
    Diagonal(Array),
    Dense { rank: usize, column_major: Array },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedStage {
    pub(super) id: String,
    pub(super) version: u32,
    #[serde(with = "serde_bytes")]
    pub(super) state: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Array(#[serde(with = "serde_bytes")] Vec<u8>);

impl Array {
    pub(super) fn new(values: &[f64]) -> Self {
        Self(values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    fn values(self) -> Result<Vec<f64>, Error> {
        let (values, rest) = self.0.as_chunks();
        require(rest.is_empty()).map(|()| values.iter().copied().map(f64::from_le_bytes).collect())
    }
}

pub(crate) fn read<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T, Error> {
    ciborium::from_reader(body).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, cause) => {
            Error::Damaged(format!("{cause}; a newer dtw-lmnn may have saved it"))
        }
        _ => Error::Damaged("its body is not CBOR".into()),
    })
}

impl SavedModel {
    #[cfg(feature = "train")]
    pub(super) fn new(model: &Model) -> Result<Self, Error> {
        let stage = |what, saved: Option<(String, Vec<u8>)>, version| {
            saved.map(|(id, state)| SavedStage { id, version, state }).ok_or(Error::Unsaveable(what))
        };
        let (PreparedSamples { preparation, feature_set, series, .. }, metric) =
            (&model.archive.samples, model.metric());
        let input = match (preparation, feature_set) {
            (FittedPreparation::Recordings(preparer), Some(set)) => {
                let distance = stage("distance", set.distance().save(), set.distance().state_version())?;
                let maps = set.maps().iter().map(|map| stage("feature map", map.save(), map.state_version()));
                let maps = maps.collect::<Result<_, _>>()?;
                SavedInput::Recordings { preparer: preparer.clone(), distance, maps, roots: set.roots() }
            }
            _ => SavedInput::Table { columns: model.columns().map(<[String]>::to_vec) },
        };
        let (fitted, distances) = (&model.predictor.classifier, &model.archive.distances);
        Ok(Self {
            input,
            samples: series.iter().map(|series| (series.name().into(), Array::new(series.values()))).collect(),
            metric: match metric.as_diagonal() {
                Some(l) => SavedMetric::Diagonal(Array::new(l.as_slice())),
                None => SavedMetric::Dense { rank: metric.rank(), column_major: Array::new(metric.l().as_slice()) },
            },
            classifier: stage("classifier", fitted.save(), fitted.state_version())?,
            distances: distances.as_deref().map(Array::new),
            examples: model.predictor.examples.clone(),
            learning: model.learning.clone(),
            rejection: model.rejection(),
        })
    }

    /// Checks all that a [`Model`] trusts.
    pub(super) fn restore(self, stages: &Stages) -> Result<Model, Error> {
        let Self { input, samples, metric, classifier, distances, examples, learning, rejection } = self;
        let metric = match metric {
            SavedMetric::Diagonal(l) => Metric::from_diagonal(l.values()?.into())?,
            SavedMetric::Dense { rank, column_major } => {
                let l = column_major.values()?;
                require(rank > 0 && l.len() % rank == 0)?;
                Metric::new(DMatrix::from_vec(rank, l.len() / rank, l))?
            }
        };
        let (preparation, feature_set) = match input {
            SavedInput::Recordings { preparer, distance, maps, roots } => {
                let distance = stages.distance(&distance)?;
                let maps = maps.iter().map(|map| stages.map(map, &distance)).collect::<Result<_, _>>()?;
                (FittedPreparation::Recordings(preparer), Some(FeatureSet::new(maps, distance)?.with_roots(roots)))
            }
            SavedInput::Table { columns } => (FittedPreparation::Table(Columns::new(columns, metric.features())), None),
        };
        let series = samples.into_iter().map(|(name, values)| {
            Ok(Series::from_channel_major(&name, preparation.channels().clone(), values.values()?)?)
        });
        let series: Vec<Series> = series.collect::<Result<_, Error>>()?;
        let (count, distances) = (series.len(), distances.map(Array::values).transpose()?);
        require(feature_set.is_some() || series.iter().all(|row| row.frames() == 1))?;
        let samples = PreparedSamples::new(preparation, feature_set, series)?;

        require(count > 0 && examples.labels.len() == count && examples.added.len() == count)?;
        require(examples.groups.as_ref().is_none_or(|groups| groups.len() == count))?;
        require(distances.as_ref().is_none_or(|distances| distances.len() == pairs_among(count)))?;
        require(examples.calibration.as_ref().is_none_or(|calibration| calibration.fits(count)))?;
        let names_each_class =
            |landmarks: &Vec<usize>| examples.labels.select(landmarks).names() == examples.labels.names();
        let is_ascending = |landmarks: &Vec<usize>| landmarks.iter().chain([&count]).is_sorted_by(|a, b| a < b);
        require(examples.landmarks.iter().all(|landmarks| is_ascending(landmarks) && names_each_class(landmarks)))?;
        require(metric.features() == samples.features() && learning.weights.len() == samples.features())?;
        let archive = Archive { samples, distances: distances.map(Arc::from) };
        Model::new(archive, &metric, stages.classifier(&classifier)?, examples, learning)?.with_rejection(rejection)
    }
}

fn require(sound: bool) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(Error::Damaged("its parts do not fit each other".into())) }
}
