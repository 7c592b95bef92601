//! Warns of recordings that can be prepared, but may give a wrong answer.

use dtw_lmnn_core::{Monitor, Setting, Warning, WarningKind, hint};

use crate::apply::trial::Trial;
use crate::base::{
    corrupt::{Bounds, Cell},
    extremes::Extremes,
    gaps::GapRules,
    names::list,
    units,
};
use crate::state::{Input, PreparerState};

pub(crate) const CORRUPT: &str = "values are far outside their channel's range, and are taken for gaps";
pub(crate) const FAR: &str =
    "recordings lie far outside the range of the training data, so check their units and sensors";

/// Gives one warning for each kind of fault, however many trials have it.
pub(crate) fn review(state: &PreparerState, trials: &[Trial], monitor: &dyn Monitor) {
    let needs = state.needs(&state.outputs);
    let warnings = [
        corrupt_values(&state.inputs, &needs, trials),
        far_values(&state.inputs, &needs, state.skeleton_size, trials),
        lost_joints(trials),
    ];
    warnings.into_iter().flatten().for_each(|warning| monitor.warn(warning));
}

/// A warning that lists `places`, if there are any.
fn warning(kind: WarningKind, what: &str, places: &[String]) -> Option<Warning> {
    (!places.is_empty()).then(|| Warning::new(kind, format!("{what}: {}", list(places))))
}

pub(crate) fn place(inputs: &[Input], name: &str, Cell { input, frame, value }: Cell) -> String {
    let value =
        if (1e-3..1e6).contains(&value.abs()) || value == 0.0 { value.to_string() } else { format!("{value:e}") };
    format!("{name} (frame {}, channel {}: {value})", frame + 1, inputs[input].name())
}

/// The values that were taken for gaps, in the `used` inputs, which are sorted.
pub(crate) fn corrupt_values(inputs: &[Input], used: &[usize], trials: &[Trial]) -> Option<Warning> {
    let cells = trials.iter().flat_map(|trial| trial.corrupt.iter().map(move |&cell| (trial, cell)));
    let cells = cells.filter(|(_, cell)| used.binary_search(&cell.input).is_ok());
    let places: Vec<String> = cells.map(|(trial, cell)| place(inputs, trial.recording.name(), cell)).collect();
    warning(WarningKind::Gaps, CORRUPT, &places)
}

/// The first value in each trial that is far from the training range, and is used as it is.
pub(crate) fn far_values(
    inputs: &[Input],
    used: &[usize],
    skeleton_size: Option<f64>,
    trials: &[Trial],
) -> Option<Warning> {
    let far_place = |trial| first_place(inputs, used, skeleton_size, trial, Bounds::is_far);
    warning(WarningKind::Mismatch, FAR, &trials.iter().filter_map(far_place).collect::<Vec<_>>())
}

/// The place of the trial's first value, in the `used` inputs, that `is_odd` for its bounds.
pub(crate) fn first_place(
    inputs: &[Input],
    used: &[usize],
    skeleton_size: Option<f64>,
    trial: &Trial,
    is_odd: fn(&Bounds, Extremes) -> bool,
) -> Option<String> {
    let zoom = units::zoom(skeleton_size, &trial.recording);
    let odd_cell = |&input: &usize| {
        let (bounds, scale) = (inputs[input].bounds?, inputs[input].scale(trial.channel(input), zoom)?);
        let values = trial.values(input).filter(|_| is_odd(&bounds, trial.extremes(input).scaled(scale)))?;
        let frame = trial.window.clone().find(|&frame| is_odd(&bounds, Extremes::of(&[values[frame] * scale])))?;
        Some(Cell { input, frame, value: values[frame] })
    };
    Some(place(inputs, trial.recording.name(), used.iter().find_map(odd_cell)?))
}

/// The dropouts that preparation refuses.
pub(crate) fn dropouts(rules: &GapRules, trials: &[Trial]) -> Option<Warning> {
    let place = |trial: &Trial| {
        let dropout = trial.long_dropout(rules)?;
        Some(format!("{} ({:.2} s after frame {})", trial.recording.name(), dropout.seconds, dropout.after))
    };
    let what = "clocks jump, which leaves gaps that are longer than those filled by default";
    let warning = warning(WarningKind::Gaps, what, &trials.iter().filter_map(place).collect::<Vec<_>>())?;
    Some(warning.with_hint(hint!["see ", Setting::MaxGap, " and ", Setting::OnGap]))
}

fn lost_joints(trials: &[Trial]) -> Option<Warning> {
    let lost = trials.iter().filter(|trial| trial.has_lost_joints).map(|trial| trial.recording.name().into());
    let what = "joints are written as zeros for long, and are bridged by straight lines";
    let hint = hint![Setting::OnGap.to("drop-trial"), " leaves such trials out"];
    Some(warning(WarningKind::Gaps, what, &lost.collect::<Vec<_>>())?.with_hint(hint))
}
