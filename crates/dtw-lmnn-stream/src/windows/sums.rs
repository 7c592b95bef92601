//! Running sums of the latest rows, from which the mean over any recent stretch is one subtraction.
//!
//! They are whole numbers that wrap around. So a mean is exact, however long the stream has run.

use std::ops::Range;

use crate::windows::basis::{Basis, ONE};

#[derive(Debug, Clone)]
pub(crate) struct Sums {
    /// A ring with a power of two of slots. The slot of tick t holds the sum of the rows before it.
    ring: Vec<i64>,
    mask: usize,
    width: usize,
    ticks: usize,
}

impl Sums {
    /// Sums that reach back over at least this many ticks.
    pub(crate) fn new(basis: &Basis, reach: usize) -> Self {
        let (slots, width) = ((reach + 1).next_power_of_two(), 2 * basis.components());
        Self { ring: vec![0; slots * width], mask: slots - 1, width, ticks: 0 }
    }

    pub(crate) fn ticks(&self) -> usize {
        self.ticks
    }

    /// Starts a new run. Only differences are ever read, so the old sums can stay.
    pub(crate) fn clear(&mut self) {
        self.ticks = 0;
    }

    pub(crate) fn push_tick(&mut self, basis: &Basis, tick: &[f64]) {
        let previous = self.ticks.checked_sub(1).map(|tick| self.row(tick));
        self.push_row(&basis.row(tick, previous.as_deref()));
    }

    pub(crate) fn push_row(&mut self, row: &[i64]) {
        let (from, to) = (self.slot(self.ticks), self.slot(self.ticks + 1));
        for (at, value) in row.iter().enumerate() {
            self.ring[to + at] = self.ring[from + at].wrapping_add(*value);
        }
        self.ticks += 1;
    }

    pub(crate) fn row(&self, tick: usize) -> Vec<i64> {
        self.between(tick..tick + 1, 0..self.width).collect()
    }

    /// The means of some columns. A stretch that is empty, or outside the run, gets the nearest tick.
    pub(crate) fn means(&self, ticks: Range<usize>, columns: Range<usize>) -> impl Iterator<Item = f32> {
        let start = ticks.start.min(self.ticks - 1);
        let ticks = start..ticks.end.clamp(start + 1, self.ticks);
        let scale = (ONE * ticks.len() as f64).recip() as f32;
        self.between(ticks, columns).map(move |sum| sum as f32 * scale)
    }

    fn between(&self, ticks: Range<usize>, columns: Range<usize>) -> impl Iterator<Item = i64> {
        let [from, to] = [ticks.start, ticks.end].map(|tick| &self.ring[self.slot(tick)..][columns.clone()]);
        to.iter().zip(from).map(|(to, from)| to.wrapping_sub(*from))
    }

    fn slot(&self, tick: usize) -> usize {
        (tick & self.mask) * self.width
    }
}
