use serde::{Deserialize, Serialize};

use crate::{Error, limits::MAX_SKELETON_DEPTH};

/// One joint of a [`Skeleton`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    name: String,
    parent: Option<usize>,
    position: [f64; 3],
}

impl Joint {
    /// A joint whose centre of rotation lies at `position` in the rest pose, in world axes.
    ///
    /// `parent` indexes an earlier joint, and is `None` for a root. The tip of a limb is a joint that no channel names.
    pub fn new(name: impl Into<String>, parent: Option<usize>, position: [f64; 3]) -> Self {
        Self { name: name.into(), parent, position }
    }

    /// The name, as [`Channel::joint`](crate::Channel::joint) gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The index of the parent.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// Where the joint lies in the rest pose.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }
}

/// A tree of joints in its rest pose. Parents come before their children.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Joint>", into = "Vec<Joint>")]
pub struct Skeleton {
    joints: Vec<Joint>,
}

impl Skeleton {
    /// Checks the tree.
    ///
    /// # Errors
    /// If it is empty or too deep, a joint comes before its parent, or a position is not finite.
    pub fn new(joints: Vec<Joint>) -> Result<Self, Error> {
        let mut depths: Vec<usize> = Vec::with_capacity(joints.len());
        for joint in &joints {
            let invalid = |cause: &str| Error::Invalid { name: format!("joint {}", joint.name), cause: cause.into() };
            let above = joint.parent.map_or(Some(&0), |parent| depths.get(parent));
            depths.push(above.ok_or_else(|| invalid("it comes before its parent"))? + 1);
            if !joint.position.iter().all(|x| x.is_finite()) {
                return Err(invalid("its position is not finite"));
            }
        }
        Error::check_count("the skeleton", "levels", depths.into_iter().max().unwrap_or(0), MAX_SKELETON_DEPTH)?;
        Ok(Self { joints })
    }

    /// The joints; the first is a root.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }
}

impl TryFrom<Vec<Joint>> for Skeleton {
    type Error = Error;

    fn try_from(joints: Vec<Joint>) -> Result<Self, Error> {
        Self::new(joints)
    }
}

impl From<Skeleton> for Vec<Joint> {
    fn from(skeleton: Skeleton) -> Self {
        skeleton.joints
    }
}
