//! Learns a body's bones, its left and right, and the way that it usually faces.

use std::f64::consts::FRAC_PI_2;

use dtw_lmnn_core::{Axis, Monitor};

use crate::fit::{joints, poses::Poses, room};
use crate::state::{Figure, Heading, Input, Point, Room, UpSource};
use crate::{Error, Preparation, apply::trial::Trial, base::anatomy};

/// How many trials vote on the way that bodies usually face.
const VOTERS: usize = 48;

impl Figure {
    /// Learns the body that these joints make, unless gaps left too few of them. It also sets the room's up axis, if
    /// only the body's shape tells it.
    pub(crate) fn fit(
        settings: &Preparation,
        joints: Vec<Point>,
        inputs: &[Input],
        trials: &[Trial],
        room: &mut Room,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        if joints.len() < joints::FEWEST_JOINTS {
            return Ok(None);
        }
        let poses = Poses::sample(&joints, inputs, trials.iter().map(|trial| &*trial.recording))?;
        let mut figure = Self { bones: poses.bones(), joints, sides: Vec::new(), facing: 0 };
        // A body in a picture cannot be turned.
        let lacks = |axis: usize| figure.joints.iter().all(|joint| joint[axis].is_none_or(|at| inputs[at].always_zero));
        if (0..3).any(lacks) || !settings.remove_heading {
            return Ok(Some(figure));
        }
        let tall = poses.tall_axis();
        room.up = room.up.or(tall.map(|axis| (axis, UpSource::Geometry)));

        let index = |marker: [usize; 3]| figure.joints.iter().position(|joint| *joint == marker.map(Some));
        figure.sides = match room.heading.filter(|_| settings.heading_markers.is_some()) {
            Some(Heading::Markers { left, right }) => Vec::from_iter(index(left).zip(index(right)).map(Into::into)),
            _ => {
                let names = figure.joints.iter().filter_map(|joint| Some(inputs[joint[0]?].owner()));
                anatomy::pairs(&names.collect::<Vec<_>>()).iter().map(|pair| [pair.left, pair.right]).collect()
            }
        };
        if let Some(up) = tall.filter(|_| figure.sides.is_empty() && tall == room.up()) {
            figure.sides.extend(poses.widest_pair(up));
        }
        room::warn_if_heading_stays(settings, room.up(), !figure.sides.is_empty(), monitor);
        match room.up() {
            Some(up) => figure.facing = figure.usual_facing(trials, up),
            None => figure.sides.clear(),
        }
        Ok(Some(figure))
    }

    /// The quarter turn that most trials face, if two thirds of them face along its axis.
    fn usual_facing(&self, trials: &[Trial], up: Axis) -> u8 {
        let mut votes = [0_usize; 4];
        for trial in trials.iter().step_by(trials.len().div_ceil(VOTERS).max(1)) {
            let quarters = self.heading(&self.tracks(trial, |_| 1.0), up, &mut Default::default()) / FRAC_PI_2;
            votes[quarters.round().rem_euclid(4.0) as usize] += 1;
        }
        let most = (0..4).rev().max_by_key(|&quarter| votes[quarter]).unwrap_or(0);
        if 3 * (votes[most] + votes[(most + 2) % 4]) > 2 * votes.iter().sum::<usize>() { most as u8 } else { 0 }
    }
}
