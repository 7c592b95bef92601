//! One column of subsequence DTW, for a template in each lane.
//!
//! ```text
//!              frame t − 1   frame t
//!     row −1        0           0       a match may start at any frame, for nothing
//!     i − 1     diagonal       up       sum(i, t) = cost(i, t) + min(diagonal, left, up)
//!     i         left           sum      start(i, t) = the start of whichever was least
//! ```
//!
//! Each cell carries the frame at which its path started, so no path is traced, and only one column is kept.

use fearless_simd::{f64x8, prelude::*};

use crate::Signal;

pub(super) const LANES: usize = 8;
type Lanes = [f64; LANES];

/// The best path into a cell. An `f64` counts frames exactly up to 2⁵³, and shares its masks with the sums.
#[derive(Debug, Clone, Copy)]
struct Cell {
    sum: Lanes,
    start: Lanes,
}

const UNREACHED: Cell = Cell { sum: [f64::INFINITY; LANES], start: [0.0; LANES] };

/// Up to [`LANES`] templates, and their latest column.
#[derive(Debug, Clone)]
pub(super) struct Group {
    /// Each lane's template and its last row. The rows past it are padding, which no earlier row reads.
    members: Vec<(usize, usize)>,
    /// Rows × channels.
    values: Vec<Lanes>,
    column: Vec<Cell>,
}

impl Group {
    pub(super) fn new(members: &[usize], templates: &[Signal<'_>], channels: usize) -> Self {
        let rows = members.iter().map(|&at| templates[at].frames()).max().unwrap_or(0);
        let mut values = vec![[0.0; LANES]; rows * channels];
        for (lane, &at) in members.iter().enumerate() {
            for channel in 0..channels {
                for (row, &value) in templates[at].channel(channel).iter().enumerate() {
                    values[row * channels + channel][lane] = value;
                }
            }
        }
        let members = members.iter().map(|&at| (at, templates[at].frames() - 1)).collect();
        Self { members, values, column: vec![UNREACHED; rows] }
    }

    pub(super) fn reset(&mut self) {
        self.column.fill(UNREACHED);
    }

    /// Moves the column on to the frame at `time`.
    #[inline(always)]
    pub(super) fn advance<S: Simd, const SQUARED: bool>(&mut self, simd: S, frame: &[f64], time: usize) {
        let load = |lanes: &Lanes| f64x8::from_slice(simd, lanes);
        let (mut up, mut up_start) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, time as f64));
        let (mut diagonal, mut diagonal_start) = (up, up_start);
        for (cell, row) in self.column.iter_mut().zip(self.values.chunks_exact(frame.len())) {
            let mut cost = f64x8::splat(simd, 0.0);
            for (lanes, &value) in row.iter().zip(frame) {
                let difference = load(lanes) - value;
                cost = if SQUARED { difference.mul_add(difference, cost) } else { cost + difference.abs() };
            }
            // `up` comes last, since it alone waits for the row before.
            let (left, left_start) = (load(&cell.sum), load(&cell.start));
            let (behind, behind_start) =
                (left.min(diagonal), left.simd_lt(diagonal).select(left_start, diagonal_start));
            (up, up_start) = (up.min(behind) + cost, up.simd_lt(behind).select(up_start, behind_start));
            (diagonal, diagonal_start) = (left, left_start);
            *cell = Cell { sum: up.into(), start: up_start.into() };
        }
    }

    /// Each lane's template, and the start and the sum of its best path to the latest frame.
    #[inline(always)]
    pub(super) fn ends(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.members.iter().enumerate().map(|(lane, &(template, row))| {
            (template, self.column[row].start[lane] as usize, self.column[row].sum[lane])
        })
    }
}
