//! The steps that a sweep chose, and the way back along them.

use std::{iter::successors, mem::take};

use fearless_simd::{f64x8, prelude::*};

use super::{MOST_LANES, plan::Problem, tile::Block};
use crate::{Band, Error};

/// The most bytes of steps that one thread stores.
const LIMIT: u64 = 2_000_000_000;

/// Where one cell's sum came from, with a bit for each lane.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Step {
    /// It did not come along the diagonal.
    pub straight: u16,
    /// If so, it came from above and not from the left.
    pub up: u16,
}

/// The steps of a batch: strips × columns × rows of a strip.
#[derive(Debug, Default)]
pub(super) struct Trace {
    /// The lanes where a tie between above and left goes to above.
    pub prefer_up: u16,
    steps: Vec<Step>,
    rows: usize,
    columns: usize,
    height: usize,
    stride: usize,
}

impl Trace {
    /// The bytes that `rows` rows need, when their band is `stride` columns wide.
    fn bytes(rows: usize, stride: usize) -> u64 {
        (rows as u64).saturating_mul(stride as u64).saturating_mul(size_of::<Step>() as u64)
    }

    /// The bytes that one pair needs.
    pub(super) fn pair_bytes(band: Band, rows: usize, columns: usize) -> u64 {
        let diagonals = band.radius(rows, columns).saturating_mul(2).saturating_add(1);
        Self::bytes(rows, diagonals.saturating_add(rows.abs_diff(columns)).min(columns))
    }

    /// Refuses more bytes than the limit. `frames` names the pair in the error.
    pub(super) fn check(frames: (usize, usize), needed: u64) -> Result<(), Error> {
        if needed > LIMIT { Err(Error::PathMemory { frames, needed, limit: LIMIT }) } else { Ok(()) }
    }

    /// Makes room for `rows` rows in strips of `height`, a power of two.
    pub(super) fn reserve(
        &mut self,
        frames: (usize, usize),
        rows: usize,
        height: usize,
        stride: usize,
    ) -> Result<(), Error> {
        let needed = Self::bytes(rows - height, stride).saturating_add(Self::bytes(height, frames.1));
        Self::check(frames, needed)?;
        let count = needed as usize / size_of::<Step>();
        if count > self.steps.len() {
            self.steps = Vec::new();
            self.steps.try_reserve_exact(count).map_err(|_| Error::OutOfMemory { needed })?;
        }
        (self.rows, self.columns, self.height, self.stride) = (rows, frames.1, height, stride);
        Ok(())
    }

    /// The steps of the strip from row `top`. Memory is first touched here, so a cancelled call has touched little.
    pub(super) fn strip(&mut self, top: usize) -> &mut [Step] {
        let (start, end) = (top * self.stride, top * self.stride + self.columns * self.height);
        if self.steps.len() < end {
            self.steps.resize(end, Step::default());
        }
        &mut self.steps[start..end]
    }

    /// The cells of the path in `lane`, whose problem is `p` × `q`, from the last to the first.
    pub(super) fn walk(&self, lane: usize, p: usize, q: usize) -> impl Iterator<Item = (usize, usize)> {
        let corner = (self.rows - p, self.columns - q);
        let before = move |&cell: &_| Some(self.step_back(lane, corner, cell)).filter(|&(i, j)| i < p && j < q);
        successors(Some((p - 1, q - 1)), before)
    }

    /// The cell before (i, j) on the path in `lane`, whose problem starts at `corner`. Before the first, it wraps.
    #[inline(always)]
    fn step_back(&self, lane: usize, corner: (usize, usize), (i, j): (usize, usize)) -> (usize, usize) {
        let (row, column, within) = (corner.0 + i, corner.1 + j, self.height - 1);
        let step = self.steps[(row & !within) * self.stride + (row & within) + column * self.height];
        let back = |lanes: u16| usize::from(lanes) >> lane & 1;
        (i.wrapping_sub(back(!step.straight | step.up)), j.wrapping_sub(back(!(step.straight & step.up))))
    }

    /// Adds up each channel's cost along the path of each lane's problem, into `sums`: lanes × blocks. This is in `f64`
    /// at either precision, so that a small channel keeps its digits beside a large one.
    ///
    /// Each step back waits for the one before, so the lanes take turns, and the processor overlaps their steps.
    #[inline(always)]
    pub(super) fn sum<S: Simd, const SQUARED: bool>(&self, simd: S, problems: &[Problem<'_>], sums: &mut [Block]) {
        let blocks = sums.len() / problems.len();
        let (mut cells, mut scales) = ([(0, 0); MOST_LANES], [0.0; MOST_LANES]);
        for ((cell, scale), problem) in cells.iter_mut().zip(&mut scales).zip(problems) {
            (*cell, *scale) = ((problem.row.frames - 1, problem.column.frames - 1), problem.scale());
        }
        let mut walking = true;
        while take(&mut walking) {
            for (lane, (cell, Problem { row, column, .. })) in cells.iter_mut().zip(problems).enumerate() {
                let (i, j) = *cell;
                if i >= row.frames || j >= column.frames {
                    continue;
                }
                let (xs, ys) = (&row.measured[i * blocks..][..blocks], &column.measured[j * blocks..][..blocks]);
                for ((sum, x), y) in sums[lane * blocks..][..blocks].iter_mut().zip(xs).zip(ys) {
                    let difference = (f64x8::load_array(simd, x.0) - f64x8::load_array(simd, y.0)) * scales[lane];
                    let cost = if SQUARED { difference * difference } else { difference.abs() };
                    sum.0 = (f64x8::load_array(simd, sum.0) + cost).to_array();
                }
                *cell = self.step_back(lane, (self.rows - row.frames, self.columns - column.frames), *cell);
                walking = true;
            }
        }
    }
}
