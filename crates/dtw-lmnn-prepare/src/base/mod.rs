//! Arithmetic on plain values and names. Nothing here knows what was fitted.

pub(crate) mod anatomy;
pub(crate) mod angles;
pub(crate) mod clock;
pub(crate) mod copies;
pub(crate) mod corrupt;
pub(crate) mod extremes;
pub(crate) mod gaps;
pub(crate) mod names;
pub(crate) mod pattern;
pub(crate) mod resample;
pub(crate) mod symmetry;
pub(crate) mod tilt;
pub(crate) mod tpose;
pub(crate) mod units;
