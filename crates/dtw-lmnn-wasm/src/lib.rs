//! What the npm package in `js/` calls. Frames come in as flat arrays, and answers go out as plain objects.

#![cfg(any(feature = "predict", feature = "train"))]

mod frames;
#[cfg(feature = "predict")]
mod model;
#[cfg(feature = "train")]
mod train;
mod warnings;
