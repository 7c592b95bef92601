#![doc = include_str!("../README.md")]

mod basis;
mod decide;
mod error;
mod evaluate;
mod event;
mod feed;
mod kernel;
mod model;
mod pace;
mod score;
mod spotter;
mod sums;
mod train;
mod window;

pub use error::Error;
pub use event::Event;
pub use model::StreamModel;
pub use score::{ClassScore, Outcome, Score, SpottingResults, TakeResult};
pub use spotter::Spotter;
pub use train::{HeldOut, Trainer};
