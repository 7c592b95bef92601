//! What a user can set, and what that resolves to.
//!
//! [`Params`] is the plain data. [`DtwLmnn`] adds a user's own stages and callbacks. [`Resolved`] has every default
//! filled in and every stage built, and is all that the later layers read. [`Settings`] describes a result.

mod builder;
mod choices;
mod plain;
mod presets;
mod resolved;
mod settings;

pub use builder::DtwLmnn;
pub use choices::{Amount, ClassifierKind, Dims, Grid, Method, PairStorage, Preset, Selection, SolverKind};
pub use plain::Params;
pub(crate) use resolved::{Resolved, auto_landmarks, knn_in_place_of_ridge};
pub use settings::Settings;
