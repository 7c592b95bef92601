use dtw_lmnn_core::Axis;
use serde::{Deserialize, Serialize};

dtw_lmnn_core::named! {
    /// What to do about a gap that is too long to fill, or a marker that a trial never sees.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum GapPolicy {
        /// Fail, naming the trial, the channel and the frames.
        #[default]
        Error => "error",
        /// Leave out every channel that has such a gap in some training trial.
        DropChannel => "drop-channel",
        /// Leave out every trial that has such a gap; see [`Preparer::drops`](crate::Preparer::drops).
        DropTrial => "drop-trial",
    }
}

dtw_lmnn_core::named! {
    /// Whether to split a body's joint positions into its posture and its travel.
    ///
    /// The posture is each joint less the body's centre in that frame, in mean bone lengths. The travel of that centre
    /// becomes channels of its own, such as `centre.x`.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Posture {
        /// If the markers, or the columns that are named for x, y and z, keep their distances as a body's joints do.
        Auto => "auto",
        /// Whatever their distances. It is an error if the data has no such points.
        On => "on",
        /// Never.
        Off => "off",
    }
}

dtw_lmnn_core::settings! {
    /// How recordings become series. [`fit`](Self::fit) checks the settings and resolves them against training data.
    ///
    /// A *pattern* is a glob (`*` for any text, `?` for one character) that is matched, in any letter case, against the
    /// name of a channel and of its joint. Each must match something.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Preparation {
        /// Keeps only the channels that match one of these patterns. By default all of the subject's are kept.
        /// A prop's markers are kept only by a pattern with a colon, such as `box:*`. A column that was set aside, such
        /// as a clock, is kept by a pattern that matches no channel.
        include: Vec<String> = Vec::new(),
            with_include(patterns: impl IntoIterator<Item = impl Into<String>>) => strings(patterns);
        /// Leaves out the channels that match one of these patterns, even if they are included.
        exclude: Vec<String> = Vec::new(),
            with_exclude(patterns: impl IntoIterator<Item = impl Into<String>>) => strings(patterns);
        /// Declares that the plain columns that match these patterns are angles.
        angles: Vec<String> = Vec::new(),
            with_angles(patterns: impl IntoIterator<Item = impl Into<String>>) => strings(patterns);
        /// Declares that the plain columns that match these patterns are positions. Columns that are named like `hand_x`,
        /// `hand_y` and `hand_z` become one marker.
        positions: Vec<String> = Vec::new(),
            with_positions(patterns: impl IntoIterator<Item = impl Into<String>>) => strings(patterns);
        /// Declares that the plain columns that match these patterns are quaternions, four to each. Those that are named
        /// like `qw`, `qx`, `qy` and `qz` and have unit length are found without this.
        quaternions: Vec<String> = Vec::new(),
            with_quaternions(patterns: impl IntoIterator<Item = impl Into<String>>) => strings(patterns);
        /// Resamples to this many frames per second, through a low-pass filter when that is fewer than a recording has.
        /// The default is the lowest rate among the training recordings.
        frame_rate: Option<f64> = None, with_frame_rate(rate: f64) => Some(rate);
        /// Keeps one frame in `factor`, through a low-pass filter. It needs no frame rate. The default is 1.
        downsample: usize = 1, with_downsample(factor: usize) => factor;
        /// Fills gaps of up to this many recorded frames. The default for positions and angles is 0.2 seconds, and at
        /// least 10 frames. For channels of unknown kind it is 0.
        max_gap: Option<usize> = None, with_max_gap(frames: usize) => Some(frames);
        /// Says what to do about longer gaps. The default is [`GapPolicy::Error`].
        on_gap: GapPolicy = GapPolicy::Error, with_on_gap(policy: GapPolicy) => policy;
        /// Whether to cut off empty edges and an added T-pose. The default is `true`.
        trim: bool = true, with_trim(trim: bool) => trim;
        /// Whether every spelling of one rotation gives the same continuous angles or quaternions. The default is `true`.
        canonical_angles: bool = true, with_canonical_angles(canonical: bool) => canonical;
        /// Whether to move each trial to start at the origin of the floor. The default is `true`.
        remove_position: bool = true, with_remove_position(remove: bool) => remove;
        /// Whether to turn each trial to start facing one way. The default is `true`.
        remove_heading: bool = true, with_remove_heading(remove: bool) => remove;
        /// Says which axis points up. By default the files say so, or it is found from the training data.
        up: Option<Axis> = None, with_up(up: Axis) => Some(up);
        /// Names a marker on the left of the body and its twin on the right, which give the heading of marker data. By
        /// default they are found from the markers' names.
        heading_markers: Option<[String; 2]> = None,
            with_heading_markers(left: impl Into<String>, right: impl Into<String>) => Some([left.into(), right.into()]);
        /// Says whether joint positions become a posture. Until it is set, a preset may choose, and else they do not.
        posture: Option<Posture> = None, with_posture(posture: Posture) => Some(posture);

        ..
        /// The channels that `settle` left out; `None` until it has checked the patterns.
        #[serde(skip)]
        dropped: Option<Vec<String>> = None;
    }
}

impl Preparation {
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
