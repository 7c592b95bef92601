//! Says what a preparer does.

use dtw_lmnn_core::{Axis, ChannelKind, Unit};

use crate::apply::preparer::Preparer;
use crate::base::{names::list, units};
use crate::state::{Heading, Input, PreparerState, Role, UpSource};

impl Preparer {
    /// What is done to a recording, in a few plain lines.
    pub fn summary(&self) -> Vec<String> {
        lines(&self.state)
    }
}

fn lines(state: &PreparerState) -> Vec<String> {
    let outputs: Vec<&Input> = state.outputs.iter().map(|&at| &state.inputs[at]).collect();
    let dead: Vec<&str> = outputs.iter().filter(|input| input.dead).map(|input| input.name()).collect();
    let dead = (!dead.is_empty()).then(|| format!("dead, and set to zero: {}", list(&dead)));
    let lines = [
        Some(channels(state, &outputs)),
        gaps(state, &outputs),
        angles(&outputs),
        quaternions(&outputs),
        up(state),
        start(state, &outputs),
        directions(state),
        posture(state, &outputs),
        dead,
    ];
    lines.into_iter().flatten().chain(state.notes.iter().cloned()).collect()
}

fn channels(state: &PreparerState, outputs: &[&Input]) -> String {
    let mut line = format!("{} channel{}, matched by name", outputs.len(), if outputs.len() == 1 { "" } else { "s" });
    let mut lengths =
        outputs.iter().filter(|input| input.channel.kind() == ChannelKind::Position && !input.role.is_posture());
    if let Some(unit) = lengths.find_map(|input| input.channel.unit()) {
        let name = units::name(unit);
        line += &format!("; lengths in {}{name}", if name.contains(' ') { "units of " } else { "" });
    }
    if let Some(rate) = state.timing.rate {
        line += &format!("; {rate} frames a second");
    }
    if state.timing.downsample > 1 {
        line += &format!("; low-pass filtered and downsampled by {}", state.timing.downsample);
    }
    line
}

fn gaps(state: &PreparerState, outputs: &[&Input]) -> Option<String> {
    let kind = outputs.iter().map(|input| input.channel.kind()).find(|&kind| state.gaps.trims_for(kind))?;
    let edges = match outputs.iter().any(|input| input.channel.rotation_order().is_some()) {
        _ if !state.gaps.trim => "nothing is trimmed",
        true => "empty edges and an added T-pose are trimmed",
        false => "empty edges are trimmed",
    };
    Some(format!("{edges}; gaps of up to {} frames are filled", state.gaps.limit(kind, state.timing.rate)))
}

fn angles(outputs: &[&Input]) -> Option<String> {
    let has = |test: fn(&Input) -> bool| outputs.iter().any(|input| test(input));
    let clauses = [
        (has(|input| matches!(input.role, Role::Orientation(_))), "the root as a heading and a tilt"),
        (has(|input| matches!(input.role, Role::Rotation { .. })), "joints with three angles as rotation vectors"),
        (has(|input| matches!(input.role, Role::Angle { .. })), "single angles unwrapped"),
        (has(|input| input.channel.kind() == ChannelKind::Angle && input.role == Role::Plain), "joints as recorded"),
        (
            has(|input| input.channel.kind() == ChannelKind::Angle && input.assumed_unit == Some(Unit::Radians)),
            "read as radians",
        ),
    ];
    let clauses: Vec<&str> = clauses.into_iter().filter_map(|(holds, clause)| holds.then_some(clause)).collect();
    (!clauses.is_empty()).then(|| format!("angles in degrees: {}", clauses.join(", ")))
}

fn up(state: &PreparerState) -> Option<String> {
    let Some((axis, source)) = state.room.up else {
        return (!state.room.origin.is_empty() && state.figure.is_none()).then(|| "up axis: unknown".into());
    };
    let source = match source {
        UpSource::Setting => "as set",
        UpSource::File => "from the files",
        UpSource::Skeleton => "from the skeleton",
        UpSource::Names => "from the heights of named markers",
        UpSource::Geometry => "from the shape and path of the markers",
    };
    Some(format!("up axis: {axis:?}, {source}"))
}

fn start(state: &PreparerState, outputs: &[&Input]) -> Option<String> {
    let (room, owner) = (&state.room, |at: usize| state.inputs[at].owner());
    if let Some(figure) = &state.figure {
        let heading = match figure.sides[..] {
            [] => "kept".into(),
            [pair] => {
                let names = pair.iter().filter_map(|&joint| figure.joints[joint][0]).map(owner);
                format!("removed, taken from {}", names.collect::<Vec<_>>().join(" and "))
            }
            _ => format!("removed, taken from {} pairs of left and right joints", figure.sides.len()),
        };
        return Some(format!(
            "start position {}; mean heading {heading}",
            if room.remove_position { "removed" } else { "kept" }
        ));
    }
    if room.origin.is_empty() && room.heading.is_none() {
        return outputs.iter().any(|input| input.role == Role::Offset).then(|| "start position removed".into());
    }
    let position = match (room.remove_position, room.up) {
        (false, _) => "kept",
        (true, Some(_)) => "removed",
        (true, None) => "removed on every axis",
    };
    let heading = match room.heading.filter(|_| room.remove_heading) {
        Some(Heading::Root(angles)) => format!("removed, taken from {}", owner(angles[0])),
        Some(Heading::Markers { left, right }) => {
            format!("removed, taken from {} and {}", owner(left[0]), owner(right[0]))
        }
        None => "kept".into(),
    };
    Some(format!("start position {position}; start heading {heading}"))
}

fn directions(state: &PreparerState) -> Option<String> {
    let direction = |axis: Axis| {
        let along = state.outputs.iter().filter(|&&at| state.inputs[at].channel.axis() == Some(axis));
        Some(format!("{} is {}", axis.letter(), along.filter_map(|&at| state.direction(at)).next()?))
    };
    let directions: Vec<String> = Axis::ALL.into_iter().filter_map(direction).collect();
    (!directions.is_empty()).then(|| format!("once a trial is turned, {}", directions.join(", ")))
}

fn posture(state: &PreparerState, outputs: &[&Input]) -> Option<String> {
    let joints = state.figure.as_ref()?.joints.len();
    let line = format!("posture: {joints} joints are a body, and each is measured from its centre, in bone lengths");
    let centre = outputs.iter().find(|input| input.role == Role::Centre);
    Some(line + &centre.map_or_else(String::new, |centre| format!("; `{}` is the body's travel", centre.owner())))
}

fn quaternions(outputs: &[&Input]) -> Option<String> {
    let parts = outputs.iter().filter(|input| matches!(input.role, Role::Quaternion { .. }));
    let names: Vec<&str> = parts.map(|input| input.name()).collect();
    (!names.is_empty()).then(|| format!("quaternions, whose sign is chosen so that it never flips: {}", list(&names)))
}
