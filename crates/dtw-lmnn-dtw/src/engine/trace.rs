//! The steps that a sweep chose, and the way back along them.

use fearless_simd::{f64x8, prelude::*};

use super::{
    MOST_LANES,
    tile::{BLOCK, Block},
};
use crate::{Band, Error};

/// The most bytes of steps that one thread stores.
const LIMIT: u64 = 2_000_000_000;

/// For each lane, the matched frames of its rows and its columns. Within the limit, they fit in 32 bits.
pub(super) type Paths = [Vec<(u32, u32)>; MOST_LANES];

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

    /// Finds the path in each lane, from its last cell to its first, given the lengths of each lane's problem.
    ///
    /// Each step back waits for the one before, so the lanes take turns, and the processor overlaps their steps.
    pub(super) fn walk(&self, lengths: impl Iterator<Item = (usize, usize)>, paths: &mut Paths) {
        let Self { ref steps, rows, columns, height, stride, .. } = *self;
        let (mut walkers, mut walking) = ([Walker::default(); MOST_LANES], 0_u16);
        for (lane, (p, q)) in lengths.enumerate() {
            walkers[lane] = Walker { i: p - 1, j: q - 1, top: rows - p, left: columns - q };
            walking |= 1 << lane;
            paths[lane].clear();
        }
        while walking != 0 {
            for (lane, (Walker { i, j, top, left }, path)) in walkers.iter_mut().zip(&mut *paths).enumerate() {
                if walking >> lane & 1 == 0 {
                    continue;
                }
                path.push((*i as u32, *j as u32));
                let (row, within) = (*top + *i, height - 1);
                let step = steps[(row & !within) * stride + (row & within) + (*left + *j) * height];
                let back = |lanes: u16| usize::from(lanes) >> lane & 1;
                match (i.checked_sub(back(!step.straight | step.up)), j.checked_sub(back(!(step.straight & step.up)))) {
                    (Some(above), Some(before)) => (*i, *j) = (above, before),
                    _ => walking ^= 1 << lane,
                }
            }
        }
    }
}

/// A cell of one lane's problem, and the rows and columns of padding in front of that problem.
#[derive(Clone, Copy, Default)]
struct Walker {
    i: usize,
    j: usize,
    top: usize,
    left: usize,
}

/// Each channel's cost along a path, of the values times `scale`. This is in `f64` at either precision, so that a small
/// channel keeps its digits beside a large one.
#[inline(always)]
pub(super) fn sum_along<S: Simd, const SQUARED: bool>(
    simd: S,
    path: &[(u32, u32)],
    (xs, ys): (&[Block], &[Block]),
    scale: f64,
) -> [f64; BLOCK] {
    let mut sums = f64x8::splat(simd, 0.0);
    for &(i, j) in path {
        let difference =
            (f64x8::load_array(simd, xs[i as usize].0) - f64x8::load_array(simd, ys[j as usize].0)) * scale;
        sums += if SQUARED { difference * difference } else { difference.abs() };
    }
    sums.to_array()
}
