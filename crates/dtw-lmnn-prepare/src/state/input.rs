//! The raw channels that a preparer takes, and what becomes of each.

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Unit};
use serde::{Deserialize, Serialize};

use crate::base::{corrupt::Bounds, units};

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

    /// The factor from a recording's `channel` to the prepared unit, if there is one.
    pub(crate) fn scale(&self, channel: Option<&Channel>, zoom: f64) -> Option<f64> {
        match self.unit_in(channel).zip(self.channel.unit()) {
            Some((from, to)) => units::factor(from, to),
            None => Some(if self.channel.kind() == ChannelKind::Position { zoom } else { 1.0 }),
        }
    }

    /// The unit that it has in a recording's `channel`.
    pub(crate) fn unit_in<'a>(&'a self, channel: Option<&'a Channel>) -> Option<&'a Unit> {
        channel.and_then(Channel::unit).or(self.assumed_unit.as_ref())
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
