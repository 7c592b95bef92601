//! Clocks: how to know one, and the times and the frame rate that it gives.

pub(crate) mod behaviour;
mod pace;
pub(crate) mod sample;
pub(crate) mod unit;
pub(crate) mod wrap;

use dtw_lmnn_core::Recording;
use jiff::{Timestamp, civil, tz::Offset};

use crate::{frames, source::Source, text::show};
pub(crate) use pace::Pace;

/// A clock's column.
pub(crate) struct Clock<'a> {
    pub(crate) name: &'a str,
    /// One for each frame; NaN where there is none.
    pub(crate) stamps: &'a [f64],
    /// The seconds in its unit, if that is known.
    pub(crate) unit: Option<f64>,
}

impl Clock<'_> {
    /// Gives a recording its times and its frame rate, or says why it has no rate.
    pub(crate) fn apply(&self, source: Source, recording: Recording) -> Recording {
        let no_rate = |why: &str| format!("it has no frame rate, as its clock {} {why}", show(self.name));
        let Some((times, mended)) = mend(self.stamps) else {
            if self.stamps.len() > 1 {
                let is_set_back = self.stamps.windows(2).any(|pair| pair[1] < pair[0]);
                source.warn(no_rate(if is_set_back { "is set back on the way" } else { "does not advance" }));
            }
            return recording;
        };
        let unit = self.unit.unwrap_or(1.0);
        let steady = Pace::of(&times).filter(|pace| !pace.comes_in_bursts);
        if steady.as_ref().is_none_or(|pace| pace.is_mostly_pauses(&times))
            && let Some(rate) = self.unit.and_then(|unit| Pace::through_bursts(&times, unit))
        {
            // The stamps tell when the frames arrived. They were measured evenly.
            let even: Vec<f64> = (0..times.len()).map(|frame| times[0] * unit + frame as f64 / rate).collect();
            return frames::with_rate(recording.clone().with_times(even).unwrap_or(recording), Some(rate));
        }
        if mended > 0 {
            source.warn(format_args!(
                "its clock is interpolated where a stamp is empty, repeated or astray: in {mended} of {} frames",
                times.len()
            ));
        }
        match (&steady, self.unit) {
            (None, Some(_)) => source.warn(no_rate("ticks too unevenly")),
            (_, None) => source.advise(no_rate("states no unit"), unit::name_it()),
            (Some(pace), _) if pace.step * unit < 1e-4 && unix_unit(times[0]).is_some_and(|unix| unix > unit) => {
                source.warn(format_args!(
                    "its clock {} seems to count from 1970 in another unit than it states",
                    show(self.name)
                ));
            }
            _ => {}
        }
        let rate = steady.zip(self.unit).map(|(pace, unit)| pace.rate(unit));
        let times: Vec<f64> = times.iter().map(|time| time * unit).collect();
        frames::with_rate(recording.clone().with_times(times).unwrap_or(recording), rate)
    }
}

/// How many stamps come before the zeros that fill a slow clock's column up to the length of the others.
pub(crate) fn unpadded(stamps: &[f64]) -> usize {
    let count = stamps.iter().rposition(|&stamp| stamp != 0.0).map_or(0, |last| last + 1);
    if count > 2 && count + 1 < stamps.len() && stamps[..count].is_sorted_by(|a, b| a < b) {
        count
    } else {
        stamps.len()
    }
}

/// The places where a clock falls by at least half of the way that it had come, and runs on from there.
pub(crate) fn restarts(stamps: &[f64]) -> Vec<usize> {
    let mut start = stamps.iter().copied().find(|stamp| stamp.is_finite()).unwrap_or(0.0);
    let restarts = |&at: &usize| {
        let (earlier, last, stamp, next) = (stamps[at.saturating_sub(2)], stamps[at - 1], stamps[at], stamps[at + 1]);
        // After one stamp that is astray, the clock is back where it was.
        let is_restart =
            stamp < last && stamp <= start.midpoint(last) && stamp <= earlier && (stamp..=last).contains(&next);
        start = if is_restart { stamp } else { start };
        is_restart
    };
    (1..stamps.len().saturating_sub(1)).filter(restarts).collect()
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
pub(crate) fn mend(stamps: &[f64]) -> Option<(Vec<f64>, usize)> {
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
    if let Some(seconds) = text.strip_suffix(" sec") {
        return seconds.parse().ok().filter(|seconds: &f64| seconds.is_finite());
    }
    let mut text = text.replace('/', "-");
    // Some loggers put a third colon before the milliseconds.
    if let Some((at, _)) = text.match_indices(':').nth(2).filter(|&(at, _)| at + 4 == text.len()) {
        text.replace_range(at..=at, ".");
    }
    let of_day = |word: &str| Some(civil::Time::strptime("%H:%M:%S%.f", word).ok()?.on(1970, 1, 1));
    let local = || {
        let dated = text.parse().or_else(|_| civil::DateTime::strptime("%Y-%m-%d %H:%M:%S%.f", &text));
        // Of a date in any other order, only the time of day is sure.
        let time = dated.ok().or_else(|| text.split(' ').find_map(of_day)).or_else(|| of_day(&format!("0:{text}")))?;
        Offset::UTC.to_timestamp(time).ok()
    };
    Some(text.parse::<Timestamp>().ok().or_else(local)?.as_duration().as_secs_f64())
}
