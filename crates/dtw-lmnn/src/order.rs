//! Small helpers for ranking, sampling and indexing.

pub(crate) use dtw_lmnn_dtw::pairs_among;

/// The indexes of `values`, highest first. Ties go to the lower index.
pub(crate) fn ranking(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// `values` scaled so that the largest is 1; zeros stay zeros.
pub(crate) fn normalised(values: Vec<f64>) -> Vec<f64> {
    let largest = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    values.into_iter().map(|value| value / largest).collect()
}

/// At most `count` of the indexes below `len`, evenly spaced.
pub(crate) fn evenly(len: usize, count: usize) -> Vec<usize> {
    let count = count.min(len) as u64;
    (0..count).map(|at| (at * len as u64 / count) as usize).collect()
}

/// The items at these indexes.
pub(crate) fn pick<T: Clone>(items: &[T], indexes: &[usize]) -> Vec<T> {
    indexes.iter().map(|&at| items[at].clone()).collect()
}

/// The sizes from 1 to `most` at which a curve is measured: each up to 6, then half as many again, and `most` itself.
pub(crate) fn curve_sizes(most: usize) -> Vec<usize> {
    let next = |&size: &usize| Some(if size < 6 { size + 1 } else { size * 3 / 2 });
    std::iter::successors(Some(1), next).take_while(|&size| size < most).chain([most.max(1)]).collect()
}
