//! Warns of recordings that can be prepared, but may give a wrong answer.

use dtw_lmnn_core::{Monitor, Setting, Warning, WarningKind, hint};

use crate::recipe::{Recipe, Role};
use crate::{names::list, roles, trial::Trial, up::Scene};

/// Gives one warning for each kind of fault, however many trials have it.
pub(crate) fn review(recipe: &Recipe, trials: &[Trial], monitor: &dyn Monitor) {
    [other_axis_up(recipe, trials), lost_joints(trials)]
        .into_iter()
        .flatten()
        .for_each(|warning| monitor.warn(warning));
}

fn names_where<'a>(trials: &'a [Trial], test: impl Fn(&Trial) -> bool) -> Option<Vec<&'a str>> {
    let names: Vec<&str> = trials.iter().filter(|trial| test(trial)).map(|trial| trial.recording.name()).collect();
    (!names.is_empty()).then_some(names)
}

fn other_axis_up(Recipe { inputs, room, .. }: &Recipe, trials: &[Trial]) -> Option<Warning> {
    // A root that hangs from other joints is not measured in the room's own axes.
    let up = room.up().filter(|_| room.carriers.is_empty())?;
    let mut parts = roles::parts(inputs, &vec![true; inputs.len()]);
    let in_room = |at: usize| matches!(inputs[at].role, Role::Point(_) | Role::Joint(_) | Role::Orientation(_));
    for part in &mut parts {
        part.in_room = part.point().or(part.rotation).is_some_and(|triple| in_room(triple[0]));
    }
    let scene = Scene { inputs, parts: &parts, trials };
    let levels = scene.levels();
    let odd = list(&names_where(trials, |trial| scene.stands_on_other_axis(trial, up, &levels))?);
    let message = format!(
        "{up:?} is taken as up, but the body stands along another axis in {odd}; export all trials with the same axes"
    );
    Some(Warning::new(WarningKind::Mismatch, message))
}

fn lost_joints(trials: &[Trial]) -> Option<Warning> {
    let lost = names_where(trials, |trial| trial.has_lost_joints)?;
    let message =
        format!("joints are written as zeros for long, and are bridged by straight lines, in {}", list(&lost));
    let hint = hint![Setting::OnGap.to("drop-trial"), " leaves such trials out"];
    Some(Warning::new(WarningKind::Gaps, message).with_hint(hint))
}
