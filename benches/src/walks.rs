//! Seeded random walks, as series to align.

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

/// Borrows each series.
///
/// # Panics
/// If one is not a valid series of `channels` channels.
pub fn signals(series: &[Vec<f64>], channels: usize) -> Vec<Signal<'_>> {
    series.iter().map(|values| Signal::new(values, channels).expect("a valid series")).collect()
}
