//! `dtw_lmnn._native`: the library's calls for the Python package, which gives them Python's habits.
//!
//! Settings and nested results cross as JSON, and numbers in bulk as NumPy arrays. Arrays are copied before the GIL is
//! released, so no Python thread can change them under a job.

#![cfg(feature = "extension")]

mod arrays;
mod cut;
mod data;
mod distributed;
mod dtw;
mod errors;
mod experiment;
mod job;
mod model;
mod read;
mod recording;
mod regression;
mod regularize;
mod stream;
mod unlabelled;

/// The Rust side of `dtw_lmnn`. It is private.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        cut::cut,
        data::Data,
        distributed::{TrainingPlan, merge_sums, partition_sums},
        dtw::{are_swapped, average, pairwise, path},
        experiment::{evaluate, explain, regress, save_page},
        job::Job,
        model::Model,
        read::read,
        recording::{Recording, recordings, restore_recording},
        regression::Regressor,
        regularize::regularize,
        stream::{Spotter, StreamModel, Subsequence, evaluate_spotting, read_takes},
        unlabelled::{Clustering, compare, explore, fit_norm},
    };
}
