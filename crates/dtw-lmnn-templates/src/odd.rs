//! Tells how odd each recording is.
//!
//! Several signs are measured beside a recording's nearest neighbours, so that a rare class is not odd. Each sign is then
//! held against its spread over all recordings, by quantiles, so that the odd ones do not hide each other.

use dtw_lmnn_core::{Series, stats};

use crate::{Survey, answer::least};

/// A recording is held against so many neighbours.
const NEIGHBOURS: usize = 3;

/// How odd one recording is.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Oddity {
    /// In robust standard deviations. A typical recording has about 1.
    pub oddness: f64,
    /// The channel that is most to blame.
    pub channel: String,
    /// What is oddest: the `shape` of all channels, that of the `channel`, its `level` or its `size`; the `unit` of all;
    /// the `length`; or that the `end` is not where the start was.
    pub kind: &'static str,
}

/// A recording's nearest landmarks, and the logarithms of its distance and of each channel's cost against them.
pub(crate) struct Neighbours {
    places: Vec<usize>,
    distance: f64,
    costs: Vec<f64>,
}

impl Neighbours {
    pub(crate) fn new(survey: &Survey, at: usize, landmarks: &[usize], costs: &[f64], distances: &[f64]) -> Self {
        let mut near = Vec::from_iter((0..landmarks.len()).filter(|&place| landmarks[place] != at));
        near.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        near.truncate(NEIGHBOURS);
        let (width, channels) = (survey.views.costs(), survey.views.channels());
        let typical =
            |of: &dyn Fn(usize) -> f64| (stats::median(near.iter().map(|&place| of(place))).unwrap_or(0.0) + 0.02).ln();
        let cost = |place: usize, channel: usize| -> f64 {
            (channel..width)
                .step_by(channels)
                .map(|at| costs[place * width + at] * survey.weights[at] * channels as f64)
                .sum()
        };
        Self {
            distance: typical(&|place| distances[place]),
            costs: (0..channels).map(|channel| typical(&|place| cost(place, channel))).collect(),
            places: near.iter().map(|&place| landmarks[place]).collect(),
        }
    }
}

/// Each value less the median, over a deviation of at least `least` that nine in ten of them give.
fn standardised(values: impl IntoIterator<Item = f64>, least: f64) -> Vec<f64> {
    let values = Vec::from_iter(values);
    let median = stats::median(values.iter().copied()).unwrap_or(0.0);
    let mut gaps = Vec::from_iter(values.iter().map(|value| (value - median).abs()));
    let deviation = *gaps.select_nth_unstable_by(9 * (values.len() - 1) / 10, f64::total_cmp).1 / 1.64;
    values.iter().map(|value| (value - median) / deviation.max(least)).collect()
}

/// For each recording: its largest score in any channel, among those of all recordings, and that channel.
fn worst(by_channel: impl Iterator<Item = Vec<f64>>) -> (Vec<f64>, Vec<usize>) {
    let all = Vec::from_iter(by_channel);
    let blamed = Vec::from_iter((0..all[0].len()).map(|at| least(all.iter().map(|own| -own[at]))));
    (standardised(blamed.iter().enumerate().map(|(at, &channel)| all[channel][at]), 1.0), blamed)
}

pub(crate) fn oddities(survey: &Survey, all: &[Neighbours], recorded: &[Series]) -> Vec<Oddity> {
    let movement = |at: usize| &survey.measured[at].movement;
    let beside = |sign: &dyn Fn(usize) -> f64, least: f64| {
        let own = Vec::from_iter((0..all.len()).map(sign));
        let gap = |(at, near): (usize, &Neighbours)| {
            stats::median(near.places.iter().map(|&other| own[at] - own[other])).unwrap_or(0.0)
        };
        standardised(all.iter().enumerate().map(gap), least)
    };
    let either_way = |scores: Vec<f64>| Vec::from_iter(scores.into_iter().map(f64::abs));
    let moments =
        |series: &Series, channel: usize| stats::mean_and_deviation(series.channel_values(channel).unwrap_or_default());
    let size = |channel: usize| {
        let sizes = Vec::from_iter(recorded.iter().map(|one| moments(one, channel).1));
        let floor = 1e-4 * stats::median(sizes.iter().copied()).unwrap_or(0.0) + f64::MIN_POSITIVE;
        either_way(beside(&|at| (sizes[at] + floor).ln(), 0.15))
    };
    let unit = |at: usize| {
        let (mean, deviation) = stats::mean_and_deviation(recorded[at].values());
        (mean.hypot(deviation) + f64::MIN_POSITIVE).ln()
    };
    let end = |at: usize| {
        let ends = movement(at).values().chunks(movement(at).frames()).map(|own| own[own.len() - 1] - own[0]);
        let spread = (0..survey.views.channels()).map(|channel| moments(movement(at), channel).1);
        ends.fold(0.0, f64::hypot) / spread.fold(1e-9, f64::hypot)
    };

    let channels = 0..survey.views.channels();
    let (costs, costly) =
        worst(channels.clone().map(|channel| standardised(all.iter().map(|one| one.costs[channel]), 0.15)));
    let (levels, shifted) =
        worst(channels.map(|channel| either_way(beside(&|at| moments(movement(at), channel).0, 0.1))));
    let (sizes, sized) = worst((0..recorded[0].channels().len()).map(size));
    let signs = [
        ("shape", standardised(all.iter().map(|one| one.distance), 0.05)),
        ("channel", costs),
        ("level", levels),
        ("size", sizes),
        ("unit", either_way(beside(&unit, 0.15))),
        ("length", either_way(beside(&|at| (recorded[at].frames() as f64).ln(), 0.08))),
        ("end", beside(&end, 0.2)),
    ];
    let oddity = |at: usize| {
        let kind = signs[least(signs.iter().map(|sign| -sign.1[at]))].0;
        let channel = match kind {
            "size" => &recorded[at].channels()[sized[at]],
            "level" => &movement(at).channels()[shifted[at]],
            _ => &movement(at).channels()[costly[at]],
        };
        Oddity {
            oddness: signs.iter().map(|sign| sign.1[at].max(0.0)).fold(0.0, f64::hypot),
            channel: channel.name().into(),
            kind,
        }
    };
    (0..all.len()).map(oddity).collect()
}
