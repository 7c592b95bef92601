//! Formats 2 and 3: a CBOR map with named fields, whose large arrays are raw little-endian `f64`. Format 3 may hold
//! templates, and need not hold samples.
//!
//! A new field needs no new format. Give it a default that means what older models did. An older reader refuses a field
//! that it does not know, since it could not honour it.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Metric, Series, Warning, WarningKind};
use dtw_lmnn_features::FeatureSet;
use dtw_lmnn_prepare::Preparer;
use dtw_lmnn_templates::SavedTemplates;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Stages;
use crate::data::{Columns, FittedPreparation, PreparedSamples};
use crate::model::{Archive, Learning, Model};
use crate::predict::{Examples, Predictor, TemplateFacts, TemplatePredictor};
use crate::{Error, order::pairs_among};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedModel {
    pub(super) input: SavedInput,
    /// Each example's name, and its values one channel after another.
    pub(super) samples: Vec<(String, Array)>,
    pub(super) metric: SavedMetric,
    /// The classifier on distances, or the head of the templates.
    pub(super) classifier: SavedStage,
    #[serde(default)]
    pub(super) templates: Option<TemplateParts>,
    /// The condensed distances among the examples, if the classifier uses them.
    pub(super) distances: Option<Array>,
    pub(super) examples: Examples,
    pub(super) learning: Learning,
    pub(super) rejection: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TemplateParts {
    classifier: SavedTemplates,
    summaries: Vec<SavedStage>,
    facts: TemplateFacts,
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

impl SavedModel {
    #[cfg(feature = "train")]
    pub(super) fn new(model: &Model) -> Result<Self, Error> {
        let stage = |what, saved: Option<(String, Vec<u8>)>, version| {
            saved.map(|(id, state)| SavedStage { id, version, state }).ok_or(Error::Unsaveable(what))
        };
        let (PreparedSamples { preparation, feature_set, .. }, metric) = (&model.archive.samples, model.metric());
        let input = match (preparation, feature_set) {
            (FittedPreparation::Recordings(preparer), Some(set)) => {
                let distance = stage("distance", set.distance().save(), set.distance().state_version())?;
                let maps = set.maps().iter().map(|map| stage("feature map", map.save(), map.state_version()));
                let maps = maps.collect::<Result<_, _>>()?;
                SavedInput::Recordings { preparer: preparer.clone(), distance, maps, roots: set.roots() }
            }
            _ => SavedInput::Table { columns: model.columns().map(<[String]>::to_vec) },
        };
        let (classifier, templates) = match &model.predictor {
            Predictor::ByExamples(own) => {
                (stage("classifier", own.classifier.save(), own.classifier.state_version())?, None)
            }
            Predictor::ByTemplates(TemplatePredictor { classifier, facts, .. }) => {
                let summaries =
                    classifier.summaries().iter().map(|one| stage("summary", one.save(), one.state_version()));
                let (summaries, head) = (summaries.collect::<Result<_, _>>()?, classifier.head());
                let parts = TemplateParts { classifier: classifier.save(), summaries, facts: facts.clone() };
                (stage("head", head.save(), head.state_version())?, Some(parts))
            }
        };
        let (samples, examples) = examples_to_save(model);
        Ok(Self {
            input,
            samples,
            metric: match metric.as_diagonal() {
                Some(l) => SavedMetric::Diagonal(Array::new(l.as_slice())),
                None => SavedMetric::Dense { rank: metric.rank(), column_major: Array::new(metric.l().as_slice()) },
            },
            classifier,
            templates,
            distances: model.archive.distances.as_deref().map(Array::new),
            examples,
            learning: model.learning.clone(),
            rejection: model.rejection(),
        })
    }

    /// Checks all that a [`Model`] trusts.
    pub(super) fn restore(self, stages: &Stages) -> Result<Model, Error> {
        let Self { input, samples, metric, classifier, templates, distances, examples, learning, rejection } = self;
        let metric = match metric {
            SavedMetric::Diagonal(l) => Metric::from_diagonal(l.values()?.into())?,
            SavedMetric::Dense { rank, column_major } => {
                let l = column_major.values()?;
                require(rank > 0 && l.len() % rank == 0)?;
                Metric::new(DMatrix::from_vec(rank, l.len() / rank, l))?
            }
        };
        if templates.is_none() {
            Error::needs_every_model("compares with examples")?;
        }
        let empty = match input {
            SavedInput::Recordings { preparer, distance, maps, roots } => {
                let (preparation, distance) = (FittedPreparation::Recordings(preparer), stages.distance(&distance)?);
                if let (Some(_), [views]) = (&templates, &maps[..]) {
                    let views = stages.views(views, &distance)?;
                    PreparedSamples::with_views(preparation, views, (distance, roots), Vec::new())?
                } else {
                    let maps = maps.iter().map(|map| stages.map(map, &distance)).collect::<Result<_, _>>()?;
                    PreparedSamples::new(
                        preparation,
                        Some(FeatureSet::new(maps, distance)?.with_roots(roots)),
                        Vec::new(),
                    )?
                }
            }
            SavedInput::Table { columns } => PreparedSamples::new(
                FittedPreparation::Table(Columns::new(columns, metric.features())),
                None,
                Vec::new(),
            )?,
        };
        let series = samples.into_iter().map(|(name, values)| {
            Ok(Series::from_channel_major(&name, empty.preparation.channels().clone(), values.values()?)?)
        });
        let series: Vec<Series> = series.collect::<Result<_, Error>>()?;
        let (count, distances) = (series.len(), distances.map(Array::values).transpose()?);
        require(empty.feature_set.is_some() || series.iter().all(|row| row.frames() == 1))?;
        let samples = empty.with_series(series);

        require((count > 0 || templates.is_some()) && examples.labels.len() == count && examples.added.len() == count)?;
        require(examples.groups.as_ref().is_none_or(|groups| groups.len() == count))?;
        require(distances.as_ref().is_none_or(|distances| distances.len() == pairs_among(count)))?;
        require(examples.calibration.as_ref().is_none_or(|calibration| calibration.fits(count)))?;
        let names_each_class =
            |landmarks: &Vec<usize>| examples.labels.select(landmarks).names() == examples.labels.names();
        let is_ascending = |landmarks: &Vec<usize>| landmarks.iter().chain([&count]).is_sorted_by(|a, b| a < b);
        require(examples.landmarks.iter().all(|landmarks| is_ascending(landmarks) && names_each_class(landmarks)))?;
        require(metric.features() == samples.features() && learning.weights.len() == samples.features())?;
        let archive = Archive { samples, examples, distances: distances.map(Arc::from) };
        let Some(TemplateParts { classifier: saved, summaries, facts }) = templates else {
            return Model::by_examples(archive, &metric, stages.classifier(&classifier)?, learning)?
                .with_rejection(rejection);
        };
        let (views, set) = empty.views.as_ref().zip(empty.feature_set.as_ref()).ok_or_else(misfit)?;
        let summaries = summaries.iter().map(|summary| stages.summary(summary)).collect::<Result<_, _>>()?;
        let classifier = saved.restore(views, (&metric, set.roots()), summaries, stages.head(&classifier)?)?;
        require(count == 0 || archive.examples.labels.names() == classifier.classes().names())?;
        require(facts.temperature.is_none_or(|temperature| temperature > 0.0))?;
        let rejection = facts.rejection;
        Model::by_templates(archive, classifier, facts, learning).with_rejection(rejection)
    }
}

/// The samples that a saved model holds, and what it knows of them.
#[cfg(feature = "train")]
fn examples_to_save(model: &Model) -> (Vec<(String, Array)>, Examples) {
    let (Archive { samples, examples, .. }, keeps_names) = (&model.archive, model.learning.keeps_examples);
    if !keeps_names && model.predictor.by_templates().is_some() {
        return (Vec::new(), Examples::none());
    }
    let mut examples = examples.clone();
    if !keeps_names {
        let number = |groups: Labels| Labels::new(groups.ids().iter().map(|id| format!("group {}", id + 1)));
        examples.groups = examples.groups.map(number);
        let message = format!(
            "the saved model holds its {} training samples, by number, since it answers by comparing with them",
            samples.series.len()
        );
        model.monitor.warn(Warning::new(WarningKind::Privacy, message));
    }
    let name =
        |at: usize, series: &Series| if keeps_names { series.name().into() } else { format!("example {}", at + 1) };
    (
        samples.series.iter().enumerate().map(|(at, series)| (name(at, series), Array::new(series.values()))).collect(),
        examples,
    )
}

fn misfit() -> Error {
    Error::Damaged("its parts do not fit each other".into())
}

fn require(sound: bool) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(misfit()) }
}
