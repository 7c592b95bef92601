//! What a regressor's ridge sees of a sample.

use dtw_lmnn_core::{Series, Silent, stats};
use dtw_lmnn_templates::TemplateClassifier;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::data::{Columns, FittedPreparation};
use crate::{Error, model::Model};

/// The root mean square of the duration's feature, where that of all others together is 1.
const DURATION: f64 = 0.4;
/// A column is cut at so many quantiles, and each bend counts so much beside the straight line.
const BENDS: usize = 5;
const BEND: f64 = 0.5;
/// A value is far out past so many times its column's range beyond that range.
const FAR: f64 = 3.0;

#[derive(Debug, Clone)]
pub(crate) enum Features {
    /// A model of the target's ranges, and the mean and the deviation of the logarithm of a movement's length.
    Recordings(Box<Model>, [f64; 2]),
    Table(Box<FittedPreparation>, Vec<Column>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedFeatures {
    Recordings { model: ByteBuf, duration: [f64; 2] },
    Table { names: Option<Vec<String>>, columns: Vec<Column> },
}

/// One column of a table, as it was in training.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    mean: f64,
    deviation: f64,
    /// In deviations from the mean: the ends, and each cut with the mean of what lies beyond it.
    ends: [f64; 2],
    bends: [[f64; 2]; BENDS],
}

/// A feature's channel, or one of these.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Channel(usize),
    Several,
    Duration,
}

impl Column {
    pub(super) fn new(mut values: Vec<f64>) -> Self {
        let (mean, deviation) = stats::mean_and_deviation(&values);
        let deviation = if deviation > 1e-12 * mean.abs() && deviation.is_normal() { deviation } else { f64::MAX };
        values.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
        values.sort_by(f64::total_cmp);
        let bend = |at: usize| {
            let cut = values[(at + 1) * values.len() / (BENDS + 1)];
            [cut, stats::mean(values.iter().map(|value| (value - cut).abs())).unwrap_or(0.0)]
        };
        Self { mean, deviation, ends: [values[0], values[values.len() - 1]], bends: std::array::from_fn(bend) }
    }

    fn score(&self, value: f64) -> f64 {
        ((value - self.mean) / self.deviation).clamp(-1e6, 1e6)
    }
}

impl Features {
    pub(crate) fn preparation(&self) -> &FittedPreparation {
        match self {
            Self::Recordings(model, _) => &model.predictor.compared().preparation,
            Self::Table(preparation, _) => preparation,
        }
    }

    pub(super) fn classifier(model: &Model) -> Result<&TemplateClassifier, Error> {
        let own = model.predictor.by_templates().map(|own| &own.classifier);
        own.ok_or_else(|| Error::setting("a number is predicted by templates, so give no other preset or classifier"))
    }

    pub(crate) fn owners(&self) -> Vec<Owner> {
        match self {
            Self::Recordings(model, _) => {
                let channels = Self::classifier(model).into_iter().flat_map(TemplateClassifier::input_channels);
                channels
                    .map(|channel| channel.map_or(Owner::Several, Owner::Channel))
                    .chain([Owner::Duration])
                    .collect()
            }
            Self::Table(_, columns) => (0..columns.len()).flat_map(|at| [Owner::Channel(at); BENDS + 1]).collect(),
        }
    }

    pub(super) fn row(&self, series: &Series) -> Result<Vec<f32>, Error> {
        match self {
            Self::Recordings(model, duration) => Ok(with_duration(Self::classifier(model)?.inputs(series)?, *duration)),
            Self::Table(_, columns) => {
                let of_column = |(column, &value): (&Column, &f64)| {
                    let score = column.score(value);
                    [score].into_iter().chain(column.bends.map(|[cut, mean]| BEND * ((score - cut).abs() - mean)))
                };
                let all = columns.iter().zip(series.values()).flat_map(of_column);
                Ok(all.map(|value| (value / (columns.len() as f64).sqrt()) as f32).collect())
            }
        }
    }

    /// Why a sample is unlike anything taught.
    pub(super) fn reason(&self, series: &Series) -> Result<Option<String>, Error> {
        match self {
            Self::Recordings(model, [mean, deviation]) => {
                let answer = Self::classifier(model)?.answer(std::slice::from_ref(series), 0.0, &Silent)?.pop();
                let reason = answer
                    .and_then(|answer| answer.reason)
                    .map(|reason| reason.replace("every class", "all that was taught"));
                // A line is not to be followed far past its data.
                let is_far = ((series.frames() as f64).ln() - mean).abs() > 6.0 * deviation + 3.0_f64.ln();
                Ok(reason.or_else(|| is_far.then(|| "it is far longer or shorter than any that was taught".into())))
            }
            Self::Table(preparation, columns) => {
                let is_far = |(column, &value): (&Column, &f64)| {
                    let ([low, high], score) = (column.ends, column.score(value));
                    high > low && !(low - FAR * (high - low)..=high + FAR * (high - low)).contains(&score)
                };
                let far = columns.iter().zip(series.values()).position(is_far);
                Ok(far.map(|at| format!("{} is far outside its range in training", preparation.channels()[at].name())))
            }
        }
    }

    #[cfg(feature = "train")]
    pub(super) fn save(&self) -> Result<SavedFeatures, Error> {
        Ok(match self {
            Self::Recordings(model, duration) => {
                SavedFeatures::Recordings { model: model.to_bytes()?.into(), duration: *duration }
            }
            Self::Table(preparation, columns) => {
                SavedFeatures::Table { names: preparation.columns().map(Vec::from), columns: columns.clone() }
            }
        })
    }
}

/// Warping removes the duration, so it is a feature of its own.
pub(super) fn with_duration((mut row, frames): (Vec<f32>, usize), [mean, deviation]: [f64; 2]) -> Vec<f32> {
    row.push((DURATION * ((frames as f64).ln() - mean) / deviation) as f32);
    row
}

impl SavedFeatures {
    pub(super) fn restore(self) -> Result<Features, Error> {
        match self {
            Self::Recordings { model, duration } if duration[1] > 0.0 => {
                Ok(Features::Recordings(Box::new(Model::from_bytes(&model)?), duration))
            }
            Self::Table { names, columns }
                if names.iter().all(|names| names.len() == columns.len()) && !columns.is_empty() =>
            {
                Ok(Features::Table(Box::new(FittedPreparation::Table(Columns::new(names, columns.len()))), columns))
            }
            _ => Err(Error::Damaged("its parts do not fit each other".into())),
        }
    }
}
