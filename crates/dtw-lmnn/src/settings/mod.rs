//! What a user can set, and what that resolves to for some data.

mod choices;
mod pipeline;
mod plan;
mod resolved;

pub use choices::{Dims, Grid, Method, PairStorage, Preset, Selection};
pub use pipeline::DtwLmnn;
pub(crate) use plan::{Plan, knn_in_place_of_kernel};
pub use resolved::Settings;
