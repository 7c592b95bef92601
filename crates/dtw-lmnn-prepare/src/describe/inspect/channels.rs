//! Channels, their units and their gaps.

use std::collections::HashMap;

use dtw_lmnn_core::{Channel, Recording, Setting, Unit, WarningKind, hint};

use super::{Gaps, Inspection};
use crate::base::{
    clock::Clock,
    extremes::{Extremes, noise_floor},
    gaps,
    names::{Named, Subjects},
    units,
};
use crate::{Preparation, apply::zeros};

/// What all recordings say of one channel.
struct Column<'a> {
    name: &'a str,
    owner: &'a str,
    first: &'a Channel,
    unit: Option<&'a Unit>,
    recordings: usize,
    extremes: Extremes,
    units_differ: bool,
    orders_differ: bool,
}

impl<'a> Column<'a> {
    fn new(named: &Named<'a>) -> Self {
        let (name, owner, first) = (named.name, named.joint.unwrap_or(named.name), named.channel);
        let extremes = Extremes::NONE;
        Self { name, owner, first, unit: None, recordings: 0, extremes, units_differ: false, orders_differ: false }
    }

    fn add(&mut self, channel: &'a Channel, values: &[f64]) {
        self.unit = self.unit.or(channel.unit());
        let units = channel.unit().zip(self.unit);
        let scale = units.and_then(|(own, first)| units::factor(own, first)).unwrap_or(1.0);
        self.recordings += 1;
        self.extremes = self.extremes.with(Extremes::of(values).scaled(scale));
        self.units_differ |= units.is_some_and(|(own, first)| own != first);
        self.orders_differ |= channel.rotation_order() != self.first.rotation_order();
    }
}

pub(super) fn describe(recordings: &[Recording], inspection: &mut Inspection) {
    let subjects = Subjects::new(recordings);
    let (mut columns, mut index): (Vec<Column>, HashMap<&str, usize>) = (Vec::new(), HashMap::new());
    let (mut seen_units, mut flaws) = (Vec::new(), Flaws::default());
    for recording in recordings {
        let (named, recording) = (subjects.name(recording), &zeros::as_gaps(recording, |_| false));
        for (named, values) in named.iter().zip(recording.values().chunks(recording.frames())) {
            let at = *index.entry(named.name).or_insert_with(|| {
                columns.push(Column::new(named));
                columns.len() - 1
            });
            columns[at].add(named.channel, values);
            if let Some(unit) = named.channel.unit().filter(|unit| !seen_units.contains(unit)) {
                seen_units.push(unit);
            }
        }
        if gaps::has_gaps(recording.values()) {
            flaws.add(recording, &named);
        }
        count_gaps(recording, &mut inspection.gaps);
    }
    inspection.channels = columns.iter().map(|column| column.name.into()).collect();
    inspection.units = seen_units.into_iter().map(units::name).collect();

    let floor = noise_floor(columns.iter().map(|column| column.extremes));
    let dead = columns.iter().filter(|column| (0.0..=floor).contains(&column.extremes.spread()));
    let dead: Vec<&str> = dead.map(|column| column.name).collect();
    inspection.warn(WarningKind::DeadChannel, "channels are dead, as they never change", &dead);

    let total = recordings.len();
    let partial = columns.iter().filter(|column| column.recordings < total);
    let partial = distinct(partial.map(|column| format!("{} (in {} of {total})", column.owner, column.recordings)));
    inspection.warn(WarningKind::Mismatch, "channels are missing from some recordings", &partial);
    let owners = |test: fn(&Column) -> bool| distinct(columns.iter().filter(|c| test(c)).map(|column| column.owner));
    inspection.warn(WarningKind::Mismatch, "units differ between recordings", &owners(|column| column.units_differ));
    let orders = owners(|column| column.orders_differ);
    inspection.warn(WarningKind::Mismatch, "rotation orders differ between recordings", &orders);

    let what = hint!["markers or channels are never seen (see ", Setting::Exclude, " and ", Setting::OnGap, ")"];
    inspection.warn(WarningKind::Gaps, what, &distinct(flaws.unseen));
    let what =
        hint!["gaps are longer than those filled by default (see ", Setting::MaxGap, " and ", Setting::OnGap, ")"];
    inspection.warn(WarningKind::Gaps, what, &distinct(flaws.long));
}

/// Adds the runs of missing values, and the frames that the clock skips, which every channel lacks.
fn count_gaps(recording: &Recording, total: &mut Gaps) {
    let (channels, clock) =
        (recording.values().chunks(recording.frames()), Clock::uneven(recording, 0..recording.frames()));
    let skipped = clock.iter().flat_map(Clock::missing_frames).map(|frames| (frames, recording.channels().len()));
    let mut all = channels.flat_map(gaps::runs).map(|run| (run.len(), 1)).chain(skipped).peekable();
    total.recordings += usize::from(all.peek().is_some());
    for (frames, channels) in all {
        total.values = total.values.saturating_add(frames.saturating_mul(channels));
        total.longest = total.longest.max(frames);
    }
}

/// Names a marker once, not for each of its coordinates.
fn distinct<T: PartialEq>(places: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut places = Vec::from_iter(places);
    places.dedup();
    places
}

/// The gaps that the default preparation refuses.
#[derive(Default)]
struct Flaws {
    unseen: Vec<String>,
    long: Vec<String>,
}

impl Flaws {
    fn add(&mut self, recording: &Recording, named: &[Named]) {
        let rules = Preparation::default().gap_rules();
        let columns = || named.iter().zip(recording.values().chunks(recording.frames()));
        let own = || columns().filter(|(named, _)| !named.is_prop);
        let watched = |trims: bool| -> Vec<&[f64]> {
            own()
                .filter(|(named, _)| rules.trims_for(named.channel.kind()) == trims)
                .map(|(_, values)| values)
                .collect()
        };
        let window = gaps::in_view(recording.frames(), &watched(true), &watched(false));

        for (named, values) in own() {
            let place = || format!("{} in {}", named.joint.unwrap_or(named.name), recording.name());
            let limit = rules.limit(named.channel.kind(), recording.frame_rate());
            if values.iter().all(|value| value.is_nan()) {
                self.unseen.push(place());
            } else if let Some(gap) = gaps::runs(&values[window.clone()]).find(|gap| gap.len() > limit) {
                self.long.push(format!(
                    "{} (frames {} to {})",
                    place(),
                    window.start + gap.start + 1,
                    window.start + gap.end
                ));
            }
        }
    }
}
