//! Finds where classes differ.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dtw_lmnn_core::{Labels, Monitor, Series, Step, nalgebra::DMatrix};
use rayon::prelude::*;
use serde::Serialize;

use crate::Error;
use crate::axis::{Curve, mean_and_variance, read, warps};
use crate::chance::{SHUFFLES, Terms, draws};
use crate::findings::{Contrast, DifferingPhase, SignificanceTest};
use crate::layout::Layout;
use crate::statistic::Residuals;

/// Where each class differs from most others: in each channel's curve and range, and in duration.
///
/// Each p-value says how often shuffled labels gave so large a t *anywhere*: in any two classes, channel, moment, range or
/// duration (Westfall and Young 1993). So if the classes do not differ, the chance that anything is reported is at most
/// 5%, whichever channels are then looked at. Of two classes, only the one whose name sorts last is reported.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Differences {
    /// The channels, in the order of the series.
    pub channels: Vec<ChannelDifferences>,
    /// The classes whose series are longer or shorter, in frames. The curves hide this.
    pub duration: Vec<Contrast>,
    /// The number of shuffles.
    pub shuffles: usize,
    series: Vec<Series>,
    labels: Labels,
    warps: Vec<Curve>,
}

/// Where classes differ in one channel. The clearest difference comes first.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ChannelDifferences {
    /// The parts of the movement in which a class is higher or lower.
    pub when: Vec<DifferingPhase>,
    /// The classes with a wider or narrower range: a series' largest value less its least.
    pub range: Vec<Contrast>,
    /// For each class in the order of the labels, the largest |t| of its curve and its range, significant or not.
    pub largest_t: Vec<f64>,
}

/// One class's series of one channel, at each of the [`POINTS`](crate::POINTS).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassCurve {
    /// The class.
    pub class: String,
    /// The mean.
    pub mean: Vec<f64>,
    /// The standard deviation.
    pub std: Vec<f64>,
}

impl Differences {
    /// Compares the classes of `series`. Each group counts once, as its [`Design`](dtw_lmnn_validation::Design) says.
    /// Without groups each series does, and the results hold only for these subjects. Time and memory grow linearly with the series and the channels.
    ///
    /// # Errors
    /// [`Error::Input`] or [`Error::Cancelled`].
    pub fn find(
        series: &[Series],
        labels: &Labels,
        groups: Option<&Labels>,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        Self::find_adjusted(series, labels, groups, None, seed, monitor)
    }

    /// As [`find`](Self::find), for what differs beside a linear effect of the `covariates`: series × columns.
    ///
    /// # Errors
    /// As `find`, or [`Error::Confounded`].
    pub fn find_adjusted(
        series: &[Series],
        labels: &Labels,
        groups: Option<&Labels>,
        covariates: Option<&DMatrix<f64>>,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let count = series.first().map_or(0, |first| first.channels().len());
        let is_alike = series.iter().all(|one| one.channels().len() == count);
        let is_labelled = series.len() == labels.len() && groups.is_none_or(|groups| groups.len() == labels.len());
        let are_known =
            covariates.is_none_or(|all| all.nrows() == series.len() && all.iter().all(|value| value.is_finite()));
        if !is_alike || !is_labelled || !are_known || labels.names().len() < 2 {
            return Err(Error::Input);
        }
        let layout = Layout::new(labels, groups.unwrap_or(&Labels::new(0..labels.len())))?;
        let layout = covariates.into_iter().try_fold(layout, Layout::adjusted)?;
        let (draws, warps) = (draws(&layout, seed), warps(series, &layout.alike, monitor)?);
        let curves = |channel| curves_of(series, &warps, channel);
        let ranges = |channel| series.iter().map(|one| [range(values(one, channel))]).collect::<Vec<_>>();
        let durations: Vec<[f64; 1]> = series.iter().map(|one| [one.frames() as f64]).collect();

        let done = AtomicU64::new(0);
        let of_channel = |channel: usize| {
            let largest =
                larger(by_chance(&layout, &draws, &curves(channel)), by_chance(&layout, &draws, &ranges(channel)));
            let progress = monitor.progress(Step::Shuffling, done.fetch_add(1, Relaxed), count as u64);
            if progress.is_break() { Err(Error::Cancelled) } else { Ok(largest) }
        };
        let channels = (0..count).into_par_iter();
        let largest = channels.clone().map(of_channel).try_reduce(|| vec![0.0; SHUFFLES], |a, b| Ok(larger(a, b)))?;
        let test = SignificanceTest::new(&layout, labels, larger(largest, by_chance(&layout, &draws, &durations)));

        let channel = |at| {
            let (curves, ranges) = (curves(at), ranges(at));
            let largest_t = larger(test.largest_t(&curves), test.largest_t(&ranges));
            ChannelDifferences { when: test.spans(&curves), range: test.contrasts(&ranges), largest_t }
        };
        Ok(Self {
            channels: channels.map(channel).collect(),
            duration: test.contrasts(&durations),
            shuffles: SHUFFLES,
            series: series.to_vec(),
            labels: labels.clone(),
            warps,
        })
    }

    /// Each class's curve of one channel, on the common time axis; none if there is no such channel.
    pub fn curves(&self, channel: usize) -> Vec<ClassCurve> {
        if channel >= self.channels.len() {
            return Vec::new();
        }
        let curves = curves_of(&self.series, &self.warps, channel);
        let of_class = |(members, class): (Vec<usize>, &String)| {
            let (mean, variance) = mean_and_variance(&members.iter().map(|&at| curves[at]).collect::<Vec<_>>());
            ClassCurve { class: class.clone(), mean: mean.into(), std: variance.map(f64::sqrt).into() }
        };
        self.labels.members().into_iter().zip(self.labels.names()).map(of_class).collect()
    }
}

fn values(series: &Series, channel: usize) -> &[f64] {
    &series.values()[channel * series.frames()..][..series.frames()]
}

fn curves_of(series: &[Series], warps: &[Curve], channel: usize) -> Vec<Curve> {
    series.iter().zip(warps).map(|(one, warp)| read(values(one, channel), warp)).collect()
}

fn range(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min)
}

/// Under each shuffle, the largest |t| of these values.
fn by_chance<const N: usize>(layout: &Layout, draws: &[Terms], values: &[[f64; N]]) -> Vec<f64> {
    Residuals::new(layout, values).map_or_else(|| vec![0.0; SHUFFLES], |residuals| residuals.largest_by_chance(draws))
}

fn larger(a: Vec<f64>, b: Vec<f64>) -> Vec<f64> {
    a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()
}
