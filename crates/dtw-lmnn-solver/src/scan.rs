//! A pass over all triplets that holds none of them.

use std::ops::Range;

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Metric, PairSource};
use nalgebra::DMatrix;

use crate::{Error, Problem, Tracker};

pub(crate) type Pair = (usize, usize);

/// Blocks that run side by side, between two chances to cancel.
const WAVE: usize = 8;
/// A squared length in the null space of the targets' scatter that is more than rounding, at unit scale.
const OUTSIDE: f64 = 1e-12;

/// A sample, a partner of another class that is near it, and their distance.
#[derive(Clone, Copy)]
pub(crate) struct Impostor {
    pub(crate) pair: Pair,
    pub(crate) distance: f64,
}

/// Measures pairs in the directions where all targets coincide. A metric can push an impostor away along those for
/// free, so a pair that has any length there is left out of the scan.
#[derive(Clone, Copy)]
pub(crate) struct NullSpace<'a> {
    pub(crate) pairs: &'a dyn PairSource,
    pub(crate) null: &'a Metric,
}

impl NullSpace<'_> {
    /// Each impostor's squared length in the null space, if it has one.
    pub(crate) fn lengths(&self, impostors: &[Impostor]) -> impl Iterator<Item = Option<f64>> + use<> {
        let pairs: Vec<Pair> = impostors.iter().map(|impostor| impostor.pair).collect();
        self.pairs.distances(self.null, &pairs).into_iter().map(|length| (length > OUTSIDE).then_some(length))
    }
}

pub(crate) struct Scanner<'a> {
    pub(crate) problem: Problem<'a>,
    /// The target pairs, in order of the samples.
    pub(crate) targets: Vec<Pair>,
    /// Where each sample's targets start in that list, and then its length.
    starts: Vec<usize>,
    null_space: Option<NullSpace<'a>>,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(problem: Problem<'a>) -> Self {
        let targets = problem.targets().pairs();
        let starts = (0..=problem.pairs().samples()).map(|i| targets.partition_point(|pair| pair.0 < i)).collect();
        Self { problem, targets, starts, null_space: None }
    }

    pub(crate) fn with_null_space(self, null_space: Option<NullSpace<'a>>) -> Self {
        Self { null_space, ..self }
    }

    /// The positions in `targets` of one sample's targets.
    pub(crate) fn targets_of(&self, sample: usize) -> Range<usize> {
        self.starts[sample]..self.starts[sample + 1]
    }

    /// The objective without its shrinkage term.
    pub(crate) fn loss(&self, metric: &Metric, tracker: &Tracker<'_>) -> Result<f64, Error> {
        let scan = self.scan(metric, 1.0, tracker)?;
        let hinge = |near: &[Impostor]| near.iter().flat_map(|near| scan.margins(near)).map(|(_, z)| z.max(0.0)).sum();
        let mut sum = 0.0;
        for wave in scan.waves() {
            sum += scan.visit(wave, tracker, hinge)?.iter().sum::<f64>();
        }
        Ok(scan.pull() + self.problem.c() * sum)
    }

    /// Prepares a pass over the impostors that lie within `reach` times the margin of some target.
    pub(crate) fn scan<'s>(&'s self, metric: &'s Metric, reach: f64, tracker: &Tracker<'_>) -> Result<Scan<'s>, Error> {
        let pairs = self.problem.pairs();
        let target_distances = distances(pairs, metric, &self.targets, tracker)?;
        let radius =
            |i| target_distances[self.targets_of(i)].iter().fold(0.0, |radius, d| (reach * (1.0 + d)).max(radius));
        let radii = (0..pairs.samples()).map(radius).collect();
        let projected = pairs.points().map(|points| Projected::new(metric.project(points.as_slice())));
        if projected.iter().flat_map(|projected| &projected.norms).chain(&target_distances).any(|d| !d.is_finite()) {
            return Err(Error::NotFinite);
        }
        let blocks = self.blocks(metric);
        Ok(Scan { scanner: self, metric, target_distances, radii, projected, blocks })
    }

    /// Splits the samples into runs of about equal work. The split depends only on the sizes.
    fn blocks(&self, metric: &Metric) -> Vec<Range<usize>> {
        let pairs = self.problem.pairs();
        let (cost, least_rows) = match (pairs.points(), metric.as_diagonal()) {
            (Some(_), _) => (metric.rank(), 8),
            (None, Some(_)) => (4 * metric.features(), 1),
            (None, None) => (metric.rank() * metric.features(), 1),
        };
        let most_pairs = ((1 << 25) / cost.max(1)).clamp(256, 1 << 18);
        let (mut blocks, mut start, mut count) = (Vec::new(), 0, 0);
        for i in 0..pairs.samples() {
            count += if pairs.is_complete() { i } else { pairs.partners(i).len() };
            if (count >= most_pairs && i + 1 - start >= least_rows) || i + 1 == pairs.samples() {
                blocks.push(start..i + 1);
                (start, count) = (i + 1, 0);
            }
        }
        blocks
    }
}

/// How many pairs of `cost` multiplications each fit between two chances to cancel.
pub(crate) fn slice_len(cost: usize) -> usize {
    ((1 << 31) / cost.max(1)).max(256)
}

/// [`PairSource::distances`] that can be cancelled.
pub(crate) fn distances(
    source: &dyn PairSource,
    metric: &Metric,
    pairs: &[Pair],
    tracker: &Tracker<'_>,
) -> Result<Vec<f64>, Error> {
    let cost = metric.features() * metric.as_diagonal().map_or(metric.rank(), |_| 8);
    let mut distances = Vec::with_capacity(pairs.len());
    for (at, slice) in pairs.chunks(slice_len(cost)).enumerate() {
        if at > 0 {
            tracker.poll()?;
        }
        distances.extend(source.distances(metric, slice));
    }
    Ok(distances)
}

/// Vector data after the metric, with each point's squared length.
struct Projected {
    points: DMatrix<f64>,
    norms: Vec<f64>,
}

impl Projected {
    fn new(points: DMatrix<f64>) -> Self {
        Self { norms: points.column_iter().map(|point| point.norm_squared()).collect(), points }
    }

    /// Calls `found` with the distance from each of `rows` to each earlier point, from one matrix product.
    fn distances(&self, rows: Range<usize>, mut found: impl FnMut(Pair, f64)) {
        let block = self.points.columns_range(rows.clone()).transpose();
        let products = block * self.points.columns_range(..rows.end);
        for (l, products) in products.as_slice().chunks_exact(rows.len()).enumerate() {
            for (i, product) in rows.clone().zip(products).skip((l + 1).saturating_sub(rows.start)) {
                let size = self.norms[i] + self.norms[l];
                let mut distance = size - 2.0 * product;
                // Close points far from the origin lose their digits to cancellation.
                if distance < 1e-5 * size {
                    distance =
                        self.points.column(i).zip_fold(&self.points.column(l), 0.0, |d, a, b| d + (a - b) * (a - b));
                }
                found((i, l), distance);
            }
        }
    }
}

/// One pass under one metric.
pub(crate) struct Scan<'a> {
    scanner: &'a Scanner<'a>,
    metric: &'a Metric,
    pub(crate) target_distances: Vec<f64>,
    /// For each sample, the distance past which an impostor is of no interest.
    radii: Vec<f64>,
    projected: Option<Projected>,
    blocks: Vec<Range<usize>>,
}

impl Scan<'_> {
    /// The sum of the targets' distances.
    pub(crate) fn pull(&self) -> f64 {
        self.target_distances.iter().sum()
    }

    /// Each target of an impostor's sample, and that triplet's violation `z = 1 + d(i, j) − d(i, l)`.
    pub(crate) fn margins(&self, impostor: &Impostor) -> impl Iterator<Item = (usize, f64)> {
        let distance = impostor.distance;
        self.scanner
            .targets_of(impostor.pair.0)
            .map(move |target| (target, 1.0 + self.target_distances[target] - distance))
    }

    pub(crate) fn waves(&self) -> impl Iterator<Item = &[Range<usize>]> {
        self.blocks.chunks(WAVE)
    }

    /// Maps the impostors of each block of a wave, in parallel. The results are in order.
    pub(crate) fn visit<T: Send>(
        &self,
        wave: &[Range<usize>],
        tracker: &Tracker<'_>,
        map: impl Fn(&[Impostor]) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        tracker.poll()?;
        let block = |rows: &Range<usize>| self.impostors(rows.clone()).map(|impostors| map(&impostors));
        match wave {
            [only] => Ok(vec![block(only)?]),
            _ => wave.par_iter().map(block).collect(),
        }
    }

    fn impostors(&self, rows: Range<usize>) -> Result<Vec<Impostor>, Error> {
        let (source, class) = (self.scanner.problem.pairs(), self.scanner.problem.labels().ids());
        // In a complete source one distance serves both ends of a pair.
        let both_ends = source.is_complete() || self.projected.is_some();
        let mut impostors = Vec::new();
        let mut offer = |(i, l): Pair, distance: f64| {
            if distance < self.radii[i] && class[i] != class[l] {
                impostors.push(Impostor { pair: (i, l), distance });
            }
            if distance < self.radii[l] && class[i] != class[l] && both_ends {
                impostors.push(Impostor { pair: (l, i), distance });
            }
        };
        if let Some(projected) = &self.projected {
            projected.distances(rows, offer);
        } else {
            let others = |i| if both_ends { (0..i).collect() } else { source.partners(i) };
            let row = |i: usize| others(i).into_iter().filter(move |&l| class[l] != class[i]).map(move |l| (i, l));
            let pairs: Vec<Pair> = rows.flat_map(row).collect();
            for (&pair, distance) in pairs.iter().zip(source.distances(self.metric, &pairs)) {
                if !distance.is_finite() {
                    return Err(Error::NotFinite);
                }
                offer(pair, distance);
            }
        }
        if let Some(null_space) = &self.scanner.null_space {
            let mut lengths = null_space.lengths(&impostors);
            impostors.retain(|_| lengths.next().flatten().is_none());
        }
        Ok(impostors)
    }
}
