//! One pair at a time, with its channels in the lanes.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{Cost, Coupling, Dtw, Signal};

fn allowed(dtw: &Dtw, i: usize, p: usize, q: usize) -> Range<usize> {
    let radius = dtw.band().radius(p, q);
    i.saturating_sub(radius + p.saturating_sub(q))..q.min(i + radius + q.saturating_sub(p) + 1)
}

fn cost(dtw: &Dtw, a: Signal<'_>, b: Signal<'_>, channel: usize, (i, j): (usize, usize)) -> f64 {
    let difference = a.channel(channel)[i] - b.channel(channel)[j];
    if dtw.cost() == Cost::Absolute { difference.abs() } else { difference * difference }
}

pub(crate) fn pair(dtw: &Dtw, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) {
    if coupling == Coupling::PerChannel {
        return dispatch!(Level::new(), simd => per_channel(simd, dtw, a, b, out));
    }
    let (path, outputs) = (path(dtw, a, b), out.len());
    out.fill(0.0);
    for channel in 0..a.channels() {
        out[channel % outputs] += path.iter().map(|&cell| cost(dtw, a, b, channel, cell)).sum::<f64>();
    }
}

#[inline(always)]
fn per_channel<S: Simd>(simd: S, dtw: &Dtw, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) {
    let (p, q, far) = (a.frames(), b.frames(), S::f64s::splat(simd, f64::INFINITY));
    for (group, out) in out.chunks_mut(S::f64s::LEN).enumerate() {
        let frame = |signal: Signal<'_>, t: usize| {
            S::f64s::from_fn(simd, |lane| signal.channel(group * S::f64s::LEN + lane).get(t).copied().unwrap_or(0.0))
        };
        let (columns, mut line): (Vec<_>, _) = ((0..q).map(|j| frame(b, j)).collect(), vec![far; q + 1]);
        line[0] = S::f64s::splat(simd, 0.0);
        for i in 0..p {
            let (x, span, mut left) = (frame(a, i), allowed(dtw, i, p, q), far);
            let mut diagonal = std::mem::replace(&mut line[span.start], far);
            for (up, &y) in line[span.start + 1..].iter_mut().zip(&columns[span]) {
                let cost = if dtw.cost() == Cost::Absolute { (x - y).abs() } else { (x - y) * (x - y) };
                left = cost + diagonal.min(*up).min(left);
                diagonal = std::mem::replace(up, left);
            }
        }
        out.copy_from_slice(&line[q].as_slice()[..out.len()]);
    }
}

pub(crate) fn path(dtw: &Dtw, a: Signal<'_>, b: Signal<'_>) -> Vec<(usize, usize)> {
    if a.values() > b.values() {
        return path(dtw, b, a).into_iter().map(|(j, i)| (i, j)).collect();
    }
    let (p, q) = (a.frames(), b.frames());
    let mut sums = vec![vec![f64::INFINITY; q + 1]; p + 1];
    sums[0][0] = 0.0;
    for i in 0..p {
        for j in allowed(dtw, i, p, q) {
            let cell: f64 = (0..a.channels()).map(|channel| cost(dtw, a, b, channel, (i, j))).sum();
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
