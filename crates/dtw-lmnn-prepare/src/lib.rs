#![doc = include_str!("../README.md")]

mod anatomy;
mod angles;
mod body;
mod catalogue;
mod compute;
mod dead;
mod error;
mod fit;
mod gaps;
mod inspect;
mod names;
mod pattern;
mod posture;
mod preparer;
mod recipe;
mod resample;
mod review;
mod roles;
mod room;
mod settings;
mod summary;
mod survey;
mod tpose;
mod trial;
mod units;
mod up;
mod zeros;

pub use anatomy::mirror;
pub use body::{Body, BodyPoint, body};
pub use error::Error;
pub use inspect::{Extent, Gaps, Inspection, duplicates, inspect};
pub use preparer::Preparer;
pub use settings::{GapPolicy, Posture, Preparation};
