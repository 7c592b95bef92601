//! The guess that takes all recordings together: which channels are clocks, counters or places, under any heading.

use std::collections::HashMap;
use std::path::Path;

use dtw_lmnn_core::{AuxiliaryColumn, Channel, ChannelKind, Recording, Setting, hint};

use super::{Clock, Pace, mend, pace::keeps_to_grid, unit, wrap};
use crate::sheet::roles::{self, has_word, is_one_of};
use crate::{Role, source::Source, text};

/// Fewer steps than these, in all recordings together, prove nothing: of an exact clock, and of one that jitters.
const FEWEST_STEPS: (usize, usize) = (5, 12);
/// How much faster one recording's clock may tick than another's, and be at the same rate.
const SAME_STEP: f64 = 1.05;

/// How a column ticks in one recording.
pub(crate) struct Ticking {
    pub(crate) step: f64,
    pub(crate) steps: usize,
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

/// How a channel rises in one recording.
struct Rise {
    ticking: Option<Ticking>,
    /// Its median step and the number of steps, if it holds whole numbers that always rise.
    counting: Option<(f64, usize)>,
    /// Whether it holds whole numbers that never fall.
    is_tally: bool,
}

impl Rise {
    fn of(values: &[f64]) -> Option<Self> {
        // This spares most signals the closer look.
        if values.windows(2).take(64).filter(|pair| pair[1] < pair[0]).count() > 16 {
            return None;
        }
        let mut values = values.to_vec();
        wrap::find(&values, true).into_iter().for_each(|modulus| wrap::undo(&mut values, modulus));
        let ticking = Ticking::of(&values);
        values.retain(|value| !value.is_nan());
        let is_tally = values.is_sorted() && values.iter().all(|value| value.fract() == 0.0);
        let mut steps: Vec<f64> = values.windows(2).take_while(|_| is_tally).map(|pair| pair[1] - pair[0]).collect();
        steps.sort_by(f64::total_cmp);
        let counting = steps.first().filter(|&&least| least > 0.0).map(|_| (steps[steps.len() / 2], steps.len()));
        (ticking.is_some() || is_tally).then_some(Self { ticking, counting, is_tally })
    }
}

/// The channels that are no movement, and their roles.
pub(crate) fn find<'a>(
    source: Source,
    recordings: impl Iterator<Item = &'a Recording> + Clone,
) -> HashMap<String, Role> {
    // `None` once a recording has shown that a channel does not rise.
    let mut evidence: HashMap<&str, Option<Vec<Rise>>> = HashMap::new();
    for recording in recordings.clone() {
        for (channel, values) in recording.channels().iter().zip(recording.values().chunks(recording.frames())) {
            let known = evidence.entry(channel.name()).or_insert(Some(Vec::new()));
            let is_coordinate = recording.times().is_some() && channel.name().ends_with(['x', 'y', 'z', 'X', 'Y', 'Z']);
            *known = known.take().filter(|_| channel.kind() == ChannelKind::Other && !is_coordinate).and_then(
                |mut known| {
                    known.extend(if values.len() > 2 { Some(Rise::of(values)?) } else { None });
                    Some(known)
                },
            );
        }
    }
    let has_clock = recordings.clone().all(|recording| recording.times().is_some());
    let has_place = evidence.keys().any(|name| is_named(name, "latitude northing breitengrad", "lat"))
        && evidence.keys().any(|name| is_named(name, "longitude easting längengrad", "lon lng long"));
    let has_calendar = ["hour", "minute"].iter().all(|word| evidence.keys().any(|name| is_one_of(name, word)));
    let has_cameras = evidence.keys().any(|name| has_word(name, "ncams"));
    let is_bookkeeping = |name: &str| {
        has_word(name, "battery ncams")
            || is_one_of(name, "bodyid trackingid skeletonid")
            || has_calendar && is_one_of(name, "year month day hour minute second millisecond")
            || has_cameras && has_word(name, "error")
    };
    let role = |name: &str, rises: Option<&[Rise]>| match rises.filter(|rises| !rises.is_empty()) {
        _ if has_place && is_place(name) => Some(Role::Place),
        _ if is_bookkeeping(name) => Some(Role::Ignored),
        Some(rises) if is_counter(name, rises) => Some(Role::Counter),
        Some(rises) if is_clock(rises, has_clock) => Some(Role::Time),
        _ => None,
    };
    let is_kept = |name: &str| {
        let is_it = |given: &str| {
            name.to_lowercase()
                .strip_suffix(&given.to_lowercase())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        source.expects(name)
            || source.reader.tables.roles.iter().any(|(given, role)| *role == Role::Channel && is_it(given))
    };
    let found = evidence.iter().filter_map(|(&name, rises)| Some((name.to_owned(), role(name, rises.as_deref())?)));
    let (kept, found): (HashMap<String, Role>, _) = found.partition(|(name, _)| is_kept(name));
    source.uses(if kept.is_empty() { &[] } else { &[Setting::Roles] });
    let has_nothing_else = |one: &Recording| one.channels().iter().all(|channel| found.contains_key(channel.name()));
    if found.is_empty() || recordings.clone().any(has_nothing_else) { HashMap::new() } else { found }
}

/// It ticks at one rate in all recordings, which a ramp of movement does not. Beside another clock, one recording
/// cannot show that.
fn is_clock(rises: &[Rise], has_clock: bool) -> bool {
    let Some(ticks) = rises.iter().map(|rise| rise.ticking.as_ref()).collect::<Option<Vec<_>>>() else { return false };
    let (steps, is_exact) = (ticks.iter().map(|one| one.steps).sum::<usize>(), ticks.iter().all(|one| one.is_exact));
    let slowest = ticks.iter().map(|one| one.step).fold(f64::INFINITY, f64::min);
    steps >= if is_exact { FEWEST_STEPS.0 } else { FEWEST_STEPS.1 }
        && ticks.iter().all(|one| one.step <= SAME_STEP * slowest)
        && (!has_clock || ticks.len() > 1 || slowest == 1.0)
}

/// It counts up in small steps, however uneven; or it never falls, and is named as a count.
fn is_counter(name: &str, rises: &[Rise]) -> bool {
    const LARGEST_STEP: f64 = 3.0;
    if has_word(name, "packet packets counter seq sequence frame number steps")
        && rises.iter().all(|rise| rise.is_tally)
    {
        return true;
    }
    let Some(counts) = rises.iter().map(|rise| rise.counting).collect::<Option<Vec<_>>>() else { return false };
    // A ramp of whole numbers is as exact as a clock, and is judged as one.
    let is_ramp = |(rise, count): (&Rise, &(f64, usize))| {
        count.0 > 1.0 && rise.ticking.as_ref().is_some_and(|ticking| ticking.is_exact)
    };
    counts.iter().map(|count| count.1).sum::<usize>() >= FEWEST_STEPS.1
        && counts.iter().all(|count| count.0 <= LARGEST_STEP)
        && !rises.iter().zip(&counts).any(is_ramp)
}

/// Whether a name has the `full` word, or is just one of the `short` ones: `acc_lat` is a lateral acceleration.
fn is_named(name: &str, full: &str, short: &str) -> bool {
    let own = name.rsplit('.').find(|part| part.starts_with(char::is_alphanumeric)).unwrap_or(name);
    let is_neutral =
        |word: &str| has_word(word, short) || has_word(word, "gps gnss geo pos position location loc deg degrees m");
    has_word(name, full) || has_word(own, short) && roles::words(own).all(is_neutral)
}

/// Beside a latitude and a longitude, the height, the course and the quality of the fix tell of the place too.
fn is_place(name: &str) -> bool {
    const FULL: &str = "latitude longitude northing easting breitengrad längengrad altitude höhe elevation bearing course \
                        accuracy hdop vdop pdop satellites";
    is_named(name, FULL, "lat lon lng long alt ele height direction sats")
}

/// Sets these channels aside. The first clock gives the times, unless the recording has some or it only counts frames.
pub(crate) fn set_aside(source: Source, recording: Recording, roles: &HashMap<String, Role>) -> Recording {
    let columns = recording.channels().iter().map(Channel::name).zip(recording.values().chunks(recording.frames()));
    let (found, kept): (Vec<_>, Vec<_>) = columns.partition(|(name, _)| roles.contains_key(*name));
    if found.is_empty() {
        return recording;
    }
    let source = Source { path: Path::new(recording.name()), ..source };
    for role in [Role::Time, Role::Counter, Role::Place, Role::Ignored] {
        let names: Vec<&str> = found.iter().map(|one| one.0).filter(|name| roles[*name] == role).collect();
        source.reader.descriptions.iter().for_each(|all| names.iter().for_each(|name| all.amend(name, role)));
        announce(source, &names, role);
    }
    let channels = recording.channels().iter().filter(|channel| !roles.contains_key(channel.name())).cloned().collect();
    let rest =
        recording.clone().with_channels(channels, kept.iter().flat_map(|&(_, values)| values).copied().collect());
    let add = |rest: Recording, (name, stamps): (&str, &[f64])| {
        let (auxiliary, mut stamps) = (AuxiliaryColumn::new(name, stamps), stamps.to_vec());
        wrap::find(&stamps, true).into_iter().for_each(|modulus| wrap::undo(&mut stamps, modulus));
        let is_timed = rest.times().is_some() || rest.frame_rate().is_some();
        if is_timed || roles[name] != Role::Time || Pace::of(&stamps).is_some_and(|pace| pace.step == 1.0) {
            return rest.with_auxiliary_column(auxiliary);
        }
        let unit = roles::time_unit(name).or_else(|| unit::guess(source, name, &stamps, None));
        Clock { name, stamps: &stamps, unit }.apply(source, rest).with_auxiliary_column(auxiliary.with_guessed_times())
    };
    rest.and_then(|rest| found.into_iter().try_fold(rest, add)).unwrap_or_else(|_| recording.clone())
}

/// Says that columns were set aside for what they seem to be.
pub(crate) fn announce(source: Source, names: &[&str], role: Role) {
    let Some(first) = names.first().filter(|first| !source.expects(first)) else { return };
    let (list, is_one) = (text::list(names), usize::from(names.len() == 1));
    let quote = if first.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) { "" } else { "'" };
    let hint =
        hint!["if it is a measurement, ", Setting::Roles.to(format!("{quote}{first}=channel{quote}")), " keeps it"];
    // Each line of code that reports is one kind of warning.
    match role {
        Role::Place => source.advise(format_args!("what tells the place on the globe is set aside: {list}"), hint),
        Role::Ignored => source.advise(format_args!("what tells of the device or the date is set aside: {list}"), hint),
        Role::Counter => source.advise(format_args!("what only counts up is set aside: {list}"), hint),
        _ => source.advise(
            format_args!("{list} {} set aside", ["tick like clocks, and are", "ticks like a clock, and is"][is_one]),
            hint,
        ),
    }
}
