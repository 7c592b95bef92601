//! How a settings file spells the two settings whose types do not say so themselves.

use dtw_lmnn_features::View;
use dtw_lmnn_regularize::EffectiveDims;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::Dims;

pub(super) mod view_names {
    use super::{Deserialize, Deserializer, Serialize, Serializer, View, de};

    pub(crate) fn serialize<S: Serializer>(views: &Option<Vec<View>>, serializer: S) -> Result<S::Ok, S::Error> {
        views.as_ref().map(|views| views.iter().map(View::to_string).collect::<Vec<_>>()).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<View>>, D::Error> {
        let parse = |names: Vec<String>| names.iter().map(|name| name.parse().map_err(de::Error::custom)).collect();
        Option::deserialize(deserializer)?.map(parse).transpose()
    }
}

/// [`Dims`] as it is saved: `"all"`, `"auto"`, `{"count": 14}`, `{"share": 0.95}` or `{"tolerance": 1e-6}`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedDims {
    All,
    Auto,
    Count(usize),
    Share(f64),
    Tolerance(f64),
}

impl Serialize for Dims {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = match *self {
            Self::Auto => SavedDims::Auto,
            Self::Rule(EffectiveDims::All) => SavedDims::All,
            Self::Rule(EffectiveDims::Count(count)) => SavedDims::Count(count),
            Self::Rule(EffectiveDims::Share(share)) => SavedDims::Share(share),
            Self::Rule(EffectiveDims::Tolerance(tolerance)) => SavedDims::Tolerance(tolerance),
            Self::Rule(rule) => return Err(ser::Error::custom(format!("the rule {rule} has no saved form"))),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Dims {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match SavedDims::deserialize(deserializer)? {
            SavedDims::Auto => Self::Auto,
            SavedDims::All => Self::ALL,
            SavedDims::Count(count) => EffectiveDims::Count(count).into(),
            SavedDims::Share(share) => EffectiveDims::Share(share).into(),
            SavedDims::Tolerance(tolerance) => EffectiveDims::Tolerance(tolerance).into(),
        })
    }
}
