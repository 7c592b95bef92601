//! Dynamic time warping of many series at once, on SIMD lanes in safe Rust.
