//! Describes recordings as they were read.

mod channels;
mod samples;

use dtw_lmnn_core::{Hint, Recording, Silent, Warning, WarningKind};
use serde::{Serialize, Serializer};

use crate::fit::{measure, survey::Survey};
use crate::{Preparation, apply::review, base::names::list};

/// What a set of recordings holds, before any preparation. Lists are in order of first appearance.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The number of recordings.
    pub samples: usize,
    /// The names of the channels of any recording, without the subject's prefix. A prop's keep theirs.
    pub channels: Vec<String>,
    /// Each class and its number of recordings; serialised as a map.
    #[serde(serialize_with = "as_map")]
    pub classes: Vec<(String, usize)>,
    /// Each group and its number of recordings; serialised as a map.
    #[serde(serialize_with = "as_map")]
    pub groups: Vec<(String, usize)>,
    /// The shortest and the longest length.
    pub frames: Extent,
    /// The distinct frame rates, to a hundredth of a frame a second.
    pub frame_rates: Vec<f64>,
    /// The distinct units, such as `mm` and `degrees`.
    pub units: Vec<String>,
    /// The missing values.
    pub gaps: Gaps,
    /// What will hurt: one warning for each kind of fault, which names the first few places.
    pub warnings: Vec<Warning>,
}

/// The least and the greatest of some counts; both 0 when there are none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Extent {
    /// The least.
    pub min: usize,
    /// The greatest.
    pub max: usize,
}

/// The missing values in a set of recordings, those at their edges and in frames that a clock skips included.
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

fn as_map<S: Serializer>(counts: &[(String, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, count)| (name, count)))
}

/// Describes recordings, and warns of what will hurt. It takes time linear in their size.
pub fn inspect(recordings: &[Recording]) -> Inspection {
    let lengths = || recordings.iter().map(Recording::frames);
    let mut inspection = Inspection {
        samples: recordings.len(),
        frames: Extent { min: lengths().min().unwrap_or(0), max: lengths().max().unwrap_or(0) },
        ..Inspection::default()
    };
    channels::describe(recordings, &mut inspection);
    samples::describe(recordings, &mut inspection);
    inspection.warnings.extend(faults(recordings).unwrap_or_default());
    inspection
}

/// The corrupt values and the dropouts, as the default preparation finds them.
fn faults(recordings: &[Recording]) -> Option<Vec<Warning>> {
    let settings = Preparation::default();
    let Survey { mut inputs, outputs, mut trials, .. } = Survey::new(&settings, recordings, &Silent).ok()?;
    let skeleton_size = measure::measure(&mut inputs, &mut trials, &settings.gap_rules());
    let faults = [
        review::corrupt_values(&inputs, &outputs, &trials),
        review::far_values(&inputs, &outputs, skeleton_size, &trials),
        review::dropouts(&settings.gap_rules(), &trials),
    ];
    Some(faults.into_iter().flatten().collect())
}

impl Inspection {
    /// Adds a warning that lists `places`, if there are any.
    fn warn(&mut self, kind: WarningKind, what: impl Into<Hint>, places: &[impl AsRef<str>]) {
        if !places.is_empty() {
            self.warnings.push(Warning::new(kind, what.into().then(format!(": {}", list(places)))));
        }
    }
}
