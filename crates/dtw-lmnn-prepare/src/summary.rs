//! Says what a plan does.

use dtw_lmnn_core::{ChannelKind, Unit};

use crate::plan::{Heading, Input, Plan, Role, UpSource};
use crate::{names::list, units};

pub(crate) fn lines(plan: &Plan) -> Vec<String> {
    let outputs: Vec<&Input> = plan.outputs.iter().map(|&at| &plan.inputs[at]).collect();
    let dead: Vec<&str> = outputs.iter().filter(|input| input.dead).map(|input| input.name()).collect();
    let dead = (!dead.is_empty()).then(|| format!("dead, and set to zero: {}", list(&dead)));
    let lines =
        [Some(channels(plan, &outputs)), gaps(plan, &outputs), angles(&outputs), up(plan), start(plan, &outputs), dead];
    lines.into_iter().flatten().chain(plan.notes.iter().cloned()).collect()
}

fn channels(plan: &Plan, outputs: &[&Input]) -> String {
    let mut line = format!("{} channel{}, matched by name", outputs.len(), if outputs.len() == 1 { "" } else { "s" });
    let mut lengths = outputs.iter().filter(|input| input.channel.kind() == ChannelKind::Position);
    if let Some(unit) = lengths.find_map(|input| input.channel.unit()) {
        let name = units::name(unit);
        line += &format!("; lengths in {}{name}", if name.contains(' ') { "units of " } else { "" });
    }
    if let Some(rate) = plan.timing.rate {
        line += &format!("; {rate} frames a second");
    }
    if plan.timing.downsample > 1 {
        line += &format!("; low-pass filtered and downsampled by {}", plan.timing.downsample);
    }
    line
}

fn gaps(plan: &Plan, outputs: &[&Input]) -> Option<String> {
    let kind = outputs.iter().map(|input| input.channel.kind()).find(|&kind| plan.gaps.trims_for(kind))?;
    let edges = match outputs.iter().any(|input| input.channel.rotation_order().is_some()) {
        _ if !plan.gaps.trim => "nothing is trimmed",
        true => "empty edges and an added T-pose are trimmed",
        false => "empty edges are trimmed",
    };
    Some(format!("{edges}; gaps of up to {} frames are filled", plan.gaps.limit(kind, plan.timing.rate)))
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

fn up(plan: &Plan) -> Option<String> {
    let Some((axis, source)) = plan.room.up else {
        return (!plan.room.origin.is_empty()).then(|| "up axis: unknown".into());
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

fn start(plan: &Plan, outputs: &[&Input]) -> Option<String> {
    let (room, owner) = (&plan.room, |at: usize| plan.inputs[at].owner());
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
