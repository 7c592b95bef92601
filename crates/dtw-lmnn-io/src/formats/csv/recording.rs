//! Makes a recording of some rows: its channels, what is set aside, and its times.

use std::sync::Arc;

use dtw_lmnn_core::{AuxiliaryColumn, Axis, Channel, ChannelKind, Recording, Setting, hint};

use super::cells::Cells;
use super::lanes::{Lane, lanes};
use super::timeline::{Timeline, timeline};
use crate::clock::{self, Clock, sample::Pick};
use crate::error::{Parsed, refuse};
use crate::{Description, Role, frames, source::Source};

pub(super) struct Builder<'a> {
    source: Source<'a>,
    description: &'a Description,
    cells: &'a Cells<'a>,
    /// For each column in which a low confidence makes gaps, its numbers with those gaps.
    masked: Vec<Option<Vec<f64>>>,
    /// How many points are gaps for that reason.
    doubted: usize,
    /// How many more values the recordings may have.
    room: usize,
    /// The latest recording's keys and channels, which the next may share.
    known: Option<(Vec<String>, Arc<[Channel]>)>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: Source<'a>, description: &'a Description, cells: &'a Cells) -> Self {
        /// Skipped frames and slow lanes could make a small file fill the memory.
        const MOST_GROWTH: usize = 100;
        let (mut masked, mut doubted) = (vec![None; description.columns.len()], 0);
        for at in description.with_role(Role::Confidence) {
            let (coordinates, numbers) = (&description.columns[at].coordinates, &cells.numbers);
            let is_set = numbers[at].iter().any(|&confidence| confidence.abs() > 0.0);
            let is_low = |&row: &usize| {
                is_doubted(source, numbers[at][row], is_set, coordinates.iter().map(|&at| numbers[at][row]))
            };
            for row in (0..cells.rows()).filter(is_low) {
                coordinates
                    .iter()
                    .for_each(|&at| masked[at].get_or_insert_with(|| numbers[at].clone())[row] = f64::NAN);
                doubted += usize::from(!coordinates.is_empty() && !source.expects(&description.columns[at].name));
            }
        }
        let room = (MOST_GROWTH * cells.rows() * description.columns.len()).max(1 << 22);
        Self { source, description, cells, masked, doubted, room, known: None }
    }

    /// The recording, and for each of its frames a row that holds it.
    pub(super) fn recording(&mut self, name: String, rows: &[usize]) -> Parsed<(Recording, Vec<Option<usize>>)> {
        let (description, cells) = (self.description, self.cells);
        let lanes = lanes(description, cells, rows);
        let (width, room) = (lanes.iter().map(|lane| lane.columns.len()).sum::<usize>(), &mut self.room);
        frames::check_channels(width / 2)?;
        let mut claim = |frames: usize| {
            let Some(left) = room.checked_sub(frames * width) else {
                refuse!("its skipped frames or slow channels would multiply its values by over 100")
            };
            *room = left;
            Ok(())
        };
        let timeline = timeline(self.source, description, cells, &lanes, &mut claim);
        let timeline = timeline.map_err(|fault| {
            fault.place(cells.place(rows[rows.len().min(dtw_lmnn_core::limits::MAX_FRAMES + 1) - 1]))
        })?;

        let (mut values, mut auxiliary_columns) =
            (Vec::with_capacity(width * timeline.rows.len()), self.clock_auxiliary_columns(&timeline));
        for (lane, picks) in lanes.iter().zip(&timeline.picks) {
            let raw = |at: usize| picks.iter().map(|pick| pick.of(&cells.numbers[at])).collect::<Vec<_>>();
            for &at in &lane.columns {
                let column = &description.columns[at];
                if column.role == Role::Channel {
                    let numbers = self.masked[at].as_ref().unwrap_or(&cells.numbers[at]);
                    values.extend(picks.iter().map(|pick| pick.of(numbers)));
                    continue;
                }
                let masked = column.coordinates.iter().filter(|&&at| self.masked[at].is_some());
                let add = |auxiliary: AuxiliaryColumn, &at: &usize| {
                    auxiliary.with_masked(lane.name(&description.columns[at].name), raw(at))
                };
                auxiliary_columns.push(masked.fold(AuxiliaryColumn::new(lane.name(&column.name), raw(at)), add));
            }
        }
        let recording = frames::by_channel(name, self.channels(&lanes), values)?;
        let recording = auxiliary_columns.into_iter().try_fold(recording, Recording::with_auxiliary_column)?;
        Ok((self.timed(recording, &timeline), timeline.rows))
    }

    fn channels(&mut self, lanes: &[Lane]) -> Arc<[Channel]> {
        let keys: Vec<String> = lanes.iter().map(|lane| lane.key.clone()).collect();
        if let Some((_, channels)) = self.known.as_ref().filter(|known| known.0 == keys) {
            return channels.clone();
        }
        let columns = &self.description.columns;
        // What has a confidence is a position, whose short gaps preparation fills.
        let mut points = vec![None; columns.len()];
        for confidence in columns.iter().filter(|column| !self.source.expects(&column.name)) {
            let point = confidence.channel.as_ref().and_then(Channel::joint);
            confidence.coordinates.iter().zip(Axis::ALL).for_each(|(&at, axis)| points[at] = point.zip(Some(axis)));
        }
        let channel = |lane: &Lane, at: usize| {
            let named = || Channel::new(lane.name(&columns[at].name));
            let Some((point, axis)) = points[at] else { return columns[at].channel.clone().unwrap_or_else(named) };
            let point = match (point, lane.key.as_str()) {
                ("", "") => "position".into(),
                ("", key) => key.into(),
                _ => lane.name(point),
            };
            named().with_joint(point, axis).with_kind(ChannelKind::Position)
        };
        let all = lanes.iter().flat_map(|lane| lane.columns.iter().map(move |&at| (lane, at)));
        let channels = all.filter(|&(_, at)| columns[at].role == Role::Channel).map(|(lane, at)| channel(lane, at));
        self.known.insert((keys, channels.collect())).1.clone()
    }

    fn at_frames(&self, column: usize, timeline: &Timeline) -> Vec<f64> {
        timeline.rows.iter().map(|row| row.map_or(Pick::GAP, Pick::at).of(&self.cells.numbers[column])).collect()
    }

    /// The clocks and counters that hold numbers, so that they can be made channels after all.
    fn clock_auxiliary_columns(&self, timeline: &Timeline) -> Vec<AuxiliaryColumn> {
        let is_kept = |(_, column): &(usize, &crate::Column)| column.role.is_clock() && !column.is_text;
        let auxiliary = |(at, column): (usize, &crate::Column)| {
            let auxiliary = AuxiliaryColumn::new(&column.name, self.at_frames(at, timeline));
            if column.is_guess && Some(at) == self.description.clock {
                auxiliary.with_guessed_times()
            } else {
                auxiliary
            }
        };
        self.description.columns.iter().enumerate().filter(is_kept).map(auxiliary).collect()
    }

    fn timed(&self, recording: Recording, timeline: &Timeline) -> Recording {
        let (source, description) = (self.source, self.description);
        let apply = |column: Option<usize>, stamps: &[f64], recording| match column.map(|at| &description.columns[at]) {
            Some(column) => Clock { name: &column.name, stamps, unit: column.time_unit }.apply(source, recording),
            None => Clock { name: "", stamps, unit: Some(1.0) }.apply(source, recording),
        };
        let is_used = |&at: &usize| {
            let column = &description.columns[at];
            column.role == Role::Time && (column.time_unit.is_some() || description.stated_rate.is_none())
        };
        let recording = match (&timeline.own_stamps, description.clock.filter(is_used)) {
            _ if source.reader.tables.rate.is_some() => recording,
            (Some((stamps, column)), _) => apply(*column, stamps, recording),
            (None, Some(at)) => {
                // A skipped frame has no stamp, and that is no fault of the clock's.
                let stamps = self.at_frames(at, timeline);
                let filled = timeline.rows.contains(&None).then(|| clock::mend(&stamps)).flatten();
                apply(Some(at), &filled.map_or(stamps, |filled| filled.0), recording)
            }
            (None, None) => recording,
        };
        let rate = recording.frame_rate().or(description.stated_rate);
        frames::with_rate(recording, rate)
    }

    pub(super) fn finish(self) {
        if self.doubted > 0 {
            let (minimum, count) = (min_confidence(self.source), self.doubted);
            let oddity = format_args!("points with a confidence below {minimum} are read as gaps: {count} of them");
            self.source.advise(oddity, hint![Setting::MinConfidence.to(0), " keeps them"]);
        }
    }
}

fn min_confidence(source: Source) -> f64 {
    source.reader.min_confidence.unwrap_or(0.5)
}

/// Whether a point is a gap. A confidence that was never anything but 0 is not set, unless the point is at 0 too.
pub(crate) fn is_doubted(source: Source, confidence: f64, is_set: bool, mut point: impl Iterator<Item = f64>) -> bool {
    confidence < min_confidence(source) && (is_set || point.all(|coordinate| coordinate == 0.0))
}
