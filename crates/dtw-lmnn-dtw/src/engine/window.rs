//! Which cells of a batch's matrix lie inside its lanes' bands.

use std::ops::Range;

use super::tile::Tile;
use crate::Band;

/// Sets of diagonals `j − i`, in a matrix whose lanes all end in its last cell.
#[derive(Debug)]
pub(super) struct Window {
    /// The diagonals that some lane may use.
    pub any: Range<isize>,
    /// The diagonals that every lane may use.
    all: Range<isize>,
    rows: usize,
    columns: usize,
}

impl Window {
    /// `rows` counts the padding that rounds `x` up to whole strips.
    pub(super) fn new(band: Band, rows: usize, x: &Tile, y: &Tile) -> Self {
        let whole = -(rows as isize)..y.frames as isize;
        let mut window = Self { any: whole.clone(), all: whole, rows, columns: y.frames };
        if band != Band::None {
            let hull = |a: Range<isize>, b: Range<isize>| a.start.min(b.start)..a.end.max(b.end);
            let overlap = |a: Range<isize>, b: Range<isize>| a.start.max(b.start)..a.end.min(b.end);
            window.any = window.lanes(band, x, y).reduce(hull).unwrap_or_default();
            window.all = window.lanes(band, x, y).reduce(overlap).unwrap_or_default();
        }
        window
    }

    /// Each lane's own diagonals: those through its first and last cells, those between, and the radius beyond.
    pub(super) fn lanes<'a>(
        &self,
        band: Band,
        x: &'a Tile,
        y: &'a Tile,
    ) -> impl Iterator<Item = Range<isize>> + use<'a> {
        let last = self.columns as isize - self.rows as isize;
        x.lengths.iter().zip(&y.lengths).map(move |(&p, &q)| {
            let (first, radius) = (last + p as isize - q as isize, band.radius(p, q) as isize);
            first.min(last) - radius..first.max(last) + radius + 1
        })
    }

    /// Where a strip of `height` rows from row `top` starts, clears the walls, meets them again, and ends.
    pub(super) fn cuts(&self, top: usize, height: usize) -> [usize; 4] {
        let (top, bottom) = (top as isize, (top + height - 1) as isize);
        let start = (top + self.any.start).clamp(0, self.columns as isize);
        let end = (bottom + self.any.end).clamp(start, self.columns as isize);
        let clear = (bottom + self.all.start).clamp(start, end);
        [start, clear, (top + self.all.end).clamp(clear, end), end].map(|column| column as usize)
    }

    /// How far apart strips must be stored so that their columns do not overlap.
    pub(super) fn stride(&self) -> usize {
        self.any.len().min(self.columns)
    }
}
