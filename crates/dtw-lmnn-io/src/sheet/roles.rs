//! The names of columns that are not measurements.

use std::{collections::HashMap, sync::LazyLock};

pub(crate) use crate::Role;

const NAMES: [(Role, &str); 6] = [
    (Role::Label, "label labels class classlabel classname target activity action gesture"),
    (Role::Group, "group groupid subject subjectid actor participant participantid patient patientid user userid"),
    (
        Role::Id,
        "id trial trialid recording recordingid series seriesid sequence sequenceid sample sampleid case caseid \
         instance instances instanceid take rep repetition",
    ),
    (
        Role::Time,
        "time t timestamp datetime date seconds secs elapsed elapsedtime timeelapsed secondselapsed epoch sampletimefine",
    ),
    (
        Role::Frame,
        "frame frames frameno framenr framenum framenumber frameid frameidx frameindex framecount framecounter",
    ),
    (
        Role::Counter,
        "subframe index idx step timestep timepoint timepoints unnamed0 coords sampleno samplenr samplenum samplenumber \
         sampleindex samplecount samplecounter counter packet packetno packetnum packetnumber packetid packetcount \
         packetcounter nseq seq seqno seqnum",
    ),
];

/// Names of clocks that a measurement may have too: a temperature, a finger, a count of steps.
pub(super) const AMBIGUOUS: &str = "t index idx step coords counter packet seq";

/// Words in the name of a column that tells apart the rows of one frame.
const KEYS: &str = "landmark landmarks lm keypoint keypoints kp joint joints marker bodypart bodyparts node bone \
                    segment sensor device imu channel variable axis type";
/// The same, where each value is another body, and so another recording.
const TRACKS: &str = "track tracks tracklet individual individuals animal person player identity particle";

/// Units of time, and their size in seconds.
const TIME_UNITS: [(&str, f64); 4] = [
    ("s sec secs second seconds", 1.0),
    ("ms msec millis milliseconds", 1e-3),
    ("us µs usec micros microseconds", 1e-6),
    ("ns nanos nanoseconds", 1e-9),
];

/// A name in lower case with only its letters and digits, so that `Subject ID` equals `subject_id`.
pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a name is among the space-separated plain `names`.
pub(crate) fn is_one_of(name: &str, names: &str) -> bool {
    is_listed(&plain(name), names)
}

fn is_listed(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
}

impl Role {
    pub(crate) fn of(name: &str) -> Option<Self> {
        let (name, unit) = split_time_unit(name);
        static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
            NAMES.iter().flat_map(|&(role, names)| names.split(' ').map(move |name| (name, role))).collect()
        });
        let role = ROLES.get(plain(name).as_str())?;
        (unit.is_none() || *role == Self::Time).then_some(*role)
    }

    /// [`Role::Key`] for a name such as `landmark_id`, and [`Role::Id`] for one such as `track`. The cells must bear it out.
    pub(crate) fn among_rows(name: &str) -> Option<Self> {
        let is_only = |known: &str| {
            has_word(name, known) && words(name).all(|word| is_listed(word, known) || is_listed(word, NUMBERINGS))
        };
        const NUMBERINGS: &str = "id idx index no nr num number name type";
        is_only(KEYS).then_some(Self::Key).or(is_only(TRACKS).then_some(Self::Id))
    }

    /// The one of the numbered `names` that has this role.
    pub(crate) fn find<'a>(self, names: impl Iterator<Item = (usize, &'a str)>) -> Option<usize> {
        foremost(names.filter(|(_, name)| Self::of(name) == Some(self)))
    }
}

/// The first of the numbered names that have one role. Beside a subject's column, `group` means a cohort.
pub(crate) fn foremost<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> Option<usize> {
    names.min_by_key(|(_, name)| is_one_of(name, "group groupid")).map(|(at, _)| at)
}

/// The words and numbers of a name such as `Left_wristAcc2`.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let ends = |a: char, b: char| {
            !b.is_alphanumeric() || a.is_numeric() != b.is_numeric() || a.is_lowercase() && b.is_uppercase()
        };
        let end = rest.chars().zip(rest.char_indices().skip(1)).find(|&(a, (_, b))| ends(a, b));
        let word;
        (word, rest) = rest.split_at(end.map_or(rest.len(), |(_, (at, _))| at));
        Some(word).filter(|word| !word.is_empty())
    })
}

/// Whether a word of a name is among the space-separated `known`.
pub(crate) fn has_word(name: &str, known: &str) -> bool {
    words(name).any(|word| is_listed(word, known))
}

/// Whether a name, such as `Unit_Timestamp_CAL` or `X [s]`, may be a clock's.
pub(super) fn speaks_of_time(name: &str) -> bool {
    const WORDS: &str = "time times timestamp timestamps stamp ts clock epoch utc unix elapsed ms millis micros nanos \
                         seconds zeit temps tiempo tempo tijd";
    has_word(name, WORDS) || bracketed_time_unit(name).is_some()
}

/// Whether a counter is a device's, which runs on when it wraps, and not a table's index.
pub(crate) fn counts_packets(name: &str) -> bool {
    ["packet", "sample", "counter", "seq", "sub"].iter().any(|word| plain(name).contains(word))
}

fn bracketed_time_unit(name: &str) -> Option<f64> {
    let (_, unit) = name.rsplit_once([')', ']'])?.0.rsplit_once(['(', '['])?;
    TIME_UNITS.iter().find(|(names, _)| is_listed(unit.trim(), names)).map(|&(_, size)| size)
}

/// The seconds in the unit of time that a name ends with.
pub(crate) fn time_unit(name: &str) -> Option<f64> {
    let last = || TIME_UNITS.iter().find(|(names, _)| words(name).last().is_some_and(|last| is_one_of(last, names)));
    bracketed_time_unit(name).or_else(|| last().map(|&(_, size)| size))
}

/// Splits `Time (ms)` or `time_ms` into the name and the size of the unit in seconds.
fn split_time_unit(name: &str) -> (&str, Option<f64>) {
    let split = name.trim_end_matches([')', ']']).rsplit_once([' ', '_', '(', '[', '/']).and_then(|(name, unit)| {
        let unit = plain(unit);
        let (_, size) = TIME_UNITS.iter().find(|(names, _)| is_listed(&unit, names))?;
        Some((name, Some(*size)))
    });
    split.unwrap_or((name, None))
}

/// Whether a cell of a header gives a unit, or says whether values are calibrated, and is not a name.
pub(crate) fn is_unit(cell: &str) -> bool {
    const UNITS: &str = "s ms us ns sec seconds mm cm m meters metres deg degrees rad radians g n nm nmm v mv uv hz degs \
                         dps rads mms kg ut µt gauss pa kpa hpa kohms mvolts bpm celsius ticks no units none local flux \
                         cal uncal raw sek grad newton volts percent";
    let is_known = |word: &str| is_one_of(word, UNITS);
    // A number is a power in `m/s2`, and tells columns apart in `m2`.
    let is_power = |word: &str| cell.contains('/') && word.starts_with(char::is_numeric);
    let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    // A row may give each column's rate, or the time between its samples.
    let is_pace = cell.split_once(' ').is_some_and(|(number, unit)| {
        crate::text::parse_spaced(number).is_some_and(f64::is_finite) && is_listed(unit, "hz khz s")
    });
    is_pace
        || is_bracketed
        || is_known(cell)
        || is_one_of(cell, "ms2")
        || words(cell).all(|word| is_known(word) || is_power(word))
}
