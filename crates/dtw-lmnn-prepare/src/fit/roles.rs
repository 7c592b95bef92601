//! Decides how each joint and marker is treated.

use std::cmp::Reverse;
use std::collections::HashMap;

use dtw_lmnn_core::nalgebra::Vector4;
use dtw_lmnn_core::{ChannelKind, Skeleton};

use crate::Preparation;
use crate::apply::{parts::Part, trial::Trial};
use crate::base::{anatomy, names};
use crate::state::{Input, Point, PreparerState, Role, Triple};

/// Leaves only the skeleton's roots in the room, and returns the motionless joints that carry the moving root.
///
/// Many exporters hang the body from a reference joint that stays put, and the hips below it do the travelling.
pub(crate) fn attach(parts: &mut [Part], skeleton: &Skeleton, trials: &[Trial]) -> Vec<[Option<Triple>; 2]> {
    let index: HashMap<String, usize> = parts.iter().map(|part| part.name.clone()).zip(0..).collect();
    // For each joint, the nearest part at or above it; for each part, those just below it.
    let mut nearest: Vec<Option<usize>> = Vec::new();
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); parts.len()]);
    for joint in skeleton.joints() {
        let above = joint.parent().and_then(|parent| nearest[parent]);
        let own = index.get(joint.name()).or_else(|| index.get(names::split(joint.name()).1)).copied();
        let own = own.filter(|&own| !parts[own].in_skeleton);
        if let Some(own) = own {
            parts[own].in_skeleton = true;
            // The top joint in use may hang from one that the files leave out.
            parts[own].in_room = above.is_none() && (joint.parent().is_none() || parts[own].in_room);
            above.map_or(&mut roots, |above| &mut children[above]).push(own);
        }
        nearest.push(own.or(above));
    }

    let moves = |triple: Triple| {
        let varies = |trial: &Trial, at| trial.extremes(at).spread() > 0.0;
        trials.iter().any(|trial| triple.iter().any(|&at| varies(trial, at)))
    };
    let [top] = roots[..] else { return Vec::new() };
    let (mut root, mut carriers) = (top, Vec::new());
    // Game rigs hang helpers, such as targets for the feet, beside the hips.
    let rank = |&part: &usize| (!anatomy::is_root(&parts[part].name), Reverse(children[part].len()));
    while let pose = [parts[root].point(), parts[root].rotation]
        && !pose.into_iter().flatten().any(moves)
        && let Some(child) = children[root].iter().copied().min_by_key(rank)
    {
        carriers.push(pose);
        root = child;
    }
    if !parts[root].point().is_some_and(moves) || parts[root].rotation.is_none() {
        return Vec::new();
    }
    parts[top].in_room = false;
    parts[root].in_room = true;
    carriers
}

/// The points that were found to be a body's joints, and are still whole.
pub(crate) fn joints(inputs: &[Input], parts: &[Part]) -> Vec<Point> {
    let joint = |part: &Part| match inputs[*part.position.iter().flatten().next()?].role {
        Role::Joint(point) => {
            point.iter().zip(part.position).all(|(own, at)| own.is_none() || *own == at).then_some(point)
        }
        _ => None,
    };
    parts.iter().filter_map(joint).collect()
}

/// Gives each input its role.
pub(crate) fn assign(settings: &Preparation, state: &mut PreparerState, parts: &[Part], trials: &[Trial]) {
    let PreparerState { inputs, room, figure, .. } = state;
    for at in 0..inputs.len() {
        inputs[at].role = match inputs[at].channel.kind() {
            _ if matches!(inputs[at].role, Role::Centre | Role::Quaternion { .. }) => continue,
            ChannelKind::Position if settings.remove_position => Role::Offset,
            ChannelKind::Angle if settings.canonical_angles => {
                let hinge = inputs[at].channel.rotation_order().is_some();
                Role::Angle { reversed: rests_reversed(inputs, at, trials), hinge }
            }
            _ => Role::Plain,
        };
    }
    for part in parts {
        let rotation = part.rotation.and_then(|angles| {
            if part.in_room && room.up.is_some() && (settings.canonical_angles || room.remove_heading) {
                return Some(Role::Orientation(angles));
            }
            settings.canonical_angles.then(|| Role::Rotation { angles, pivot: pivot(inputs, angles, trials) })
        });
        for role in rotation.into_iter().chain(part.is_placed().then_some(Role::Point(part.position))) {
            role.members().into_iter().for_each(|at| inputs[at].role = role);
        }
    }
    for role in figure.iter().flat_map(|figure| &figure.joints).copied().map(Role::Joint) {
        role.members().into_iter().for_each(|at| inputs[at].role = role);
    }
}

/// Whether an angle usually starts near 180°, where trials would fall on both sides of the cut at ±180°.
fn rests_reversed(inputs: &[Input], at: usize, trials: &[Trial]) -> bool {
    let degrees = trials.iter().map(|trial| trial.value(at, trial.window.start) * trial.degrees_per(inputs, at));
    let cosines = degrees.map(|angle| angle.to_radians().cos());
    cosines.filter(|cosine| !cosine.is_nan()).map(|cosine| cosine + 0.5).sum::<f64>() < 0.0
}

/// The quaternion component that is safely far from zero. That is w, unless the rig holds the joint near half a turn.
fn pivot(inputs: &[Input], angles: Triple, trials: &[Trial]) -> u8 {
    let rotations = trials.iter().map(|trial| trial.euler(inputs, angles).at(trial.window.start).coords);
    let weights: Vector4<f64> = rotations.filter(|q| !q.w.is_nan()).map(|q| q.component_mul(&q)).sum();
    if weights.w >= 0.2 * weights.sum() { 3 } else { weights.imax() as u8 }
}
