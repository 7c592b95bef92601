//! Turns raw recordings into series that can be compared.

mod settings;

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Monitor, Recording, Series, Warning};
use serde::{Deserialize, Serialize, Serializer};
pub use settings::{GapPolicy, Preparation};

/// Why recordings could not be prepared.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit on.
    #[error("there are no recordings to prepare")]
    NoRecordings,
    /// A recording lacks channels.
    #[error("{recording} lacks the channels {}", channels.join(", "))]
    Missing {
        /// The recording.
        recording: String,
        /// What it lacks.
        channels: Vec<String>,
    },
    /// The prepared values do not form a series.
    #[error(transparent)]
    Series(#[from] dtw_lmnn_core::Error),
}

/// A fitted [`Preparation`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Preparer {
    channels: Arc<[Channel]>,
}

impl Preparation {
    /// Fits on training recordings.
    pub fn fit(&self, training: &[Recording], _monitor: &dyn Monitor) -> Result<Preparer, Error> {
        Ok(Preparer { channels: training.first().ok_or(Error::NoRecordings)?.channels().into() })
    }
}

impl Preparer {
    /// Prepares one recording.
    pub fn apply(&self, recording: &Recording) -> Result<Series, Error> {
        let (mut values, mut channels) = (Vec::new(), Vec::new());
        for channel in self.channels.iter() {
            match recording.channels().iter().position(|c| c.name() == channel.name()) {
                Some(at) => values.extend(recording.channel_values(at).unwrap_or_default()),
                None => channels.push(channel.name().to_owned()),
            }
        }
        if !channels.is_empty() {
            return Err(Error::Missing { recording: recording.name().into(), channels });
        }
        Ok(Series::from_channel_major(recording.name(), self.channels.clone(), values)?)
    }

    /// Whether the gap policy leaves this recording out.
    pub fn drops(&self, _recording: &Recording) -> bool {
        false
    }

    /// The prepared channels.
    pub fn channels(&self) -> &Arc<[Channel]> {
        &self.channels
    }

    /// The dead channels.
    pub fn dead(&self) -> Vec<usize> {
        Vec::new()
    }

    /// What is done, in a few lines.
    pub fn summary(&self) -> Vec<String> {
        vec![format!("{} channels, matched by name", self.channels.len())]
    }

    /// Keeps only these prepared channels.
    pub fn select(&self, channels: &[usize]) -> Result<Preparer, Error> {
        Ok(Self { channels: channels.iter().filter_map(|&c| self.channels.get(c).cloned()).collect() })
    }

    /// The raw channels needed.
    pub fn inputs(&self) -> Vec<String> {
        self.channels.iter().map(|c| c.name().into()).collect()
    }
}

/// The least and the greatest of some counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Extent {
    /// The least.
    pub min: usize,
    /// The greatest.
    pub max: usize,
}

/// The missing values in a set of recordings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gaps {
    /// How many recordings have any.
    pub recordings: usize,
    /// How many values are missing in all.
    pub values: usize,
    /// The most consecutive frames that one channel misses.
    pub longest: usize,
}

/// What a set of recordings holds, before any preparation.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The number of recordings.
    pub samples: usize,
    /// The channels' names.
    pub channels: Vec<String>,
    /// Each class and its size.
    #[serde(serialize_with = "as_map")]
    pub classes: Vec<(String, usize)>,
    /// Each group and its size.
    #[serde(serialize_with = "as_map")]
    pub groups: Vec<(String, usize)>,
    /// The shortest and the longest length.
    pub frames: Extent,
    /// The distinct frame rates.
    pub frame_rates: Vec<f64>,
    /// The distinct units.
    pub units: Vec<String>,
    /// The missing values.
    pub gaps: Gaps,
    /// What will hurt.
    pub warnings: Vec<Warning>,
}

fn as_map<S: Serializer>(counts: &[(String, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, count)| (name, count)))
}

/// Describes recordings.
pub fn inspect(recordings: &[Recording]) -> Inspection {
    let lengths = || recordings.iter().map(Recording::frames);
    let frames = Extent { min: lengths().min().unwrap_or(0), max: lengths().max().unwrap_or(0) };
    Inspection { samples: recordings.len(), frames, ..Inspection::default() }
}

/// A front view of the body.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// Its joints or markers.
    pub points: Vec<BodyPoint>,
}

/// One joint or marker of a [`Body`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyPoint {
    /// The joint's name.
    pub name: String,
    /// The point that a bone joins it to.
    pub parent: Option<usize>,
    /// To the viewer's right.
    pub x: f64,
    /// Up.
    pub y: f64,
}

/// The body that the recordings move.
pub fn body(_recordings: &[Recording], _preparer: &Preparer) -> Option<Body> {
    None
}

/// The joint on the other side of the body.
pub fn mirror(_joint: &str, _joints: &[&str]) -> Option<usize> {
    None
}
