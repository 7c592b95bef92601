//! Sorts channels into joints and markers.

use std::collections::BTreeMap;

use dtw_lmnn_core::ChannelKind;

use crate::state::{Input, Point, Triple};

/// A joint or a marker.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) position: Point,
    /// Its three Euler angles, if it has them all and their order is known.
    pub(crate) rotation: Option<Triple>,
    /// Its channels are measured in the room, not against a parent joint.
    pub(crate) in_room: bool,
    pub(crate) in_skeleton: bool,
}

impl Part {
    pub(crate) fn point(&self) -> Option<Triple> {
        whole(self.position)
    }

    /// Whether it has two coordinates or more in the room.
    pub(crate) fn is_placed(&self) -> bool {
        self.in_room && self.position.iter().flatten().count() > 1
    }
}

fn whole([x, y, z]: Point) -> Option<Triple> {
    Some([x?, y?, z?])
}

/// The parts that the `usable` inputs make up, sorted by name so that the order of channels decides nothing.
pub(crate) fn of(inputs: &[Input], usable: &[bool]) -> Vec<Part> {
    let mut joints: BTreeMap<&str, [Point; 2]> = BTreeMap::new();
    for (at, input) in inputs.iter().enumerate().filter(|&(at, input)| usable[at] && input.is_recorded()) {
        let Some(joint) = input.channel.joint() else { continue };
        let slot = match input.channel.kind() {
            ChannelKind::Position => 0,
            ChannelKind::Angle if input.channel.rotation_order().is_some() => 1,
            _ => continue,
        };
        joints.entry(joint).or_default()[slot][input.axis()].get_or_insert(at);
    }
    let part = |(name, [position, angles]): (&str, [Point; 2])| {
        let in_room = position.iter().any(Option::is_some);
        Part { name: name.into(), position, rotation: whole(angles), in_room, in_skeleton: false }
    };
    joints.into_iter().map(part).collect()
}
