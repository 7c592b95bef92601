//! Recordings without labels: how far apart they lie, and which are odd.
//!
//! A recording is odd if even its nearest neighbours are far from it: as a whole, in one channel, in how much one channel
//! moves, or in its length. Each of those is measured against what is usual among all recordings, by medians, so that the
//! odd ones do not hide each other.

use std::sync::Arc;

use dtw_lmnn_core::{Monitor, Series, parallel::*, stats};
use dtw_lmnn_dtw::{Cost, Distance, Dtw, Precision};

use crate::{Error, Views, go_on, report, template::Measured};

/// How much the values, the shapes and the directions count. Values mostly tell how someone stands.
const VIEWS: [f64; 3] = [0.5, 1.0, 1.0];
/// A recording is held against so many neighbours.
const NEIGHBOURS: usize = 3;

/// Recordings, ready to be aligned with each other.
#[derive(Debug)]
pub struct Survey {
    pub(crate) views: Arc<Views>,
    pub(crate) measured: Vec<Measured>,
    /// For each view and channel, so that a distance is about 1 on average.
    pub(crate) weights: Vec<f64>,
}

/// How odd one recording is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Oddity {
    /// In robust standard deviations. A typical recording has about 1.
    pub oddness: f64,
    /// The series' channel that is most to blame.
    pub channel: usize,
    /// What is oddest: its `shape` as a whole, that `channel`, the `size` of that channel, or its `length`.
    pub kind: &'static str,
}

/// The distance of each pair whose costs these are.
pub(crate) fn totals(costs: &[f64], weights: &[f64]) -> Vec<f64> {
    costs.chunks(weights.len()).map(|pair| stats::sum_of([pair, weights], |[cost, weight]| cost * weight)).collect()
}

/// Each of some logarithms less their median, over their robust deviation. That is at least `least`.
fn standardised(values: impl Iterator<Item = f64> + Clone, least: f64) -> Vec<f64> {
    let median = stats::median(values.clone()).unwrap_or(0.0);
    let deviation = 1.48 * stats::median(values.clone().map(|value| (value - median).abs())).unwrap_or(0.0);
    values.map(|value| (value - median) / deviation.max(least)).collect()
}

impl Survey {
    pub(crate) fn distance() -> Arc<dyn Distance> {
        Arc::new(Dtw::default().with_cost(Cost::Absolute).with_precision(Precision::F32))
    }

    /// Lays the series out.
    ///
    /// # Errors
    /// If there are none, or their channels differ.
    pub fn new(series: &[Series]) -> Result<Self, Error> {
        let views = Arc::new(Views::fit(series, Views::usual_frames(series), &Self::distance())?);
        let measured: Vec<Measured> =
            series.par_iter().map(|one| Measured::new(&views, one)).collect::<Result<_, _>>()?;
        let mut survey = Self { views, measured, weights: Vec::new() };
        let some = Vec::from_iter((0..series.len()).step_by(series.len().div_ceil(24)));
        let (costs, channels) = (survey.costs(&some, &some)?, survey.views.channels());
        for (view, weight) in VIEWS.into_iter().enumerate() {
            let sums = costs.chunks(channels).skip(view).step_by(VIEWS.len()).map(|own| own.iter().sum::<f64>());
            let typical = stats::median(sums.filter(|&sum| sum > 0.0)).unwrap_or(1.0) * VIEWS.iter().sum::<f64>();
            survey.weights.extend(vec![weight / typical.max(1e-9); channels]);
        }
        Ok(survey)
    }

    fn costs(&self, rows: &[usize], columns: &[usize]) -> Result<Vec<f64>, Error> {
        let signals = |all: &[usize]| self.views.signals(all.iter().map(|&at| &self.measured[at].laid_out.values));
        let mut costs = vec![0.0; rows.len() * columns.len() * self.views.costs()];
        self.views.distance().block(self.views.coupling(), &signals(rows)?, &signals(columns)?, &mut costs, &go_on)?;
        Ok(costs)
    }

    /// Each recording's distances to the `landmarks`, which are places among them, and how odd it is.
    ///
    /// # Errors
    /// If there is no landmark or one is past the end, or the monitor cancels.
    pub fn against(&self, landmarks: &[usize], monitor: &dyn Monitor) -> Result<(Vec<Vec<f64>>, Vec<Oddity>), Error> {
        let (count, width, channels) = (self.measured.len(), self.views.costs(), self.views.channels());
        if landmarks.iter().max().is_none_or(|&last| last >= count) {
            return Err(Error::Input("the landmarks do not fit the recordings".into()));
        }
        let (mut distances, mut gaps) = (Vec::new(), Vec::new());
        for batch in Vec::from_iter(0..count).chunks(((1 << 21) / (landmarks.len() * width)).max(current_num_threads()))
        {
            for (&at, costs) in batch.iter().zip(self.costs(batch, landmarks)?.chunks(landmarks.len() * width)) {
                distances.push(totals(costs, &self.weights));
                gaps.push(self.gaps(at, landmarks, costs, &distances[at]));
            }
            report(monitor, distances.len(), count)?;
        }
        let column = |at: usize, least: f64| standardised(gaps.iter().map(move |own| own[at]), least);
        // For each recording: the channel with the largest score from the column `first` on, and that score among all.
        let worst = |first: usize, least: f64, size: fn(f64) -> f64| {
            let scores = Vec::from_iter((0..channels).map(|channel| column(first + channel, least)));
            let blamed =
                Vec::from_iter((0..count).map(|at| crate::answer::least(scores.iter().map(|own| -size(own[at])))));
            let largest = blamed.iter().enumerate().map(|(at, &channel)| size(scores[channel][at]));
            (standardised(largest, 1.0), blamed.clone())
        };
        let ((by_cost, costly), (by_size, sized)) =
            (worst(2, 0.15, |score| score), worst(2 + channels, 0.15, f64::abs));
        let (whole, length) = (column(0, 0.05), column(1, 0.1));
        let oddity = |at: usize| {
            let all = [
                ("shape", whole[at]),
                ("channel", by_cost[at]),
                ("size", by_size[at]),
                ("length", 0.7 * length[at].abs()),
            ];
            let (kind, _) = all[crate::answer::least(all.map(|one| -one.1))];
            let oddness = all.iter().map(|one| one.1.max(0.0).powi(2)).sum::<f64>().sqrt();
            Oddity { oddness, channel: self.views.scale(if kind == "size" { sized[at] } else { costly[at] }).0, kind }
        };
        Ok((distances, (0..count).map(oddity).collect()))
    }

    /// Beside its neighbours, the logarithms of: its distance, its length, each channel's cost, and each channel's size.
    fn gaps(&self, at: usize, landmarks: &[usize], costs: &[f64], distances: &[f64]) -> Vec<f64> {
        let mut near = Vec::from_iter((0..landmarks.len()).filter(|&place| landmarks[place] != at));
        near.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let (width, channels, own) = (self.views.costs(), self.views.channels(), &self.measured[at].laid_out);
        let typical = |of: &dyn Fn(usize) -> f64| {
            stats::median(near.iter().take(NEIGHBOURS).map(|&place| of(place))).unwrap_or(0.0)
        };
        let other = |place: usize| &self.measured[landmarks[place]].laid_out;
        let cost = |place: usize, channel: usize| -> f64 {
            (channel..width)
                .step_by(channels)
                .map(|at| costs[place * width + at] * self.weights[at] * channels as f64)
                .sum()
        };
        let mut gaps = vec![
            typical(&|place| (distances[place] + 0.02).ln()),
            typical(&|place| (own.frames as f64 / other(place).frames as f64).ln()),
        ];
        gaps.extend((0..channels).map(|channel| typical(&|place| (cost(place, channel) + 0.02).ln())));
        gaps.extend((0..channels).map(|channel| typical(&|place| own.sizes[channel] - other(place).sizes[channel])));
        gaps
    }
}
