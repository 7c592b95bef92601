use std::collections::BTreeMap;

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Labels, Metric, PairSource, Series, limits::MAX_FULL_FEATURES};
use dtw_lmnn_dtw::pairs_among;
use nalgebra::{DMatrix, DMatrixView};

use crate::{Aligner, Error};

/// Pairs whose distances and moments are computed in one product.
const CHUNK: usize = 4096;

/// A rule for the pairs that [`SparsePairs`] keeps: each sample's nearest, of its own class and of others.
#[derive(Debug, Clone, Copy)]
pub struct Candidates<'a> {
    metric: &'a Metric,
    /// How many to keep of other classes, and of the same.
    counts: [usize; 2],
}

impl<'a> Candidates<'a> {
    /// Keeps each sample's `targets` nearest of its class, and `impostors` nearest of other classes, under `metric`.
    pub fn new(metric: &'a Metric, targets: usize, impostors: usize) -> Self {
        Self { metric, counts: [impostors, targets] }
    }
}

/// Pair features for each sample's candidate targets and impostors only, so that memory is linear in the samples.
///
/// Its second moments cover all pairs, as they are summed while the candidates are found.
#[derive(Debug, Clone)]
pub struct SparsePairs {
    features: usize,
    rows: Vec<BTreeMap<usize, Box<[f64]>>>,
    /// `None` when only their diagonal is kept.
    moments: Option<DMatrix<f64>>,
    mean_squares: Vec<f64>,
}

impl SparsePairs {
    /// Aligns all pairs in one pass, and keeps those that any of the `rules` asks for. Without `all_moments` it keeps
    /// only the diagonal of the second moments, which is all that a diagonal metric needs.
    ///
    /// # Errors
    /// If the labels or a metric do not fit the series, or aligning fails.
    pub fn collect(
        aligner: &Aligner<'_>,
        series: &[Series],
        labels: &Labels,
        rules: &[Candidates<'_>],
        all_moments: bool,
    ) -> Result<Self, Error> {
        let n = aligner.set().features().len();
        if labels.len() != series.len() || rules.iter().any(|rule| rule.metric.features() != n) {
            return Err(Error::Input("the labels or a metric do not fit the series".into()));
        }
        let mut moments = (all_moments && n <= MAX_FULL_FEATURES).then(|| DMatrix::zeros(n, n));
        let mut squares = vec![0.0; n];
        let mut lists: Vec<_> = rules.iter().map(|rule| vec![rule.counts.map(Shortlist::new); series.len()]).collect();
        aligner.for_each_tile(series, |tile| {
            let vectors = || tile.values().chunks(n);
            vectors().for_each(|vector| squares.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value * value));
            if let Some(moments) = &mut moments {
                let parts: Vec<_> = tile.values().par_chunks(CHUNK * n).map(|chunk| outer_sum(chunk, n)).collect();
                parts.into_iter().for_each(|part| *moments += part);
            }
            for (rule, lists) in rules.iter().zip(&mut lists) {
                let chunks = tile.values().par_chunks(CHUNK * n);
                let distances: Vec<f64> = chunks.flat_map_iter(|chunk| rule.metric.distances(chunk)).collect();
                for (((i, j), vector), distance) in tile.pairs().zip(vectors()).zip(distances) {
                    let same = usize::from(labels.ids()[i] == labels.ids()[j]);
                    lists[i][same].offer(distance, j, vector);
                    lists[j][same].offer(distance, i, vector);
                }
            }
            Ok::<_, Error>(())
        })?;
        let mut rows = vec![BTreeMap::new(); series.len()];
        for (sample, lists) in lists.into_iter().flat_map(|lists| lists.into_iter().enumerate()) {
            rows[sample]
                .extend(lists.into_iter().flat_map(|list| list.kept).map(|(_, partner, vector)| (partner, vector)));
        }
        let mean_squares = squares.into_iter().map(|sum| sum / pairs_among(series.len()).max(1) as f64).collect();
        Ok(Self { features: n, rows, moments, mean_squares })
    }

    /// Adds the pairs that another pass over the same series kept, as under a newly learned metric.
    ///
    /// # Errors
    /// If it has other samples or features.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        if (self.rows.len(), self.features) != (other.rows.len(), other.features) {
            return Err(Error::Input("only passes over the same series and features can be merged".into()));
        }
        self.rows.iter_mut().zip(other.rows).for_each(|(row, more)| row.extend(more));
        Ok(())
    }
}

fn outer_sum(vectors: &[f64], n: usize) -> DMatrix<f64> {
    let vectors = DMatrixView::from_slice(vectors, n, vectors.len() / n);
    vectors * vectors.transpose()
}

impl PairSource for SparsePairs {
    fn samples(&self) -> usize {
        self.rows.len()
    }

    fn features(&self) -> usize {
        self.features
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        self.rows.get(sample).into_iter().flat_map(BTreeMap::keys).copied().collect()
    }

    /// A pair that was not kept gives NaN.
    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        match [(i, j), (j, i)].iter().find_map(|(sample, partner)| self.rows.get(*sample)?.get(partner)) {
            Some(vector) if vector.len() == out.len() => out.copy_from_slice(vector),
            _ => out.fill(f64::NAN),
        }
    }

    fn is_complete(&self) -> bool {
        self.rows.iter().all(|row| row.len() + 1 == self.rows.len())
    }

    /// Past the limit of features for a full-rank metric, or without `all_moments`, only the diagonal is filled.
    fn second_moments(&self) -> DMatrix<f64> {
        let diagonal =
            || DMatrix::from_diagonal(&self.mean_squares.clone().into()) * pairs_among(self.rows.len()) as f64;
        self.moments.clone().unwrap_or_else(diagonal)
    }

    fn mean_squares(&self) -> Vec<f64> {
        self.mean_squares.clone()
    }
}

/// The nearest partners offered so far, nearest first. Ties go to the lower index.
#[derive(Clone)]
struct Shortlist {
    room: usize,
    kept: Vec<(f64, usize, Box<[f64]>)>,
    /// The distance past which nothing is kept. Nearly every offer ends here, without touching `kept`.
    bar: f64,
}

impl Shortlist {
    fn new(room: usize) -> Self {
        Self { room, kept: Vec::new(), bar: if room == 0 { f64::NEG_INFINITY } else { f64::INFINITY } }
    }

    fn offer(&mut self, distance: f64, partner: usize, vector: &[f64]) {
        if distance > self.bar {
            return;
        }
        let place = self.kept.partition_point(|kept| (kept.0, kept.1) < (distance, partner));
        self.kept.insert(place, (distance, partner, vector.into()));
        self.kept.truncate(self.room);
        if let Some(last) = self.kept.last().filter(|_| self.kept.len() == self.room) {
            self.bar = last.0;
        }
    }
}
