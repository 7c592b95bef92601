//! Simulated movements of uneven speed, in which a known difference can be planted.

use std::f64::consts::{PI, TAU};

use dtw_lmnn_core::Recording;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// The channel that class `b` changes, and the part of the movement.
pub(crate) const CHANNEL: usize = 1;
pub(crate) const SPAN: [f64; 2] = [0.55, 0.8];

/// Each channel swings by about 30. A subject shifts it by up to 20, scales it by up to 30%, and adds a wave of up to 8.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Study {
    pub(crate) subjects: usize,
    /// A subject's takes, of both classes together.
    pub(crate) takes: usize,
    pub(crate) channels: usize,
    /// Whether each subject has a single class, as patients and controls do.
    pub(crate) patients: bool,
    /// How many of those subjects have one take of the other class all the same.
    pub(crate) mixed: usize,
    /// What class `b` adds within the span.
    pub(crate) size: f64,
    /// The size of a wave by which each subject's classes differ in a way of their own.
    pub(crate) quirk: f64,
}

impl Study {
    pub(crate) const PLAIN: Self =
        Self { subjects: 10, takes: 8, channels: 6, patients: false, mixed: 0, size: 0.0, quirk: 0.0 };

    pub(crate) fn recordings(self, seed: u64) -> Vec<Recording> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let movement = self.waves(rng, 30.0);
        let mut all = Vec::new();
        for subject in 0..self.subjects {
            let (style, quirks) = (self.waves(rng, 8.0), [(); 2].map(|()| self.waves(rng, self.quirk)));
            let habit = |_| (rng.random_range(-20.0..20.0), rng.random_range(0.7..1.3));
            let habits: Vec<(f64, f64)> = (0..self.channels).map(habit).collect();
            for take in 0..self.takes {
                let is_odd = take == 0 && subject < self.mixed;
                let class = if self.patients { subject + usize::from(is_odd) } else { take } % 2;
                let (moments, slip) = (moments(rng), self.waves(rng, 2.0));
                let channel = |at: usize| -> Vec<f64> {
                    let size = if at == CHANNEL && class == 1 { self.size } else { 0.0 };
                    let value = |&t: &f64| {
                        let own = [&style, &quirks[class], &slip].map(|waves| waves[at].at(t)).iter().sum::<f64>();
                        habits[at].0 + habits[at].1 * movement[at].at(t) + own + size * plateau(t)
                    };
                    moments.iter().map(value).map(|value| value + rng.random_range(-1.0..1.0)).collect()
                };
                let (values, names) = ((0..self.channels).map(channel), (0..self.channels).map(|at| format!("c{at}")));
                let recording =
                    Recording::from_channels(format!("{subject}/{take}"), names, &values.collect::<Vec<_>>());
                all.extend(recording.map(|one| one.with_label(["a", "b"][class]).with_group(subject.to_string())));
            }
        }
        all
    }

    fn waves(self, rng: &mut Xoshiro256PlusPlus, size: f64) -> Vec<Wave> {
        let wave = |_| Wave { size, cycles: rng.random_range(1.0..2.5), phase: rng.random_range(0.0..TAU) };
        (0..self.channels).map(wave).collect()
    }
}

struct Wave {
    size: f64,
    cycles: f64,
    phase: f64,
}

impl Wave {
    fn at(&self, t: f64) -> f64 {
        self.size * (TAU * self.cycles * t + self.phase).sin()
    }
}

/// The share of the movement that has passed at each frame. It runs up to 12% ahead or behind.
fn moments(rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let (frames, lead, sway) = (rng.random_range(60..120), rng.random_range(-0.1..0.1), rng.random_range(-0.04..0.04));
    let even = (0..frames).map(|frame| f64::from(frame) / f64::from(frames - 1));
    even.map(|u| u + lead * (PI * u).sin() + sway * (TAU * u).sin()).collect()
}

/// 1 within the span and 0 outside it, with short ramps that are half way up at its ends.
fn plateau(t: f64) -> f64 {
    (0.5 + (t - SPAN[0]).min(SPAN[1] - t) / 0.04).clamp(0.0, 1.0)
}
