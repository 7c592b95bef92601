//! The binary, as a user runs it, on files that the tests write themselves.

mod cases;
mod distances;
mod exporting;
mod failures;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(target_os = "linux")]
mod long_jobs;
mod preparing;
mod recordings;
mod settings;
mod streams;
mod support;
mod tables;
