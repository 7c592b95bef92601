//! Bringing units into agreement.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Recording, Unit};

use crate::base::resample::round_to_three_digits;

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

/// The power of ten that brings the recording's skeleton nearest in size to those of training.
///
/// BVH names no unit. But bodies differ far less in size than metres, centimetres and millimetres do.
pub(crate) fn zoom(trained_size: Option<f64>, recording: &Recording) -> f64 {
    let sizes = trained_size.and_then(|trained| Some((trained, skeleton_size(recording)?)));
    sizes.map_or(1.0, |(trained, own)| 10_f64.powi((trained / own).log10().round() as i32))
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
