//! Joins the files of one take on their clocks.

use std::path::Path;

use dtw_lmnn_core::{AuxiliaryColumn, Channel, Recording, Setting, Span, Take};

use super::inventory::{FileRole, Reason};
use crate::clock::{self, Pace, behaviour};
use crate::error::{Parsed, refuse};
use crate::{frames, source::Source, text};

/// Two samples of a sensor that are more of its usual steps apart have a dropout between them.
const DROPOUT: f64 = 2.5;

/// A slow sensor of many channels beside a fast one could make small files fill the memory.
const MOST_GROWTH: usize = 100;

/// A sensor's name, its file, and what that holds.
pub(super) type Part<'a> = (&'a str, &'a Path, &'a Take);

struct Sensor<'a> {
    name: &'a str,
    take: Take,
    times: Vec<f64>,
    step: f64,
}

pub(super) fn channel_name(sensor: &str, channel: &Channel) -> String {
    format!("{sensor}.{}", channel.name())
}

/// The first and last time in seconds since 1970, if any of the recording's clocks counts so.
pub(super) fn unix_span(recording: &Recording) -> Option<(f64, f64)> {
    let times = recording.times()?;
    let mut starts =
        [times[0]].into_iter().chain(recording.auxiliary_columns().iter().map(|auxiliary| auxiliary.values()[0]));
    let start = starts.find_map(|stamp| Some(stamp * clock::unix_unit(stamp)?))?;
    Some((start, start + (times[times.len() - 1] - times[0])))
}

/// The frames are those of the fastest sensor, while all were recording. Files without clocks are joined row by row.
pub(super) fn on_clocks(source: Source, files: Vec<Part>) -> Parsed<Take> {
    let sensors = on_one_clock(source, files)?;
    // Rounding must not decide which is the fastest, nor cost a frame at either end.
    let span = |one: &Sensor| (one.times[0] - one.step / 2.0, one.times[one.times.len() - 1] + one.step / 2.0);
    let base = sensors.iter().fold(&sensors[0], |base, one| if one.step < 0.98 * base.step { one } else { base });
    let frames_within = |(start, end): (f64, f64)| {
        base.times.partition_point(|&time| time < start)..base.times.partition_point(|&time| time <= end)
    };
    let shared = |(start, end): (f64, f64), (from, to): (f64, f64)| (start.max(from), end.min(to));
    if frames_within(sensors.iter().map(span).fold(span(base), shared)).is_empty() {
        refuse!([
            "the clocks of its files do not overlap; if they are not one take's sensors, use ",
            Setting::Join.to("never")
        ]);
    }
    // A sensor that was off for most of the time does not cut the others short. It has gaps.
    let lasting = sensors.iter().map(span).filter(|&own| 2 * frames_within(own).len() >= base.times.len());
    let kept = frames_within(lasting.fold(span(base), shared));

    let times = &base.times[kept.clone()];
    let count = |of: fn(&Recording) -> usize| sensors.iter().map(|one| of(one.take.recording())).sum::<usize>();
    if times.len() * count(|one| one.channels().len()) > (MOST_GROWTH * count(|one| one.values().len())).max(1 << 22) {
        refuse!("its sensors' rates differ so much that joining would multiply their values by over {MOST_GROWTH}");
    }
    let (mut channels, mut values) = (Vec::new(), Vec::new());
    for sensor in &sensors {
        let own = sensor.take.recording().channels();
        channels.extend(own.iter().map(|channel| channel.clone().with_name(channel_name(sensor.name, channel))));
        frames::check_channels(channels.len())?;
        sensor.sample(times, &mut values);
    }
    let mut joined = frames::by_channel(source.name(), channels.into(), values)?;
    if base.take.recording().times().is_some() {
        joined = joined.with_times(times)?.with_auxiliary_column(AuxiliaryColumn::new("time", times))?;
    }
    let tag = |of: fn(&Recording) -> Option<&str>| sensors.iter().find_map(|one| of(one.take.recording()));
    let joined = frames::tagged(
        frames::with_rate(joined, base.take.recording().frame_rate()),
        tag(Recording::label),
        tag(Recording::group),
    );

    let marked = sensors.iter().find(|one| !one.take.spans().is_empty());
    let spans = marked.into_iter().flat_map(|one| one.take.spans().iter().map(|span| one.carry(span, times, source)));
    Ok(spans.filter(|span| !span.frames.is_empty()).try_fold(Take::new(joined), Take::with_span)?)
}

/// At least one sensor, each with its times on a clock that all share.
fn on_one_clock<'a>(source: Source, files: Vec<Part<'a>>) -> Parsed<Vec<Sensor<'a>>> {
    let with_clock = |&(name, _, take): &Part<'a>| {
        let clocks = behaviour::find(source, [take.recording()].into_iter());
        (name, take.clone().map(|recording| behaviour::set_aside(source, recording, &clocks)))
    };
    let (mut timed, untimed): (Vec<_>, Vec<_>) =
        files.iter().map(with_clock).partition(|(_, take)| take.recording().times().is_some());
    let by_rows = timed.len() < 2;
    let names = text::list(&untimed.iter().map(|(name, _)| name).collect::<Vec<_>>());
    if by_rows {
        timed.extend(untimed);
        if timed.iter().any(|(_, take)| take.recording().frames() != timed[0].1.recording().frames()) {
            refuse!([
                format!("its files differ in length, and {names} has no clock to join them on"),
                "; if they are not one take's sensors, use ",
                Setting::Join.to("never"),
            ]);
        }
    }
    for &(name, path, _) in &files {
        let is_joined = timed.iter().any(|(own, _)| *own == name);
        let role = FileRole::Sensor { sensor: name.into(), recording: source.name() };
        source.at(path).is(if is_joined { role } else { FileRole::Skipped { reason: Reason::NoClock } });
    }
    // Each file may count the elapsed time from its own start.
    let unix: Option<Vec<_>> = timed.iter().map(|(_, take)| unix_span(take.recording())).collect();
    let shared = timed[0].1.recording().times().filter(|_| by_rows).map(<[f64]>::to_vec);
    let sensor = |(at, (name, take)): (usize, (&'a str, Take))| {
        let rows = || (0..take.recording().frames()).map(|row| row as f64).collect();
        let mut times = shared.clone().or(take.recording().times().map(<[f64]>::to_vec)).unwrap_or_else(rows);
        if let Some(spans) = &unix {
            // Stamps this large are only good to a microsecond.
            let shift = ((spans[at].0 - spans[0].0) * 1e6).round() / 1e6 - times[0];
            times.iter_mut().for_each(|time| *time += shift);
        }
        Sensor { name, step: Pace::of(&times).map_or(clock::mean_step(&times), |pace| pace.step), take, times }
    };
    Ok(timed.into_iter().enumerate().map(sensor).collect())
}

impl Sensor<'_> {
    /// Appends each channel at these times.
    fn sample(&self, times: &[f64], values: &mut Vec<f64>) {
        let recording = self.take.recording();
        // Halfway between q and −q, or between 179° and −179°, is no orientation that the sensor had.
        let is_orientation = |channel: &Channel| {
            let name = channel.name().to_lowercase();
            name.ends_with('w')
                || name.starts_with('q')
                || ["quat", "yaw", "azimuth"].iter().any(|word| name.contains(word))
        };
        let takes_nearest = recording.channels().iter().any(is_orientation);
        let place = |&time: &f64| {
            let after = self.times.partition_point(|&own| own < time).min(self.times.len() - 1);
            let before = after.saturating_sub(1);
            let (early, late) = ((time - self.times[before]) / self.step, (self.times[after] - time) / self.step);
            let nearest = if early < late { before } else { after };
            match early.min(late) {
                ..-0.501 => None,
                ..1e-3 => Some((nearest, nearest, 0.0)),
                _ if early + late > DROPOUT => None,
                _ if takes_nearest => Some((nearest, nearest, 0.0)),
                _ => Some((before, after, early / (early + late))),
            }
        };
        let places: Vec<_> = times.iter().map(place).collect();
        for own in recording.values().chunks(recording.frames()) {
            let between =
                |(before, after, share): (usize, usize, f64)| own[before] * (1.0 - share) + own[after] * share;
            values.extend(places.iter().map(|place| place.map_or(f64::NAN, between)));
        }
    }

    /// One of its spans, among the frames at these times.
    fn carry(&self, span: &Span, times: &[f64], take: Source) -> Span {
        let frame =
            |own: usize| self.times.get(own).map_or(times.len(), |start| times.partition_point(|time| time < start));
        let mut span = span.clone();
        span.frames = frame(span.frames.start)..frame(span.frames.end);
        span.name = take.name_of(format_args!("{}-{}", span.frames.start + 1, span.frames.end));
        span
    }
}
