use dtw_lmnn_core::Axis;
use serde::{Deserialize, Serialize};

/// What to do about a gap that is too long to fill, or a marker that a trial never sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GapPolicy {
    /// Fail, naming the trial, the channel and the frames.
    #[default]
    Error,
    /// Leave out every channel that has such a gap in some training trial.
    DropChannel,
    /// Leave out every trial that has such a gap; see [`Preparer::drops`](crate::Preparer::drops).
    DropTrial,
}

/// Whether to split a body's joint positions into its posture and its travel.
///
/// The posture is each joint less the body's centre in that frame, in mean bone lengths. The travel of that centre
/// becomes channels of its own, such as `centre.x`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Posture {
    /// If the markers, or the columns that are named for x, y and z, keep their distances as a body's joints do.
    Auto,
    /// Whatever their distances. It is an error if the data has no such points.
    On,
    /// Never.
    Off,
}

/// How recordings become series. [`fit`](Self::fit) checks the settings and resolves them against training data.
///
/// A *pattern* is a glob (`*` for any text, `?` for one character) that is matched, in any letter case, against the
/// name of a channel and of its joint. Each must match something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Preparation {
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) angles: Vec<String>,
    pub(crate) positions: Vec<String>,
    pub(crate) quaternions: Vec<String>,
    pub(crate) frame_rate: Option<f64>,
    pub(crate) downsample: usize,
    pub(crate) max_gap: Option<usize>,
    pub(crate) on_gap: GapPolicy,
    pub(crate) trim: bool,
    pub(crate) canonical_angles: bool,
    pub(crate) remove_position: bool,
    pub(crate) remove_heading: bool,
    pub(crate) up: Option<Axis>,
    pub(crate) heading_markers: Option<[String; 2]>,
    pub(crate) posture: Option<Posture>,
    /// The channels that `settle` left out; `None` until it has checked the patterns.
    #[serde(skip)]
    pub(crate) dropped: Option<Vec<String>>,
}

impl Default for Preparation {
    fn default() -> Self {
        Self {
            include: Vec::new(),
            exclude: Vec::new(),
            angles: Vec::new(),
            positions: Vec::new(),
            quaternions: Vec::new(),
            frame_rate: None,
            downsample: 1,
            max_gap: None,
            on_gap: GapPolicy::Error,
            trim: true,
            canonical_angles: true,
            remove_position: true,
            remove_heading: true,
            up: None,
            heading_markers: None,
            posture: None,
            dropped: None,
        }
    }
}

impl Preparation {
    /// Keeps only the channels that match one of these patterns. By default all of the subject's are kept.
    /// A prop's markers are kept only by a pattern with a colon, such as `box:*`. A column that was set aside, such
    /// as a clock, is kept by a pattern that matches no channel.
    pub fn with_include(self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { include: strings(patterns), ..self }
    }

    /// Leaves out the channels that match one of these patterns, even if they are included.
    pub fn with_exclude(self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { exclude: strings(patterns), ..self }
    }

    /// Declares that the plain columns that match these patterns are angles.
    pub fn with_angles(self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { angles: strings(patterns), ..self }
    }

    /// Declares that the plain columns that match these patterns are positions. Columns that are named like `hand_x`,
    /// `hand_y` and `hand_z` become one marker.
    pub fn with_positions(self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { positions: strings(patterns), ..self }
    }

    /// Declares that the plain columns that match these patterns are quaternions, four to each. Those that are named
    /// like `qw`, `qx`, `qy` and `qz` and have unit length are found without this.
    pub fn with_quaternions(self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { quaternions: strings(patterns), ..self }
    }

    /// Resamples to this many frames per second, through a low-pass filter when that is fewer than a recording has.
    /// The default is the lowest rate among the training recordings.
    pub fn with_frame_rate(self, rate: f64) -> Self {
        Self { frame_rate: Some(rate), ..self }
    }

    /// Keeps one frame in `factor`, through a low-pass filter. It needs no frame rate. The default is 1.
    pub fn with_downsample(self, factor: usize) -> Self {
        Self { downsample: factor, ..self }
    }

    /// Fills gaps of up to this many recorded frames. The default for positions and angles is 0.2 seconds, and at
    /// least 10 frames. For channels of unknown kind it is 0.
    pub fn with_max_gap(self, frames: usize) -> Self {
        Self { max_gap: Some(frames), ..self }
    }

    /// Says what to do about longer gaps. The default is [`GapPolicy::Error`].
    pub fn with_on_gap(self, policy: GapPolicy) -> Self {
        Self { on_gap: policy, ..self }
    }

    /// Whether to cut off empty edges and an added T-pose. The default is `true`.
    pub fn with_trim(self, trim: bool) -> Self {
        Self { trim, ..self }
    }

    /// Whether every spelling of one rotation gives the same continuous angles or quaternions. The default is `true`.
    pub fn with_canonical_angles(self, canonical: bool) -> Self {
        Self { canonical_angles: canonical, ..self }
    }

    /// Whether to move each trial to start at the origin of the floor. The default is `true`.
    pub fn with_remove_position(self, remove: bool) -> Self {
        Self { remove_position: remove, ..self }
    }

    /// Whether to turn each trial to start facing one way. The default is `true`.
    pub fn with_remove_heading(self, remove: bool) -> Self {
        Self { remove_heading: remove, ..self }
    }

    /// Says which axis points up. By default the files say so, or it is found from the training data.
    pub fn with_up(self, up: Axis) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Names a marker on the left of the body and its twin on the right, which give the heading of marker data. By
    /// default they are found from the markers' names.
    pub fn with_heading_markers(self, left: impl Into<String>, right: impl Into<String>) -> Self {
        Self { heading_markers: Some([left.into(), right.into()]), ..self }
    }

    /// Says whether joint positions become a posture. Until it is set, a preset may choose, and else they do not.
    pub fn with_posture(self, posture: Posture) -> Self {
        Self { posture: Some(posture), ..self }
    }

    /// Sets the posture unless it is set already. This is how a preset gives its default.
    #[doc(hidden)]
    pub fn with_default_posture(self, posture: Posture) -> Self {
        Self { posture: self.posture.or(Some(posture)), ..self }
    }

    /// The posture setting, if it is set.
    pub fn posture(&self) -> Option<Posture> {
        self.posture
    }
}

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
