#![doc = include_str!("../README.md")]

mod dims;
mod error;
mod projector;
mod range;
mod regularizer;
mod scatter;
mod spectrum;

pub use dims::EffectiveDims;
pub use error::Error;
pub use nalgebra;
pub use projector::Projector;
pub use regularizer::{Regularized, Regularizer, relevance};
pub use scatter::Scatter;
pub use spectrum::Spectrum;
