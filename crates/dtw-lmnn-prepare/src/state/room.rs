//! The part of the state that places trials in the room.

use dtw_lmnn_core::Axis;
use serde::{Deserialize, Serialize};

use crate::base::angles::body_axes;
use crate::state::{Point, Triple};

/// How a trial's place in the room is found and removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Room {
    pub(crate) up: Option<(Axis, UpSource)>,
    /// The points whose mean in the first frame is the start position.
    pub(crate) origin: Vec<Point>,
    pub(crate) heading: Option<Heading>,
    pub(crate) remove_position: bool,
    pub(crate) remove_heading: bool,
    /// The translations and rotations of motionless joints above the moving root, from the top down.
    pub(crate) carriers: Vec<[Option<Triple>; 2]>,
    /// Heights are not measured from the floor, as a camera's are not.
    #[serde(default)]
    pub(crate) is_off_floor: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum UpSource {
    Setting,
    File,
    Skeleton,
    Names,
    Geometry,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Heading {
    Root(Triple),
    Markers { left: Triple, right: Triple },
}

impl Room {
    pub(crate) fn up(&self) -> Option<Axis> {
        self.up.map(|(axis, _)| axis)
    }

    pub(crate) fn is_up(&self, axis: usize) -> bool {
        self.up().is_some_and(|up| up.index() == axis)
    }

    /// The axes to the left and forward, if removing the heading turns this point.
    pub(crate) fn turns(&self, point: &Point) -> Option<[usize; 2]> {
        let [left, _, forward] = body_axes(self.up().filter(|_| self.remove_heading)?);
        (point[left].is_some() && point[forward].is_some()).then_some([left, forward])
    }

    pub(super) fn heading_inputs(&self) -> Vec<usize> {
        match self.heading {
            Some(Heading::Root(angles)) => angles.to_vec(),
            Some(Heading::Markers { left, right }) => [left, right].concat(),
            None => Vec::new(),
        }
    }

    pub(crate) fn carrier_inputs(&self) -> impl Iterator<Item = usize> {
        self.carriers.iter().flatten().flatten().flatten().copied()
    }
}
