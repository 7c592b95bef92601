//! Bringing units into agreement.

use std::f64::consts::TAU;

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Channel, ChannelKind, Recording, Unit};

use crate::recipe::{Input, Recipe};
use crate::{Error, extremes::Extremes, resample::round_to_three_digits, trial::Trial};

pub(crate) fn name(unit: &Unit) -> String {
    const LENGTHS: [(f64, &str); 5] = [(1.0, "m"), (0.01, "cm"), (0.001, "mm"), (0.0254, "in"), (0.3048, "ft")];
    match unit {
        Unit::Metres(size) => match LENGTHS.iter().find(|(known, _)| (size / known - 1.0).abs() < 1e-9) {
            Some((_, name)) => (*name).into(),
            None => format!("{} m", round_to_three_digits(*size)),
        },
        Unit::Degrees => "degrees".into(),
        Unit::Radians => "radians".into(),
        Unit::Named(name) => name.clone(),
        other => format!("{other:?}"),
    }
}

pub(crate) fn degrees_per(unit: Option<&Unit>) -> f64 {
    if unit == Some(&Unit::Radians) { 1.0_f64.to_degrees() } else { 1.0 }
}

/// Chooses each input's unit: degrees for angles, and for lengths the smallest that occurs, which one fold more or less
/// seldom changes. Returns the size of the skeletons whose lengths have no unit.
pub(crate) fn fit(inputs: &mut [Input], trials: &[Trial]) -> Option<f64> {
    let of_kind = |kind| (0..inputs.len()).filter(|&at| inputs[at].channel.kind() == kind).collect::<Vec<_>>();
    let (positions, angles) = (of_kind(ChannelKind::Position), of_kind(ChannelKind::Angle));
    let units = |at: usize| trials.iter().filter_map(move |trial| trial.channel(at)?.unit());
    let metres = |unit: &Unit| if let Unit::Metres(size) = unit { Some(*size) } else { None };
    let length = positions.iter().flat_map(|&at| units(at)).filter_map(metres).reduce(f64::min).map(Unit::Metres);

    // Columns that were declared to be angles are in radians unless one of them passes a full turn of those.
    let is_bare = |&at: &usize| units(at).next().is_none() && inputs[at].channel.joint().is_none();
    let bare: Vec<usize> = angles.into_iter().filter(is_bare).collect();
    let extremes = trials.iter().flat_map(|trial| bare.iter().map(|&at| trial.extremes(at)));
    let reach = extremes.fold(Extremes::NONE, Extremes::with).magnitude();
    let bare_unit = if reach <= TAU + 0.01 { Unit::Radians } else { Unit::Degrees };

    for (at, input) in inputs.iter_mut().enumerate() {
        let first = units(at).next().cloned();
        input.assumed_unit = if bare.contains(&at) { Some(bare_unit.clone()) } else { first.clone() };
        let unit = match (input.channel.kind(), first) {
            (_, Some(Unit::Named(name))) => Some(Unit::Named(name)),
            (ChannelKind::Angle, _) => Some(Unit::Degrees),
            (ChannelKind::Position, first) => {
                input.assumed_unit = first.and(length.clone());
                input.assumed_unit.clone()
            }
            (_, first) => first,
        };
        if let Some(unit) = unit {
            input.channel = input.channel.clone().with_unit(unit);
        }
    }
    let sizes = trials.iter().filter_map(|trial| skeleton_size(&trial.recording));
    sizes.reduce(f64::max).filter(|_| length.is_none()).map(round_to_three_digits)
}

/// The length of the skeleton's longest bone, not counting those that place the root in the room.
pub(crate) fn skeleton_size(recording: &Recording) -> Option<f64> {
    let joints = recording.skeleton()?.joints();
    let mut children = vec![0_usize; joints.len()];
    joints.iter().filter_map(|joint| joint.parent()).for_each(|parent| children[parent] += 1);
    let lengths = joints.iter().filter_map(|joint| {
        let parent = joint.parent().filter(|&parent| joints[parent].parent().is_some() || children[parent] > 1)?;
        Some((Vector3::from(joint.position()) - Vector3::from(joints[parent].position())).norm())
    });
    lengths.reduce(f64::max).filter(|size| (1e-100..1e100).contains(size))
}

/// For each input, the factor from the recording's unit to the prepared one.
///
/// # Errors
/// If one of `needs` cannot be converted.
pub(crate) fn scales(recipe: &Recipe, trial: &Trial, needs: &[usize]) -> Result<Vec<f64>, Error> {
    let zoom = zoom(recipe.skeleton_size, &trial.recording);
    let mut scales = vec![1.0; recipe.inputs.len()];
    for &at in needs {
        let (input, channel) = (&recipe.inputs[at], trial.channel(at));
        scales[at] = scale(input, channel, zoom).ok_or_else(|| {
            let [from, to] =
                [own_unit(input, channel), input.channel.unit()].map(|unit| unit.map(name).unwrap_or_default());
            let cause = format!("channel {} is in {from}, which cannot be converted to {to}", input.name());
            Error::mismatch(trial.recording.name(), cause)
        })?;
    }
    Ok(scales)
}

/// The power of ten that brings the recording's skeleton nearest in size to those of training.
///
/// BVH names no unit. But bodies differ far less in size than metres, centimetres and millimetres do.
pub(crate) fn zoom(trained_size: Option<f64>, recording: &Recording) -> f64 {
    let sizes = trained_size.and_then(|trained| Some((trained, skeleton_size(recording)?)));
    sizes.map_or(1.0, |(trained, own)| 10_f64.powi((trained / own).log10().round() as i32))
}

/// The factor from a recording's `channel` to the input's prepared unit, if there is one.
pub(crate) fn scale(input: &Input, channel: Option<&Channel>, zoom: f64) -> Option<f64> {
    match own_unit(input, channel).zip(input.channel.unit()) {
        Some((from, to)) => factor(from, to),
        None => Some(if input.channel.kind() == ChannelKind::Position { zoom } else { 1.0 }),
    }
}

fn own_unit<'a>(input: &'a Input, channel: Option<&'a Channel>) -> Option<&'a Unit> {
    channel.and_then(Channel::unit).or(input.assumed_unit.as_ref())
}

/// What a value in one unit is multiplied by to be in the other.
pub(crate) fn factor(from: &Unit, to: &Unit) -> Option<f64> {
    match (from, to) {
        (Unit::Metres(from), Unit::Metres(to)) => Some(from / to),
        (Unit::Radians, Unit::Degrees) => Some(1.0_f64.to_degrees()),
        (Unit::Degrees, Unit::Radians) => Some(1.0_f64.to_radians()),
        // Older models kept the unit of a C3D file that cut it to four letters, and never converted it.
        (Unit::Metres(1.0), Unit::Named(cut)) if ["mete", "metr"].contains(&&*cut.to_lowercase()) => Some(1.0),
        _ => (from == to).then_some(1.0),
    }
}
