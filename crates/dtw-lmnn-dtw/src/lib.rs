#![doc = include_str!("../README.md")]

mod distance;
mod dtw;
mod error;
mod kernel;
mod settings;
mod signal;

pub use distance::{Bound, Coupling, Distance, Progress};
pub use dtw::Dtw;
pub use error::Error;
pub use settings::{Band, Cost, Precision};
pub use signal::Signal;
