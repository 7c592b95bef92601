//! Splits a body's joint positions into its posture and its travel.
//!
//! Positions in the room are mostly copies of the walk, and depend on the subject's size. So each joint is taken from
//! the body's centre in the same frame, and measured in bone lengths. The centre's travel becomes channels of its own.

use std::f64::consts::FRAC_PI_2;

use dtw_lmnn_core::Axis;
use dtw_lmnn_core::nalgebra::{Rotation3, Vector2, Vector3};

use crate::apply::trial::Trial;
use crate::base::{angles::body_axes, gaps::fill};
use crate::state::{Figure, Point, Room};

/// A point's x, y and z in every frame. An axis that the body lacks is zero.
pub(crate) type Track = Vec<Vector3<f64>>;

impl Figure {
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
    /// `across` is as for [`heading`](Self::heading).
    pub(crate) fn split(&self, mut tracks: Vec<Track>, room: &Room, across: &mut Vector2<f64>) -> Option<Vec<Track>> {
        let frames = tracks.first()?.len();
        let lengths =
            self.bones.iter().flat_map(|&[a, b]| tracks[a].iter().zip(&tracks[b]).map(|(a, b)| (a - b).norm()));
        let per_bone = (self.bones.len() * frames) as f64 / lengths.sum::<f64>();
        if !per_bone.is_normal() {
            return None;
        }
        let mut turn = Rotation3::identity();
        if let Some(up) = room.up().filter(|_| !self.sides.is_empty()) {
            let angle = f64::from(self.facing) * FRAC_PI_2 - self.heading(&tracks, up, across);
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
    /// In a stream, `sum` starts with what is remembered of earlier frames.
    pub(crate) fn heading(&self, tracks: &[Track], up: Axis, sum: &mut Vector2<f64>) -> f64 {
        let [left, _, forward] = body_axes(up);
        let across =
            |frame: usize| self.sides.iter().map(|&[l, r]| tracks[l][frame] - tracks[r][frame]).sum::<Vector3<f64>>();
        for (frame, across) in (0..tracks[0].len()).map(across).enumerate() {
            let across = Vector2::new(across[left], -across[forward]);
            if across.dot(sum) >= 0.0 {
                *sum += across;
            } else if frame == 0 {
                *sum = across;
            }
        }
        sum.y.atan2(sum.x)
    }
}
