//! The settings, in two forms. [`Params`] is what a user said, as plain data. `Resolved` is checked, has every default
//! filled in, and is all that training reads. `table.rs` declares both.
//!
//! [`DtwLmnn`] holds a `Params` beside what is not data: a user's own stages, and the monitor.

mod choices;
mod declare;
mod spelling;
mod summary;
mod table;

pub use choices::{Amount, ClassifierKind, Dims, Grid, Method, PairStorage, Preset, Selection, SolverKind};
pub use summary::{FitSummary, Optimum};
pub use table::Params;

#[cfg(feature = "train")]
mod builder;
#[cfg(feature = "train")]
mod presets;
#[cfg(feature = "train")]
mod resolved;
#[cfg(feature = "train")]
pub use builder::DtwLmnn;
#[cfg(feature = "train")]
pub(crate) use {resolved::auto_landmarks, resolved::knn_in_place_of_ridge, table::Resolved};
