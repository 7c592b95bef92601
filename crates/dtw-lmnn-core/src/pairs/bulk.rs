//! The default bulk operations of a pair source, as blocked matrix products.

use nalgebra::{DMatrix, DMatrixView};

use crate::parallel::*;

use super::PairSource;
use crate::{Metric, stats::sum_of};

type Pair = (usize, usize);

/// Multiplications that are worth handing to another thread.
const TASK: usize = 1 << 22;
/// The most partial sums. It is fixed, so that rounding does not depend on the number of threads.
const LANES: usize = 8;
/// The width of the bands into which a triangle is cut, to multiply it as rectangles.
const PANEL: usize = 48;

/// Pairs per block: enough for a matrix product to run at full speed, few enough to stay in cache.
fn block_len(features: usize) -> usize {
    ((1 << 20) / features.max(1)).clamp(16, 256)
}

/// The length of the runs into which `count` items of `cost` multiplications each are split.
fn lane_len(count: usize, cost: usize) -> usize {
    count.div_ceil((count.saturating_mul(cost) / TASK).clamp(1, LANES)).max(1)
}

/// Adds up `part` over runs of `items`, in order.
fn sum_lanes<T: Sync>(items: &[T], cost: usize, part: impl Fn(&[T]) -> DMatrix<f64> + Sync) -> DMatrix<f64> {
    let len = lane_len(items.len(), cost);
    if len >= items.len() {
        return part(items);
    }
    let parts: Vec<_> = items.par_chunks(len).map(&part).collect();
    parts.into_iter().reduce(|sum, part| sum + part).unwrap_or_default()
}

/// The places of the pairs whose weight is not zero. The others are never read.
fn weighted(pairs: &[Pair], weights: &[f64]) -> Vec<usize> {
    (0..pairs.len().min(weights.len())).filter(|&at| weights[at] != 0.0).collect()
}

/// Adds up a `rows` × `columns` matrix over blocks of features.
fn sum_blocks<S: PairSource + ?Sized>(
    source: &S,
    (pairs, weights): (&[Pair], &[f64]),
    (rows, columns): (usize, usize),
    add: impl Fn(&mut DMatrix<f64>, &[f64], &[f64]) + Sync,
) -> DMatrix<f64> {
    let n = source.features();
    sum_lanes(&weighted(pairs, weights), rows * columns, |lane| {
        let (mut sum, mut values) = (DMatrix::zeros(rows, columns), Vec::new());
        for block in lane.chunks(block_len(n)) {
            let (pairs, weights): (Vec<Pair>, Vec<f64>) = block.iter().map(|&at| (pairs[at], weights[at])).unzip();
            values.resize(block.len() * n, 0.0);
            source.gather(&pairs, &mut values);
            add(&mut sum, &values, &weights);
        }
        sum
    })
}

/// The transpose of `columns`, with each row then multiplied by its weight.
fn weighted_rows(columns: &[f64], weights: &[f64]) -> DMatrix<f64> {
    let len = columns.len() / weights.len();
    let mut rows = Vec::with_capacity(columns.len());
    for at in 0..len {
        rows.extend(columns.chunks_exact(len).zip(weights).map(|(column, weight)| column[at] * weight));
    }
    DMatrix::from_vec(weights.len(), len, rows)
}

/// A pair's features: where the source stores them, or else written to `buffer`.
pub(super) fn read<'a, S: PairSource + ?Sized>(source: &'a S, (i, j): Pair, buffer: &'a mut Vec<f64>) -> &'a [f64] {
    source.stored(i, j).unwrap_or_else(|| {
        buffer.resize(source.features(), 0.0);
        source.pair(i, j, buffer);
        buffer
    })
}

/// Calls `visit` with each pair's features in turn, and copies none that the source stores.
fn for_each_pair<S: PairSource + ?Sized>(source: &S, pairs: &[Pair], mut visit: impl FnMut(&[f64])) {
    let (n, mut values) = (source.features(), Vec::new());
    if pairs.first().is_some_and(|&(i, j)| source.stored(i, j).is_some()) {
        return pairs.iter().for_each(|&pair| visit(read(source, pair, &mut values)));
    }
    for block in pairs.chunks(block_len(n)) {
        values.resize(block.len() * n, 0.0);
        source.gather(block, &mut values);
        values.chunks_exact(n.max(1)).for_each(&mut visit);
    }
}

/// One value for each pair, of `cost` multiplications each, from runs of them side by side.
pub(super) fn in_lanes(pairs: &[Pair], cost: usize, lane: &(dyn Fn(&[Pair]) -> Vec<f64> + Sync)) -> Vec<f64> {
    match lane_len(pairs.len(), cost) {
        len if len >= pairs.len() => lane(pairs),
        len => pairs.par_chunks(len).map(lane).collect::<Vec<_>>().concat(),
    }
}

/// The points, if working on all of them is cheaper than working on the pairs.
fn cheaper_points<'a, S: PairSource + ?Sized>(source: &'a S, pairs: &[Pair]) -> Option<&'a DMatrix<f64>> {
    source.points().filter(|points| pairs.len() > points.ncols())
}

/// L cut into bands of rows, each without its leading zero columns. That halves the work for a triangular L.
fn panels(l: DMatrix<f64>) -> Vec<DMatrix<f64>> {
    let is_triangular =
        |l: &DMatrix<f64>| (0..l.nrows()).all(|at| l.view_range(at + 1.., at).iter().all(|&x| x == 0.0));
    if l.nrows() <= PANEL || l.nrows() > l.ncols() || !is_triangular(&l) {
        return vec![l];
    }
    (0..l.nrows())
        .step_by(PANEL)
        .map(|start| l.view_range(start..l.nrows().min(start + PANEL), start..).into())
        .collect()
}

pub(super) fn distances<S: PairSource + ?Sized>(source: &S, metric: &Metric, pairs: &[Pair]) -> Vec<f64> {
    let (n, rank) = (source.features(), metric.rank());
    if let Some(l) = metric.as_diagonal() {
        return in_lanes(pairs, 4 * n, &|lane| {
            let mut distances = Vec::with_capacity(lane.len());
            for_each_pair(source, lane, |d| distances.push(sum_of([d, l.as_slice()], |[d, l]| (d * l).powi(2))));
            distances
        });
    }
    if let Some(points) = cheaper_points(source, pairs) {
        let projected = metric.project(points.as_slice());
        let point = |at: usize| &projected.as_slice()[at * rank..][..rank];
        let distance = |&(i, j): &Pair| sum_of([point(i), point(j)], |[a, b]| (a - b) * (a - b));
        return in_lanes(pairs, 4 * rank, &|lane| lane.iter().map(distance).collect());
    }
    let panels = panels(metric.l());
    in_lanes(pairs, n * rank, &|lane| {
        let (mut distances, mut values) = (Vec::with_capacity(lane.len()), Vec::new());
        for block in lane.chunks(block_len(n)) {
            values.resize(block.len() * n, 0.0);
            source.gather(block, &mut values);
            let (done, vectors) = (distances.len(), DMatrixView::from_slice(&values, n, block.len()));
            distances.resize(done + block.len(), 0.0);
            for panel in &panels {
                let projected = panel * vectors.rows_range(n - panel.ncols()..);
                let parts = projected.as_slice().chunks_exact(panel.nrows()).map(|y| sum_of([y], |[y]| y * y));
                distances[done..].iter_mut().zip(parts).for_each(|(distance, part)| *distance += part);
            }
        }
        distances
    })
}

/// `Σ w (y_i − y_j)(x_i − x_j)ᵀ`: each pair pulls on its two ends, and one product does the rest.
fn point_scatter(x: &DMatrix<f64>, y: &DMatrix<f64>, pairs: &[Pair], weights: &[f64]) -> DMatrix<f64> {
    let rank = y.nrows();
    let mut pulls = DMatrix::zeros(rank, y.ncols());
    let span = |at: usize| at * rank..(at + 1) * rank;
    for (&(i, j), &weight) in pairs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        // The two ends overlap only when i = j, and that pair is zero.
        let Ok([on_i, on_j]) = pulls.as_mut_slice().get_disjoint_mut([span(i), span(j)]) else { continue };
        let ends = y.as_slice()[span(i)].iter().zip(&y.as_slice()[span(j)]);
        for ((on_i, on_j), (a, b)) in on_i.iter_mut().zip(on_j).zip(ends) {
            let pull = weight * (a - b);
            *on_i += pull;
            *on_j -= pull;
        }
    }
    (x * pulls.transpose()).transpose()
}

pub(super) fn scatter<S: PairSource + ?Sized>(source: &S, pairs: &[Pair], weights: &[f64]) -> DMatrix<f64> {
    let n = source.features();
    let mut sum = match cheaper_points(source, pairs) {
        Some(points) => point_scatter(points, points, pairs, weights),
        None => sum_blocks(source, (pairs, weights), (n, n), |sum, values, weights| {
            let (block, rows) = (DMatrixView::from_slice(values, n, weights.len()), weighted_rows(values, weights));
            // Only the panels that touch the lower triangle are multiplied.
            for start in (0..n).step_by(PANEL) {
                let width = PANEL.min(n - start);
                let mut panel = sum.view_range_mut(start.., start..start + width);
                panel.gemm(1.0, &block.rows_range(start..), &rows.columns(start, width), 1.0);
            }
        }),
    };
    sum.fill_upper_triangle_with_lower_triangle();
    sum
}

pub(super) fn projected_scatter<S: PairSource + ?Sized>(
    source: &S,
    metric: &Metric,
    pairs: &[Pair],
    weights: &[f64],
) -> DMatrix<f64> {
    if let Some(points) = cheaper_points(source, pairs) {
        return point_scatter(points, &metric.project(points.as_slice()), pairs, weights);
    }
    let n = source.features();
    let transposed = sum_blocks(source, (pairs, weights), (n, metric.rank()), |sum, values, weights| {
        let rows = weighted_rows(metric.project(values).as_slice(), weights);
        sum.gemm(1.0, &DMatrixView::from_slice(values, n, weights.len()), &rows, 1.0);
    });
    transposed.transpose()
}

pub(super) fn diagonal_scatter<S: PairSource + ?Sized>(source: &S, pairs: &[Pair], weights: &[f64]) -> Vec<f64> {
    let n = source.features();
    let sum = sum_lanes(&weighted(pairs, weights), n, |lane| {
        let (mut sum, mut weights) = (vec![0.0; n], lane.iter().map(|&at| weights[at]));
        for_each_pair(source, &lane.iter().map(|&at| pairs[at]).collect::<Vec<_>>(), |vector| {
            let weight = weights.next().unwrap_or(0.0);
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value * value);
        });
        DMatrix::from_vec(n, 1, sum)
    });
    sum.data.into()
}

/// Adds up `part` over batches that hold each unordered pair once, and counts the pairs.
fn sum_all_pairs<S: PairSource + ?Sized>(
    source: &S,
    part: impl Fn(&[Pair], &[f64]) -> DMatrix<f64>,
) -> (DMatrix<f64>, f64) {
    const BATCH: usize = 1 << 17;
    let samples = source.samples();
    let lists = (!source.is_complete()).then(|| (0..samples).map(|i| source.partners(i)).collect::<Vec<_>>());
    let (mut sum, mut count, mut batch) = (part(&[], &[]), 0.0, Vec::new());
    for i in 0..samples {
        match &lists {
            None => batch.extend((0..i).map(|j| (i, j))),
            // A pair that both its ends list belongs to the later one.
            Some(lists) => batch
                .extend(lists[i].iter().filter(|&&j| j < i || lists[j].binary_search(&i).is_err()).map(|&j| (i, j))),
        }
        if batch.len() >= BATCH || i + 1 == samples {
            sum += part(&batch, &vec![1.0; batch.len()]);
            count += batch.len() as f64;
            batch.clear();
        }
    }
    (sum, count)
}

/// The points less their mean. Over all pairs, `Σ (x_i − x_j)(x_i − x_j)ᵀ` is N times their scatter.
fn about_mean(points: &DMatrix<f64>) -> DMatrix<f64> {
    let mean = points.column_mean();
    points.map_with_location(|feature, _, value| value - mean[feature])
}

pub(super) fn second_moments<S: PairSource + ?Sized>(source: &S) -> DMatrix<f64> {
    match source.points().map(about_mean) {
        Some(centred) => &centred * centred.transpose() * centred.ncols() as f64,
        None => sum_all_pairs(source, |pairs, weights| source.scatter(pairs, weights)).0,
    }
}

pub(super) fn mean_squares<S: PairSource + ?Sized>(source: &S) -> Vec<f64> {
    if let Some(centred) = source.points().map(about_mean) {
        let others = centred.ncols().saturating_sub(1).max(1) as f64;
        return (centred.map(|value| value * value).column_sum() * (2.0 / others)).data.into();
    }
    let column = |values: Vec<f64>| DMatrix::from_vec(values.len(), 1, values);
    let (sum, count) = sum_all_pairs(source, |pairs, weights| column(source.diagonal_scatter(pairs, weights)));
    (sum / count.max(1.0)).data.into()
}
