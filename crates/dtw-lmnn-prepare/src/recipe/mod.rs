//! What fitting decides, as plain data. Every `usize` here indexes [`Recipe::inputs`].
//!
//! Models save these types by the names of their fields and variants. So no name may change, and a new field needs a
//! default that means what older models did.

mod room;

use dtw_lmnn_core::{Axis, Channel, Recording, Setting, Unit, hint};
use serde::{Deserialize, Serialize};

use crate::{Error, corrupt::Bounds, gaps::GapRules, posture::Figure, resample::Timing, trial::Trial};
pub(crate) use room::{Heading, Room, UpSource, body_axes};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    pub(crate) inputs: Vec<Input>,
    /// The inputs that have a prepared channel, in the order of the series.
    pub(crate) outputs: Vec<usize>,
    pub(crate) gaps: GapRules,
    pub(crate) timing: Timing,
    pub(crate) room: Room,
    /// The rough size of the training skeletons, where their files name no unit.
    pub(crate) skeleton_size: Option<f64>,
    /// Lines of the summary, on what was left out.
    pub(crate) notes: Vec<String>,
    /// The body whose posture is taken.
    #[serde(default)]
    pub(crate) figure: Option<Figure>,
}

/// A raw channel, or a coordinate of a body's centre.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// Its name without the subject's prefix, and its unit after preparation.
    pub(crate) channel: Channel,
    /// The unit of a recording that names none.
    pub(crate) assumed_unit: Option<Unit>,
    /// Its gaps decide where a recording is trimmed, whenever the recording has it.
    pub(crate) watched: bool,
    pub(crate) dead: bool,
    /// It is zero throughout the training data, so a marker at the origin is not a lost one.
    pub(crate) always_zero: bool,
    pub(crate) role: Role,
    /// Where its training values lie. Without them no value is a spike, or far out.
    #[serde(default)]
    pub(crate) bounds: Option<Bounds>,
}

impl Input {
    pub(crate) fn new(channel: Channel) -> Self {
        Self {
            channel,
            assumed_unit: None,
            watched: false,
            dead: false,
            always_zero: false,
            role: Role::Plain,
            bounds: None,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.channel.name()
    }

    /// Whether recordings hold it. Those that they do not hold come last.
    pub(crate) fn is_recorded(&self) -> bool {
        self.role != Role::Centre
    }

    /// The joint or marker, or else the channel's own name.
    pub(crate) fn owner(&self) -> &str {
        self.channel.joint().unwrap_or(self.name())
    }

    /// The channel as a series has it. It has no rotation order, which differs between the folds of mixed data.
    pub(crate) fn prepared(&self) -> Channel {
        let raw = &self.channel;
        let mut channel = Channel::new(raw.name()).with_kind(raw.kind());
        if let Some((joint, axis)) = raw.joint().zip(raw.axis()) {
            channel = channel.with_joint(joint, axis);
        }
        let unit = if self.role.is_posture() { Some(Unit::Named("bone lengths".into())) } else { raw.unit().cloned() };
        unit.into_iter().fold(channel, Channel::with_unit)
    }

    pub(crate) fn axis(&self) -> usize {
        self.channel.axis().map_or(0, Axis::index)
    }
}

/// The x, y and z of a rotation.
pub(crate) type Triple = [usize; 3];

/// The x, y and z of a point. Points from video lack one.
pub(crate) type Point = [Option<usize>; 3];

/// How an input becomes its prepared channel.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Role {
    /// As it is.
    Plain,
    /// Less its first value: a translation within a skeleton, or a lone coordinate.
    Offset,
    /// An angle on its own, which starts within half a turn of 0°, or of 180° if `reversed`. A `hinge` of a skeleton
    /// stays near there, where any other angle counts its turns.
    Angle { reversed: bool, hinge: bool },
    /// A component of a joint's rotation vector. The quaternion starts with its component `pivot` positive.
    Rotation { angles: Triple, pivot: u8 },
    /// The heading or a tilt of something in the room.
    Orientation(Triple),
    /// A coordinate of a point in the room.
    Point(Point),
    /// A coordinate of one of the figure's joints, from the figure's centre.
    Joint(Point),
    /// The travel of the figure's centre along one axis.
    Centre,
    /// A part of a quaternion, whose sign never flips and starts with the part `pivot` positive.
    Quaternion { parts: [usize; 4], pivot: u8 },
}

impl Role {
    pub(crate) fn is_posture(&self) -> bool {
        matches!(self, Self::Joint(_) | Self::Centre)
    }

    /// The inputs that are treated together with this one.
    pub(crate) fn members(&self) -> Vec<usize> {
        match self {
            Self::Rotation { angles, .. } | Self::Orientation(angles) => angles.to_vec(),
            Self::Point(point) | Self::Joint(point) => point.iter().flatten().copied().collect(),
            Self::Quaternion { parts, .. } => parts.to_vec(),
            _ => Vec::new(),
        }
    }
}

impl Recipe {
    /// The recording, matched to the inputs and without its corrupt values.
    pub(crate) fn trial<'a>(&self, recording: &'a Recording) -> Result<Trial<'a>, Error> {
        let mut trial = Trial::new(recording, &self.inputs, &self.gaps)?;
        trial.mend_spikes(&self.inputs, self.skeleton_size, &self.gaps);
        Ok(trial)
    }

    /// The inputs that these outputs are computed from, in order.
    pub(crate) fn needs(&self, outputs: &[usize]) -> Vec<usize> {
        let room = &self.room;
        let mut needs: Vec<usize> = outputs.iter().copied().filter(|&at| self.inputs[at].is_recorded()).collect();
        if outputs.iter().any(|&at| self.inputs[at].role.is_posture()) {
            needs.extend(self.figure.iter().flat_map(Figure::inputs));
        }
        let (mut origin_axes, mut turned, mut in_room) = ([false; 3], false, false);
        for input in outputs.iter().map(|&at| &self.inputs[at]).filter(|input| !input.dead) {
            in_room |= matches!(input.role, Role::Point(_) | Role::Orientation(_));
            let Role::Point(point) = input.role else {
                needs.extend(input.role.members());
                turned |= matches!(input.role, Role::Orientation(_)) && room.is_up(input.axis());
                continue;
            };
            if !room.carriers.is_empty() {
                needs.extend(input.role.members());
            }
            match room.turns(&point) {
                _ if room.is_up(input.axis()) => {}
                Some(floor) => {
                    needs.extend(floor.iter().filter_map(|&axis| point[axis]));
                    floor.iter().for_each(|&axis| origin_axes[axis] = true);
                    turned = true;
                }
                None => origin_axes[input.axis()] |= room.remove_position,
            }
        }
        for axis in (0..3).filter(|&axis| origin_axes[axis]) {
            needs.extend(room.origin.iter().filter_map(|point| point[axis]));
        }
        if turned && room.remove_heading {
            needs.extend(room.heading_inputs());
        }
        if in_room {
            needs.extend(room.carrier_inputs());
        }
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    /// The quarter turns that the trial faces once its heading is removed, if that turns this input.
    pub(crate) fn facing(&self, at: usize) -> Option<u8> {
        match self.inputs[at].role {
            Role::Point(point) => self.room.turns(&point).map(|_| 0),
            Role::Joint(_) | Role::Centre => self.figure.as_ref().filter(|f| !f.sides.is_empty()).map(|f| f.facing),
            _ => None,
        }
    }

    /// The way that an input's prepared channel points on the body, if the trial is turned to face one way.
    pub(crate) fn direction(&self, at: usize) -> Option<&'static str> {
        let (facing, up) = (self.facing(at)?, self.room.up()?);
        let words = if facing % 2 == 0 { ["sideways", "up", "forward"] } else { ["forward", "up", "sideways"] };
        Some(words[body_axes(up).iter().position(|&axis| axis == self.inputs[at].axis())?])
    }

    /// Whether the trial applies this angle and its joint's others in another order. Only triples can be converted.
    fn is_reordered(&self, trial: &Trial, at: usize) -> bool {
        let input = &self.inputs[at];
        let orders = input.channel.rotation_order().zip(trial.channel(at).and_then(Channel::rotation_order));
        orders.filter(|(ours, theirs)| ours != theirs && input.role.members().is_empty()).is_some_and(
            |(ours, theirs)| {
                let twins = self.inputs.iter().filter(|other| other.owner() == input.owner());
                let angles = twins.filter(|twin| twin.channel.rotation_order().is_some());
                let axes: Vec<Axis> = angles.filter_map(|twin| twin.channel.axis()).collect();
                let used = |order: [Axis; 3]| order.into_iter().filter(|axis| axes.contains(axis));
                !used(ours).eq(used(theirs))
            },
        )
    }

    /// Checks that a trial has these inputs without long gaps, and with the axes of the training data.
    pub(crate) fn admit(&self, trial: &Trial, needs: &[usize]) -> Result<(), Error> {
        trial.check(needs, &self.inputs, &self.gaps)?;
        if let Some(&at) = needs.iter().find(|&&at| self.is_reordered(trial, at)) {
            let joint = self.inputs[at].owner();
            let cause = format!("the angles of {joint} are in another rotation order than in the other trials");
            let cause = hint![cause, "; in training, ", Setting::Exclude, " leaves out the joint"];
            return Err(Error::mismatch(trial.recording.name(), cause));
        }
        match self.room.up.zip(trial.recording.up()) {
            Some(((up, source), own)) if own != up && !matches!(source, UpSource::Setting | UpSource::Skeleton) => {
                let cause = format!("its {own:?} axis points up, but in the training data {up:?} does");
                Err(Error::mismatch(trial.recording.name(), cause))
            }
            _ => Ok(()),
        }
    }

    /// Checks all that the other modules trust.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let require = |holds: bool, cause| if holds { Ok(()) } else { Err(Error::Damaged(cause)) };
        let mut indexes = (self.outputs.iter().copied())
            .chain(self.inputs.iter().flat_map(|input| input.role.members()))
            .chain(self.room.origin.iter().flatten().flatten().copied())
            .chain(self.room.heading_inputs())
            .chain(self.room.carrier_inputs())
            .chain(self.figure.iter().flat_map(Figure::inputs));
        require(indexes.all(|at| at < self.inputs.len()), "it refers to a channel that it does not have")?;
        require(!self.outputs.is_empty(), "it has no channels")?;
        let bad_pivot = |input: &Input| {
            matches!(input.role, Role::Rotation { pivot: 4.., .. } | Role::Quaternion { pivot: 4.., .. })
        };
        require(!self.inputs.iter().any(bad_pivot), "a rotation is malformed")?;
        require(self.figure.as_ref().is_none_or(Figure::is_sound), "its body is malformed")?;
        let positive = |value: Option<f64>| value.is_none_or(|value| value.is_finite() && value > 0.0);
        require(positive(self.timing.rate) && self.timing.downsample > 0, "its frame rate is impossible")?;
        require(positive(self.skeleton_size), "its skeleton has no size")
    }
}
