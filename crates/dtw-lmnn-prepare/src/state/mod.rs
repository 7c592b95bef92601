//! What fitting decides, as plain data. Every `usize` here indexes [`PreparerState::inputs`].
//!
//! Models save these types by the names of their fields and variants. So no name may change, and a new field needs a
//! default that means what older models did.

mod figure;
mod input;
mod room;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::base::{angles::body_axes, gaps::GapRules};
pub(crate) use figure::Figure;
pub(crate) use input::{Input, Point, Role, Triple};
pub(crate) use room::{Heading, Room, UpSource};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PreparerState {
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Timing {
    /// Frames per second, before downsampling.
    pub(crate) rate: Option<f64>,
    /// The user chose the rate, so a recording that names none cannot be assumed to have it.
    pub(crate) is_chosen: bool,
    pub(crate) downsample: usize,
}

impl PreparerState {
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
