//! Finds the channels that hold nothing but rounding noise.

use crate::apply::{compute::Computation, trial::Trial};
use crate::state::{PreparerState, Role};
use crate::{
    Error,
    base::extremes::{Extremes, noise_floor},
};

/// Marks the dead outputs.
///
/// An output is dead when the raw channels that are mixed into it are. It is also dead when preparation leaves only
/// noise of it, as of a bone's length or of a joint that moves only in the T-pose.
pub(crate) fn mark(state: &mut PreparerState, trials: &[Trial]) -> Result<(), Error> {
    let needs = state.needs(&state.outputs);
    let mut raw = vec![Extremes::NONE; state.inputs.len()];
    for trial in trials {
        let scales = state.scales(trial, &needs)?;
        for &at in &needs {
            raw[at] = raw[at].with(trial.extremes(at).scaled(scales[at]));
        }
    }
    let floor = noise_floor(needs.iter().filter_map(|&at| Some(state.inputs[at].bounds?.usual)));
    let is_still =
        |&at: &usize| sources(state, trials, at).is_some_and(|all| all.iter().all(|&at| raw[at].spread() <= floor));
    let (mut dead, mut doubtful): (Vec<usize>, Vec<usize>) = state.outputs.iter().copied().partition(is_still);

    // Nearly every channel proves live in the first trial, and is not computed again.
    let mut prepared = vec![Extremes::NONE; state.inputs.len()];
    for trial in trials {
        if doubtful.is_empty() {
            break;
        }
        let mut computation = Computation::new(state, trial, &needs)?;
        doubtful.retain(|&at| {
            let mut values = Vec::new();
            computation.append(at, &mut values);
            prepared[at] = prepared[at].with(Extremes::of(&values));
            prepared[at].spread() <= floor
        });
    }
    dead.append(&mut doubtful);
    // The pose of the root's carriers is part of the root's channels now.
    dead.extend(state.room.carrier_inputs());
    dead.into_iter().for_each(|at| state.inputs[at].dead = true);
    Ok(())
}

/// The raw channels that an output cannot move without; `None` if its own say nothing about that.
fn sources(state: &PreparerState, trials: &[Trial], at: usize) -> Option<Vec<usize>> {
    let (input, room) = (&state.inputs[at], &state.room);
    let one_order = || {
        let mut orders = trials.iter().filter_map(|trial| trial.channel(at)?.rotation_order());
        orders.next().is_none_or(|first| orders.all(|order| order == first))
    };
    Some(match input.role {
        Role::Point(_) | Role::Orientation(_) if !room.carriers.is_empty() => return None,
        Role::Joint(_) | Role::Centre => return None,
        Role::Point(point) => match room.turns(&point).filter(|_| !room.is_up(input.axis())) {
            Some(floor) => floor.iter().filter_map(|&axis| point[axis]).collect(),
            None => vec![at],
        },
        // Near the rest pose, the components of a joint's two live angles say all about it.
        Role::Rotation { pivot: 3, .. } if one_order() => vec![at],
        Role::Rotation { angles, .. } | Role::Orientation(angles) => angles.to_vec(),
        Role::Plain | Role::Offset | Role::Angle { .. } | Role::Quaternion { .. } => vec![at],
    })
}
