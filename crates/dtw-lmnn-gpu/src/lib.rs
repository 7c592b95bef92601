#![doc = include_str!("../README.md")]

mod device;
mod error;
mod gpu;
mod plan;
mod queue;
mod shader;
mod sheet;
#[cfg(test)]
mod tests;

pub use error::Error;
pub use gpu::Gpu;
