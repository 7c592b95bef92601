#![doc = include_str!("../README.md")]

mod cut;
mod cuts;
mod error;
mod evaluate;
mod event;
mod feed;
mod model;
mod pace;
mod scan;
mod score;
mod spotter;
mod templates;
mod train;
mod verdict;
mod windows;

pub use cut::Cutter;
pub use cuts::Cut;
pub use error::Error;
pub use event::Event;
pub use model::StreamModel;
pub use score::{ClassScore, Outcome, Score, SpottingResults, TakeResult};
pub use spotter::{Phase, Spotter};
pub use templates::{Judge, Templates};
pub use train::{HeldOut, Teacher, Trainer};
pub use windows::Parts;
