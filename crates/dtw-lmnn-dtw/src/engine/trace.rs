//! The steps that a sweep chose, and the way back along them.

use std::iter::successors;

use super::tile::{QUAD, Track};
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
    #[inline(always)]
    pub(super) fn walk(&self, lane: usize, p: usize, q: usize) -> impl Iterator<Item = (usize, usize)> {
        let (top, first, within) = (self.rows - p, self.columns - q, self.height - 1);
        successors(Some((p - 1, q - 1)), move |&(i, j)| {
            let row = top + i;
            let step = self.steps[(row & !within) * self.stride + (row & within) + (first + j) * self.height];
            let (back_i, back_j) = (!step.straight | step.up, !step.straight | !step.up);
            let next =
                (i.checked_sub(usize::from(back_i >> lane & 1))?, j.checked_sub(usize::from(back_j >> lane & 1))?);
            Some(next)
        })
    }

    /// Adds up each channel's cost along the path in `lane`, of the values times `scale`. This is in `f64` at either
    /// precision, so that a small channel keeps its digits beside a large one.
    #[inline(always)]
    pub(super) fn sum<const SQUARED: bool>(&self, lane: usize, a: &Track, b: &Track, scale: f64, sums: &mut [f64]) {
        let (xs, ys, sums) =
            (a.values.as_chunks::<QUAD>().0, b.values.as_chunks::<QUAD>().0, sums.as_chunks_mut::<QUAD>().0);
        let quads = sums.len();
        for (i, j) in self.walk(lane, a.frames, b.frames) {
            for ((sum, x), y) in sums.iter_mut().zip(&xs[i * quads..]).zip(&ys[j * quads..]) {
                *sum = std::array::from_fn(|k| {
                    let difference = (x[k] - y[k]) * scale;
                    sum[k] + if SQUARED { difference * difference } else { difference.abs() }
                });
            }
        }
    }
}
