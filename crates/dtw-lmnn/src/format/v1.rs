//! Format 1, as release 0.1 wrote it. **Never change the types in this file.**
//!
//! postcard writes no names, so the order of fields and variants here is the format. These types use nothing from the
//! rest of the workspace, so no change there can touch them. Their names are those of format 2, by which they are upgraded.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::body::{Array, SavedInput, SavedMetric, SavedModel, SavedStage};
use crate::Error;

/// Reads a body of format 1 as one of format 2.
pub(super) fn read(body: &[u8]) -> Result<SavedModel, Error> {
    let Saved { input, samples, metric, classifier, mut examples, learning } =
        postcard::from_bytes(body).map_err(|cause| Error::Damaged(cause.to_string()))?;
    let stage = |(id, state): Stage| SavedStage { id, version: 1, state };
    Ok(SavedModel {
        input: match input {
            Input::Recordings { preparer, distance, maps, roots } => SavedInput::Recordings {
                preparer: by_name(&preparer)?,
                distance: stage(distance),
                maps: maps.into_iter().map(stage).collect(),
                roots,
            },
            Input::Table { columns } => SavedInput::Table { columns },
        },
        samples: samples.into_iter().map(|(name, values)| (name, Array::new(&values))).collect(),
        metric: match metric {
            Metric::Dense { rank, column_major } => {
                SavedMetric::Dense { rank, column_major: Array::new(&column_major) }
            }
            Metric::Diagonal(l) => SavedMetric::Diagonal(Array::new(&l)),
        },
        classifier: stage(classifier),
        templates: None,
        distances: examples.distances.take().as_deref().map(Array::new),
        examples: by_name(&examples)?,
        learning: by_name(&learning)?,
        rejection: 0.0,
    })
}

/// Today's type with the same named fields. Fields that it has gained since take their defaults.
fn by_name<T: DeserializeOwned>(old: &impl Serialize) -> Result<T, Error> {
    let mut bytes = Vec::new();
    ciborium::into_writer(old, &mut bytes).map_err(|cause| Error::Damaged(cause.to_string()))?;
    super::read_cbor(&bytes)
}

#[derive(Deserialize)]
struct Saved {
    input: Input,
    samples: Vec<(String, Vec<f64>)>,
    metric: Metric,
    classifier: Stage,
    examples: Examples,
    learning: Learning,
}

/// An id and a state. Each built-in stage still restores these as its state version 1.
type Stage = (String, Vec<u8>);

#[derive(Deserialize)]
enum Input {
    Recordings { preparer: Box<Preparer>, distance: Stage, maps: Vec<Stage>, roots: bool },
    Table { columns: Option<Vec<String>> },
}

#[derive(Deserialize)]
enum Metric {
    Dense { rank: usize, column_major: Vec<f64> },
    Diagonal(Vec<f64>),
}

macro_rules! frozen {
    ($($item:item)+) => { $(#[derive(Serialize, Deserialize)] $item)+ };
}

frozen! {
    struct Examples {
        labels: Vec<String>,
        groups: Option<Vec<String>>,
        added: Vec<bool>,
        #[serde(skip_serializing)]
        distances: Option<Vec<f64>>,
        calibration: Option<Calibration>,
    }
    struct Calibration { probes: Vec<Probe> }
    struct Probe { example: usize, voted: Option<usize>, near: Vec<(usize, f64)> }

    struct Learning { settings: Settings, weights: Vec<f64>, effective_dims: usize, optimum: Option<Optimum> }
    struct Settings {
        method: String,
        views: Vec<String>,
        distance: Option<String>,
        cost: Option<String>,
        band: Option<String>,
        precision: Option<String>,
        k: usize,
        c: f64,
        tuned: bool,
        rank: Option<usize>,
        roots: bool,
        scaling: bool,
        shrinkage: f64,
        effective_dims: String,
        passes: usize,
        classifier: Option<String>,
        seed: u64,
    }
    struct Optimum {
        objective: f64,
        lower_bound: Option<f64>,
        stop_reason: StopReason,
        iterations: usize,
        covers_all_pairs: bool,
    }
    #[serde(rename_all = "snake_case")]
    enum StopReason { Converged, Stationary, IterationLimit, TimeLimit, Stalled }

    struct Preparer {
        inputs: Vec<RawChannel>,
        outputs: Vec<usize>,
        gaps: GapRules,
        timing: Timing,
        room: Room,
        skeleton_size: Option<f64>,
        notes: Vec<String>,
    }
    struct RawChannel {
        channel: Channel,
        assumed_unit: Option<Unit>,
        watched: bool,
        dead: bool,
        always_zero: bool,
        role: Role,
    }
    struct Channel {
        name: String,
        joint: Option<String>,
        axis: Option<Axis>,
        kind: ChannelKind,
        unit: Option<Unit>,
        rotation_order: Option<[Axis; 3]>,
    }
    enum Axis { X, Y, Z }
    enum ChannelKind { Position, Angle, Other }
    enum Unit { Metres(f64), Degrees, Radians, Named(String) }
    enum Role {
        Plain,
        Offset,
        Angle { reversed: bool, hinge: bool },
        Rotation { angles: [usize; 3], pivot: u8 },
        Orientation([usize; 3]),
        Point([Option<usize>; 3]),
    }
    struct GapRules { max_gap: Option<usize>, policy: GapPolicy, trim: bool }
    #[serde(rename_all = "kebab-case")]
    enum GapPolicy { Error, DropChannel, DropTrial }
    struct Timing { rate: Option<f64>, is_chosen: bool, downsample: usize }
    struct Room {
        up: Option<(Axis, UpSource)>,
        origin: Vec<[Option<usize>; 3]>,
        heading: Option<Heading>,
        remove_position: bool,
        remove_heading: bool,
        carriers: Vec<[Option<[usize; 3]>; 2]>,
    }
    enum UpSource { Setting, File, Skeleton, Names, Geometry }
    enum Heading { Root([usize; 3]), Markers { left: [usize; 3], right: [usize; 3] } }
}
