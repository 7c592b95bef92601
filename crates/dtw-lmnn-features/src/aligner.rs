use std::ops::Range;

use dtw_lmnn_core::{DensePairs, Monitor, Series, Silent, Step};
use dtw_lmnn_dtw::pairs_among;

use crate::{
    Error, FeatureSet,
    feature_set::{between, zeros},
};

/// The most values in one tile: 64 MB.
const TILE_VALUES: usize = 8 << 20;
/// The most series along a tile's side. It bounds what an interrupted run loses, and the time between two tiles.
const TILE_SIDE: usize = 512;

/// The features of some pairs of series.
#[derive(Debug)]
pub struct Tile {
    rows: Range<usize>,
    columns: Range<usize>,
    values: Vec<f64>,
}

impl Tile {
    /// The later series of its pairs.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The earlier series that `row` is paired with here.
    pub fn columns(&self, row: usize) -> Range<usize> {
        self.columns.start..self.columns.end.min(row)
    }

    /// Each pair `(i, j)`, with `j < i`, in the order of the values.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.rows().flat_map(|row| self.columns(row).map(move |column| (row, column)))
    }

    /// Each pair's features, one pair after another.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

/// Runs a [`FeatureSet`] over each unordered pair of series once, holding one tile of pairs at a time.
#[derive(Clone, Copy)]
pub struct Aligner<'a> {
    set: &'a FeatureSet,
    monitor: &'a dyn Monitor,
    side: usize,
    #[cfg(feature = "cache")]
    cache: Option<&'a std::path::Path>,
}

impl<'a> Aligner<'a> {
    /// Aligns with no monitor and no cache.
    pub fn new(set: &'a FeatureSet) -> Self {
        let side = (TILE_VALUES / set.features().len()).isqrt().clamp(1, TILE_SIDE);
        Self {
            set,
            monitor: &Silent,
            // Whole vectors of series waste no SIMD lanes.
            side: if side > 32 { side - side % 32 } else { side },
            #[cfg(feature = "cache")]
            cache: None,
        }
    }

    /// Sets who hears of progress.
    pub fn with_monitor(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Keeps each finished tile in `folder`, keyed by the series' values and the settings, and reads it back next time.
    /// A damaged entry is computed again; a folder that cannot be written is a warning.
    #[cfg(feature = "cache")]
    pub fn with_cache(self, folder: &'a std::path::Path) -> Self {
        Self { cache: Some(folder), ..self }
    }

    /// The feature set.
    pub fn set(&self) -> &'a FeatureSet {
        self.set
    }

    /// Refuses at once `series` of which a pair would be refused when its turn came.
    ///
    /// # Errors
    /// Such as [`Error::PathTooLong`].
    pub fn check(&self, series: &[Series]) -> Result<(), Error> {
        let check = |frames| self.set.maps().iter().try_for_each(|map| map.check_lengths(frames));
        worst_pairs(series).try_for_each(check).map_err(|error| error.naming(series, series))
    }

    /// The memory, in bytes, that aligning `series` takes besides what the caller keeps.
    pub fn working_bytes(&self, series: &[Series]) -> u64 {
        let of_pair = |frames| self.set.maps().iter().map(move |map| map.scratch_bytes(frames));
        let scratch = worst_pairs(series).flat_map(of_pair).max().unwrap_or(0);
        let side = series.len().min(self.side) as u64;
        let values: u64 = series.iter().map(|series| series.values().len() as u64).sum();
        // A tile and one map's part of it; then the tile's series, transformed and laid out.
        let held = 2 * side * side * self.set.features().len() as u64 + 2 * values;
        scratch.saturating_mul(dtw_lmnn_core::parallel::current_num_threads() as u64).saturating_add(8 * held)
    }

    /// Hands `visit` every tile, in a fixed order.
    ///
    /// # Errors
    /// If a map or `visit` fails, a feature is not finite, or the monitor cancels.
    pub fn for_each_tile<E: From<Error>>(
        &self,
        series: &[Series],
        mut visit: impl FnMut(&Tile) -> Result<(), E>,
    ) -> Result<(), E> {
        let span = |start: usize| start..series.len().min(start + self.side);
        let mut before = 0;
        for rows in (0..series.len()).step_by(self.side).map(span) {
            for columns in (0..rows.end).step_by(self.side).map(span) {
                let mut tile = Tile { rows: rows.clone(), columns, values: Vec::new() };
                tile.values = self.compute(series, &tile, before)?;
                visit(&tile)?;
                before += tile.values.len() / self.set.features().len();
            }
        }
        Ok(())
    }

    /// The features of the tile's pairs, when so many pairs came `before` it.
    fn compute(&self, series: &[Series], tile: &Tile, before: usize) -> Result<Vec<f64>, Error> {
        let pairs: usize = tile.rows().map(|row| tile.columns(row).len()).sum();
        // Thousandths of a pair, so that a few long series still show steady progress.
        let progress = |done, of| {
            let done = 1000 * before as u64 + between(done, of, 0..1000 * pairs);
            self.monitor.progress(Step::Aligning, done, 1000 * pairs_among(series.len()) as u64)
        };
        let (rows, columns) =
            (&series[tile.rows()], (tile.rows != tile.columns).then(|| &series[tile.columns.clone()]));
        let name = |pair| {
            let (i, j) = tile.pairs().nth(pair).unwrap_or_default();
            format!("{} and {}", series[i].name(), series[j].name())
        };
        let features = self.set.assemble(pairs, &progress, name, |map, out, progress| {
            let map = &self.set.maps()[map];
            let align = |out: &mut [f64]| match columns {
                Some(columns) => map.block(rows, columns, out, progress),
                None => map.triangle(rows, out, progress),
            };
            #[cfg(feature = "cache")]
            if let Some(folder) = self.cache {
                let stages = [map.save(), self.set.distance().save()];
                return crate::cache::through(folder, stages, [rows, columns.unwrap_or(&[])], self.monitor, out, align);
            }
            align(out)
        });
        let features = features.map_err(|error| error.naming(rows, columns.unwrap_or(rows)))?;
        if progress(1, 1).is_break() { Err(Error::Cancelled) } else { Ok(features) }
    }

    /// The features of all pairs, which take `samples (samples − 1) / 2 × features × 8` bytes.
    ///
    /// # Errors
    /// As [`for_each_tile`](Self::for_each_tile).
    pub fn dense(&self, series: &[Series]) -> Result<DensePairs, Error> {
        let n = self.set.features().len();
        if self.takes_one_tile(series.len()) {
            let whole = Tile { rows: 0..series.len(), columns: 0..series.len(), values: Vec::new() };
            return Ok(DensePairs::new(series.len(), n, self.compute(series, &whole, 0)?)?);
        }
        let mut all = zeros(pairs_among(series.len()).saturating_mul(n))?;
        self.for_each_tile(series, |tile| {
            for ((i, j), features) in tile.pairs().zip(tile.values.chunks(n)) {
                all[(pairs_among(i) + j) * n..][..n].copy_from_slice(features);
            }
            Ok::<_, Error>(())
        })?;
        Ok(DensePairs::new(series.len(), n, all)?)
    }

    /// Whether each map's features of all pairs take no more room than a tile. Then they can go straight to their
    /// places, and each series is laid out once. A cache needs its usual tiles.
    fn takes_one_tile(&self, samples: usize) -> bool {
        #[cfg(feature = "cache")]
        if self.cache.is_some() {
            return false;
        }
        pairs_among(samples).saturating_mul(self.set.widest()) <= TILE_VALUES
    }
}

/// The lengths of the pairs that may need most: the longest series with each other. Inside a band, which widens with
/// the difference of the lengths, the second longest is not always its worst partner.
fn worst_pairs(series: &[Series]) -> impl Iterator<Item = (usize, usize)> {
    let mut lengths: Vec<usize> = series.iter().map(Series::frames).collect();
    lengths.sort_unstable();
    let longest = lengths.pop().unwrap_or(0);
    lengths.dedup();
    lengths.into_iter().rev().map(move |other| (longest, other))
}

impl std::fmt::Debug for Aligner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Aligner").field("set", self.set).finish_non_exhaustive()
    }
}
