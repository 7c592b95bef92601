//! One time axis for movements of uneven speed. It sees no label, so it cannot favour a class.
//!
//! Each round averages the series as they are warped so far, and aligns each with that mean. DTW alone would warp a
//! difference away, and so shift it into the other channels. Three things prevent that. Paths are smoothed. A channel
//! in which series differ has little say. And the last rounds use each subject's own mean, beside which such a channel
//! stands out.

use std::array::from_fn;

use dtw_lmnn_core::{Monitor, Series, Step};
use dtw_lmnn_dtw::{Band, Cost, Dtw, Precision, Signal};
use rayon::prelude::*;

use crate::Error;

/// The points of a curve: one for each per cent of the movement, from 0 to 100.
pub const POINTS: usize = 101;
const LAST: f64 = (POINTS - 1) as f64;

/// The rounds with the mean of all series, and those with each subject's.
const ROUNDS: (usize, usize) = (2, 3);
/// How far a moment may move, as a share of the movement.
const BAND: f64 = 0.25;
/// The deviation of the bell that smooths a path, in points.
const SMOOTHING: f64 = 4.0;
/// The most channels that choose the paths.
const MOST_CHANNELS: usize = 128;
/// No channel is trusted to repeat more closely than this share of its variance.
const LEAST_VARIANCE: f64 = 0.002;

/// A value at each point of the axis.
pub(crate) type Curve = [f64; POINTS];

/// Each series' warp: for each point of the axis, the share of the series that has passed by then.
/// `subjects` lists the series of each subject.
pub(crate) fn warps(series: &[Series], subjects: &[Vec<usize>], monitor: &dyn Monitor) -> Result<Vec<Curve>, Error> {
    let even: Curve = from_fn(|point| point as f64 / LAST);
    let count = series[0].channels().len();
    let channels = (0..count).into_par_iter().step_by(count.div_ceil(MOST_CHANNELS));
    let shapes: Vec<Vec<Curve>> = channels.filter_map(|channel| shapes(series, channel, &even)).collect();
    let (mut warps, everyone) = (vec![even; series.len()], [(0..series.len()).collect()]);
    let dtw =
        Dtw::default().with_cost(Cost::Absolute).with_precision(Precision::F32).with_band(Band::Fraction(BAND))?;
    let rounds = if shapes.is_empty() { 0 } else { ROUNDS.0 + ROUNDS.1 };
    for round in 0..rounds {
        let sets = if round < ROUNDS.0 { &everyone } else { subjects };
        let (means, variances): (Vec<_>, Vec<_>) =
            shapes.par_iter().map(|shapes| summary(shapes, &warps, sets)).unzip();
        // Before the first round, a large variance only shows that timing differs.
        let weights: Vec<f64> =
            variances.iter().map(|variance| if round == 0 { 1.0 } else { 1.0 / variance }).collect();
        let weighted = |channels: &[Vec<Curve>], at: usize| -> Vec<f64> {
            channels.iter().zip(&weights).flat_map(|(curves, weight)| curves[at].map(|value| value * weight)).collect()
        };
        for (at, set) in sets.iter().enumerate() {
            let own: Vec<Vec<f64>> = set.iter().map(|&at| weighted(&shapes, at)).collect();
            let own = own.iter().map(|values| Signal::new(values, shapes.len())).collect::<Result<Vec<_>, _>>()?;
            let progress = |_, _| monitor.progress(Step::Aligning, round as u64, rounds as u64);
            let paths = dtw.paths(Signal::new(&weighted(&means, at), shapes.len())?, &own, &progress)?;
            set.iter().zip(paths).for_each(|(&at, path)| warps[at] = smoothed(&path));
        }
        warps = centred(&warps);
    }
    Ok(warps)
}

/// Of one channel as it is warped: each set's mean, and the variance within sets at the point where it is largest.
fn summary(shapes: &[Curve], warps: &[Curve], sets: &[Vec<usize>]) -> (Vec<Curve>, f64) {
    let warped = |set: &Vec<usize>| set.iter().map(|&at| read(&shapes[at], &warps[at])).collect::<Vec<_>>();
    let (means, variances): (Vec<Curve>, Vec<Curve>) = sets.iter().map(|set| mean_and_variance(&warped(set))).unzip();
    (means, mean_and_variance(&variances).0.into_iter().fold(LEAST_VARIANCE, f64::max))
}

/// One channel of each series, less its own mean, and scaled so that all together have a deviation of 1.
/// `None` if the channel never moves.
fn shapes(series: &[Series], channel: usize, even: &Curve) -> Option<Vec<Curve>> {
    let shape = |series: &Series| {
        let curve = read(series.channel_values(channel)?, even);
        let mean = curve.iter().map(|value| value - curve[0]).sum::<f64>() / POINTS as f64;
        Some(curve.map(|value| value - curve[0] - mean))
    };
    let shapes: Vec<Curve> = series.iter().map(shape).collect::<Option<_>>()?;
    let squares = shapes.as_flattened().iter().map(|value| value * value);
    let deviation = (squares.sum::<f64>() / (shapes.len() * POINTS) as f64).sqrt();
    deviation.is_normal().then(|| shapes.iter().map(|shape| shape.map(|value| value / deviation)).collect())
}

/// A channel's values at the points of the axis. Where it has several frames for each point, they are averaged.
pub(crate) fn read(values: &[f64], warp: &Curve) -> Curve {
    let (last, taps) = ((values.len() - 1) as f64, (values.len() / POINTS).max(1));
    let between = |place: f64| {
        let place = place.clamp(0.0, last);
        let before = values[place as usize];
        before + place.fract() * (values.get(place as usize + 1).unwrap_or(&before) - before)
    };
    let offset = |tap: usize| tap as f64 - (taps - 1) as f64 / 2.0;
    warp.map(|share| (0..taps).map(|tap| between(share * last + offset(tap))).sum::<f64>() / taps as f64)
}

/// At each point, the mean and the sample variance.
pub(crate) fn mean_and_variance(curves: &[Curve]) -> (Curve, Curve) {
    let count = curves.len() as f64;
    let means: Curve = from_fn(|point| curves.iter().map(|curve| curve[point]).sum::<f64>() / count);
    let squares = |point: usize| curves.iter().map(|curve| (curve[point] - means[point]).powi(2)).sum::<f64>();
    (means, from_fn(|point| squares(point) / (count - 1.0).max(1.0)))
}

/// A path from the axis to a series of as many frames, as a warp whose speed changes gently.
fn smoothed(path: &[(usize, usize)]) -> Curve {
    let mut shifts = [0.0; POINTS];
    for matched in path.chunk_by(|a, b| a.0 == b.0) {
        let (first, last) = (matched[0], matched[matched.len() - 1]);
        shifts[first.0] = (first.1 + last.1) as f64 / 2.0 - first.0 as f64;
    }
    // Mirrored through each end, the shifts cancel there, so both ends stay in place.
    let end = POINTS as isize - 1;
    let shift = |at: isize| match at {
        ..0 => -shifts[-at as usize],
        _ if at > end => -shifts[(2 * end - at) as usize],
        _ if at == 0 || at == end => 0.0,
        _ => shifts[at as usize],
    };
    let reach = (3.0 * SMOOTHING) as isize;
    let bell: Vec<f64> = (-reach..=reach).map(|step| (-0.5 * (step as f64 / SMOOTHING).powi(2)).exp()).collect();
    let total: f64 = bell.iter().sum();
    from_fn(|point| {
        let near = (point as isize - reach..).zip(&bell).map(|(at, weight)| weight * shift(at));
        (point as f64 + near.sum::<f64>() / total) / LAST
    })
}

/// The same warps on the axis where their mean is even. Then 60% is a moment that comes, on average, after 60% of a series.
fn centred(warps: &[Curve]) -> Vec<Curve> {
    let (mean, _) = mean_and_variance(warps);
    let inverse: Curve = from_fn(|point| {
        let share = point as f64 / LAST;
        let after = mean.partition_point(|&passed| passed < share).clamp(1, POINTS - 1);
        let (low, high) = (mean[after - 1], mean[after]);
        ((after - 1) as f64 + (share - low) / (high - low).max(f64::EPSILON)) / LAST
    });
    warps.iter().map(|warp| read(warp, &inverse)).collect()
}
