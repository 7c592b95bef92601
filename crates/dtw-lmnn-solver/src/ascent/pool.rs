//! The triplets that the ascent works on, with their pairs' squared features side by side in memory.

use std::collections::HashMap;

use nalgebra::DMatrix;

use crate::bound::Certifier;
use crate::scan::{Pair, Scanner};
use crate::working_set::Shape;
use crate::{Error, Tracker};

/// The features that one SIMD operation takes. Rows are padded with zeros to a multiple of it.
pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f32; LANES];

/// The most memory that a pool takes.
const MAX_BYTES: usize = 256 << 20;

pub(super) struct Triplet {
    /// The rows of `(i, j)` and `(i, l)`.
    pub(super) target: u32,
    pub(super) impostor: u32,
    /// The multiplier, as a share of c.
    pub(super) share: f32,
}

/// Rows of squared features.
pub(super) struct Squares {
    values: Vec<Lanes>,
    /// The length of a row.
    pub(super) width: usize,
}

impl Squares {
    #[inline(always)]
    pub(super) fn row(&self, row: u32) -> &[Lanes] {
        &self.values[row as usize * self.width..][..self.width]
    }
}

pub(super) struct Pool<'a> {
    pub(super) scanner: &'a Scanner<'a>,
    /// The pair of each row: all target pairs, and then the impostor pairs.
    pub(super) pairs: Vec<Pair>,
    pub(super) squares: Squares,
    /// The targets' mean squared length. Squares are held in this unit, so that they suit single precision.
    pub(super) unit: f64,
    pub(super) triplets: Vec<Triplet>,
    /// The row of each `(sample, impostor)` whose triplets are held. The two orders of a pair share one.
    rows: HashMap<Pair, u32>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(scanner: &'a Scanner<'a>, certifier: &Certifier) -> Self {
        let squares = Squares { values: Vec::new(), width: scanner.problem.pairs().features().div_ceil(LANES) };
        let unit = certifier.scatter.sum() / scanner.targets.len() as f64;
        let unit = if unit.is_normal() { unit } else { 1.0 };
        Self { scanner, pairs: scanner.targets.clone(), squares, unit, triplets: Vec::new(), rows: HashMap::new() }
    }

    /// Adds the triplets of each new `(sample, impostor)`. Without room it gives `false`, and is of no more use.
    pub(super) fn extend(&mut self, impostors: &[Pair], tracker: &Tracker<'_>) -> Result<bool, Error> {
        self.rows.reserve(impostors.len().saturating_sub(self.rows.len()));
        for &(i, l) in impostors {
            if self.rows.contains_key(&(i, l)) {
                continue;
            }
            let impostor = self.rows.get(&(l, i)).copied().unwrap_or_else(|| {
                self.pairs.push((i, l));
                self.pairs.len() as u32 - 1
            });
            self.rows.insert((i, l), impostor);
            let triplet = |target| Triplet { target: target as u32, impostor, share: 0.0 };
            self.triplets.extend(self.scanner.targets_of(i).map(triplet));
            let row_bytes = self.squares.width * size_of::<Lanes>() + 3 * size_of::<Pair>();
            if self.pairs.len() * row_bytes + self.triplets.len() * 2 * size_of::<Triplet>() > MAX_BYTES {
                return Ok(false);
            }
        }
        self.read_new_rows(tracker).map(|()| true)
    }

    fn read_new_rows(&mut self, tracker: &Tracker<'_>) -> Result<(), Error> {
        /// The values that are gathered at once.
        const BLOCK: usize = 2048;
        let (source, Squares { values, width }) = (self.scanner.problem.pairs(), &mut self.squares);
        let (n, done, scale) = (source.features(), values.len() / *width, self.unit.recip());
        tracker.poll()?;
        values.resize(self.pairs.len() * *width, [0.0; LANES]);
        let (mut rows, mut features) = (values.chunks_exact_mut(*width).skip(done), Vec::new());
        for block in self.pairs[done..].chunks(BLOCK.div_ceil(n)) {
            features.resize(block.len() * n, 0.0);
            source.gather(block, &mut features);
            for (features, row) in features.chunks_exact(n).zip(&mut rows) {
                row.as_flattened_mut()
                    .iter_mut()
                    .zip(features)
                    .for_each(|(square, d)| *square = (d * d * scale) as f32);
            }
        }
        Ok(())
    }

    /// `Σ α` and the diagonal of `S + A`, in double precision.
    pub(super) fn exact_slope(&self, tracker: &Tracker<'_>) -> Result<(f64, DMatrix<f64>), Error> {
        let (problem, mut weights, mut total) = (self.scanner.problem, vec![0.0; self.pairs.len()], 0.0);
        weights[..self.scanner.targets.len()].fill(1.0);
        for triplet in &self.triplets {
            let alpha = problem.c() * f64::from(triplet.share);
            weights[triplet.target as usize] += alpha;
            weights[triplet.impostor as usize] -= alpha;
            total += alpha;
        }
        Ok((total, Shape::Diagonal.sum(problem.pairs(), &self.pairs, &weights, tracker)?))
    }
}
