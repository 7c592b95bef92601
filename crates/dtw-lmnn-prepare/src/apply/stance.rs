//! Tells a body that was exported with another axis up from one that lies down.

use dtw_lmnn_core::{Axis, Setting, hint};

use crate::Error;
use crate::apply::{
    parts::{self, Part},
    trial::Trial,
    up::{self, Scene},
};
use crate::state::{PreparerState, Role, Triple, UpSource};
use crate::{apply::review::first_place, base::corrupt::Bounds};

/// What shows which way a trial's body stands.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stance {
    up: Axis,
    parts: Vec<Part>,
    levels: Vec<(usize, Triple)>,
}

impl Stance {
    /// `None` if the user said which axis is up, or if nothing could show another.
    pub(crate) fn new(PreparerState { inputs, room, .. }: &PreparerState) -> Option<Self> {
        // A root that hangs from other joints is not measured in the room's own axes.
        let can_tell = room.carriers.is_empty() && !room.is_off_floor;
        let (up, _) = room.up.filter(|&(_, source)| can_tell && source != UpSource::Setting)?;
        let mut parts = parts::of(inputs, &vec![true; inputs.len()]);
        let in_room = |at: usize| matches!(inputs[at].role, Role::Point(_) | Role::Joint(_) | Role::Orientation(_));
        for part in &mut parts {
            part.in_room = part.point().or(part.rotation).is_some_and(|triple| in_room(triple[0]));
        }
        let levels = Scene { inputs, parts: &parts, trials: &[] }.levels();
        Some(Self { up, parts, levels })
    }

    /// Whether the training trials' heights are not measured from the floor. Then lying and standing look alike.
    pub(crate) fn is_off_floor(&self, state: &PreparerState, trials: &[Trial]) -> bool {
        let scene = Scene { inputs: &state.inputs, parts: &self.parts, trials };
        up::is_off_floor(&scene.markers(), self.up, trials)
    }

    /// Refuses a trial whose body stands along another axis, from start to end.
    pub(crate) fn check(&self, state: &PreparerState, trial: &Trial) -> Result<(), Error> {
        let (up, scene) = (self.up, Scene { inputs: &state.inputs, parts: &self.parts, trials: &[] });
        // A corrupt marker bends the body's shape, and is reported as what it is.
        let all = Vec::from_iter(0..state.inputs.len());
        let is_corrupt = || first_place(&state.inputs, &all, state.skeleton_size, trial, Bounds::is_absurd).is_some();
        if !scene.stands_on_other_axis(trial, up, &self.levels) || is_corrupt() {
            return Ok(());
        }
        let cause = format!("{up:?} is taken as up, but the body stands along another axis; ");
        let advice = "export all trials with the same axes, or if the subject is lying down, train with ";
        Err(Error::mismatch(trial.recording.name(), hint![cause, advice, Setting::Up]))
    }
}
