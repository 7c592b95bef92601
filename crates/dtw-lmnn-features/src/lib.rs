#![doc = include_str!("../README.md")]

mod aligner;
#[cfg(feature = "cache")]
mod cache;
mod coarse;
mod error;
mod feature_set;
mod lockstep;
mod map;
mod pca;
mod sparse;
mod transform;
mod view;

pub use aligner::{Aligner, Tile};
pub use coarse::{Resampler, coarse_frames, median_frames};
pub use error::Error;
pub use feature_set::{BoundSet, FeatureSet};
pub use lockstep::Lockstep;
pub use map::{BoundMap, Feature, FeatureMap, FittedMap};
pub use pca::PrincipalComponents;
pub use sparse::{Candidates, SparsePairs};
pub use transform::{Transform, divide_by_speed};
pub use view::{SummaryView, View};
