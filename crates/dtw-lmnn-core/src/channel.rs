use serde::{Deserialize, Serialize};

/// A coordinate axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Axis {
    /// The first axis.
    X,
    /// The second axis.
    Y,
    /// The third axis.
    Z,
}

impl Axis {
    /// X, Y and Z.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// 0, 1 or 2.
    pub fn index(self) -> usize {
        self as usize
    }

    /// `x`, `y` or `z`.
    pub fn letter(self) -> char {
        ['x', 'y', 'z'][self.index()]
    }

    /// The axis that a letter names, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|axis| axis.letter() == letter.to_ascii_lowercase())
    }
}

/// What a channel measures, which decides how it is prepared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ChannelKind {
    /// A coordinate of a marker, or a joint's translation.
    Position,
    /// An angle.
    Angle,
    /// Anything else, or unknown. Its values are left as they are.
    #[default]
    Other,
    /// One of the four parts of a quaternion.
    Quaternion,
}

/// The unit of a channel's values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unit {
    /// A length, given as the size of one unit: 0.001 for millimetres.
    Metres(f64),
    /// An angle in degrees.
    Degrees,
    /// An angle in radians.
    Radians,
    /// A unit that is known by name only, and is never converted.
    Named(String),
}

/// The order of a joint's Euler angles, as the factors of its matrix from left to right.
///
/// `[Z, X, Y]` means `R = Rz·Rx·Ry`, acting on column vectors. That is the order of a BVH `CHANNELS` line, and the
/// reverse of an ASF `dof` line.
pub type RotationOrder = [Axis; 3];

/// One column of a recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    name: String,
    joint: Option<String>,
    axis: Option<Axis>,
    kind: ChannelKind,
    unit: Option<Unit>,
    rotation_order: Option<RotationOrder>,
}

impl Channel {
    /// A channel of which only the name is known.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), joint: None, axis: None, kind: ChannelKind::Other, unit: None, rotation_order: None }
    }

    /// A coordinate of a marker, named like `LASI.x`.
    pub fn marker(marker: &str, axis: Axis) -> Self {
        Self::of_joint(marker, "", axis, ChannelKind::Position)
    }

    /// A translation of a skeleton's joint, named like `root.tx`.
    pub fn translation(joint: &str, axis: Axis) -> Self {
        Self::of_joint(joint, "t", axis, ChannelKind::Position)
    }

    /// An Euler angle of a skeleton's joint, named like `root.ry`.
    pub fn rotation(joint: &str, axis: Axis) -> Self {
        Self::of_joint(joint, "r", axis, ChannelKind::Angle)
    }

    fn of_joint(joint: &str, prefix: &str, axis: Axis, kind: ChannelKind) -> Self {
        Self::new(format!("{joint}.{prefix}{}", axis.letter())).with_joint(joint, axis).with_kind(kind)
    }

    /// Renames the channel.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Says which joint or marker, and which of its axes, the channel belongs to.
    pub fn with_joint(self, joint: impl Into<String>, axis: Axis) -> Self {
        Self { joint: Some(joint.into()), axis: Some(axis), ..self }
    }

    /// Says what the channel measures.
    pub fn with_kind(self, kind: ChannelKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets the unit.
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Sets the order of the Euler angles that this angle is one of.
    pub fn with_rotation_order(self, order: RotationOrder) -> Self {
        Self { rotation_order: Some(order), ..self }
    }

    /// The name, by which channels are matched between recordings.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The joint or marker.
    pub fn joint(&self) -> Option<&str> {
        self.joint.as_deref()
    }

    /// The axis within the joint or marker.
    pub fn axis(&self) -> Option<Axis> {
        self.axis
    }

    /// What the channel measures.
    pub fn kind(&self) -> ChannelKind {
        self.kind
    }

    /// The unit, if known.
    pub fn unit(&self) -> Option<&Unit> {
        self.unit.as_ref()
    }

    /// The order of the joint's Euler angles, if known.
    pub fn rotation_order(&self) -> Option<RotationOrder> {
        self.rotation_order
    }
}

impl From<&str> for Channel {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Channel {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}
