//! A recording as it is aligned with templates.
//!
//! ```text
//! series ──scale, cut idle ends──▶ movement ──resample──▶ guides │ values │ z-scores │ directions
//! ```
//!
//! The guides are a few principal components. They alone choose the path, and the three views give their costs along it.

mod idle;

use std::{num::NonZeroUsize, sync::Arc, sync::OnceLock};

use dtw_lmnn_core::{Channel, Series, limits::MAX_FRAMES, parallel::*, pca, stats};
use dtw_lmnn_dtw::{Coupling, Distance, Progress, Signal};
use dtw_lmnn_features::{Feature, FittedMap, Resampler, median_frames};
use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

use crate::{Error, require};

const NAMES: [&str; 3] = ["guided-values", "guided-z-score", "guided-direction"];
/// The principal components, of the z-scores and of the directions, that guide a path.
const COMPONENTS: usize = 4;
/// How much each of the two counts. Directions are the noisier.
const GUIDING: [f64; 2] = [1.0, 0.4];
/// What is added to a channel's deviation in a recording before that divides it.
const QUIET: f64 = 0.2;
/// No scaled value counts as further from the mean than this, so that nothing overflows.
const LARGEST: f64 = 1e6;

/// Three ways to see each channel, which share one warping path: its level, its shape, and where it is heading.
#[derive(Debug, Clone)]
pub struct Views {
    state: State,
    distance: Arc<dyn Distance>,
    is_guided: bool,
    /// The channels of every movement, once there has been one.
    live: OnceLock<Arc<[Channel]>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct State {
    frames: usize,
    /// `frames` over those of the median training series.
    ratio: f64,
    /// The number of a series' channels.
    all_channels: usize,
    /// The place, the mean and the factor of each that changes in training; or of the first, if none does.
    scales: Vec<(usize, f64, f64)>,
    /// For the z-scores and for the directions: the weights of each component, one after another.
    components: [Vec<f64>; 2],
}

/// A movement at the views' length.
#[derive(Debug, Clone)]
pub(crate) struct LaidOut {
    /// The guides and the three views, as channels that lie one after another.
    pub(crate) values: Vec<f64>,
    /// The length of the movement.
    pub(crate) frames: usize,
    /// The idle time before and after it, as shares of that.
    pub(crate) idle: [f64; 2],
    /// The logarithm of how much each channel moves.
    pub(crate) sizes: Vec<f64>,
}

impl Views {
    /// The id under which it is saved.
    pub const ID: &str = "template-views";

    /// The length that suits these series: 32 frames, or fewer if they are shorter.
    pub fn usual_frames(training: &[Series]) -> usize {
        // DTW works in strips of eight frames.
        median_frames(training).next_multiple_of(8).min(32)
    }

    /// Fits the scales and the guides to the training series.
    ///
    /// # Errors
    /// If there are no series, their channels differ, or the length is not from 1 to 4,096 frames.
    pub fn fit(training: &[Series], frames: usize, distance: &Arc<dyn Distance>) -> Result<Self, Error> {
        let first = training.first().ok_or_else(|| Error::Input("there are no training series".into()))?;
        if !(1..=4096).contains(&frames) {
            return Err(Error::Input(format!("templates can have 1 to 4096 frames, not {frames}")));
        }
        let some = |count: usize| training.iter().step_by(training.len().div_ceil(count));
        let scale_in = |count: usize, channel: usize| {
            let values = some(count).filter_map(|one| one.channel_values(channel)).collect::<Vec<_>>().concat();
            let (mean, deviation) = stats::mean_and_deviation(&values);
            (deviation > 1e-12 * mean.abs() && deviation.is_normal()).then_some((channel, mean, deviation.recip()))
        };
        let all_channels = first.channels().len();
        let mut scales =
            Vec::from_iter((0..all_channels).filter_map(|at| scale_in(128, at).or_else(|| scale_in(usize::MAX, at))));
        scales.resize(scales.len().max(1), (0, 0.0, 0.0));
        let (channels, ratio) = (scales.len(), frames as f64 / median_frames(training) as f64);
        let state = State { frames, ratio, all_channels, scales, components: Default::default() };
        let unguided = Self::new(state, distance);
        let lay_out = |one| Ok(unguided.lay_out(&unguided.movement(one)?).values);
        let all: Vec<Vec<f64>> = some(48).map(lay_out).collect::<Result<_, Error>>()?;
        let components = [1, 2].map(|view| {
            // Each series gives other frames, so that all parts of the movement are seen.
            let stride = (frames * all.len()).div_ceil(512).min(frames);
            let places = (0..all.len()).flat_map(|one| (one % stride..frames).step_by(stride).map(move |at| (one, at)));
            let (places, start) = (Vec::from_iter(places), (1 + view * channels) * frames);
            let value = |channel: usize, at: usize| all[places[at].0][start + channel * frames + places[at].1];
            let axes = pca::leading_axes(DMatrix::from_fn(channels, places.len(), value), COMPONENTS);
            (axes * GUIDING[view - 1] / (channels as f64).sqrt()).data.into()
        });
        Ok(Self::new(State { components, ..unguided.state }, distance))
    }

    /// Restores what [`FittedMap::save`] wrote, given the model's distance.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8], distance: &Arc<dyn Distance>) -> Result<Self, Error> {
        let state: State = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let State { frames, ratio, all_channels, scales, components } = &state;
        require((1..=MAX_FRAMES).contains(frames) && *ratio > 0.0 && !scales.is_empty())?;
        require(scales.iter().all(|(at, mean, factor)| at < all_channels && mean.is_finite() && factor.is_finite()))?;
        let is_sound =
            |weights: &Vec<f64>| weights.len().is_multiple_of(scales.len()) && weights.iter().all(|w| w.abs() <= 2.0);
        require(components.iter().all(is_sound)).map(|()| Self::new(state, distance))
    }

    fn new(state: State, distance: &Arc<dyn Distance>) -> Self {
        let distance = distance.resampled(state.ratio).unwrap_or_else(|| distance.clone());
        let plain = Self { state, distance, is_guided: false, live: OnceLock::new() };
        let guides = NonZeroUsize::new(plain.guides()).filter(|_| plain.coupling() == Coupling::SharedPath);
        match guides.and_then(|guides| plain.distance.guided(guides)) {
            Some(distance) => Self { distance, is_guided: true, ..plain },
            None => plain,
        }
    }

    /// The length at which it aligns.
    pub fn frames(&self) -> usize {
        self.state.frames
    }

    pub(crate) fn all_channels(&self) -> usize {
        self.state.all_channels
    }

    /// The number of a movement's channels.
    pub(crate) fn channels(&self) -> usize {
        self.state.scales.len()
    }

    /// Of a movement's channel: its place in a series, and the mean and the factor that scaled it.
    pub(crate) fn scale(&self, channel: usize) -> (usize, f64, f64) {
        self.state.scales[channel]
    }

    /// The number of costs of a pair.
    pub(crate) fn costs(&self) -> usize {
        NAMES.len() * self.channels()
    }

    /// The channels that choose a path: the components, and one that rises evenly, so that warping has a price.
    pub(crate) fn guides(&self) -> usize {
        1 + self.state.components.iter().map(Vec::len).sum::<usize>() / self.channels()
    }

    pub(crate) fn distance(&self) -> &dyn Distance {
        &*self.distance
    }

    pub(crate) fn coupling(&self) -> Coupling {
        if self.distance.supports(Coupling::SharedPath) { Coupling::SharedPath } else { Coupling::PerChannel }
    }

    /// The series without its idle ends and its dead channels, and with each other in units of its deviation in training.
    /// It also gives the idle ends, as shares of what is left.
    pub(crate) fn movement(&self, series: &Series) -> Result<(Series, [f64; 2]), Error> {
        let (name, frames, found) = (series.name(), series.frames(), series.channels().len());
        if found != self.all_channels() {
            return Err(Error::Input(format!("{name} has {found} channels, not {}", self.all_channels())));
        }
        let mut values = Vec::with_capacity(series.values().len());
        for &(at, mean, factor) in &self.state.scales {
            // Halves cannot overflow when they are subtracted.
            let scaled = |value: &f64| (2.0 * ((value * 0.5 - mean * 0.5) * factor)).clamp(-LARGEST, LARGEST);
            values.extend(series.values()[at * frames..][..frames].iter().map(scaled));
        }
        let active = idle::active(&values, frames);
        for at in 0..self.channels() {
            values.copy_within(at * frames + active.start..at * frames + active.end, at * active.len());
        }
        values.truncate(self.channels() * active.len());
        let live = self
            .live
            .get_or_init(|| self.state.scales.iter().map(|scale| series.channels()[scale.0].clone()).collect());
        let idle = [active.start, frames - active.end].map(|idle| idle as f64 / active.len() as f64);
        Ok((Series::from_channel_major(name, live.clone(), values)?, idle))
    }

    /// The values of a prepared series of so many `frames`, from laid-out `values`.
    pub(crate) fn unscaled(&self, values: &[f64], frames: usize) -> Vec<f64> {
        let (mut all, mut resampler) = (vec![0.0; self.all_channels() * frames], Resampler::default());
        for (levels, &(at, mean, factor)) in values.chunks(self.frames()).skip(self.guides()).zip(&self.state.scales) {
            let places = all[at * frames..].iter_mut().zip(resampler.resample(levels, frames));
            places.for_each(|(out, level)| *out = if factor == 0.0 { mean } else { mean + level / factor });
        }
        all
    }

    pub(crate) fn lay_out(&self, (movement, idle): &(Series, [f64; 2])) -> LaidOut {
        let (frames, length, channels) = (self.frames(), movement.frames(), self.channels());
        let (start, size) = (self.guides() * frames, channels * frames);
        let mut values = Vec::with_capacity(start + 3 * size);
        values.extend((0..frames).map(|frame| frame as f64 / frames as f64));
        values.resize(start, 0.0);
        let mut resampler = Resampler::default();
        movement
            .values()
            .chunks(length)
            .for_each(|channel| values.extend_from_slice(resampler.resample(channel, frames)));
        values.resize(start + 3 * size, 0.0);

        let (guides, views) = values.split_at_mut(start);
        let (levels, rest) = views.split_at_mut(size);
        let (shapes, directions) = rest.split_at_mut(size);
        z_scores(levels, frames, shapes);
        headings(levels, frames, directions);
        let mut guides = guides[frames..].iter_mut();
        for (view, weights) in [&*shapes, directions].into_iter().zip(&self.state.components) {
            let weights = DMatrixView::from_slice(weights, channels, weights.len() / channels);
            let components = DMatrixView::from_slice(view, frames, channels) * weights;
            components.iter().zip(&mut guides).for_each(|(value, guide)| *guide = *value);
        }
        let size = |channel: &[f64]| (spread(channel).1 + 1e-4).ln();
        LaidOut { values, frames: length, idle: *idle, sizes: movement.values().chunks(length).map(size).collect() }
    }

    /// What the distance sees of [`LaidOut::values`].
    pub(crate) fn signal<'a>(&self, values: &'a [f64]) -> Result<Signal<'a>, Error> {
        let unused = if self.is_guided { 0 } else { self.guides() };
        Ok(Signal::new(&values[unused * self.frames()..], self.guides() + self.costs() - unused)?)
    }

    pub(crate) fn signals<'a>(&self, all: impl IntoIterator<Item = &'a Vec<f64>>) -> Result<Vec<Signal<'a>>, Error> {
        all.into_iter().map(|values| self.signal(values)).collect()
    }

    fn lay_out_all(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        series.par_iter().map(|one| Ok(self.lay_out(&self.movement(one)?).values)).collect()
    }
}

impl FittedMap for Views {
    fn features(&self) -> Vec<Feature> {
        NAMES
            .iter()
            .flat_map(|&view| self.state.scales.iter().map(move |scale| Feature::new(Some(scale.0), view)))
            .collect()
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let (rows, columns) = (self.lay_out_all(rows)?, self.lay_out_all(columns)?);
        Ok(self.distance.block(self.coupling(), &self.signals(&rows)?, &self.signals(&columns)?, out, progress)?)
    }

    fn triangle(&self, set: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        Ok(self.distance.triangle(self.coupling(), &self.signals(&self.lay_out_all(set)?)?, out, progress)?)
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), postcard::to_stdvec(&self.state).ok()?))
    }
}

/// The mean and the deviation of scaled values.
fn spread(values: &[f64]) -> (f64, f64) {
    let mean = stats::sum_of([values], |[value]| value) / values.len() as f64;
    (mean, (stats::sum_of([values], |[value]| (value - mean).powi(2)) / values.len() as f64).sqrt())
}

/// Each channel's shape. One that hardly moves stays small, so that its noise is not magnified.
fn z_scores(levels: &[f64], frames: usize, out: &mut [f64]) {
    for (channel, out) in levels.chunks(frames).zip(out.chunks_mut(frames)) {
        let (mean, deviation) = spread(channel);
        let factor = (deviation + QUIET).recip();
        out.iter_mut().zip(channel).for_each(|(out, value)| *out = (value - mean) * factor);
    }
}

/// The smoothed velocity over the speed of all channels together.
fn headings(levels: &[f64], frames: usize, out: &mut [f64]) {
    let mut padded: Vec<f64> = Vec::with_capacity(frames + 4);
    for (channel, out) in levels.chunks(frames).zip(out.chunks_mut(frames)) {
        padded.clear();
        padded.extend([channel[0]; 2].iter().chain(channel).chain(&[channel[frames - 1]; 2]));
        let velocities = padded.windows(5).map(|near| near[3] - near[1] + 0.5 * (near[4] - near[0]));
        out.iter_mut().zip(velocities).for_each(|(out, velocity)| *out = velocity);
    }
    dtw_lmnn_features::divide_by_speed(out, frames);
}
