#![doc = include_str!("../README.md")]

mod average;
#[cfg(any(test, feature = "contract"))]
pub mod contract;
mod distance;
mod dtw;
mod engine;
mod error;
mod parallel;
mod settings;
mod signal;
mod subsequence;

pub use average::{Average, Averaging};
pub use distance::{Bound, Coupling, Distance, Progress, pairs_among};
pub use dtw::Dtw;
pub use error::Error;
pub use settings::{Band, Cost, Precision};
pub use signal::Signal;
pub use subsequence::{Match, Subsequence};
