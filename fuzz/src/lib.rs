//! What the fuzz targets do with their bytes. Any input may be refused, but none may panic, hang or exhaust memory.

mod models;
mod mutate;
mod readers;

pub use models::{model, params, stream_model};
pub use mutate::{mutate_json, mutate_model};
pub use readers::{asf, frames, gz, labels, live, openpose, parse, sensors, table, xlsx, zip};

/// Keeps rayon's work on the fuzzer's thread, so that an input always takes the same branches.
fn use_one_thread() {
    // Only the first call can succeed.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
}
