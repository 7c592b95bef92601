//! DTW as a textbook writes it.

use super::signal;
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

/// One channel's costs, summed along a path.
fn along(dtw: &Dtw, path: &[(usize, usize)], a: &[f64], b: &[f64]) -> f64 {
    path.iter().map(|&(i, j)| cost(dtw, a[i], b[j])).sum()
}

fn distance(dtw: &Dtw, sum: f64) -> f64 {
    if dtw.cost() == Cost::Euclidean { sum.sqrt() } else { sum }
}

/// The pair's outputs.
pub(crate) fn pair(dtw: &Dtw, coupling: Coupling, a: Signal<'_>, b: Signal<'_>) -> Vec<f64> {
    let channels = (0..a.channels()).map(|c| (a.channel(c), b.channel(c)));
    let mut sums: Vec<f64> = if coupling == Coupling::PerChannel {
        channels.map(|(a, b)| along(dtw, &path(dtw, signal(a, 1), signal(b, 1)), a, b)).collect()
    } else {
        let path = path(dtw, a, b);
        channels.map(|(a, b)| along(dtw, &path, a, b)).collect()
    };
    if coupling == Coupling::Dependent {
        sums = vec![sums.iter().sum()];
    }
    sums.into_iter().map(|sum| distance(dtw, sum)).collect()
}

/// The costs of the channels after the first `guides`, along the path of those.
pub(crate) fn guided(dtw: &Dtw, guides: usize, a: Signal<'_>, b: Signal<'_>) -> Vec<f64> {
    let [x, y] = [a, b].map(|series| signal(&series.values()[..guides * series.frames()], guides));
    let path = path(dtw, x, y);
    (guides..a.channels()).map(|c| distance(dtw, along(dtw, &path, a.channel(c), b.channel(c)))).collect()
}
