//! How often small patterns occur, wherever they do. The idea is MiniRocket's (Dempster, Schmidt and Webb 2021).

use std::sync::Arc;

use dtw_lmnn_core::{Series, limits::MAX_FRAMES};
use dtw_lmnn_features::median_frames;
use dtw_lmnn_validation::generator;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::{RngExt, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{FittedSummary, Summary, knots};
use crate::{Error, packed::Packed, require};

const TAPS: usize = 9;
const LANES: usize = 16;
/// The thresholds, and so the features, of each filter.
const THRESHOLDS: usize = 4;
/// So many filters read one sum of channels at one dilation.
const FILTERS: usize = 4;
/// That makes about 2,500 features.
const BANKS: usize = 156;
/// The most channels of a sum. Small sums are the likelier.
const MOST_CHANNELS: usize = 9;

/// The share of frames at which each of many random, dilated filters passes a threshold.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Convolutions;

impl Convolutions {
    /// The id under which it is saved.
    pub const ID: &str = "convolutions";

    /// Restores what [`FittedSummary::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedSummary>, Error> {
        let (banks, packed): (Vec<Bank>, Packed) = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let is_sound =
            |bank: &Bank| bank.dilation <= MAX_FRAMES && bank.peaks.as_flattened().iter().all(|&tap| tap < TAPS);
        require(banks.iter().all(is_sound) && packed.has(banks.len() * FILTERS * THRESHOLDS))?;
        Ok(Arc::new(Fitted { banks, thresholds: packed.iter().collect(), packed }))
    }
}

/// Filters of nine taps on the same input. Three taps of each weigh 2, and the others −1.
#[derive(Debug, Serialize, Deserialize)]
struct Bank {
    /// The channels that are added up, and whether each is negated first.
    channels: Vec<(usize, bool)>,
    /// The frames from one tap to the next.
    dilation: usize,
    peaks: [[usize; 3]; FILTERS],
}

impl Bank {
    /// Calls `visit` with the filters' outputs for each 16 frames, and with the number of those that exist.
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        values: &[f32],
        frames: usize,
        input: &mut Vec<f32>,
        mut visit: impl FnMut([f32x16<S>; FILTERS], usize),
    ) {
        // Taps that reach further than the recording is long would see the same zeros.
        let dilation = self.dilation.min(frames);
        let reach = TAPS / 2 * dilation;
        input.clear();
        input.resize(frames + 2 * reach + LANES, 0.0);
        for &(channel, is_negated) in &self.channels {
            let (sign, values) = (if is_negated { -1.0 } else { 1.0 }, &values[channel * frames..][..frames]);
            input[reach..].iter_mut().zip(values).for_each(|(sum, value)| *sum += sign * value);
        }
        for first in (0..frames).step_by(LANES) {
            let (mut taps, mut all) = ([f32x16::splat(simd, 0.0); TAPS], f32x16::splat(simd, 0.0));
            for (at, tap) in taps.iter_mut().enumerate() {
                *tap = f32x16::from_slice(simd, &input[first + at * dilation..][..LANES]);
                all += *tap;
            }
            let mut outputs = [all; FILTERS];
            for (output, [a, b, c]) in outputs.iter_mut().zip(self.peaks) {
                *output = (taps[a] + taps[b] + taps[c]) * 3.0 - all;
            }
            visit(outputs, LANES.min(frames - first));
        }
    }
}

fn narrowed(recording: &Series) -> Vec<f32> {
    recording.values().iter().map(|&value| value as f32).collect()
}

impl Summary for Convolutions {
    fn fit(&self, training: &[Series]) -> Result<Arc<dyn FittedSummary>, Error> {
        let (mut random, channels) = (generator(0, 0), training.first().map_or(1, |first| first.channels().len()));
        // The widest filter spans the median recording.
        let widest = (median_frames(training) as f64 / 8.0).max(1.0);
        let (mut banks, mut thresholds) = (Vec::new(), Vec::new());
        let all = Vec::from_iter(training.iter().map(narrowed));
        for at in 0..BANKS {
            let mixed = (channels.min(MOST_CHANNELS) as f64 + 1.0).powf(random.random()) as usize;
            let bank = Bank {
                channels: (0..mixed).map(|_| (random.random_range(0..channels), random.random())).collect(),
                dilation: (widest + 1.0).powf(at as f64 / BANKS as f64) as usize,
                peaks: [(); FILTERS].map(|()| {
                    let mut taps: [usize; TAPS] = std::array::from_fn(|tap| tap);
                    taps.shuffle(&mut random);
                    [taps[0], taps[1], taps[2]]
                }),
            };
            // The thresholds are quantiles of the outputs on one recording.
            let (example, mut outputs) = (random.random_range(0..training.len()), [const { Vec::new() }; FILTERS]);
            dispatch!(Level::new(), simd => bank.run(simd, &all[example], training[example].frames(), &mut Vec::new(), |some, count| {
                outputs.iter_mut().zip(some).for_each(|(all, some)| all.extend(some.to_array().into_iter().take(count)));
            }));
            for outputs in &outputs {
                let offset: f64 = random.random();
                let mut some = Vec::from_iter(outputs.iter().copied().step_by(outputs.len().div_ceil(512)));
                thresholds.extend(knots(&mut some, (0..THRESHOLDS).map(|at| (at as f64 + offset) / THRESHOLDS as f64)));
            }
            banks.push(bank);
        }
        let packed = Packed::new(&thresholds);
        Ok(Arc::new(Fitted { banks, thresholds: packed.iter().collect(), packed }))
    }

    fn weight(&self) -> f64 {
        3.0
    }
}

#[derive(Debug)]
struct Fitted {
    banks: Vec<Bank>,
    /// Banks × filters × thresholds.
    thresholds: Vec<f32>,
    packed: Packed,
}

impl Fitted {
    #[inline(always)]
    fn shares<S: Simd>(&self, simd: S, values: &[f32], frames: usize, out: &mut [f32]) {
        const EACH: usize = FILTERS * THRESHOLDS;
        let mut input = Vec::new();
        for ((bank, thresholds), out) in
            self.banks.iter().zip(self.thresholds.as_chunks::<EACH>().0).zip(out.chunks_mut(EACH))
        {
            let mut counts = [0; EACH];
            bank.run(
                simd,
                values,
                frames,
                &mut input,
                #[inline(always)]
                |outputs, frames| {
                    for at in 0..EACH {
                        let passes = outputs[at / THRESHOLDS].simd_gt(thresholds[at]).to_bitmask();
                        counts[at] += (passes & ((1 << frames) - 1)).count_ones();
                    }
                },
            );
            out.iter_mut().zip(counts).for_each(|(out, count)| *out = count as f32 / frames as f32);
        }
    }
}

impl FittedSummary for Fitted {
    fn features(&self) -> Vec<Option<usize>> {
        let owner = |bank: &Bank| if let [(only, _)] = bank.channels[..] { Some(only) } else { None };
        self.banks.iter().flat_map(|bank| [owner(bank); FILTERS * THRESHOLDS]).collect()
    }

    fn write(&self, recording: &Series, out: &mut [f32]) -> Result<(), Error> {
        require(self.banks.iter().flat_map(|bank| &bank.channels).all(|&(at, _)| at < recording.channels().len()))?;
        let values = narrowed(recording);
        dispatch!(Level::new(), simd => self.shares(simd, &values, recording.frames(), out));
        Ok(())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Convolutions::ID.into(), postcard::to_stdvec(&(&self.banks, &self.packed)).ok()?))
    }
}

#[cfg(test)]
mod tests {
    use dtw_lmnn_core::Channel;

    use super::*;

    #[test]
    fn the_shares_are_those_of_a_plain_convolution_at_every_length() {
        let series = |frames: usize| {
            let values = (0..2 * frames).map(|at| (at * at % 23) as f64 - 11.0).collect();
            Series::from_channel_major("s", [Channel::new("a"), Channel::new("b")].into(), values).unwrap()
        };
        let bank = Bank {
            channels: vec![(0, false), (1, true)],
            dilation: 3,
            peaks: [[0, 1, 2], [8, 4, 0], [3, 5, 7], [6, 2, 4]],
        };
        let thresholds = Vec::from_iter((0..16).map(|at| 9.0 * at as f32 - 70.5));
        let fitted = Fitted { packed: Packed::new(&thresholds), thresholds, banks: vec![bank] };
        for frames in [1, 2, 15, 16, 17, 50] {
            let (series, mut out) = (series(frames), [0.0; 16]);
            fitted.write(&series, &mut out).unwrap();
            let input = |at: usize| {
                if (12..12 + frames).contains(&at) {
                    series.values()[at - 12] - series.values()[frames + at - 12]
                } else {
                    0.0
                }
            };
            for (at, share) in out.into_iter().enumerate() {
                let weight = |tap| if fitted.banks[0].peaks[at / 4].contains(&tap) { 2.0 } else { -1.0 };
                let output = |frame: usize| (0..TAPS).map(|tap| weight(tap) * input(frame + 3 * tap)).sum::<f64>();
                let passes = (0..frames).filter(|&frame| output(frame) > f64::from(fitted.thresholds[at])).count();
                assert_eq!(share, passes as f32 / frames as f32, "{frames} frames, feature {at}");
            }
        }
    }
}
