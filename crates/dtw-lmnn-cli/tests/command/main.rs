//! The binary, as a user runs it, on files that the tests write themselves.

mod answers;
mod arrays;
mod cases;
mod containers;
mod distances;
mod exporting;
mod failures;
mod folders;
#[cfg(feature = "gpu")]
mod gpu;
mod layouts;
#[cfg(target_os = "linux")]
mod long_jobs;
mod models;
mod names;
mod outputs;
mod preparing;
mod recordings;
mod repetitions;
mod settings;
mod streams;
mod support;
mod tables;
