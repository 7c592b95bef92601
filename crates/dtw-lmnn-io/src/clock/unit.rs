//! The unit of a clock that states none.

use dtw_lmnn_core::{Hint, Setting, hint};

use super::{Pace, mean_step, mend, unix_unit};
use crate::{sheet::roles::is_one_of, source::Source, text::show};

/// Frames are seldom more seconds apart. A device that has been on for an hour counts as high as Unix does.
const LONGEST_STEP: f64 = 10.0;

/// The seconds in the unit; `None` if it may as well be seconds, milliseconds or frames.
pub(crate) fn guess(source: Source, name: &str, stamps: &[f64], stated_rate: Option<f64>) -> Option<f64> {
    source.uses(&[Setting::TimeUnit]);
    if source.reader.time_unit.is_some() {
        return source.reader.time_unit;
    }
    let (times, _) = mend(stamps)?;
    let step =
        Pace::of(&times).filter(|pace| !pace.comes_in_bursts).map_or_else(|| mean_step(&times), |pace| pace.step);
    let by_rate = stated_rate.map(|rate| -(rate * step).log10()).filter(|power| (power - power.round()).abs() < 0.05);
    if let Some(power) = by_rate {
        return Some(10_f64.powi(-power.round() as i32).recip());
    }
    // An Xsens DOT counts microseconds, at 120 Hz or less. An MTi counts tenths of a millisecond.
    if is_one_of(name, "sampletimefine") {
        return Some(if step > 8000.0 { 1e-6 } else { 1e-4 });
    }
    let unix = unix_unit(times[0]).filter(|unit| step * unit <= LONGEST_STEP);
    let (unit, word) = match step {
        _ if unix.is_some() => return unix,
        ..5e-6 => (86_400.0, "days"),
        ..1.0 => return Some(1.0),
        // A model's rate tells milliseconds from frames.
        ..=1e3 => {
            return source.reader.expected_rate.filter(|rate| (250.0..4e3).contains(&(rate * step))).map(|_| 1e-3);
        }
        ..=1e6 => (1e-6, "microseconds"),
        _ => (1e-9, "nanoseconds"),
    };
    source.advise(format_args!("its clock {} states no unit, and is taken to count {word}", show(name)), name_it());
    Some(unit)
}

pub(super) fn name_it() -> Hint {
    hint!["name the unit with ", Setting::TimeUnit]
}
