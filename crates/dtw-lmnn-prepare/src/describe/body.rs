//! A front view of the body, to draw.

mod bones;

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Axis, Recording, Skeleton};
use serde::Serialize;

use crate::apply::preparer::Preparer;
use crate::apply::{trial::Trial, up};
use crate::base::{anatomy, angles::body_axes, names};
use crate::state::{Heading, Input, Point, PreparerState, Role};

/// How many recordings are searched for a frame in which the subject stands.
const SEARCHED: usize = 32;

/// A front view of a body, in the units of its file.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// Its joints or markers. Parents come before their children.
    pub points: Vec<BodyPoint>,
    /// The lines to draw, as indexes of points. Without a skeleton, they are those that the points' names imply.
    pub bones: Vec<[usize; 2]>,
}

/// One joint or marker of a [`Body`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyPoint {
    /// The joint's name, as the prepared channels give it. No channel names the tip of a limb.
    pub name: String,
    /// The index of the point above it in the skeleton. Markers and roots have none.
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
        Some(skeleton) => Some(stick_figure(skeleton, &preparer.state)),
        None => cloud(recordings, &preparer.state),
    }
}

fn stick_figure(skeleton: &Skeleton, state: &PreparerState) -> Body {
    let is_known = |name: &str| state.inputs.iter().any(|input| input.channel.joint() == Some(name));
    let joints = skeleton.joints();
    let name = |name| if is_known(name) { name } else { names::split(name).1 };
    let names: Vec<&str> = joints.iter().map(|joint| name(joint.name())).collect();
    let positions: Vec<Vector3<f64>> = joints.iter().map(|joint| joint.position().into()).collect();

    // The rest pose need not stand in the room's axes, as the root may be turned in every frame.
    let spine = up::spine(skeleton).filter(|spine| spine.norm() > 0.0);
    let up = spine.map_or(state.room.up().unwrap_or(Axis::Y), |spine| Axis::ALL[spine.iamax()]);
    let sign = spine.map_or(1.0, |spine| spine[up.index()].signum());
    let left = leftwards(across(&names, &positions), &positions, up);
    let point = |at: usize| BodyPoint {
        name: names[at].into(),
        parent: joints[at].parent(),
        x: positions[at].dot(&left),
        y: sign * positions[at][up.index()],
    };
    let bones = joints.iter().zip(0..).filter_map(|(joint, at)| Some([joint.parent()?, at])).collect();
    Body { points: (0..joints.len()).map(point).collect(), bones }
}

fn cloud(recordings: &[Recording], state: &PreparerState) -> Option<Body> {
    let marker = |(at, input): (usize, &Input)| match input.role {
        Role::Point(point) | Role::Joint(point) if point.iter().flatten().next() == Some(&at) => Some(point),
        _ => None,
    };
    let markers: Vec<Point> = state.inputs.iter().enumerate().filter_map(marker).collect();
    let trials = recordings.iter().step_by(recordings.len().div_ceil(SEARCHED).max(1));
    let trials: Vec<Trial> = trials.filter_map(|recording| state.trial(recording).ok()).collect();
    let seen = |trial: &Trial, frame: usize| -> (Vec<Point>, Vec<Vector3<f64>>) {
        let place = |point: &Point| Vector3::from(point.map(|at| at.map_or(0.0, |at| trial.value(at, frame))));
        markers.iter().map(|point| (*point, place(point))).filter(|(_, place)| place.sum().is_finite()).unzip()
    };
    let upright = |positions: &[Vector3<f64>]| state.room.up().unwrap_or_else(|| Axis::ALL[extent(positions).imax()]);

    // The frame with the most markers, and of those the one in which the body is most upright.
    let frames = trials.iter().flat_map(|trial| up::glimpses(trial).map(move |frame| (trial, frame)));
    let (trial, frame) = frames.max_by_key(|&(trial, frame)| {
        let (_, positions) = seen(trial, frame);
        let extent = extent(&positions);
        (positions.len(), (1e6 * extent[upright(&positions).index()] / extent.norm()) as u64)
    })?;
    let (markers, positions) = Some(seen(trial, frame)).filter(|(markers, _)| markers.len() >= 3)?;
    let names: Vec<&str> =
        markers.iter().filter_map(|point| Some(state.inputs[*point.iter().flatten().next()?].owner())).collect();
    let up = upright(&positions);
    // In a picture, y grows downwards.
    let heights = names.iter().copied().zip(positions.iter().map(|position| position[up.index()]));
    let sign = anatomy::rise(heights).map_or(1.0, f64::signum);
    let hips = match state.room.heading {
        Some(Heading::Markers { left, right }) => trial.point(left, frame).zip(trial.point(right, frame)),
        _ => None,
    };
    let left = leftwards(hips.map_or_else(|| across(&names, &positions), |(left, right)| left - right), &positions, up);
    let centre = positions.iter().sum::<Vector3<f64>>() / positions.len() as f64;
    let point = |(name, position): (&str, Vector3<f64>)| BodyPoint {
        name: name.into(),
        parent: None,
        x: (position - centre).dot(&left),
        y: sign * position[up.index()],
    };
    let bones = bones::by_names(&names);
    Some(Body { points: names.into_iter().zip(positions).map(point).collect(), bones })
}

/// The sum of the lines from each right joint to its left twin.
fn across(names: &[&str], positions: &[Vector3<f64>]) -> Vector3<f64> {
    anatomy::pairs(names).iter().map(|pair| positions[pair.left] - positions[pair.right]).sum()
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
