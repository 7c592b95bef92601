//! The channels of a series as a view sees them: resampled, transformed and scaled, with the dead ones left out.

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::stats::{magnitude, mean_and_deviation};
use dtw_lmnn_core::{Series, limits::MAX_FRAMES};
use serde::{Deserialize, Serialize};

use super::{Comparison, View};
use crate::coarse::{Resampler, share_to_keep};
use crate::map::{check_channels, training_channels};
use crate::transform::{NOISE, divide_by_speed};
use crate::{Error, Transform};

/// A view may be longer than every training series only up to this length. That costs memory, and shows nothing new.
const MOST_INTERPOLATED: usize = 4096;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Channels {
    pub view: View,
    /// A factor for each channel; 0 if the view of it holds nothing but rounding noise.
    pub scales: Vec<f64>,
    /// The share of each series, around its middle, that is resampled. It is 1 unless that would average it flat.
    pub share: f64,
}

impl Channels {
    pub(super) fn fit(view: View, training: &[Series]) -> Result<Self, Error> {
        let most = training.iter().map(Series::frames).fold(MOST_INTERPOLATED, usize::max);
        if let Some(frames) = view.frames.filter(|frames| !(1..=most).contains(frames)) {
            return Err(Error::Input(format!("these series can be aligned at 1 to {most} frames, not at {frames}")));
        }
        let count = training_channels(training)?;
        let share = view.frames.map_or(1.0, |frames| share_to_keep(training, frames));
        let unscaled = Self { view, scales: Vec::new(), share };
        let scales = (0..count).into_par_iter().map(|channel| unscaled.scale(training, channel)).collect();
        Ok(Self { scales, ..unscaled })
    }

    fn scale(&self, training: &[Series], channel: usize) -> f64 {
        let View { transform, comparison, .. } = self.view;
        let keeps_units =
            matches!(comparison, Comparison::PerChannel | Comparison::Dependent) && transform != Transform::Direction;
        let channels = || training.iter().filter_map(|series| series.channel_values(channel));
        let size = channels().map(magnitude).fold(0.0, f64::max);
        if transform == Transform::Values && keeps_units {
            return f64::from(size > 0.0);
        }
        let (mut values, mut resampler) = (Vec::new(), Resampler::default());
        channels().for_each(|channel| transform.apply(self.resampled(channel, &mut resampler), 1.0, &mut values));
        // A clock, for one, has the same derivative and z-scores in every series but for rounding.
        let noise = if transform == Transform::ZScore { NOISE.sqrt() } else { NOISE * size };
        let frames = self.length(training[0].frames());
        let alike = training.iter().all(|series| self.length(series.frames()) == frames)
            && values.iter().zip(values[..frames].iter().cycle()).all(|(a, b)| (a - b).abs() <= noise);
        match mean_and_deviation(&values).1 {
            deviation if alike || deviation <= noise => 0.0,
            _ if keeps_units => 1.0,
            deviation => 1.0 / deviation,
        }
    }

    /// Whether what was read from a file can be used.
    pub(super) fn is_sound(&self) -> bool {
        !self.scales.is_empty()
            && self.scales.iter().all(|scale| scale.is_finite())
            && self.view.frames.is_none_or(|frames| (1..=MAX_FRAMES).contains(&frames))
            && (0.0..=1.0).contains(&self.share)
    }

    /// The number of channels, dead ones included.
    pub(super) fn count(&self) -> usize {
        self.scales.len()
    }

    pub(super) fn live(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.count()).filter(|&channel| self.scales[channel] != 0.0)
    }

    /// How many of a series' `frames` count.
    pub(super) fn seen(&self, frames: usize) -> usize {
        ((frames as f64 * self.share).ceil() as usize).max(1)
    }

    /// The length that a series of so many `frames` is given.
    pub(super) fn length(&self, frames: usize) -> usize {
        self.view.frames.unwrap_or(frames)
    }

    fn resampled<'a>(&self, channel: &'a [f64], resampler: &'a mut Resampler) -> &'a [f64] {
        let Some(frames) = self.view.frames else { return channel };
        let seen = self.seen(channel.len());
        resampler.resample(&channel[(channel.len() - seen) / 2..][..seen], frames)
    }

    /// The live channels of a series, one after another.
    pub(super) fn of(&self, series: &Series) -> Vec<f64> {
        let (frames, mut resampler) = (self.length(series.frames()), Resampler::default());
        let mut values = Vec::with_capacity(frames * self.count());
        for (channel, &scale) in series.values().chunks(series.frames()).zip(&self.scales) {
            if scale != 0.0 {
                self.view.transform.apply(self.resampled(channel, &mut resampler), scale, &mut values);
            }
        }
        if self.view.transform == Transform::Direction {
            divide_by_speed(&mut values, frames);
        }
        values
    }

    /// What `convert` makes of each series' live channels and their length.
    pub(super) fn map<T: Send>(
        &self,
        series: &[Series],
        convert: impl Fn(Vec<f64>, usize) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        check_channels(series, self.count())?;
        let convert = |series: &Series| convert(self.of(series), self.length(series.frames()));
        Ok(series.par_iter().with_min_len(8).map(convert).collect())
    }
}
