#![doc = include_str!("../README.md")]

mod alignment;
mod counter;
mod curve;
mod cut;
mod discover;
mod evidence;
mod pattern;
mod phase;

pub use counter::{Counter, Repetition};
pub use curve::Frames;
pub use discover::discover;
pub use pattern::{Pattern, Patterns};
pub use phase::cut_alike;
