//! A front view of the body, to draw.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Axis, Recording, Skeleton};
use serde::Serialize;

use crate::recipe::{Heading, Recipe, Role, Triple, body_axes};
use crate::{Preparer, anatomy, names, trial::Trial, up};

/// How many recordings are searched for a frame in which the subject stands.
const SEARCHED: usize = 32;

/// A front view of a body, in the units of its file.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// Its joints or markers. Parents come before their children.
    pub points: Vec<BodyPoint>,
}

/// One joint or marker of a [`Body`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyPoint {
    /// The joint's name, as the prepared channels give it. No channel names the tip of a limb.
    pub name: String,
    /// The index of the point that a bone joins it to. Markers and roots have none.
    pub parent: Option<usize>,
    /// Towards the viewer's right, which is the subject's left.
    pub x: f64,
    /// Upwards.
    pub y: f64,
}

/// The rest pose of the recordings' first skeleton, or else their markers in a frame where the subject stands tall.
///
/// It is `None` when there is no skeleton, and there are fewer than three markers.
pub fn body(recordings: &[Recording], preparer: &Preparer) -> Option<Body> {
    match recordings.iter().find_map(Recording::skeleton) {
        Some(skeleton) => Some(stick_figure(skeleton, &preparer.recipe)),
        None => cloud(recordings, &preparer.recipe),
    }
}

fn stick_figure(skeleton: &Skeleton, recipe: &Recipe) -> Body {
    let is_known = |name: &str| recipe.inputs.iter().any(|input| input.channel.joint() == Some(name));
    let joints = skeleton.joints();
    let name = |name| if is_known(name) { name } else { names::split(name).1 };
    let names: Vec<&str> = joints.iter().map(|joint| name(joint.name())).collect();
    let positions: Vec<Vector3<f64>> = joints.iter().map(|joint| joint.position().into()).collect();

    // The rest pose need not stand in the room's axes, as the root may be turned in every frame.
    let spine = up::spine(skeleton).filter(|spine| spine.norm() > 0.0);
    let up = spine.map_or(recipe.room.up().unwrap_or(Axis::Y), |spine| Axis::ALL[spine.iamax()]);
    let sign = spine.map_or(1.0, |spine| spine[up.index()].signum());
    let across: Vector3<f64> = anatomy::pairs(&names).iter().map(|p| positions[p.left] - positions[p.right]).sum();
    let left = leftwards(across, &positions, up);
    let point = |at: usize| BodyPoint {
        name: names[at].into(),
        parent: joints[at].parent(),
        x: positions[at].dot(&left),
        y: sign * positions[at][up.index()],
    };
    Body { points: (0..joints.len()).map(point).collect() }
}

fn cloud(recordings: &[Recording], recipe: &Recipe) -> Option<Body> {
    let markers: Vec<(&str, Triple)> = (recipe.inputs.iter().enumerate())
        .filter_map(|(at, input)| match input.role {
            Role::Point([Some(x), Some(y), Some(z)]) | Role::Joint([Some(x), Some(y), Some(z)]) if x == at => {
                Some((input.owner(), [x, y, z]))
            }
            _ => None,
        })
        .collect();
    let trials = recordings.iter().step_by(recordings.len().div_ceil(SEARCHED).max(1));
    let trials: Vec<Trial> = trials.filter_map(|recording| recipe.trial(recording).ok()).collect();
    let seen = |trial: &Trial, frame: usize| -> (Vec<&str>, Vec<Vector3<f64>>) {
        markers.iter().filter_map(|(name, point)| Some((*name, trial.point(*point, frame)?))).unzip()
    };
    let upright = |positions: &[Vector3<f64>]| recipe.room.up().unwrap_or_else(|| Axis::ALL[extent(positions).imax()]);

    // The frame with the most markers, and of those the one in which the body is most upright.
    let frames = trials.iter().flat_map(|trial| up::glimpses(trial).map(move |frame| (trial, frame)));
    let (trial, frame) = frames.max_by_key(|&(trial, frame)| {
        let (_, positions) = seen(trial, frame);
        let extent = extent(&positions);
        (positions.len(), (1e6 * extent[upright(&positions).index()] / extent.norm()) as u64)
    })?;
    let (names, positions) = Some(seen(trial, frame)).filter(|(names, _)| names.len() >= 3)?;
    let up = upright(&positions);
    let across = match recipe.room.heading {
        Some(Heading::Markers { left, right }) => trial.point(left, frame).zip(trial.point(right, frame)),
        _ => None,
    };
    let left = leftwards(across.map_or_else(Vector3::zeros, |(left, right)| left - right), &positions, up);
    let centre = positions.iter().sum::<Vector3<f64>>() / positions.len() as f64;
    let point = |(name, position): (&str, Vector3<f64>)| BodyPoint {
        name: name.into(),
        parent: None,
        x: (position - centre).dot(&left),
        y: position[up.index()],
    };
    Some(Body { points: names.into_iter().zip(positions).map(point).collect() })
}

fn extent(positions: &[Vector3<f64>]) -> Vector3<f64> {
    let bounds = positions.iter().map(|&p| (p, p)).reduce(|(low, high), (p, _)| (low.inf(&p), high.sup(&p)));
    bounds.map_or_else(Vector3::zeros, |(low, high)| high - low)
}

/// The level direction of `across`, or else the level axis along which the body is widest.
fn leftwards(mut across: Vector3<f64>, positions: &[Vector3<f64>], up: Axis) -> Vector3<f64> {
    across[up.index()] = 0.0;
    let ([left, _, forward], extent) = (body_axes(up), extent(positions));
    across.try_normalize(0.0).unwrap_or(Vector3::ith(if extent[forward] > extent[left] { forward } else { left }, 1.0))
}
