//! The settings, in two forms. [`Params`] is what a user said, as plain data. `Resolved` is checked, has every default
//! filled in, and is all that training reads. `table.rs` declares both.
//!
//! [`DtwLmnn`] holds a `Params` beside what is not data: a user's own stages, and the monitor.

mod builder;
mod choices;
mod declare;
mod presets;
mod resolved;
mod spelling;
mod table;

pub use builder::DtwLmnn;
pub use choices::{Amount, ClassifierKind, Dims, Grid, Method, PairStorage, Preset, Selection, SolverKind};
pub(crate) use resolved::{auto_landmarks, knn_in_place_of_ridge};
pub use table::Params;
pub(crate) use table::Resolved;
