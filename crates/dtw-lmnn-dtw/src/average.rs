//! The average of series whose timing differs.

use crate::{Band, Cost, Dtw, Error, Precision, Progress, Signal, distance::common_channels};

/// The most frames of an average, which is also the most that a recording may have.
const MOST_FRAMES: usize = 1_000_000;

/// DTW barycentre averaging (Petitjean, Ketterlin and Gançarski 2011).
///
/// Each round aligns every series with the average, and moves each frame of the average to the mean of the frames that
/// were matched with it. That lowers the sum of squared dependent DTW distances, to a minimum that depends on the start.
///
/// ```
/// use std::ops::ControlFlow;
/// use dtw_lmnn_dtw::{Averaging, Signal};
///
/// let early = Signal::new(&[0.0, 4.0, 0.0, 0.0], 1)?;
/// let late = Signal::new(&[0.0, 0.0, 0.0, 6.0, 0.0], 1)?;
/// let average = Averaging::default().refine(early, &[early, late], &|_, _| ControlFlow::Continue(()))?;
/// assert_eq!(average.values, [0.0, 5.0, 0.0, 0.0]);
/// # Ok::<(), dtw_lmnn_dtw::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct Averaging {
    dtw: Dtw,
    frames: Option<usize>,
    guides: usize,
    rounds: usize,
}

/// What [`Averaging`] found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Average {
    /// All frames of the first channel, then all of the second, and so on.
    pub values: Vec<f64>,
    /// The number of frames.
    pub frames: usize,
    /// The rounds that moved it. Fewer than were allowed means that it has settled.
    pub rounds: usize,
}

impl Default for Averaging {
    fn default() -> Self {
        Self { dtw: Dtw::default().with_cost(Cost::Squared), frames: None, guides: usize::MAX, rounds: 30 }
    }
}

impl Averaging {
    /// Sets the band. There is none by default.
    ///
    /// # Errors
    /// As [`Dtw::with_band`].
    pub fn with_band(self, band: Band) -> Result<Self, Error> {
        Ok(Self { dtw: self.dtw.with_band(band)?, ..self })
    }

    /// Sets the precision in which paths are found. The means are always in `f64`.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { dtw: self.dtw.with_precision(precision), ..self }
    }

    /// Sets the length of the [`average`](Self::average). By default it is that of the median series.
    pub fn with_frames(self, frames: usize) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Has only the first so many channels choose the paths, and at least one. All are still averaged along them.
    pub fn with_guides(self, guides: usize) -> Self {
        Self { guides: guides.max(1), ..self }
    }

    /// Sets the most rounds; 30 by default.
    pub fn with_rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// The average of `series`, starting from their plain mean once all are stretched to one length.
    ///
    /// # Errors
    /// If there are no series, their channels differ, or the length is not from 1 to 1,000,000; or as [`Dtw::paths`].
    pub fn average(&self, series: &[Signal<'_>], progress: Progress<'_>) -> Result<Average, Error> {
        let channels = common_channels(series.iter().map(Signal::channels))?;
        let mut lengths: Vec<usize> = series.iter().map(Signal::frames).collect();
        lengths.sort_unstable();
        let frames = self.frames.unwrap_or(*lengths.get(lengths.len() / 2).ok_or(Error::Empty)?);
        if !(1..=MOST_FRAMES).contains(&frames) {
            return Err(Error::Setting {
                setting: "length",
                given: frames.to_string(),
                allowed: "1 to 1,000,000 frames",
            });
        }
        let mut mean = vec![0.0; channels * frames];
        for one in series {
            for (at, sum) in mean.iter_mut().enumerate() {
                let share = (at % frames) as f64 / (frames - 1).max(1) as f64;
                *sum += value_at(one.channel(at / frames), share) / series.len() as f64;
            }
        }
        self.refine(Signal::new(&mean, channels)?, series, progress)
    }

    /// The average of `series`, starting from `start`, whose length it keeps.
    ///
    /// # Errors
    /// If there are no series; or as [`Dtw::paths`].
    pub fn refine(&self, start: Signal<'_>, series: &[Signal<'_>], progress: Progress<'_>) -> Result<Average, Error> {
        if series.is_empty() {
            return Err(Error::Empty);
        }
        let mut average = Average { values: start.values().to_vec(), frames: start.frames(), rounds: 0 };
        common_channels(series.iter().chain([&start]).map(Signal::channels))?;
        let guides = Vec::from_iter(series.iter().map(|one| one.first_channels(self.guides)));
        while average.rounds < self.rounds {
            let current = Signal::new(&average.values, start.channels())?;
            let paths = self.dtw.paths(current.first_channels(self.guides), &guides, &|_, _| {
                progress(average.rounds as u64, self.rounds as u64)
            })?;
            let next = means_along(current, series, &paths);
            if !next.iter().all(|value| value.is_finite()) {
                return Err(Error::Overflow);
            }
            if next == average.values {
                break;
            }
            (average.values, average.rounds) = (next, average.rounds + 1);
        }
        Ok(average)
    }
}

/// A channel's value at a `share` of its length, between the two nearest frames.
fn value_at(channel: &[f64], share: f64) -> f64 {
    let place = share * (channel.len() - 1) as f64;
    let (before, past) = (place as usize, place.fract());
    channel[before] * (1.0 - past) + channel.get(before + 1).map_or(0.0, |after| after * past)
}

/// For each frame and channel of `average`, the mean of the values that `paths` match with it.
fn means_along(average: Signal<'_>, series: &[Signal<'_>], paths: &[Vec<(usize, usize)>]) -> Vec<f64> {
    let (mut sums, mut counts) = (vec![0.0; average.values().len()], vec![0.0; average.frames()]);
    for (one, path) in series.iter().zip(paths) {
        path.iter().for_each(|&(frame, _)| counts[frame] += 1.0);
        for (sums, values) in sums.chunks_mut(average.frames()).zip(one.values().chunks(one.frames())) {
            path.iter().for_each(|&(frame, own)| sums[frame] += values[own]);
        }
    }
    for sums in sums.chunks_mut(average.frames()) {
        sums.iter_mut().zip(&counts).for_each(|(sum, count)| *sum /= count);
    }
    sums
}
