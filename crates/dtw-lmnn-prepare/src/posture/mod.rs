//! Splits a body's joint positions into its posture and its travel.
//!
//! Positions in the room are mostly copies of the walk, and depend on the subject's size. So each joint is taken from
//! the body's centre in the same frame, and measured in bone lengths. The centre's travel becomes channels of its own.

pub(crate) mod joints;
mod poses;

use std::f64::consts::FRAC_PI_2;

use dtw_lmnn_core::nalgebra::{Rotation3, Vector2, Vector3};
use dtw_lmnn_core::{Axis, Monitor};
use serde::{Deserialize, Serialize};

use crate::recipe::{Heading, Input, Point, Room, UpSource, body_axes};
use crate::{Error, Preparation, anatomy, gaps::fill, room, trial::Trial};
pub(crate) use poses::Poses;

/// How many trials vote on the way that bodies usually face.
const VOTERS: usize = 48;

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

/// A point's x, y and z in every frame. An axis that the body lacks is zero.
pub(crate) type Track = Vec<Vector3<f64>>;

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

    pub(crate) fn inputs(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().flatten().flatten().copied()
    }

    /// Whether it has joints and bones, and refers to no joint that it lacks.
    pub(crate) fn is_sound(&self) -> bool {
        !self.bones.is_empty() && self.bones.iter().chain(&self.sides).flatten().all(|&joint| joint < self.joints.len())
    }

    /// The joints in the room, without gaps, from each input's factor to the prepared unit.
    pub(crate) fn tracks(&self, trial: &Trial, scale: impl Fn(usize) -> f64) -> Vec<Track> {
        let track = |joint: &Point| {
            let mut track = vec![Vector3::zeros(); trial.window.len()];
            for (axis, at) in (0..3).filter_map(|axis| Some((axis, joint[axis]?))) {
                let (values, scale) = (trial.in_window(at), scale(at));
                let filled = trial.has_gaps.then(|| fill(values.to_vec()));
                track
                    .iter_mut()
                    .zip(filled.as_deref().unwrap_or(values))
                    .for_each(|(place, value)| place[axis] = value * scale);
            }
            track
        };
        self.joints.iter().map(track).collect()
    }

    /// The posture of each joint and, last, the travel of the centre. `None` if the body has no size.
    pub(crate) fn split(&self, mut tracks: Vec<Track>, room: &Room) -> Option<Vec<Track>> {
        let frames = tracks.first()?.len();
        let lengths =
            self.bones.iter().flat_map(|&[a, b]| tracks[a].iter().zip(&tracks[b]).map(|(a, b)| (a - b).norm()));
        let per_bone = (self.bones.len() * frames) as f64 / lengths.sum::<f64>();
        if !per_bone.is_normal() {
            return None;
        }
        let mut turn = Rotation3::identity();
        if let Some(up) = room.up().filter(|_| !self.sides.is_empty()) {
            let angle = f64::from(self.facing) * FRAC_PI_2 - self.heading(&tracks, up);
            turn = Rotation3::from_axis_angle(&Vector3::ith_axis(up.index()), angle);
        }
        let to_posture = turn.matrix() * per_bone;

        let mut centre: Track = vec![Vector3::zeros(); frames];
        tracks.iter().for_each(|track| centre.iter_mut().zip(track).for_each(|(sum, place)| *sum += place));
        centre.iter_mut().for_each(|sum| *sum /= tracks.len() as f64);
        for track in &mut tracks {
            track.iter_mut().zip(&centre).for_each(|(place, centre)| *place = to_posture * (*place - centre));
        }
        let start = centre[0];
        let kept = if room.remove_position { Vector3::zeros() } else { start * per_bone };
        tracks.push(centre.iter().map(|centre| to_posture * (centre - start) + kept).collect());
        Some(tracks)
    }

    /// The way that the body faces, in radians about the up axis.
    ///
    /// One pair of joints in one frame is noisy, so this sums the line from right to left over all pairs and frames.
    /// Frames in which the body has turned around are passed over, or they would cancel the others.
    fn heading(&self, tracks: &[Track], up: Axis) -> f64 {
        let [left, _, forward] = body_axes(up);
        let mut sum = Vector2::zeros();
        let across =
            |frame: usize| self.sides.iter().map(|&[l, r]| tracks[l][frame] - tracks[r][frame]).sum::<Vector3<f64>>();
        for across in (0..tracks[0].len()).map(across) {
            let across = Vector2::new(across[left], -across[forward]);
            if across.dot(&sum) >= 0.0 {
                sum += across;
            }
        }
        sum.y.atan2(sum.x)
    }

    /// The quarter turn that most trials face, if two thirds of them face along its axis.
    fn usual_facing(&self, trials: &[Trial], up: Axis) -> u8 {
        let mut votes = [0_usize; 4];
        for trial in trials.iter().step_by(trials.len().div_ceil(VOTERS).max(1)) {
            let quarters = self.heading(&self.tracks(trial, |_| 1.0), up) / FRAC_PI_2;
            votes[quarters.round().rem_euclid(4.0) as usize] += 1;
        }
        let most = (0..4).rev().max_by_key(|&quarter| votes[quarter]).unwrap_or(0);
        if 3 * (votes[most] + votes[(most + 2) % 4]) > 2 * votes.iter().sum::<usize>() { most as u8 } else { 0 }
    }
}
