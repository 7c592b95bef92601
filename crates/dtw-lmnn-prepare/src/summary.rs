//! Says what a recipe does.

use dtw_lmnn_core::{Axis, ChannelKind, Unit};

use crate::recipe::{Heading, Input, Recipe, Role, UpSource};
use crate::{names::list, units};

pub(crate) fn lines(recipe: &Recipe) -> Vec<String> {
    let outputs: Vec<&Input> = recipe.outputs.iter().map(|&at| &recipe.inputs[at]).collect();
    let dead: Vec<&str> = outputs.iter().filter(|input| input.dead).map(|input| input.name()).collect();
    let dead = (!dead.is_empty()).then(|| format!("dead, and set to zero: {}", list(&dead)));
    let lines = [
        Some(channels(recipe, &outputs)),
        gaps(recipe, &outputs),
        angles(&outputs),
        quaternions(&outputs),
        up(recipe),
        start(recipe, &outputs),
        directions(recipe),
        posture(recipe, &outputs),
        dead,
    ];
    lines.into_iter().flatten().chain(recipe.notes.iter().cloned()).collect()
}

fn channels(recipe: &Recipe, outputs: &[&Input]) -> String {
    let mut line = format!("{} channel{}, matched by name", outputs.len(), if outputs.len() == 1 { "" } else { "s" });
    let mut lengths =
        outputs.iter().filter(|input| input.channel.kind() == ChannelKind::Position && !input.role.is_posture());
    if let Some(unit) = lengths.find_map(|input| input.channel.unit()) {
        let name = units::name(unit);
        line += &format!("; lengths in {}{name}", if name.contains(' ') { "units of " } else { "" });
    }
    if let Some(rate) = recipe.timing.rate {
        line += &format!("; {rate} frames a second");
    }
    if recipe.timing.downsample > 1 {
        line += &format!("; low-pass filtered and downsampled by {}", recipe.timing.downsample);
    }
    line
}

fn gaps(recipe: &Recipe, outputs: &[&Input]) -> Option<String> {
    let kind = outputs.iter().map(|input| input.channel.kind()).find(|&kind| recipe.gaps.trims_for(kind))?;
    let edges = match outputs.iter().any(|input| input.channel.rotation_order().is_some()) {
        _ if !recipe.gaps.trim => "nothing is trimmed",
        true => "empty edges and an added T-pose are trimmed",
        false => "empty edges are trimmed",
    };
    Some(format!("{edges}; gaps of up to {} frames are filled", recipe.gaps.limit(kind, recipe.timing.rate)))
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

fn up(recipe: &Recipe) -> Option<String> {
    let Some((axis, source)) = recipe.room.up else {
        return (!recipe.room.origin.is_empty() && recipe.figure.is_none()).then(|| "up axis: unknown".into());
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

fn start(recipe: &Recipe, outputs: &[&Input]) -> Option<String> {
    let (room, owner) = (&recipe.room, |at: usize| recipe.inputs[at].owner());
    if let Some(figure) = &recipe.figure {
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

fn directions(recipe: &Recipe) -> Option<String> {
    let direction = |axis: Axis| {
        let along = recipe.outputs.iter().filter(|&&at| recipe.inputs[at].channel.axis() == Some(axis));
        Some(format!("{} is {}", axis.letter(), along.filter_map(|&at| recipe.direction(at)).next()?))
    };
    let directions: Vec<String> = Axis::ALL.into_iter().filter_map(direction).collect();
    (!directions.is_empty()).then(|| format!("once a trial is turned, {}", directions.join(", ")))
}

fn posture(recipe: &Recipe, outputs: &[&Input]) -> Option<String> {
    let joints = recipe.figure.as_ref()?.joints.len();
    let line = format!("posture: {joints} joints are a body, and each is measured from its centre, in bone lengths");
    let centre = outputs.iter().find(|input| input.role == Role::Centre);
    Some(line + &centre.map_or_else(String::new, |centre| format!("; `{}` is the body's travel", centre.owner())))
}

fn quaternions(outputs: &[&Input]) -> Option<String> {
    let parts = outputs.iter().filter(|input| matches!(input.role, Role::Quaternion { .. }));
    let names: Vec<&str> = parts.map(|input| input.name()).collect();
    (!names.is_empty()).then(|| format!("quaternions, whose sign is chosen so that it never flips: {}", list(&names)))
}
