//! Clocks: how to know one, and the times and the frame rate that it gives.

pub(crate) mod behaviour;
mod pace;

use dtw_lmnn_core::{Hint, Recording, Setting, hint};
use jiff::{Timestamp, civil, tz::Offset};

use crate::{frames, source::Source, text::show};
pub(crate) use pace::Pace;

/// A clock's column.
pub(crate) struct Clock<'a> {
    pub(crate) name: &'a str,
    /// One for each frame; NaN where there is none.
    pub(crate) stamps: &'a [f64],
    /// The seconds in its unit, if the file says.
    pub(crate) unit: Option<f64>,
}

impl Clock<'_> {
    /// Gives a recording its times and its frame rate, or says why it has no rate.
    pub(crate) fn apply(&self, source: Source, recording: Recording) -> Recording {
        let no_rate = |why: &str| format!("it has no frame rate, as its clock {} {why}", show(self.name));
        let Some((times, mended)) = mend(self.stamps) else {
            if self.stamps.windows(2).any(|pair| pair[1] < pair[0]) {
                warn_of_falling(source);
            } else if self.stamps.len() > 1 {
                source.warn(no_rate("does not advance"));
            }
            return recording;
        };
        if mended > 0 {
            source.warn(format_args!(
                "its clock is interpolated where a stamp is empty, repeated or astray: in {mended} of {} frames",
                times.len()
            ));
        }
        let pace = Pace::of(&times).filter(|pace| !pace.comes_in_bursts);
        let step = pace.as_ref().map_or_else(|| mean_step(&times), |pace| pace.step);
        let unit = self.unit.or_else(|| self.guess_unit(source, times[0], step));
        let rate = pace.as_ref().zip(unit).map(|(pace, unit)| pace.rate(unit));
        match (pace, unit) {
            (None, _) => source.warn(no_rate("ticks too unevenly")),
            (_, None) => source.advise(no_rate("states no unit"), name_the_unit()),
            (_, Some(unit)) if step * unit < 1e-4 && unix_unit(times[0]).is_some_and(|unix| unix > unit) => {
                source.warn(format_args!(
                    "its clock {} seems to count from 1970 in another unit than it states",
                    show(self.name)
                ));
            }
            _ => {}
        }
        let times: Vec<f64> = times.iter().map(|time| time * unit.unwrap_or(1.0)).collect();
        frames::with_rate(recording.clone().with_times(times).unwrap_or(recording), rate)
    }

    fn guess_unit(&self, source: Source, first: f64, step: f64) -> Option<f64> {
        /// Frames are seldom more seconds apart. A device that has been on for an hour counts as high as Unix does.
        const LONGEST_STEP: f64 = 10.0;
        source.uses(&[Setting::TimeUnit]);
        let known = source.reader.time_unit.or(unix_unit(first).filter(|unit| step * unit <= LONGEST_STEP));
        let (unit, name) = match step {
            _ if known.is_some() => return known,
            ..1.0 => return Some(1.0),
            // These may as well be seconds, milliseconds or frames.
            ..=1e3 => return None,
            ..=1e6 => (1e-6, "microseconds"),
            _ => (1e-9, "nanoseconds"),
        };
        let guess = format_args!("its clock {} states no unit, and is taken to count {name}", show(self.name));
        source.advise(guess, name_the_unit());
        Some(unit)
    }
}

fn name_the_unit() -> Hint {
    hint!["name the unit with ", Setting::TimeUnit]
}

pub(crate) fn warn_of_falling(source: Source) {
    let hint = hint!["if the file holds many recordings, name their column with ", Setting::Id];
    source.advise("its clock runs backwards, and gives no frame rate", hint);
}

/// The seconds in the unit of a stamp that counts from 1970, and lies between 1985 and 2096.
pub(crate) fn unix_unit(stamp: f64) -> Option<f64> {
    [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(|unit| (5e8..4e9).contains(&(stamp * unit)))
}

/// The mean step between times, of which there is at least one.
pub(crate) fn mean_step(times: &[f64]) -> f64 {
    (times[times.len() - 1] - times[0]) / (times.len() - 1).max(1) as f64
}

/// Stamps that rise, with those that are empty, repeated or alone out of order put on the line between their
/// neighbours; and how many those are. `None` if the clock is set back, or never advances.
fn mend(stamps: &[f64]) -> Option<(Vec<f64>, usize)> {
    let is_stray = |at: usize| match stamps.get(at.wrapping_sub(1)..at + 2) {
        Some(&[before, stamp, after]) => before < after && !(before..=after).contains(&stamp),
        _ => false,
    };
    let mut sound: Vec<usize> = (0..stamps.len()).filter(|&at| stamps[at].is_finite() && !is_stray(at)).collect();
    sound.dedup_by_key(|at| stamps[*at]);
    // A clock that is coarser than the frames began its first tick before they did.
    if sound.len() > 2 && stamps[sound[0]] == stamps[sound[0] + 1] {
        sound.remove(0);
    }
    if sound.len() < 2 || !sound.is_sorted_by_key(|&at| stamps[at]) {
        return None;
    }
    let mut next = 1;
    let time = |at: usize| {
        next += usize::from(at >= sound[next] && next + 1 < sound.len());
        let (from, to) = (sound[next - 1], sound[next]);
        stamps[from] + (stamps[to] - stamps[from]) * ((at as f64 - from as f64) / (to - from) as f64)
    };
    Some(((0..stamps.len()).map(time).collect(), stamps.len() - sound.len()))
}

/// The seconds that `2024-05-01T10:00:01.5Z`, `2024/5/1 9:00:01`, `2024-05-01`, `10:00:01.5` or `00:01.5` stand for.
pub(crate) fn seconds(text: &str) -> Option<f64> {
    let text = text.replace('/', "-");
    let of_day = |word: &str| Some(civil::Time::strptime("%H:%M:%S%.f", word).ok()?.on(1970, 1, 1));
    let local = || {
        let dated = text.parse().or_else(|_| civil::DateTime::strptime("%Y-%m-%d %H:%M:%S%.f", &text));
        // Of a date in any other order, only the time of day is sure.
        let time = dated.ok().or_else(|| text.split(' ').find_map(of_day)).or_else(|| of_day(&format!("0:{text}")))?;
        Offset::UTC.to_timestamp(time).ok()
    };
    Some(text.parse::<Timestamp>().ok().or_else(local)?.as_duration().as_secs_f64())
}
