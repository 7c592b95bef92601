//! The C library: it loads a model, and predicts, compares, counts and spots. `include/dtw_lmnn.h` is its header.
//!
//! Pointers are followed only in `pointers.rs`, and given up only by the functions that free.

mod answers;
mod frames;
mod model;
mod pointers;
mod spotter;
mod status;

pub use {answers::*, frames::*, model::*, spotter::*, status::*};
