//! Reads a table row by row, as its rows arrive. Its first rows give the description, as all rows do for a file.

mod lines;

use std::collections::{HashMap, VecDeque};
use std::{fmt, io::BufRead, path::Path};

use crate::clock::{Pace, wrap};
use crate::error::{Fault, Parsed, refuse};
use crate::formats::csv::{self, lanes, recording::is_doubted};
use crate::sheet::layout::{Layout, repeats_header};
use crate::sheet::{Row, Sheet, dialect::Dialect, header::is_comment, line::LineSheet, roles};
use crate::{Cut, Description, Error, Place, Reader, Role, log::Log, names, source::Source};
use lines::{Line, Lines};

/// The rows that are waited for, and the most that are if they show too few frames to judge by.
const SAMPLE: (usize, usize) = (16, 512);

/// The rows of a table that is still being written, such as standard input. From [`Reader::read_live`].
#[doc(hidden)]
pub struct LiveRows<R> {
    lines: Lines<R>,
    /// The lines that were read to describe the table, and are still to be handed on.
    held: VecDeque<Line>,
    table: Table,
    /// The time of the latest frame.
    latest: Option<f64>,
    /// What was read to tell a stray stamp from a pause, and is still to be handed on.
    ahead: Option<Result<Option<LiveFrame>, Error>>,
}

/// One frame of [`LiveRows`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct LiveFrame {
    /// One for each of [`LiveRows::columns`]; NaN in a gap.
    pub values: Vec<f64>,
    /// In seconds, if the table has a clock whose unit is known and whose stamps do not come in bursts.
    pub time: Option<f64>,
    /// How many frame numbers are missing before it.
    pub skipped: usize,
}

/// What the first rows showed, and what must be remembered of the rows since.
struct Table {
    reader: Reader,
    description: Description,
    lines: LineSheet,
    titles: Vec<Row>,
    names: Vec<String>,
    /// For each key, its columns and their places among the names.
    lanes: HashMap<String, Vec<(usize, usize)>>,
    rate: Option<f64>,
    /// The column of times, if they can be trusted.
    time: Option<usize>,
    /// Whether the sample has too few frames, or too uneven a clock.
    is_doubtful: bool,
    /// For each clock, its latest stamp, its latest rise, and what its wraps have added.
    clocks: Vec<[f64; 3]>,
    /// For each confidence, whether it was ever anything but 0.
    is_set: Vec<bool>,
    /// The frame that is being filled, and the keys that it has.
    open: Option<(LiveFrame, Vec<String>)>,
}

impl Reader {
    /// Starts on a plain table of frames, and waits for its header and its first 16 rows or so. `name` is for messages.
    ///
    /// # Errors
    /// If the input is empty or cannot be read, or its rows do not follow each other in time.
    #[doc(hidden)]
    pub fn read_live<R: BufRead>(&self, name: impl AsRef<Path>, input: R) -> Result<LiveRows<R>, Error> {
        let (path, mut held, mut wanted) = (name.as_ref(), Vec::new(), SAMPLE.0);
        let mut lines = Lines::new(path, input);
        loop {
            let is_final = !lines.hold(&mut held, wanted)? || wanted >= SAMPLE.1;
            match describe(self, path, &held) {
                Ok((table, log)) if is_final || !table.is_doubtful => {
                    log.close(self, false);
                    held.retain(|line| line.number >= table.description.first_line);
                    return Ok(LiveRows { lines, held: held.into(), table, latest: None, ahead: None });
                }
                // More rows may settle what a column is.
                Err(fault) if is_final || !is_question(&fault) => return Err(fault.in_file(path)),
                _ => wanted *= 2,
            }
        }
    }
}

/// Describes the lines that can be read. The others are reported when their turn comes.
fn describe(reader: &Reader, path: &Path, held: &[Line]) -> Parsed<(Table, Log)> {
    let mut lines: Vec<&str> = held.iter().map(|line| line.text.as_deref().unwrap_or_default()).collect();
    // A banner may be longer than the sample, so the last lines tell the dialect.
    let filled: Vec<&str> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    if filled.is_empty() {
        refuse!("it is empty");
    }
    let dialect = Dialect::of(&filled[filled.len().saturating_sub(SAMPLE.0)..].join("\n"), reader.tables.separator);
    // A quote that is never closed would swallow the later lines.
    lines.iter_mut().filter(|line| line.matches('"').count() % 2 == 1).for_each(|line| *line = "");
    // A serial port may be opened in the middle of a line.
    let width = |line: &str| line.matches(char::from(dialect.separator)).count();
    if filled.len() > 2 && dialect.separator != b' ' && width(filled[0]) < width(filled[1]).min(width(filled[2])) {
        lines
            .iter_mut()
            .find(|line| **line == filled[0] && !line.contains(char::is_alphabetic))
            .into_iter()
            .for_each(|line| *line = "");
    }
    let mut first_fault = None;
    loop {
        let (text, log) = (lines.join("\n") + "\n", Log::default());
        match Table::new(Source { path, reader, log: &log }, &text, dialect.clone()) {
            Ok(table) => return Ok((table, log)),
            Err(fault @ Fault::Invalid { place: Some(Place::Line(line)), .. })
                if lines.get(line - 1).is_some_and(|line| !line.is_empty()) && !is_question(&fault) =>
            {
                lines[line - 1] = "";
                first_fault.get_or_insert(fault);
            }
            Err(fault) => return Err(first_fault.unwrap_or(fault)),
        }
    }
}

/// Whether a fault asks for a column's role, which no other row can make up for.
fn is_question(fault: &Fault) -> bool {
    matches!(fault, Fault::Invalid { cause, .. } if cause.mentions().any(|one| one.setting == dtw_lmnn_core::Setting::Roles))
}

impl Table {
    fn new(source: Source, text: &str, dialect: Dialect) -> Parsed<Self> {
        let sheet = Sheet::in_dialect(source, text, dialect);
        let layout = Layout::new(source, &sheet)?;
        let (description, cells) = csv::guess::describe(source, &layout, false)?;
        let columns = &description.columns;
        if description.cuts.contains(&Cut::Id)
            || description.sorts_rows
            || columns.iter().any(|column| column.clock.is_some() || column.rate.is_some())
        {
            refuse!("a stream must hold one recording, on one clock, in the order of time");
        }
        let takes = csv::takes(source, &description, &cells)?;
        let Some(sample) = takes.iter().map(|take| take.recording()).max_by_key(|sample| sample.frames()) else {
            refuse!("it is empty")
        };

        // The user's names for numbered channels, or else their own. A model may take what is set aside, too.
        let renamed = names::apply(source, sample)?;
        let given = renamed.iter().flat_map(|renamed| sample.channels().iter().zip(renamed.channels()));
        let given: HashMap<&str, &str> = given.map(|(own, given)| (own.name(), given.name())).collect();
        let (mut names, mut by_key) = (Vec::new(), HashMap::new());
        for lane in lanes::lanes(&description, &cells, &Vec::from_iter(0..cells.rows())) {
            let mut places = Vec::new();
            for (at, column) in columns.iter().enumerate() {
                let name = lane.name(&column.name);
                if column.role == Role::Channel || !cells.numbers[at].is_empty() && source.expects(&name) {
                    places.push((at, names.len()));
                    names.push(given.get(name.as_str()).map_or(name.clone(), |&given| given.into()));
                }
            }
            by_key.insert(lane.key, places);
        }
        let time =
            description.clock.filter(|&at| columns[at].time_unit.is_some() && !source.expects(&columns[at].name));
        let is_even = time.is_none_or(|at| {
            let mut stamps = cells.numbers[at].clone();
            stamps.dedup_by(|a, b| by_key.len() > 1 && a == b);
            by_key.len() > 1
                || stamps.len() < 3
                || Pace::of(&stamps).is_some_and(|pace| !pace.comes_in_bursts && !pace.is_mostly_pauses(&stamps))
        });
        // The sample may lie within one burst.
        let is_too_fast =
            sample.frame_rate().zip(source.reader.expected_rate).is_some_and(|(own, usual)| own > 20.0 * usual);
        let shares_stamps =
            description.frame_or_clock().is_some_and(|at| cells.numbers[at].windows(2).all(|pair| pair[0] == pair[1]));
        Ok(Self {
            reader: source.reader.clone(),
            lines: LineSheet::like(&sheet, source.reader.tables.decimal_mark.is_some()),
            titles: layout.above().into(),
            names,
            rate: sample.frame_rate(),
            time: time.filter(|_| is_even && source.reader.tables.rate.is_none()),
            is_doubtful: !is_even || is_too_fast || shares_stamps || by_key.len() > 1 && sample.frames() < SAMPLE.0 / 2,
            lanes: by_key,
            clocks: vec![[f64::NAN, 0.0, 0.0]; columns.len()],
            is_set: cells.numbers.iter().map(|numbers| numbers.iter().any(|number| number.abs() > 0.0)).collect(),
            open: None,
            description,
        })
    }

    /// Takes in a line, and gives the frame that is complete with it, or before it.
    fn push(&mut self, path: &Path, line: &str) -> Parsed<Option<LiveFrame>> {
        let (row, width) = (self.lines.split(line), self.description.columns.len());
        let (sheet, description) = (&self.lines.sheet, &self.description);
        if row.width() == 0 || is_comment(&row) || repeats_header(sheet, &self.titles, &row) {
            return Ok(None);
        }
        if row.len() < width || row.width() > width {
            refuse!("expected {width} cells, found {}", row.len());
        }
        let spell = |at: usize| {
            sheet.number(row.cell(at)).map_or_else(|| crate::text::composed(row.cell(at)), |number| number.to_string())
        };
        let key = lanes::key_of(description, spell);
        let Some(places) = self.lanes.get(&key) else { return Ok(None) };

        // A bad cell spoils a row only if it is needed.
        let source = Source { path, reader: &self.reader, log: &Log::default() };
        let number = |at: usize| description.columns[at].number(sheet, &row, at);
        let mut numbers = vec![f64::NAN; width];
        for &(at, place) in places {
            let is_needed = source.reader.expected.is_empty() || source.expects(&self.names[place]);
            numbers[at] = number(at).or_else(|fault| if is_needed { Err(fault) } else { Ok(f64::NAN) })?;
        }
        let raw = numbers.clone();
        for at in description.with_role(Role::Confidence).filter(|&at| places.iter().all(|place| place.0 != at)) {
            let (confidence, point) = (number(at)?, &description.columns[at].coordinates);
            self.is_set[at] |= confidence.abs() > 0.0;
            if is_doubted(source, confidence, self.is_set[at], point.iter().map(|&at| raw[at])) {
                point.iter().for_each(|&at| numbers[at] = f64::NAN);
            }
        }
        let mut advance =
            |at: usize| number(at).map(|stamp| advance(&mut self.clocks[at], stamp, &description.columns[at]));
        let time = self
            .time
            .map(|at| advance(at).map(|(stamp, _)| stamp * description.columns[at].time_unit.unwrap_or(1.0)))
            .transpose()?;
        let frame = description.with_role(Role::Frame).next();
        let steps = frame
            .map(|at| advance(at).map(|(_, rise)| rise / description.columns[at].step.unwrap_or(1.0)))
            .transpose()?;

        let is_new =
            self.open.as_ref().is_some_and(|(_, keys)| keys.contains(&key) || steps.is_some_and(|steps| steps != 0.0));
        let done = self.open.take_if(|_| is_new).map(|(frame, _)| frame);
        let (frame, keys) = self.open.get_or_insert_with(|| {
            let skipped = steps.map_or(0, |steps| (steps.round() as usize).saturating_sub(1));
            (
                LiveFrame {
                    values: vec![f64::NAN; self.names.len()],
                    time: time.filter(|time| time.is_finite()),
                    skipped,
                },
                Vec::new(),
            )
        });
        places.iter().for_each(|&(at, place)| frame.values[place] = numbers[at]);
        keys.push(key);
        let is_full = keys.len() == self.lanes.len();
        Ok(done.or_else(|| self.open.take_if(|_| is_full).map(|(frame, _)| frame)))
    }
}

/// A clock's stamp with its wraps undone, and its rise since the last.
fn advance([last, step, added]: &mut [f64; 3], stamp: f64, column: &crate::Column) -> (f64, f64) {
    let may_be_small = column.wraps_at.is_some() || column.role != Role::Time && roles::counts_packets(&column.name);
    let turn = (stamp < *last).then(|| wrap::modulus(*last, stamp, *step, may_be_small)).flatten().unwrap_or(0.0);
    let rise = stamp + turn - *last;
    if !stamp.is_nan() {
        (*last, *step, *added) = (stamp, if rise > 0.0 { rise } else { *step }, *added + turn);
    }
    (stamp + *added, rise)
}

impl<R: BufRead> LiveRows<R> {
    /// The names of the channels.
    pub fn columns(&self) -> &[String] {
        &self.table.names
    }

    /// The frames per second, as a file of the first rows would have them.
    pub fn frame_rate(&self) -> Option<f64> {
        self.table.rate
    }

    /// Waits for the next frame; `None` at the end.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a line of over 1 MiB, a row with too few or too many cells, or a needed cell that is no
    /// number. The next frame can still be read. [`Error::Io`] if the input cannot be read.
    pub fn next_frame(&mut self) -> Result<Option<LiveFrame>, Error> {
        let Some(mut frame) = self.ahead.take().unwrap_or_else(|| self.read_frame())? else { return Ok(None) };
        // As in a file, a stamp is astray if its neighbours are in order and it is not between them.
        if let (Some(before), Some(time), Some(rate)) = (self.latest, frame.time, self.table.rate)
            && !(0.0..1.5).contains(&((time - before) * rate))
        {
            let next = self.read_frame();
            let after = next.as_ref().ok().and_then(|next| next.as_ref()?.time).filter(|&after| before < after);
            frame.time = after
                .filter(|&after| !(before..=after).contains(&time))
                .map(|after| before.midpoint(after))
                .or(frame.time);
            self.ahead = Some(next);
        }
        self.latest = frame.time;
        Ok(Some(frame))
    }

    fn read_frame(&mut self) -> Result<Option<LiveFrame>, Error> {
        while let Some(line) = self.held.pop_front().map(Ok).or_else(|| self.lines.next().transpose()).transpose()? {
            let frame = line.text.and_then(|text| self.table.push(&self.lines.name, &text));
            if let Some(frame) =
                frame.map_err(|fault| fault.place(Place::Line(line.number)).in_file(&self.lines.name))?
            {
                return Ok(Some(frame));
            }
        }
        Ok(self.table.open.take().map(|(frame, _)| frame))
    }
}

impl<R> fmt::Debug for LiveRows<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveRows").field("description", &self.table.description).finish_non_exhaustive()
    }
}
