//! Seeded random walks, as series to align.

use dtw_lmnn::{Error, Recording};
use dtw_lmnn_dtw::Signal;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A channel-major series of each length.
pub fn walks(lengths: &[usize], channels: usize) -> Vec<Vec<f64>> {
    let (mut rng, mut position) = (Xoshiro256PlusPlus::seed_from_u64(0), 0.0);
    let mut step = || {
        position = 0.98 * position + rng.random_range(-1.0..1.0);
        position
    };
    lengths.iter().map(|frames| (0..frames * channels).map(|_| step()).collect()).collect()
}

/// Recordings of ten classes, each a walk of its class with a smaller one of its own on top.
///
/// # Errors
/// If there are no frames or channels.
pub fn recordings(count: usize, frames: usize, channels: usize) -> Result<Vec<Recording>, Error> {
    let all = walks(&vec![frames; 10 + count], channels);
    let recording = |(at, own): (usize, &Vec<f64>)| {
        let values: Vec<f64> = own.iter().zip(&all[at % 10]).map(|(own, class)| 0.7 * own + class).collect();
        let (names, values) = ((0..channels).map(|channel| channel.to_string()), values.chunks(frames.max(1)));
        Ok(Recording::from_channels(at.to_string(), names, &values.collect::<Vec<_>>())?
            .with_label((at % 10).to_string()))
    };
    all[10..].iter().enumerate().map(recording).collect()
}

/// Borrows each series.
///
/// # Panics
/// If one is not a valid series of `channels` channels.
pub fn signals(series: &[Vec<f64>], channels: usize) -> Vec<Signal<'_>> {
    series.iter().map(|values| Signal::new(values, channels).expect("a valid series")).collect()
}
