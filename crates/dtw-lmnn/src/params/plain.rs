//! Every setting, as plain data.

use std::path::PathBuf;

use dtw_lmnn_dtw::{Band, Cost, Precision};
use dtw_lmnn_features::{View, prepare::Preparation};
use dtw_lmnn_regularize::EffectiveDims;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Amount, ClassifierKind, Dims, Grid, Method, PairStorage, Preset, Selection, SolverKind};
use crate::Error;

/// Every setting of a [`DtwLmnn`](crate::DtwLmnn) as plain data, to save, compare or read from a file. It converts to
/// and from the builder, whose setters explain each field. A field that is `None` takes the preset's value.
///
/// What is not data is not here: your own stages, the warm start, the observer and the monitor.
///
/// ```
/// use dtw_lmnn::{DtwLmnn, Params, Preset, dtw::Band};
///
/// let params: Params = serde_json::from_str(r#"{"preset": "paper", "k": 5, "band": {"fraction": 0.1}}"#)?;
/// let built = DtwLmnn::default().with_preset(Preset::Paper).with_k(5).with_band(Band::Fraction(0.1));
/// assert_eq!(built.params(), &params);
/// let again = DtwLmnn::from(params);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Params {
    /// The defaults of the other settings.
    pub preset: Option<Preset>,
    /// What is fitted; by default LMNN, in the form that suits the data.
    pub method: Option<Method>,
    /// How recordings are made comparable.
    pub preparation: Preparation,
    /// DTW's cost.
    pub cost: Option<Cost>,
    /// How far DTW may warp.
    pub band: Band,
    /// DTW's precision.
    pub precision: Option<Precision>,
    /// The built-in feature maps, saved by name.
    #[serde(with = "view_names")]
    pub views: Option<Vec<View>>,
    /// The length at which the built-in views align.
    pub frames: Option<Amount>,
    /// The samples that the metric is learned on, and that queries are compared with.
    pub landmarks: Option<Amount>,
    /// Whether features are the square roots of distances.
    pub roots: Option<bool>,
    /// Whether each feature is scaled to the same size.
    pub scaling: Option<bool>,
    /// The number of targets of each sample, and of kNN's votes.
    pub k: usize,
    /// Whether targets come from other groups, when there are groups.
    pub targets_across_groups: Option<bool>,
    /// The weight of margin violations.
    pub c: f64,
    /// The pull toward equal weights.
    pub shrinkage: Option<f64>,
    /// The built-in solver.
    pub solver: Option<SolverKind>,
    /// Whether a diagonal metric is learned when the features are too many for a full one. If not, they are refused.
    pub diagonal_fallback: Option<bool>,
    /// The most rows of L; `None` for full rank.
    pub rank: Option<usize>,
    /// How many dimensions the regulariser keeps.
    pub effective_dims: Dims,
    /// The most times that targets are chosen.
    pub passes: usize,
    /// The values among which k and c are chosen; `None` for no tuning.
    pub tuning: Option<Grid>,
    /// The channels to keep.
    pub selection: Selection,
    /// The built-in classifier.
    pub classifier: Option<ClassifierKind>,
    /// Whether kernel ridge is made fair to rare classes.
    pub balanced: Option<bool>,
    /// Whether rejection is calibrated.
    pub calibration: bool,
    /// The seed of inner cross-validations.
    pub seed: u64,
    /// The relative gap at which the solver stops.
    pub tolerance: Option<f64>,
    /// The most iterations of each solve; `None` for the solver's own limit.
    pub max_iterations: Option<usize>,
    /// The most seconds for each solve; `None` for no limit.
    pub time_limit: Option<f64>,
    /// Which pair features are held.
    pub pair_storage: PairStorage,
    /// The most bytes that a job may need; `None` for the memory available.
    pub max_memory: Option<u64>,
    /// The folder that keeps alignments; `None` for none. It needs the cargo feature `io`.
    pub cache: Option<PathBuf>,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            preset: None,
            method: None,
            preparation: Preparation::default(),
            cost: None,
            band: Band::None,
            precision: None,
            views: None,
            frames: None,
            landmarks: None,
            roots: None,
            scaling: None,
            k: 3,
            targets_across_groups: None,
            c: 1.0,
            shrinkage: None,
            solver: None,
            diagonal_fallback: None,
            rank: None,
            effective_dims: Dims::ALL,
            passes: 1,
            tuning: None,
            selection: Selection::All,
            classifier: None,
            balanced: None,
            calibration: true,
            seed: 0,
            tolerance: None,
            max_iterations: None,
            time_limit: None,
            pair_storage: PairStorage::Auto,
            max_memory: None,
            cache: None,
        }
    }
}

impl Params {
    /// Refuses a value that is out of range.
    pub(super) fn validate(&self) -> Result<(), Error> {
        let require = |holds: bool, fault: &str| if holds { Ok(()) } else { Err(Error::Setting(fault.into())) };
        let (more_k, more_c) = self.tuning.as_ref().map_or((&[1][..], &[1.0][..]), |grid| (&grid.k, &grid.c));
        if let Dims::Rule(rule) = self.effective_dims {
            rule.validate()?;
        }
        require(self.k > 0 && !more_k.contains(&0), "k must be at least 1")?;
        for c in more_c.iter().chain([&self.c]) {
            require(c.is_finite() && *c > 0.0, &format!("c must be a positive number, not {c}"))?;
        }
        require(!more_k.is_empty() && !more_c.is_empty(), "tuning needs at least one value of k and one of c")?;
        require(self.rank != Some(0), "the rank must be at least 1")?;
        require(self.frames != Some(Amount::Count(0)), "there must be at least 1 frame")?;
        require(self.landmarks != Some(Amount::Count(0)), "there must be at least 1 landmark")?;
        require(self.passes > 0, "there must be at least 1 pass")?;
        require(self.views != Some(Vec::new()), "there must be at least one view")?;
        require(self.shrinkage.is_none_or(|x| (0.0..=1e6).contains(&x)), "the shrinkage must be from 0 to a million")?;
        require(self.tolerance.is_none_or(|x| x > 0.0 && x < 1.0), "the tolerance must lie between 0 and 1")?;
        require(self.time_limit.is_none_or(|x| x >= 0.0), "the time limit must be 0 seconds or more")?;
        require(self.cache.is_none() || cfg!(feature = "io"), "the cache needs the cargo feature io")?;
        let selects_none = [Selection::Count(0), Selection::Channels(Vec::new())].contains(&self.selection);
        require(!selects_none, "at least one channel must be selected")
    }
}

mod view_names {
    use super::{Deserialize, Deserializer, Serialize, Serializer, View, de};

    pub(super) fn serialize<S: Serializer>(views: &Option<Vec<View>>, serializer: S) -> Result<S::Ok, S::Error> {
        views.as_ref().map(|views| views.iter().map(View::to_string).collect::<Vec<_>>()).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<View>>, D::Error> {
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
