//! The sizes past which input is refused.

/// The most frames in one recording.
pub const MAX_FRAMES: usize = 1_000_000;
/// The most channels in one recording, and the most columns in a feature table.
pub const MAX_CHANNELS: usize = 10_000;
/// The most features for a metric that is not diagonal.
pub const MAX_FULL_FEATURES: usize = 2_000;
/// The most levels in a skeleton.
pub const MAX_SKELETON_DEPTH: usize = 256;
