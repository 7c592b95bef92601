//! Where the examples and their tests find the bundled files.

use std::path::{Path, PathBuf};

/// The path of a bundled data set, such as `"wine.csv"`.
pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name)
}

/// The path of a file of expected values from independent tools, such as `"dtw.json"`.
pub fn oracle(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("oracles").join(name)
}
