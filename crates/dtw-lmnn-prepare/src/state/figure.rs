use serde::{Deserialize, Serialize};

use crate::state::Point;

/// A body of joints. Its bones and sides index its `joints`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure {
    /// They all have the same two or three axes.
    pub(crate) joints: Vec<Point>,
    pub(crate) bones: Vec<[usize; 2]>,
    /// The left and right joints that give the heading. If there are none, the heading is kept.
    pub(crate) sides: Vec<[usize; 2]>,
    /// The heading that every trial is given, in quarter turns. It is the one that most training trials have, so that
    /// x, y and z mean what they meant in the files.
    pub(crate) facing: u8,
}

impl Figure {
    pub(crate) fn inputs(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().flatten().flatten().copied()
    }

    /// Whether it has joints and bones, and refers to no joint that it lacks.
    pub(crate) fn is_sound(&self) -> bool {
        !self.bones.is_empty() && self.bones.iter().chain(&self.sides).flatten().all(|&joint| joint < self.joints.len())
    }
}
