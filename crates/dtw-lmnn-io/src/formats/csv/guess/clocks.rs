//! Which clock orders the rows, which channels have their own, and what their numbers mean.

use super::Guess;
use crate::Role;
use crate::clock::{self, Pace, wrap};
use crate::sheet::roles;

impl Guess<'_> {
    pub(super) fn find_clock(&mut self) {
        for (at, column) in self.description.columns.iter_mut().enumerate().filter(|(_, column)| column.role.is_clock())
        {
            let numbers = &mut self.cells.numbers[at];
            // A finger may be called `index`.
            let is_count = self.layout.columns[at].is_given || numbers.iter().all(|x| x.is_nan() || x.fract() == 0.0);
            if column.role == Role::Counter && !is_count && !self.layout.ticks(at) {
                column.role = Role::Channel;
                continue;
            }
            if column.role == Role::Time {
                let count = clock::unpadded(numbers);
                numbers[count..].fill(f64::NAN);
            }
            column.wraps_at = wrap::find(numbers, roles::counts_packets(&column.name) && column.role != Role::Time);
            column.wraps_at.into_iter().for_each(|modulus| wrap::undo(numbers, modulus));
        }
        // Of several clocks, the one that starts nearest to zero is likeliest to be in seconds.
        let (description, columns) = (&self.description, &self.description.columns);
        let rank = |&at: &usize| {
            (!self.layout.columns[at].is_given, columns[at].is_guess, self.cells.numbers[at][0].abs().to_bits())
        };
        let times = description.with_role(Role::Time);
        let numeric =
            times.clone().filter(|&at| !columns[at].is_text || self.layout.columns[at].is_given).min_by_key(rank);
        let counter = description.with_role(Role::Frame).chain(description.with_role(Role::Counter)).next();
        self.description.clock = numeric.or(counter).or(times.min_by_key(rank));
    }

    /// Channels follow the time column on their left, if there are several that cover the same time and yet differ.
    /// Failing that, they have the rates that a row of the header gives them.
    pub(super) fn find_own_clocks(&mut self) {
        let channels: Vec<usize> = self.description.with_role(Role::Channel).collect();
        let (columns, numbers) = (&mut self.description.columns, &self.cells.numbers);
        let times: Vec<usize> = (0..columns.len()).filter(|&at| columns[at].role == Role::Time).collect();
        let stand_after = times.last() > channels.last() && times.first() > channels.first();
        let clock_of = |&channel: &usize| {
            times[times.partition_point(|&at| at < channel).saturating_sub(usize::from(!stand_after))]
        };
        let mut followed: Vec<usize> = channels.iter().filter(|_| times.len() > 1).map(clock_of).collect();
        followed.dedup();
        let is_like_first = |&at: &usize| {
            columns[at].time_unit == columns[followed[0]].time_unit && are_alike(&numbers[at], &numbers[followed[0]])
        };
        let differs = |&at: &usize| !numbers[at].iter().zip(&numbers[followed[0]]).all(|(a, b)| a.total_cmp(b).is_eq());
        let has_own = followed.iter().all(is_like_first) && followed.iter().any(differs);

        let rates: Option<Vec<f64>> = channels.iter().map(|&at| columns[at].rate).collect();
        let rates = rates.unwrap_or_default();
        let rates_differ = !has_own && rates.windows(2).any(|pair| pair[0] != pair[1]);
        for at in &channels {
            (columns[*at].clock, columns[*at].rate) =
                (has_own.then(|| clock_of(at)), columns[*at].rate.filter(|_| rates_differ));
        }
        self.description.stated_rate = self.description.stated_rate.or(rates.into_iter().reduce(f64::max));
        if has_own || rates_differ {
            self.description.clock = None;
            columns
                .iter_mut()
                .filter(|column| column.role == Role::Frame)
                .for_each(|column| column.role = Role::Counter);
        }
    }

    /// A frame number rises by one step, but for the frames that it skips. A device's counter that does so is one too.
    pub(super) fn settle_frame_numbers(&mut self) {
        let is_candidate = |&at: &usize| {
            let column = &self.description.columns[at];
            let is_devices = || roles::counts_packets(&column.name) && Some(at) == self.description.clock;
            column.role == Role::Frame
                || column.role == Role::Counter && !self.layout.columns[at].is_given && is_devices()
        };
        let candidates: Vec<usize> = (0..self.description.columns.len()).filter(is_candidate).collect();
        let series = if candidates.is_empty() { Vec::new() } else { self.series() };
        let mut is_found = false;
        for at in candidates {
            let (numbers, column) = (&self.cells.numbers[at], &self.description.columns[at]);
            let pairs = || series.iter().flat_map(|rows| rows.windows(2));
            let rise = |pair: &[usize]| numbers[pair[1]] - numbers[pair[0]];
            let step = frame_step(pairs().map(rise), if column.role == Role::Frame { 0.25 } else { 0.9 });
            // A game's frames may go by at another pace than its log's rows.
            let time_skips_too = |&step: &f64| {
                let time = self.description.clock.filter(|&clock| self.description.columns[clock].role == Role::Time);
                let Some(times) = time.map(|at| &self.cells.numbers[at]) else { return true };
                let lasts = |pair: Option<&[usize]>| pair.map(|pair| times[pair[1]] - times[pair[0]]);
                let (skip, usual) = (pairs().find(|pair| rise(pair) > step), pairs().find(|pair| rise(pair) == step));
                lasts(skip).zip(lasts(usual)).is_none_or(|(skip, usual)| skip > 1.4 * usual)
            };
            let step = step.filter(|step| !is_found && (self.layout.columns[at].is_given || time_skips_too(step)));
            is_found |= step.is_some();
            let column = &mut self.description.columns[at];
            (column.role, column.step) = (if step.is_some() { Role::Frame } else { Role::Counter }, step);
        }
    }

    pub(super) fn find_time_units(&mut self) {
        let description = &self.description;
        let own = description.columns.iter().filter_map(|column| column.clock);
        let clocks: Vec<usize> = description.clock.into_iter().chain(own).collect();
        let is_open =
            |&&at: &&usize| description.columns[at].role == Role::Time && description.columns[at].time_unit.is_none();
        let Some(&first) = clocks.iter().find(is_open).filter(|_| self.source.reader.tables.rate.is_none()) else {
            return;
        };
        let rows = self.series().into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
        let mut stamps = self.cells.gather(first, &rows);
        stamps.truncate(clock::restarts(&stamps).first().copied().unwrap_or(rows.len()));
        let unit = clock::unit::guess(self.source, &description.columns[first].name, &stamps, description.stated_rate);
        clocks.into_iter().for_each(|at| self.description.columns[at].time_unit = unit);
    }
}

/// The least rise, if at least this `share` of the rises are by that much and the others by its multiples.
pub(crate) fn frame_step(rises: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    // It falls where a recording ends.
    let rises: Vec<f64> = rises.filter(|rise| *rise >= 0.0 || rise.is_nan()).collect();
    let least = rises.iter().copied().reduce(f64::min).unwrap_or(1.0);
    let usual = rises.iter().filter(|&&rise| rise == least).count();
    let is_even = least >= 1.0 && rises.iter().all(|rise| rise % least == 0.0);
    (is_even && usual as f64 >= share * rises.len() as f64).then_some(least)
}

/// Whether two clocks run over the same time, and are not one clock in two units.
fn are_alike(a: &[f64], b: &[f64]) -> bool {
    let span = |stamps: &[f64]| [f64::min, f64::max].map(|pick| stamps.iter().copied().fold(f64::NAN, pick));
    let ([a_first, a_last], [b_first, b_last]) = (span(a), span(b));
    let is_same_rows = a.iter().zip(b).all(|(a, b)| a.is_nan() == b.is_nan());
    let ratio = Pace::of(a).zip(Pace::of(b)).map_or(1.0, |(a, b)| (a.step / b.step).max(b.step / a.step));
    a_first < b_last && b_first < a_last && !(is_same_rows && ratio > 900.0)
}
