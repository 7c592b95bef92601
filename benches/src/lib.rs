//! Inputs and timing shared by the benchmarks.

pub mod walks;
