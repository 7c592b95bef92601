//! Knows a clock under any heading: it ticks upward, about evenly, in every recording.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use dtw_lmnn_core::{Aside, Channel, ChannelKind, Recording, Setting, hint};

use super::{Clock, Pace, mend, pace::keeps_to_grid};
use crate::sheet::roles;
use crate::{source::Source, text};

/// Fewer steps than these, in all recordings together, prove nothing: of an exact clock, and of one that jitters.
const FEWEST_STEPS: (usize, usize) = (5, 12);
/// How much faster one recording's clock may tick than another's, and be at the same rate.
const SAME_STEP: f64 = 1.05;

/// How a column ticks in one recording.
pub(crate) struct Ticking {
    pub(crate) step: f64,
    steps: usize,
    /// Whether it has no jitter.
    pub(crate) is_exact: bool,
}

impl Ticking {
    /// `None` for a column that falls, or rises as a signal does.
    pub(crate) fn of(values: &[f64]) -> Option<Self> {
        let pace = Pace::of(values)?;
        let (times, _) = mend(values)?;
        let steps = pace.regular.len() + pace.breaks;
        let errors: Vec<f64> = pace.regular.iter().map(|step| step / pace.step - 1.0).collect();
        let mostly_within = |share: f64| {
            let odd = steps - errors.iter().filter(|error| error.abs() <= share).count();
            odd <= (steps / 6).max(usize::from(steps > 3))
        };
        // A movement speeds up and slows down smoothly, where jitter jumps about.
        let is_smooth = 4.0 * errors.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>()
            > errors.iter().map(|error| error * error).sum::<f64>();
        let is_exact = mostly_within(0.01);
        (is_exact || (mostly_within(0.15) || keeps_to_grid(&times)) && !is_smooth).then_some(Self {
            step: pace.step,
            steps,
            is_exact,
        })
    }
}

/// The names of the channels that are clocks.
pub(crate) fn find<'a>(source: Source, recordings: impl Iterator<Item = &'a Recording> + Clone) -> HashSet<String> {
    // `None` once a recording has shown that a channel is no clock.
    let mut evidence: HashMap<&str, Option<Vec<Ticking>>> = HashMap::new();
    for recording in recordings.clone().filter(|recording| recording.frames() > 2) {
        for (channel, values) in recording.channels().iter().zip(recording.values().chunks(recording.frames())) {
            let known = evidence.entry(channel.name()).or_insert(Some(Vec::new()));
            *known = known.take().filter(|_| may_be_clock(source, recording, channel, values)).and_then(|mut known| {
                known.push(Ticking::of(values)?);
                Some(known)
            });
        }
    }
    let has_clock = recordings.clone().all(|recording| recording.times().is_some());
    evidence.retain(|_, ticks| ticks.as_ref().is_some_and(|ticks| is_convincing(ticks, has_clock)));
    let is_all_clocks = |one: &Recording| one.channels().iter().all(|channel| evidence.contains_key(channel.name()));
    if evidence.is_empty() || recordings.clone().any(is_all_clocks) {
        return HashSet::new();
    }
    evidence.into_keys().map(String::from).collect()
}

fn may_be_clock(source: Source, recording: &Recording, channel: &Channel, values: &[f64]) -> bool {
    let is_coordinate = recording.times().is_some() && channel.name().ends_with(['x', 'y', 'z', 'X', 'Y', 'Z']);
    // This spares most signals the closer look.
    let falls_often = values.windows(2).take(64).filter(|pair| pair[1] <= pair[0]).count() > 16;
    channel.kind() == ChannelKind::Other && !is_coordinate && !falls_often && !source.expects(channel.name())
}

/// An exact ramp is a clock, unless there is one already and it does not count frames. Otherwise it must tick at one rate in all recordings, which a
/// signal that rises does not.
fn is_convincing(ticks: &[Ticking], has_clock: bool) -> bool {
    let (steps, is_exact) = (ticks.iter().map(|one| one.steps).sum::<usize>(), ticks.iter().all(|one| one.is_exact));
    let slowest = ticks.iter().map(|one| one.step).fold(f64::INFINITY, f64::min);
    let has_one_rate = ticks.iter().all(|one| one.step <= SAME_STEP * slowest);
    steps >= if is_exact { FEWEST_STEPS.0 } else { FEWEST_STEPS.1 }
        && if has_clock { has_one_rate && (ticks.len() > 1 || slowest == 1.0) } else { has_one_rate || is_exact }
}

/// Sets these channels aside. The first gives the times, unless the recording has some or it only counts frames.
pub(crate) fn set_aside(source: Source, recording: Recording, clocks: &HashSet<String>) -> Recording {
    let columns = recording.channels().iter().zip(recording.values().chunks(recording.frames()));
    let (found, kept): (Vec<_>, Vec<_>) = columns.partition(|(channel, _)| clocks.contains(channel.name()));
    if found.is_empty() {
        return recording;
    }
    let source = Source { path: Path::new(recording.name()), ..source };
    announce(source, &found.iter().map(|(channel, _)| channel.name()).collect::<Vec<_>>());

    let channels = kept.iter().map(|&(channel, _)| channel.clone()).collect();
    let rest =
        recording.clone().with_channels(channels, kept.iter().flat_map(|&(_, values)| values).copied().collect());
    let add = |rest: Recording, (channel, stamps): (&Channel, &[f64])| {
        let (name, aside) = (channel.name(), Aside::new(channel.name(), stamps));
        if rest.times().is_some()
            || rest.frame_rate().is_some()
            || Pace::of(stamps).is_some_and(|pace| pace.step == 1.0)
        {
            return rest.with_aside(aside);
        }
        Clock { name, stamps, unit: roles::time_unit(name) }.apply(source, rest).with_aside(aside.with_guessed_times())
    };
    rest.and_then(|rest| found.into_iter().try_fold(rest, add)).unwrap_or_else(|_| recording.clone())
}

/// Says that columns were set aside for how they behave.
pub(crate) fn announce(source: Source, names: &[&str]) {
    if let Some(first) = names.first().filter(|first| !source.expects(first)) {
        let ticks = if names.len() > 1 { "tick like clocks, and are" } else { "ticks like a clock, and is" };
        let oddity = format_args!("{} {ticks} set aside", text::list(names));
        source.advise(
            oddity,
            hint![
                "if it is a measurement, ",
                Setting::Include.to("'*'"),
                " ",
                Setting::Include.to(format!("'{first}'")),
                " keeps it"
            ],
        );
    }
}
