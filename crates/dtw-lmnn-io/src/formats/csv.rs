//! A table with a row for each frame: of one recording, or of many that an id column tells apart.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dtw_lmnn_core::{Channel, Recording, Setting, hint};

use super::{clock, optitrack, qualisys, vicon};
use crate::error::{Parsed, refuse};
use crate::sheet::layout::{Column, Layout};
use crate::sheet::roles::{self, Role};
use crate::sheet::{Row, Sheet, TITLE_ROWS};
use crate::text::{self, show};
use crate::{frames, source::Source};

pub(super) fn parse_one(source: Source, text: &str) -> Parsed<Recording> {
    let sheet = Sheet::new(text);
    let head: Vec<Row> = sheet.rows().owned().take(TITLE_ROWS).collect();
    if vicon::announced(&head) {
        return vicon::parse(source, &sheet);
    }
    if optitrack::announced(&head) {
        return optitrack::parse(source, &sheet);
    }
    if qualisys::announced(&head) {
        return qualisys::parse(source, &sheet);
    }

    let layout = Layout::new(&sheet)?;
    let columns = Columns::new(source, &layout)?;
    let mut trial = Trial::default();
    // A label or group counts if every frame has the same one.
    let mut tags = [columns.label, columns.group].map(|column| column.map(|at| (at, layout.first.cell(at), true)));
    layout.for_each_row(|row| {
        for (at, first, constant) in tags.iter_mut().flatten() {
            *constant &= [*first, ""].contains(&row.cell(*at));
        }
        trial.push(&columns, row)
    })?;
    for (tag, slot) in tags.into_iter().zip([&mut trial.label, &mut trial.group]) {
        match tag {
            Some((_, "", true)) | None => {}
            Some((_, first, true)) => *slot = Some(text::tag(first).map_err(sheet.at(&layout.first))?),
            Some((at, ..)) => source.advise(
                format_args!("column {} changes from row to row, and is left out", layout.title(at)),
                hint!["if the file holds many recordings, use ", Setting::Id],
            ),
        }
    }
    if trial.times.windows(2).any(|pair| pair[1] < pair[0]) {
        source.advise(
            "its time runs backwards",
            hint!["if the file holds many recordings, name their column with ", Setting::Id],
        );
    }
    trial.finish(source.name(), &columns)
}

pub(super) fn parse_long(source: Source, text: &str) -> Parsed<Vec<Recording>> {
    let sheet = Sheet::new(text);
    let layout = Layout::new(&sheet)?;
    let columns = Columns::new(source, &layout)?;
    if columns.id.is_empty() {
        refuse!(["no column is named id or trial; name the recordings' column with ", Setting::Id]);
    }

    // Each subject may have a trial 1 of their own.
    let mut index: HashMap<(Vec<String>, Option<String>), usize> = HashMap::new();
    let (mut trials, mut current) = (Vec::<Trial>::new(), 0);
    layout.for_each_row(|row| {
        let group = columns.group.map(|at| row.cell(at));
        if !trials.get(current).is_some_and(|trial| {
            trial.id.iter().eq(columns.id.iter().map(|&at| row.cell(at))) && trial.group.as_deref() == group
        }) {
            let id: Vec<String> = columns.id.iter().map(|&at| layout.tag(row, at)).collect::<Parsed<_>>()?;
            let group = columns.group.map(|at| layout.tag(row, at)).transpose()?;
            current = *index.entry((id.clone(), group.as_deref().map(roles::plain))).or_insert(trials.len());
            match trials.get(current) {
                None => trials.push(Trial { id, group, ..Trial::default() }),
                Some(trial) if trial.group == group => {}
                Some(trial) => {
                    let spellings = [&trial.group, &group].map(|group| group.as_deref().unwrap_or_default());
                    refuse!(
                        "the recording {} has its group spelled in two ways: {}",
                        show(&id.join("/")),
                        text::list(&spellings)
                    );
                }
            }
        }
        trials[current].agree_on_label(columns.label.map_or("", |at| row.cell(at)))?;
        trials[current].push(&columns, row)
    })?;

    let ids_are_unique = index.keys().map(|(id, _)| id).collect::<HashSet<_>>().len() == trials.len();
    let finish = |mut trial: Trial| {
        let prefix = trial.group.as_ref().filter(|_| !ids_are_unique).map(|group| format!("{group}/"));
        let name = source.name_of(format_args!("{}{}", prefix.unwrap_or_default(), trial.id.join("/")));
        trial.sort_by_time(columns.channels.len())?;
        trial.finish(name, &columns)
    };
    trials.into_iter().map(finish).collect()
}

/// What each column of the table is for.
struct Columns<'a> {
    layout: &'a Layout<'a>,
    /// Together they tell recordings apart.
    id: Vec<usize>,
    label: Option<usize>,
    group: Option<usize>,
    /// The time or frame column.
    clock: Option<usize>,
    /// A column of text that was left out.
    prose: Option<usize>,
    /// The column of each channel.
    data: Vec<usize>,
    channels: Arc<[Channel]>,
}

impl<'a> Columns<'a> {
    fn new(source: Source, layout: &'a Layout) -> Parsed<Self> {
        let reader = source.reader;
        let mut id = layout.find_all(reader.id_column.as_ref(), Setting::Id)?;
        let (label, group) = (
            layout.find(reader.label_column.as_ref(), Setting::Label)?,
            layout.find(reader.group_column.as_ref(), Setting::Group)?,
        );
        let named: Vec<Option<usize>> = id.iter().copied().map(Some).chain([label, group]).collect();
        // One of several id columns may also be the label or the group.
        let taken = &named[if id.len() > 1 { id.len() } else { 0 }..];
        let free = |role| layout.with_role(role).filter(|&at| !taken.contains(&Some(at)));
        id.extend(free(Role::Id).filter(|_| reader.id_column.is_none()));
        let (label, group) = (label.or(free(Role::Label)), group.or(free(Role::Group)));

        // Of several clocks, the one that starts nearest to zero is likeliest to be in seconds.
        let start = |at: usize| layout.sheet.number(layout.first.cell(at)).map_or(f64::MAX, f64::abs);
        let is_time = |&at: &usize| layout.columns[at].role == Some(Role::Time) && !named.contains(&Some(at));
        let time = (0..layout.columns.len()).filter(is_time).min_by(|&a, &b| start(a).total_cmp(&start(b)));
        let is_numeric = |&at: &usize| layout.columns[at].text.is_none();
        let clock = time.filter(is_numeric).or(free(Role::Counter).filter(is_numeric)).or(time);

        let (mut data, mut channels, mut prose) = (Vec::new(), Vec::new(), None);
        for (at, column) in layout.columns.iter().enumerate() {
            if column.is_margin || column.role.is_some() || named.contains(&Some(at)) {
                continue;
            }
            if column.text.as_deref().is_some_and(is_prose) {
                source.warn(format_args!("column {} holds text, and is left out", layout.title(at)));
                prose = Some(at);
                continue;
            }
            let numbered = format!("dim_{}", data.len());
            channels.push(Channel::new(if column.name.is_empty() { &numbered } else { &column.name }));
            data.push(at);
        }
        if data.is_empty() {
            refuse!("the table has no column of measurements");
        }
        Ok(Self { layout, id, label, group, clock, prose, data, channels: channels.into() })
    }
}

/// Whether text is a word, date or time. Anything else, such as `12 mm`, is a number in a form to be refused.
fn is_prose(text: &str) -> bool {
    let is_word = text.starts_with(char::is_alphabetic) && text.parse::<f64>().is_err();
    is_word || text.contains(':') || text.matches(['-', '/']).count() >= 2
}

#[derive(Default)]
struct Trial {
    id: Vec<String>,
    label: Option<String>,
    group: Option<String>,
    times: Vec<f64>,
    /// Frame by frame.
    values: Vec<f64>,
    frames: usize,
}

impl Trial {
    fn push(&mut self, columns: &Columns, row: &Row) -> Parsed<()> {
        for &at in &columns.data {
            self.values.push(columns.layout.value(row, at)?);
        }
        let time = |at: usize| match columns.layout.columns[at].text {
            Some(_) => Ok(clock::seconds(row.cell(at))),
            None => columns.layout.value(row, at),
        };
        self.times.extend(columns.clock.map(time).transpose()?);
        self.frames += 1;
        frames::check_frames(self.frames)
    }

    fn agree_on_label(&mut self, cell: &str) -> Parsed<()> {
        if cell.is_empty() || self.label.as_deref() == Some(cell) {
            return Ok(());
        }
        let label = text::tag(cell)?;
        match self.label.replace(label.clone()).filter(|known| *known != label) {
            None => Ok(()),
            Some(known) => refuse!([
                format!(
                    "the recording {} has the labels {} and {}",
                    show(&self.id.join("/")),
                    show(&known),
                    show(&label)
                ),
                "; if each class numbers its trials afresh, name both columns, as in ",
                Setting::Id.to("activity,trial"),
            ]),
        }
    }

    /// A long table may have been sorted by any column.
    fn sort_by_time(&mut self, width: usize) -> Parsed<()> {
        if self.times.is_sorted() || self.times.iter().any(|time| time.is_nan()) {
            return Ok(());
        }
        let mut order: Vec<usize> = (0..self.frames).collect();
        order.sort_by(|&a, &b| self.times[a].total_cmp(&self.times[b]));
        self.values = order.iter().flat_map(|&frame| &self.values[frame * width..][..width]).copied().collect();
        self.times.sort_by(f64::total_cmp);
        if let Some(twice) = self.times.windows(2).find(|pair| pair[0] == pair[1]) {
            let (id, time) = (show(&self.id.join("/")), twice[0]);
            refuse!("the recording {id} comes to the time {time} twice; give each recording an id of its own");
        }
        Ok(())
    }

    fn finish(self, name: String, columns: &Columns) -> Parsed<Recording> {
        let clock = columns.clock.map(|at| &columns.layout.columns[at]).filter(|clock| clock.role == Some(Role::Time));
        let unit =
            |column: &Column| if column.text.is_some() { Some(1.0) } else { roles::split_time_unit(&column.name).1 };
        let rate = clock.and_then(|column| clock::rate(&self.times, unit(column)));
        let repeats = self.times.windows(2).filter(|pair| pair[0] == pair[1]).count();
        if let Some(names) = columns.prose.filter(|_| columns.data.len() == 1 && 3 * repeats > self.frames) {
            let names = columns.layout.title(names);
            refuse!("its times repeat, as if column {names} named the channels; give each channel a column of its own");
        }
        let recording = frames::with_rate(frames::by_frame(name, columns.channels.clone(), self.values)?, rate);
        Ok(frames::tagged(recording, self.label.as_deref(), self.group.as_deref()))
    }
}
