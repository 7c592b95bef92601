//! The roles that the user, a model, the headings and a look at the first rows give to a plain table's columns.

use std::collections::HashSet;

use dtw_lmnn_core::Setting;

use super::layout::{Layout, find_column};
use super::roles::{self, Role};
use crate::clock::{self, Pace, behaviour::Ticking};
use crate::{formats::csv::key_name, source::Source};

/// No measurement that rises evenly is this large.
const HUGE: f64 = 1e8;

impl Layout<'_> {
    pub(super) fn find_roles(&mut self, source: Source) {
        let given = self.given_roles(source);
        for (at, given) in given.into_iter().enumerate() {
            let name = &self.columns[at].name;
            let role = Role::of(name);
            let named = role.filter(|_| !roles::is_one_of(name, roles::AMBIGUOUS) || self.leads(at) || self.ticks(at));
            let is_guess = given.is_none() && role.is_none() && self.behaves_as_clock(at);
            // What was a channel in training is one now. A clock that was one too is restored from its auxiliary column.
            let was_channel = source.expects(name)
                && self.columns[at].text.is_none()
                && named.is_some_and(|role| !role.is_clock() || !self.ticks(at));
            let role = match () {
                () if given.is_some() => given,
                () if was_channel => Some(Role::Channel),
                () if self.was_key(source, at) => Some(Role::Key),
                () => named.or(is_guess.then_some(Role::Time)),
            };
            let column = &mut self.columns[at];
            (column.role, column.is_guess, column.is_given) = (role, is_guess, given.is_some());
            column.is_margin &= given.is_none();
        }
        if let Some(at) = self.unnamed_id().filter(|&at| !source.expects(&self.columns[at].name)) {
            (self.columns[at].role, self.columns[at].is_guess) = (Some(Role::Id), true);
        }
    }

    /// For each column, the role that the user gave it. Not every file of a data set need have that column.
    fn given_roles(&self, source: Source) -> Vec<Option<Role>> {
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let (mut roles, mut has_all) = (vec![None; names.len()], true);
        for (column, role) in &source.reader.tables.roles {
            match find_column(&names, column, Setting::Roles) {
                Ok(at) => roles[at] = Some(*role),
                Err(_) => has_all = false,
            }
        }
        source.uses(if has_all { &[Setting::Roles] } else { &[] });
        roles
    }

    /// Whether a model's channels are named after this column's first cell.
    fn was_key(&self, source: Source, at: usize) -> bool {
        let (column, cell) = (&self.columns[at], self.first.cell(at));
        if source.reader.expected.is_empty() || source.expects(&column.name) {
            return false;
        }
        let key = key_name(&column.name, column.text.is_some(), cell);
        let mut others = self.columns.iter().take(16).filter(|other| !source.expects(&other.name));
        others.any(|other| source.expects(&format!("{key}.{}", other.name)))
    }

    /// Whether neither a measurement nor a clock comes before a column.
    fn leads(&self, column: usize) -> bool {
        self.columns[..column].iter().all(|other| match other.role {
            Some(role) => !role.is_clock() && role != Role::Channel,
            None => other.is_margin || other.text.is_some(),
        })
    }

    /// Whether a column ticks, and has a second sign of a clock: a word for time in its name, dates, or huge numbers.
    /// Clocks with no such sign are found later, from all recordings together.
    fn behaves_as_clock(&self, at: usize) -> bool {
        const ENOUGH_DATES: usize = 5;
        let (column, cell) = (&self.columns[at], self.first.cell(at));
        let is_named = roles::speaks_of_time(&column.name);
        match column.text {
            _ if column.is_margin => false,
            Some(_) if clock::seconds(cell).is_none() => false,
            Some(_) => {
                let is_monitors = at == 0 && self.sheet.dialect.is_stamped;
                is_named || is_monitors || self.stamps(at).len() >= ENOUGH_DATES && self.ticks(at)
            }
            None if is_named || self.sheet.number(cell).is_some_and(|first| first > HUGE) => {
                let stamps = self.stamps(at);
                // Huge numbers that count up by one are ids.
                stamps.len() > 2 && self.ticks(at) && (is_named || stamps[1] - stamps[0] != 1.0)
            }
            // `t2` and `t.1` may be temperatures.
            None if column.name.trim_end_matches(|c: char| !c.is_alphabetic()).eq_ignore_ascii_case("t") => {
                Ticking::of(&self.stamps(at)).is_some_and(|ticking| ticking.is_exact && ticking.steps > 1)
            }
            None => false,
        }
    }

    /// Whether most of a column's first steps are alike, and upwards. Several rows may share a stamp. Unix time need
    /// only rise.
    pub(crate) fn ticks(&self, column: usize) -> bool {
        let mut stamps = self.stamps(column);
        let [first, .., last] = stamps[..] else { return true };
        if Pace::of(&stamps).is_some() || clock::unix_unit(first).is_some() && first < last && stamps.is_sorted() {
            return true;
        }
        stamps.dedup();
        stamps.len() > 3 && stamps.is_sorted() && Pace::of(&stamps).is_some()
    }

    /// The time column, or else one that counts frames or rows.
    pub(crate) fn clock(&self) -> Option<usize> {
        [Role::Time, Role::Frame, Role::Counter].into_iter().find_map(|role| self.with_role(role))
    }

    /// Where no column is named as an id: one before the clock that changes just where the clock starts again.
    fn unnamed_id(&self) -> Option<usize> {
        let clock = self.clock().filter(|_| self.with_role(Role::Id).is_none())?;
        let is_id = |&at: &usize| {
            let (mut rows, mut last, mut seen) = (self.body(), (String::new(), f64::INFINITY), HashSet::new());
            while let Some(row) = rows.next() {
                let Some(stamp) = self.sheet.number(row.cell(clock)) else { continue };
                let is_new = row.cell(at) != last.0;
                if is_new != (stamp < last.1) || is_new && !seen.insert(row.cell(at).to_owned()) {
                    return false;
                }
                last = (if is_new { row.cell(at).into() } else { last.0 }, stamp);
            }
            seen.len() > 1
        };
        let is_open = |&at: &usize| {
            let column = &self.columns[at];
            column.role.is_none() && !column.is_margin && Role::among_rows(&column.name) != Some(Role::Key)
        };
        (0..clock).filter(is_open).take(3).find(is_id)
    }
}
