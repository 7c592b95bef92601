#![doc = include_str!("../README.md")]

mod error;
mod settings;

// The layers. Each imports only from those before it.
mod base;

mod state;

mod apply;

mod fit;

mod describe;

pub use apply::{live::LivePreparer, preparer::Preparer};
pub use base::{anatomy::mirror, copies::copies, symmetry::Symmetry, symmetry::sensors, tilt::Tilt};
pub use describe::body::{Body, BodyPoint, body};
pub use describe::captions::{Caption, captions};
pub use describe::inspect::{Extent, Gaps, Inspection, inspect};
pub use error::Error;
pub use fit::measure::wild_rows;
pub use settings::{GapPolicy, Posture, Preparation};
