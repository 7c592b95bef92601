//! Finds the points that are a body's joints.

use std::collections::BTreeMap;

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, Setting, hint};

use crate::state::{Input, Point, Role};
use crate::{Error, Posture, Preparation, base::names, fit::poses::Poses};

/// Fewer points than this are not taken for a body unasked.
const BODY_JOINTS: usize = 5;
/// A posture needs this many joints.
pub(super) const FEWEST_JOINTS: usize = 3;

/// If there is a body, makes its channels the positions of joints, and returns the channels of its centre.
pub(crate) fn declare(
    settings: &Preparation,
    inputs: &mut [Input],
    excluded: &[bool],
    training: &[Recording],
    notes: &mut Vec<String>,
) -> Result<Vec<Input>, Error> {
    let joints = find(settings, inputs, excluded, training, notes)?;
    let Some(first) = joints.first() else { return Ok(Vec::new()) };
    for (joint, at) in joints.iter().flat_map(|joint| joint.iter().flatten().map(move |&at| (joint, at))) {
        let Input { channel, role, .. } = &mut inputs[at];
        if let Some((name, axis)) = names::coordinate(channel.name()).filter(|_| channel.kind() == ChannelKind::Other) {
            *channel = channel.clone().with_joint(name, axis).with_kind(ChannelKind::Position);
        }
        *role = Role::Joint(*joint);
    }
    let mut name = String::from("centre");
    while inputs.iter().any(|input| input.name().to_lowercase().starts_with(&name)) {
        name.insert_str(0, "body_");
    }
    let axes = Axis::ALL.into_iter().filter(|axis| first[axis.index()].is_some());
    Ok(axes.map(|axis| Input { role: Role::Centre, ..Input::new(Channel::marker(&name, axis)) }).collect())
}

/// The points that make up a body, if the settings and the training data say that there is one.
///
/// They are the markers, or else the plain columns that are named like `hand_x` and `hand_y`.
fn find(
    settings: &Preparation,
    inputs: &[Input],
    excluded: &[bool],
    training: &[Recording],
    notes: &mut Vec<String>,
) -> Result<Vec<Point>, Error> {
    let posture = settings.posture.unwrap_or(Posture::Off);
    if posture == Posture::Off {
        return Ok(Vec::new());
    }
    // A skeleton's translations are measured against their parents, and its angles are a posture already.
    let has_skeleton = training.iter().any(|recording| recording.skeleton().is_some());
    let joints = if has_skeleton { Vec::new() } else { candidates(inputs, excluded) };
    match posture {
        Posture::On if joints.len() < FEWEST_JOINTS => {
            let cause = "it needs three markers, or three joints with columns named like hand_x and hand_y";
            Err(Error::setting(Setting::Posture, hint![cause]))
        }
        Posture::On => Ok(joints),
        _ if joints.len() < BODY_JOINTS => Ok(Vec::new()),
        _ => {
            let poses = Poses::sample(&joints, inputs, training)?;
            let cause = match (poses.is_body(), poses.bends()) {
                (true, true) => return Ok(joints),
                // Its posture would be jitter, which would count for as much as its travel.
                (true, false) => "move as one rigid object",
                (false, _) => "do not keep their distances as joints do",
            };
            notes.push(format!("no posture: the {} points {cause}", joints.len()));
            Ok(Vec::new())
        }
    }
}

/// The points that have the commonest set of axes, sorted by name so that the order of channels decides nothing.
fn candidates(inputs: &[Input], excluded: &[bool]) -> Vec<Point> {
    let marker = |channel: &Channel| {
        let (joint, axis) = channel.joint().zip(channel.axis()).filter(|_| channel.kind() == ChannelKind::Position)?;
        Some((joint.to_owned(), axis))
    };
    let column = |channel: &Channel| {
        let (joint, axis) = names::coordinate(channel.name()).filter(|_| channel.kind() == ChannelKind::Other)?;
        // Sensors at rest keep their distances too.
        (!names::has_word_starting(&joint, names::SENSOR_WORDS)).then_some((joint, axis))
    };
    let has_markers = inputs.iter().any(|input| marker(&input.channel).is_some());
    let mut points = BTreeMap::<String, Point>::new();
    for (at, Input { channel, .. }) in inputs.iter().enumerate() {
        if let Some((joint, axis)) = if has_markers { marker(channel) } else { column(channel) } {
            points.entry(joint).or_default()[axis.index()].get_or_insert(at);
        }
    }
    // A prop keeps its prefix, and is no part of the body.
    if points.keys().any(|joint| !joint.contains(':')) {
        points.retain(|joint, _| !joint.contains(':'));
    }
    let is_kept = |at: &Option<usize>| at.is_some_and(|at| !excluded[at]);
    let mut points: Vec<Point> = points.into_values().filter(|point| point.iter().any(is_kept)).collect();
    for axis in 0..3 {
        if !points.iter().any(|point| is_kept(&point[axis])) {
            points.iter_mut().for_each(|point| point[axis] = None);
        }
    }
    let axes = |point: &Point| point.map(|at| at.is_some());
    let shapes = [[false, true, true], [true, false, true], [true, true, false], [true; 3]];
    let commonest = shapes.into_iter().max_by_key(|shape| points.iter().filter(|point| axes(point) == *shape).count());
    points.retain(|point| Some(axes(point)) == commonest);
    points
}
