//! Measures each input over the training trials: its unit, its bounds, and whether it is always zero.

use std::{collections::HashMap, f64::consts::TAU};

use dtw_lmnn_core::{ChannelKind, Recording, Series, Unit, stats};

use crate::apply::{matching, trial::Trial};
use crate::base::{
    corrupt::Bounds,
    extremes::{Extremes, noise_floor},
    gaps::GapRules,
    resample::round_to_three_digits,
    units,
};
use crate::{Error, state::Input};

/// Fits the inputs' units and bounds, and bridges the trials' spikes. Returns the size of skeletons that name no unit.
pub(crate) fn measure(inputs: &mut [Input], trials: &mut [Trial], rules: &GapRules) -> Option<f64> {
    let fit = |inputs: &mut [Input], trials: &[Trial]| {
        let skeleton_size = fit_units(inputs, trials);
        fit_bounds(inputs, skeleton_size, trials);
        skeleton_size
    };
    let skeleton_size = fit(inputs, trials);
    let had_spikes = trials.iter_mut().fold(false, |any, trial| any | trial.mend_spikes(inputs, skeleton_size, rules));
    // A spike widens what was seen, and can make radians look like degrees.
    if had_spikes { fit(inputs, trials) } else { skeleton_size }
}

/// Chooses each input's unit: degrees for angles, and for lengths the smallest that occurs, which one fold more or less
/// seldom changes. Returns the size of the skeletons whose lengths have no unit.
fn fit_units(inputs: &mut [Input], trials: &[Trial]) -> Option<f64> {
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
    let sizes = trials.iter().filter_map(|trial| units::skeleton_size(&trial.recording));
    sizes.reduce(f64::max).filter(|_| length.is_none()).map(round_to_three_digits)
}

/// Fewer trials than this do not show how far each channel moves.
const FEW_TRIALS: usize = 4;

/// Sets each input's bounds from the training trials.
fn fit_bounds(inputs: &mut [Input], skeleton_size: Option<f64>, trials: &[Trial]) {
    let zooms: Vec<f64> = trials.iter().map(|trial| units::zoom(skeleton_size, &trial.recording)).collect();
    for (at, input) in inputs.iter_mut().enumerate() {
        let scaled =
            |(trial, &zoom): (&Trial, _)| Some(trial.extremes(at).scaled(input.scale(trial.channel(at), zoom)?));
        let each = trials.iter().zip(&zooms).filter_map(scaled).filter(|extremes| extremes.is_finite());
        input.bounds = Bounds::new(each);
    }
    let usual = |input: &Input| Some(input.bounds?.usual);
    let noise = noise_floor(inputs.iter().filter_map(usual));
    let positions = inputs.iter().filter(|input| input.channel.kind() == ChannelKind::Position);
    let room = positions.filter_map(usual).fold(Extremes::NONE, Extremes::with);
    // In a few trials a channel may happen to be quiet, so it may then move as far as a typical one does.
    let widths = inputs.iter().filter_map(usual).map(|range| (2.0 * range.spread()).min(f64::MAX));
    let typical = stats::median(widths).filter(|_| trials.len() < FEW_TRIALS).unwrap_or(0.0);
    for Input { bounds, channel, .. } in inputs {
        // A subject may stand anywhere in the room, and face any way.
        let natural = match channel.kind() {
            ChannelKind::Position => (2.0 * room.spread()).min(f64::MAX),
            ChannelKind::Angle => 360.0,
            ChannelKind::Quaternion => bounds.map_or(0.0, |bounds| bounds.usual.magnitude()).max(1.0),
            _ => typical,
        };
        bounds.iter_mut().for_each(|bounds| bounds.least_width = natural.max(noise).max(f64::MIN_POSITIVE));
    }
}

/// Notes which inputs are zero in every frame of every training recording.
pub(crate) fn mark_zeros(inputs: &mut [Input], training: &[Recording]) -> Result<(), Error> {
    inputs.iter_mut().for_each(|input| input.always_zero = true);
    for recording in training {
        if !inputs.iter().any(|input| input.always_zero && input.is_recorded()) {
            break;
        }
        for (column, input) in matching::locate(inputs, recording)?.into_iter().zip(&mut *inputs) {
            let values = column.and_then(|column| recording.channel_values(column)).unwrap_or_default();
            input.always_zero &= values.iter().all(|&value| value == 0.0 || value.is_nan());
        }
    }
    Ok(())
}

/// The rows of a feature table that lie so far outside the others that they would set a column's scale. Each comes
/// with its name, and the first such column and value.
pub fn wild_rows(rows: &[Series]) -> HashMap<usize, String> {
    let mut wild = HashMap::new();
    for (column, channel) in rows.iter().take(1).flat_map(|row| row.channels().iter().enumerate()) {
        let values = rows.iter().map(|row| row.values().get(column).copied().unwrap_or(f64::NAN));
        let Some(bounds) = Bounds::new(values.clone().map(|value| Extremes::of(&[value]))) else { continue };
        for (at, value) in values.enumerate().filter(|&(_, value)| bounds.is_absurd(Extremes::of(&[value]))) {
            wild.entry(at).or_insert_with(|| format!("{} ({}: {value})", rows[at].name(), channel.name()));
        }
    }
    wild
}
