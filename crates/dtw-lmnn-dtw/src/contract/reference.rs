//! DTW as a textbook writes it.

use crate::{Cost, Coupling, Dtw, Signal};

fn cost(dtw: &Dtw, x: f64, y: f64) -> f64 {
    if dtw.cost() == Cost::Absolute { (x - y).abs() } else { (x - y) * (x - y) }
}

fn frame_by_frame<'a>(signal: Signal<'a>) -> impl Iterator<Item = f64> + 'a {
    (0..signal.frames()).flat_map(move |t| (0..signal.channels()).map(move |channel| signal.channel(channel)[t]))
}

/// The dependent path, from a full matrix in `f64`.
pub(crate) fn path(dtw: &Dtw, a: Signal<'_>, b: Signal<'_>) -> Vec<(usize, usize)> {
    if a.frames() > b.frames() || a.frames() == b.frames() && frame_by_frame(a).gt(frame_by_frame(b)) {
        return path(dtw, b, a).into_iter().map(|(j, i)| (i, j)).collect();
    }
    let (p, q) = (a.frames(), b.frames());
    let radius = dtw.band().radius(p, q);
    let mut sums = vec![vec![f64::INFINITY; q + 1]; p + 1];
    sums[0][0] = 0.0;
    for i in 0..p {
        for j in i.saturating_sub(radius + p.saturating_sub(q))..q.min(i + radius + q.saturating_sub(p) + 1) {
            let cell: f64 = (0..a.channels()).map(|c| cost(dtw, a.channel(c)[i], b.channel(c)[j])).sum();
            sums[i + 1][j + 1] = cell + sums[i][j].min(sums[i][j + 1]).min(sums[i + 1][j]);
        }
    }
    let (mut path, mut at) = (Vec::new(), (p, q));
    while let (i @ 1.., j @ 1..) = at {
        path.push((i - 1, j - 1));
        let steps = [(i - 1, j - 1), (i - 1, j), (i, j - 1)].into_iter();
        at = steps.min_by(|a, b| sums[a.0][a.1].total_cmp(&sums[b.0][b.1])).unwrap_or_default();
    }
    path.reverse();
    path
}

/// The pair's outputs.
pub(crate) fn pair(dtw: &Dtw, coupling: Coupling, a: Signal<'_>, b: Signal<'_>) -> Vec<f64> {
    let along =
        |path: &[(usize, usize)], c| path.iter().map(|&(i, j)| cost(dtw, a.channel(c)[i], b.channel(c)[j])).sum();
    let mut sums: Vec<f64> = if coupling == Coupling::PerChannel {
        (0..a.channels())
            .map(|c| along(&path(dtw, super::signal(a.channel(c), 1), super::signal(b.channel(c), 1)), c))
            .collect()
    } else {
        let path = path(dtw, a, b);
        (0..a.channels()).map(|c| along(&path, c)).collect()
    };
    if coupling == Coupling::Dependent {
        sums = vec![sums.iter().sum()];
    }
    sums.into_iter().map(|sum| if dtw.cost() == Cost::Euclidean { sum.sqrt() } else { sum }).collect()
}
