//! What each column of a table of frames is for, and how its rows become a recording.

use std::sync::Arc;

use dtw_lmnn_core::{Aside, Channel, Recording, Setting, hint};

use crate::clock::{self, Clock, behaviour};
use crate::error::{Parsed, refuse};
use crate::sheet::{Row, layout::Layout, roles::Role};
use crate::{frames, source::Source};

pub(super) struct Columns<'a> {
    layout: &'a Layout<'a>,
    /// Together they tell recordings apart.
    pub(super) id: Vec<usize>,
    pub(super) label: Option<usize>,
    pub(super) group: Option<usize>,
    /// The time or frame column that orders the frames.
    clock: Option<usize>,
    /// The columns of text that were left out.
    prose: Vec<usize>,
    /// The column of each channel.
    data: Vec<usize>,
    channels: Arc<[Channel]>,
    /// Every time or frame column that holds numbers, and its name.
    asides: Vec<(usize, String)>,
}

/// The rows of one recording.
#[derive(Default)]
pub(super) struct Frames {
    pub(super) count: usize,
    /// From the clock, if there is one.
    pub(super) stamps: Vec<f64>,
    /// Frame by frame: the channels, then the asides.
    pub(super) values: Vec<f64>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(source: Source, layout: &'a Layout) -> Parsed<Self> {
        let reader = source.reader;
        source.uses(&[Setting::Label, Setting::Group]);
        let mut id = layout.find_all(reader.id_column.as_ref(), Setting::Id)?;
        let label = layout.find(reader.label_column.as_ref(), Setting::Label)?;
        let group = layout.find(reader.group_column.as_ref(), Setting::Group)?;
        let named: Vec<Option<usize>> = id.iter().copied().map(Some).chain([label, group]).collect();
        // One of several id columns may also be the label or the group.
        let taken = &named[if id.len() > 1 { id.len() } else { 0 }..];
        let free = |role| layout.with_role(role).filter(|&at| !taken.contains(&Some(at)));
        id.extend(free(Role::Id).filter(|_| reader.id_column.is_none()));
        let (label, group) = (label.or(free(Role::Label)), group.or(free(Role::Group)));

        // Of several clocks, the one that starts nearest to zero is likeliest to be in seconds.
        let start = |at: usize| layout.sheet.number(layout.first.cell(at)).map_or(f64::MAX, f64::abs);
        let rank = |&at: &usize| (layout.columns[at].is_guess, start(at).to_bits());
        let is_time = |&at: &usize| layout.columns[at].role == Some(Role::Time) && !named.contains(&Some(at));
        let is_numeric = |&at: &usize| layout.columns[at].text.is_none();
        let times = || (0..layout.columns.len()).filter(is_time);
        let clock = times().filter(is_numeric).min_by_key(rank);
        let clock = clock.or(free(Role::Counter).filter(is_numeric)).or(times().min_by_key(rank));

        let (mut data, mut channels, mut asides, mut prose) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (at, column) in layout.columns.iter().enumerate() {
            let numbered = || format!("dim_{}", data.len() + asides.len());
            let name = if column.name.is_empty() { numbered() } else { column.name.clone() };
            match column.role {
                _ if column.is_margin || named.contains(&Some(at)) => {}
                Some(Role::Time | Role::Counter) if is_numeric(&at) => asides.push((at, name)),
                Some(_) => {}
                None if column.holds_prose() => prose.push(at),
                None => {
                    channels.push(Channel::new(name));
                    data.push(at);
                }
            }
        }
        if data.is_empty() {
            refuse!("the table has no column of measurements");
        }
        if !prose.is_empty() {
            let hint = hint!["to use it, name it with ", Setting::Label, ", ", Setting::Group, " or ", Setting::Id];
            source.advise(layout.left_out(&prose, ["holds text", "hold text"]), hint);
        }
        let guessed = asides.iter().filter(|&&(at, _)| layout.columns[at].is_guess);
        behaviour::announce(source, &guessed.map(|(_, name)| name.as_str()).collect::<Vec<_>>());
        Ok(Self { layout, id, label, group, clock, prose, data, channels: channels.into(), asides })
    }

    /// The values that each frame has.
    pub(super) fn width(&self) -> usize {
        self.data.len() + self.asides.len()
    }

    pub(super) fn read(&self, row: &Row, frames: &mut Frames) -> Parsed<()> {
        let layout = self.layout;
        for &at in &self.data {
            frames.values.push(layout.value(row, at)?);
        }
        frames.values.extend(self.asides.iter().map(|&(at, _)| layout.sheet.number(row.cell(at)).unwrap_or(f64::NAN)));
        let stamp = |at: usize| match layout.columns[at].text {
            Some(_) => Ok(clock::seconds(row.cell(at)).unwrap_or(f64::NAN)),
            None => layout.value(row, at),
        };
        frames.stamps.extend(self.clock.map(stamp).transpose()?);
        frames.count += 1;
        Ok(())
    }

    pub(super) fn recording(&self, source: Source, name: String, rows: Frames) -> Parsed<Recording> {
        let repeats = rows.stamps.windows(2).filter(|pair| pair[0] == pair[1]).count();
        if let Some(&names) = self.prose.last().filter(|_| self.data.len() == 1 && 3 * repeats > rows.count) {
            let names = self.layout.title(names);
            refuse!("its times repeat, as if column {names} named the channels; give each channel a column of its own");
        }
        let mut values = frames::transpose(rows.values, self.width());
        let asides = values.split_off(self.data.len() * rows.count);
        let mut recording = frames::by_channel(name, self.channels.clone(), values)?;
        for ((at, name), values) in self.asides.iter().zip(asides.chunks(rows.count)) {
            let (aside, is_guess) = (Aside::new(name, values), self.layout.columns[*at].is_guess);
            let gave_times = is_guess && Some(*at) == self.clock;
            recording = recording.with_aside(if gave_times { aside.with_guessed_times() } else { aside })?;
        }
        match self.clock.map(|at| (at, &self.layout.columns[at])) {
            Some((at, column)) if column.role == Some(Role::Time) => {
                let name = self.asides.iter().find(|aside| aside.0 == at).map_or(&column.name, |aside| &aside.1);
                recording = Clock { name, stamps: &rows.stamps, unit: column.time_unit() }.apply(source, recording);
            }
            _ if rows.stamps.windows(2).any(|pair| pair[1] < pair[0]) => clock::warn_of_falling(source),
            _ => {}
        }
        Ok(recording)
    }
}
