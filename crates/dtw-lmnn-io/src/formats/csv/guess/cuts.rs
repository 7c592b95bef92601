//! Where a table's recordings end, and whether its rows are in order.

use dtw_lmnn_core::{Setting, hint};

use super::Guess;
use crate::clock::{self, Pace, behaviour::Ticking};
use crate::error::{Parsed, refuse};
use crate::sheet::roles;
use crate::text::show;
use crate::{Cut, Role};

/// Stretches between blank lines that have fewer rows are no recordings.
const FEWEST_ROWS: usize = 4;

impl Guess<'_> {
    pub(super) fn find_cuts(&mut self) -> Parsed<()> {
        if self.description.cuts.contains(&Cut::Id) {
            return self.sort_within_ids();
        }
        let tags = [(Role::Group, Cut::Group), (Role::Label, Cut::Label)].into_iter();
        let mut cuts: Vec<Cut> =
            tags.filter(|tag| self.description.with_role(tag.0).next().is_some()).map(|tag| tag.1).collect();
        self.source.uses(&[Setting::Cut]);
        match &self.source.reader.tables.cuts {
            Some(given) => cuts.extend(given),
            None => {
                cuts.extend(self.restarts()?.then_some(Cut::Restart));
                cuts.extend(self.parting_breaks());
            }
        }
        if cuts.contains(&Cut::BlankLine) {
            self.cells.breaks.iter_mut().filter(|one| one.1 == Cut::Row).for_each(|one| one.1 = Cut::BlankLine);
        }
        self.description.cuts = cuts;
        Ok(())
    }

    /// A long table may have been sorted by any column.
    fn sort_within_ids(&mut self) -> Parsed<()> {
        let Some(clock) = self.description.frame_or_clock() else { return Ok(()) };
        self.description.sorts_rows = false;
        let (stamps, labels) = (&self.cells.numbers[clock], self.description.with_role(Role::Label).next());
        let label = |row: usize| labels.map(|at| self.cells.words(at).codes[row]);
        for mut rows in self.series() {
            if rows.iter().any(|&row| stamps[row].is_nan()) || rows.is_sorted_by_key(|&row| stamps[row]) {
                continue;
            }
            self.description.sorts_rows = true;
            self.cells.sort(clock, &mut rows);
            // Rows that also differ in their label get better advice when the recordings are made.
            let is_twice = |pair: &&[usize]| stamps[pair[0]] == stamps[pair[1]] && label(pair[0]) == label(pair[1]);
            if let Some(&[_, row]) = rows.windows(2).find(is_twice) {
                let ids = self.description.id_columns().into_iter().map(|at| self.cells.words(at).at(row));
                let (id, time) = (show(&Vec::from_iter(ids).join("/")), stamps[row]);
                refuse!(at self.cells.place(row), "the recording {id} comes to the time {time} twice; give each recording an id of its own");
            }
        }
        Ok(())
    }

    /// Whether the clock starts again. If it falls for another reason, the rows may only be out of order.
    fn restarts(&mut self) -> Parsed<bool> {
        let Some(clock) = self.description.frame_or_clock() else { return Ok(false) };
        let column = &self.description.columns[clock];
        // A device's counter may wrap at any number.
        if column.role == Role::Counter && roles::counts_packets(&column.name) {
            return Ok(false);
        }
        let mut stamps = self.cells.gather(clock, &self.series()[0]);
        let falls = stamps.windows(2).filter(|pair| pair[1] < pair[0]).count();
        let (restarts, is_reversed) = (clock::restarts(&stamps).len(), stamps.is_sorted_by(|a, b| a >= b));
        if 5 * (falls - restarts) <= stamps.len() || falls - restarts < 2 {
            return Ok(restarts > 0);
        }
        stamps.sort_by(f64::total_cmp);
        self.description.sorts_rows =
            is_reversed || stamps.is_sorted_by(|a, b| a < b) && Ticking::of(&stamps).is_some();
        if !self.description.sorts_rows {
            refuse!([
                format!(
                    "the clock in column {} goes back {falls} times; if it is a measurement, use ",
                    self.description.title(clock)
                ),
                self.description.overrule(clock, Role::Channel),
                "; if the rows are in order all the same, use ",
                self.description.overrule(clock, Role::Ignored),
            ]);
        }
        Ok(false)
    }

    /// Blank lines and repeated headers part recordings, unless the clock runs on across them, or they are strays.
    fn parting_breaks(&self) -> Vec<Cut> {
        let (breaks, rows) = (&self.cells.breaks, self.cells.rows());
        let stamps = self.description.clock.filter(|_| !breaks.is_empty()).map(|at| &self.cells.numbers[at]);
        let step = stamps.map(|stamps| Pace::of(stamps).map_or(clock::mean_step(stamps).abs(), |pace| pace.step));
        let is_pause = |&row: &usize| {
            stamps.zip(step).is_none_or(|(stamps, step)| !(0.0..=4.0 * step).contains(&(stamps[row] - stamps[row - 1])))
        };
        let starts = |is_header: bool| -> Vec<usize> {
            let starts: Vec<usize> =
                breaks.iter().filter(|one| one.0 > 0 && (one.1 == Cut::Header) == is_header).map(|one| one.0).collect();
            if starts.iter().all(is_pause) { starts } else { Vec::new() }
        };
        let (headers, blanks) = (starts(true), starts(false));
        let ends: Vec<usize> = [&[0], &blanks[..], &[rows]].concat();
        let lengths: Vec<usize> = ends.windows(2).map(|ends| ends[1] - ends[0]).collect();
        let could_be = !blanks.is_empty() && lengths.iter().all(|&length| length >= FEWEST_ROWS);
        let is_regular = lengths.iter().all(|&length| length == lengths[0]);
        let are_lines = breaks.iter().all(|one| one.1 != Cut::Row);
        let is_sure = match blanks.len() {
            _ if stamps.is_some() => true,
            1 => is_regular && self.layout.sheet.ends_with_blank_line(),
            _ => is_regular || are_lines,
        };
        if could_be && !is_sure && are_lines {
            let hint = hint!["if it parts two recordings, use ", Setting::Cut.to("blank-lines")];
            self.source.advise(format_args!("the blank line before {} is skipped", self.cells.place(blanks[0])), hint);
        }
        [(!headers.is_empty()).then_some(Cut::Header), (could_be && is_sure).then_some(Cut::BlankLine)]
            .into_iter()
            .flatten()
            .collect()
    }
}
