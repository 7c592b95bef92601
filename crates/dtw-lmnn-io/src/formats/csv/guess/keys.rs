//! Tables with several rows for each frame: finds the columns that tell those rows apart.

use std::collections::HashSet;

use dtw_lmnn_core::Setting;

use super::Guess;
use crate::clock::{self, Pace, behaviour::Ticking};
use crate::error::{Parsed, refuse};
use crate::sheet::roles::is_one_of;
use crate::{Cut, Role};

/// The most columns that are tried.
const MOST_CANDIDATES: usize = 8;

impl Guess<'_> {
    pub(super) fn find_keys(&mut self) -> Parsed<()> {
        let description = &self.description;
        let Some(clock) = description.clock else {
            let has_own_clocks =
                description.columns.iter().any(|column| column.clock.is_some() || column.rate.is_some());
            let key = self.candidates().into_iter().find(|&at| !has_own_clocks && self.goes_round(at));
            self.assign(Vec::from_iter(key));
            return Ok(());
        };
        // Each row of a frame may have a time of its own.
        let repeats = |&at: &usize| self.cells.numbers[at].windows(2).any(|pair| pair[0] == pair[1]);
        let clock = description.with_role(Role::Frame).find(repeats).unwrap_or(clock);
        self.check_plain_id(clock)?;

        let (series, candidates) = (self.series(), self.candidates());
        let is_named = |&at: &usize| Role::among_rows(&self.description.columns[at].name).is_some();
        let named: Vec<usize> = candidates.iter().copied().filter(is_named).collect();
        let shared = self.shared_stamps(clock, &series);
        let is_common = 3 * shared.iter().map(|rows| rows.len() - 1).sum::<usize>() >= self.cells.rows().max(4);
        // All rows of one landmark may come before those of the next.
        let in_blocks = || {
            let mut sorted = Some(series.clone()).filter(|_| !named.is_empty())?;
            sorted.iter_mut().for_each(|rows| self.cells.sort(clock, rows));
            self.tell_apart(&self.shared_stamps(clock, &sorted), &named)
        };
        let in_turns = || candidates.iter().find(|&&at| self.takes_turns(at, clock, &series)).map(|&at| vec![at]);
        let found =
            self.tell_apart(&shared, if is_common { &candidates } else { &named }).or_else(in_blocks).or_else(in_turns);
        match found {
            Some(keys) => {
                let keys = self.without_counters(keys, &shared)?;
                self.assign(keys);
            }
            None if is_common => self.check_repeats(clock, &shared)?,
            None => {}
        }
        // A key that is none after all, or that spells another in other words, is no channel.
        for at in named {
            let is_constant = |rows: &Vec<usize>| {
                rows.windows(2).all(|pair| self.cells.words(at).codes[pair[0]] == self.cells.words(at).codes[pair[1]])
            };
            let is_numbering = Role::among_rows(&self.description.columns[at].name) == Some(Role::Id)
                || self.description.columns[at].name.to_lowercase().ends_with("id")
                || self.description.with_role(Role::Key).next().is_some() && self.series().iter().all(is_constant);
            if self.description.columns[at].role == Role::Channel && is_numbering {
                self.description.columns[at].role = Role::Ignored;
            }
        }
        self.drop_row_counts();
        Ok(())
    }

    /// The columns that could be keys, the likeliest first.
    fn candidates(&self) -> Vec<usize> {
        let columns = &self.description.columns;
        let has_clock = self.description.clock.is_some();
        let is_candidate = |&at: &usize| {
            let is_whole = || self.cells.numbers[at].iter().all(|number| number.fract() == 0.0);
            match columns[at].role {
                Role::Group => has_clock && !self.description.cuts.contains(&Cut::Id),
                Role::Ignored if columns[at].is_text && self.is_open(at) => {
                    !self.cells.words(at).names.contains(&String::new())
                }
                Role::Channel => {
                    is_whole() && (has_clock || Role::among_rows(&columns[at].name).is_some()) && self.is_open(at)
                }
                _ => false,
            }
        };
        let mut all: Vec<usize> = (0..columns.len()).filter(is_candidate).collect();
        all.sort_by_key(|&at| {
            (columns[at].role != Role::Group, Role::among_rows(&columns[at].name).is_none(), !columns[at].is_text)
        });
        all.truncate(MOST_CANDIDATES);
        all
    }

    /// The stretches of two or more rows that have one stamp.
    fn shared_stamps(&self, clock: usize, series: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let stamps = &self.cells.numbers[clock];
        let stretches = series.iter().flat_map(|rows| rows.chunk_by(|&a, &b| stamps[a] == stamps[b]));
        stretches.filter(|rows| rows.len() > 1).map(Vec::from).collect()
    }

    /// The first few candidates that together tell apart the rows of nearly each stretch.
    fn tell_apart(&self, shared: &[Vec<usize>], candidates: &[usize]) -> Option<Vec<usize>> {
        let longest = shared.iter().map(Vec::len).max()?;
        let twins =
            |keys: &[usize]| shared.iter().map(|rows| rows.len() - self.cells.part_by(keys, rows).len()).sum::<usize>();
        let (mut keys, all) = (Vec::new(), twins(&[]));
        let mut left = all;
        for &at in candidates {
            // A key's values come again in each frame. A measurement has many more.
            let is_plain = Role::among_rows(&self.description.columns[at].name).is_none();
            if is_plain && self.cells.words(at).names.len() > (2 * longest).min(self.cells.rows() / 2) {
                continue;
            }
            let now = twins(&[&keys[..], &[at]].concat());
            if 20 * now < 19 * left {
                (keys, left) = ([keys, vec![at]].concat(), now);
            }
            if 50 * left <= all {
                keys.sort_unstable();
                return Some(keys);
            }
        }
        None
    }

    /// Whether a column's values take turns, each on an unbroken clock, as the sensors of a phone do.
    fn takes_turns(&self, at: usize, clock: usize, series: &[Vec<usize>]) -> bool {
        let column = &self.description.columns[at];
        let is_named = Role::among_rows(&column.name) == Some(Role::Key);
        let Some(rows) = series.iter().max_by_key(|rows| rows.len()).filter(|_| is_named || column.is_text) else {
            return false;
        };
        let (lanes, codes) = (self.cells.part_by(&[at], rows), &self.cells.words(at).codes);
        let turns = rows.chunk_by(|&a, &b| codes[a] == codes[b]).count();
        let is_unbroken = |rows: &Vec<usize>| {
            let stamps = self.cells.gather(clock, rows);
            stamps.is_sorted() && Pace::of(&stamps).is_some_and(|pace| pace.step > 0.8 * clock::mean_step(&stamps))
        };
        // Beside one even clock, a word that comes up now and then marks an event.
        let is_event = || {
            4 * turns < rows.len()
                && Ticking::of(&self.cells.gather(clock, rows)).is_some_and(|ticking| ticking.is_exact)
        };
        let has_frames = lanes.len() > 1 && turns >= 3 * lanes.len();
        has_frames
            && lanes.iter().all(|rows| rows.len() < 3 || is_unbroken(rows))
            && !is_event()
            && (is_named && column.is_text || self.are_unlike(&lanes))
    }

    /// With no clock: whether a column has the same few values over and over, in one order.
    fn goes_round(&self, at: usize) -> bool {
        let words = self.cells.words(at);
        let period = words.names.len();
        let is_round = period > 1
            && words.codes.len() >= 2 * period
            && words.codes.iter().zip(0..).all(|(&code, row)| code == row % period);
        let is_named = Role::among_rows(&self.description.columns[at].name).is_some();
        is_round && (is_named || self.are_unlike(&self.cells.part_by(&[at], &Vec::from_iter(0..self.cells.rows()))))
    }

    /// Whether most channels change far less within each of these lanes than from row to row.
    fn are_unlike(&self, lanes: &[Vec<usize>]) -> bool {
        let votes = self.description.with_role(Role::Channel).filter_map(|at| {
            let numbers = &self.cells.numbers[at];
            let change = |a: usize, b: usize| Some((numbers[a] - numbers[b]).abs()).filter(|change| change.is_finite());
            let pairs = lanes.iter().flat_map(|rows| rows.windows(2));
            let changes =
                pairs.filter_map(|pair| change(pair[1], pair[0]).zip(change(pair[1], pair[1].checked_sub(1)?)));
            let (within, across) = changes.fold((0.0, 0.0), |sums, one| (sums.0 + one.0, sums.1 + one.1));
            (within > 0.0).then_some(within < 0.6 * across)
        });
        let votes: Vec<bool> = votes.collect();
        2 * votes.iter().filter(|&&is_unlike| is_unlike).count() >= votes.len().max(1)
    }

    /// Numbers under an unknown heading may tell landmarks apart, or the samples within one tick of a coarse clock.
    fn without_counters(&self, keys: Vec<usize>, shared: &[Vec<usize>]) -> Parsed<Vec<usize>> {
        let description = &self.description;
        let is_plain = |&&at: &&usize| {
            description.columns[at].role == Role::Channel && Role::among_rows(&description.columns[at].name).is_none()
        };
        match keys.iter().find(is_plain) {
            Some(&at) if !self.are_unlike(&self.cells.part_by(&keys, &shared.concat())) => refuse!([
                format!("several rows share each stamp, and column {} tells them apart; ", description.title(at)),
                "if it names points or sensors, use ",
                description.overrule(at, Role::Key),
                "; if it counts frames within a stamp, use ",
                description.overrule(at, Role::Counter),
            ]),
            _ => Ok(keys),
        }
    }

    /// Keys name channels. But they name recordings if they are tracks or subjects, or have a label each.
    fn assign(&mut self, keys: Vec<usize>) {
        for at in keys {
            let has_own_label = self.description.with_role(Role::Label).any(|label| {
                let all = Vec::from_iter(0..self.cells.rows());
                let count = |columns: &[usize]| self.cells.part_by(columns, &all).len();
                count(&[label]) > 1 && count(&[at, label]) == count(&[at])
            });
            let column = &mut self.description.columns[at];
            if column.role != Role::Group {
                column.is_id = has_own_label || Role::among_rows(&column.name) == Some(Role::Id);
                column.role = if column.is_id { Role::Id } else { Role::Key };
            }
            if column.role != Role::Key && !self.description.cuts.contains(&Cut::Id) {
                self.description.cuts.extend([Cut::Id, Cut::Label]);
            }
        }
    }

    /// Beside a key, a number that no two rows share counts rows, and not frames.
    fn drop_row_counts(&mut self) {
        if self.description.with_role(Role::Key).next().is_none() {
            return;
        }
        for at in [Role::Frame, Role::Counter].map(|role| self.description.with_role(role).next()).into_iter().flatten()
        {
            if self.cells.numbers[at].iter().map(|number| number.to_bits()).collect::<HashSet<_>>().len()
                == self.cells.rows()
            {
                self.description.columns[at].role = Role::Counter;
                self.description.clock.take_if(|clock| *clock == at);
            }
        }
    }

    /// `frame,id,x,y` lists the landmarks of one body as often as it lists bodies.
    fn check_plain_id(&self, clock: usize) -> Parsed<()> {
        let (description, cells) = (&self.description, &self.cells);
        let [id] = description.id_columns()[..] else { return Ok(()) };
        let is_told = self.source.reader.id_column.is_some()
            || self.source.reader.format.is_some()
            || self.layout.columns[id].is_given;
        let is_tagged = description.with_role(Role::Label).chain(description.with_role(Role::Key)).next().is_some();
        let shares = || cells.numbers[clock].windows(2).filter(|pair| pair[0] == pair[1]).count();
        let is_plain =
            is_one_of(&description.columns[id].name, "id") && clock < id && self.source.reader.expected.is_empty();
        if is_plain && !is_told && !is_tagged && 3 * shares() > cells.rows() {
            refuse!([
                format!(
                    "each frame has a row for each value in column {}; if those are one body's points, use ",
                    description.title(id)
                ),
                description.overrule(id, Role::Key),
                "; if they are recordings, use ",
                Setting::Id.to(&description.columns[id].name),
            ]);
        }
        Ok(())
    }

    /// Rows that share a stamp and have no key are frames under a coarse clock, or else they cannot be read.
    fn check_repeats(&self, clock: usize, shared: &[Vec<usize>]) -> Parsed<()> {
        let description = &self.description;
        let is_finer = |at: usize| {
            let numbers = &self.cells.numbers[at];
            description.columns[at].role.is_clock() && shared.iter().all(|rows| numbers[rows[0]] != numbers[rows[1]])
        };
        let is_frame = description.columns[clock].role == Role::Frame && !(0..description.columns.len()).any(is_finer);
        let by_turn = |turn: usize| shared.iter().filter_map(|rows| rows.get(turn).copied()).collect();
        let turns = shared.iter().map(Vec::len).min().unwrap_or(0);
        if is_frame || self.are_unlike(&Vec::from_iter((0..turns).map(by_turn))) {
            let cause = dtw_lmnn_core::hint![
                format!(
                    "several rows share each value in column {}, and no column tells them apart; ",
                    description.title(clock)
                ),
                "add one that names each row's point or sensor, or if each row is a frame, use ",
                description.overrule(clock, Role::Ignored),
            ];
            return Err(crate::error::Fault::new(cause).place(self.cells.place(shared[0][1])));
        }
        Ok(())
    }
}
