//! Samples, from what a user passes in to the series that are compared.
//!
//! A table's row is held as a series of one frame, so the later layers treat recordings and tables alike. They differ
//! in how they are prepared, which [`FittedPreparation`] hides, and in whether they have a feature set.

mod columns;
mod cycles;
mod input;
mod labelled;
mod layout;
mod numbers;
mod preparation;
mod prepared;

pub(crate) use columns::Columns;
pub(crate) use cycles::{cycles, holds_several, uncut_classes};
pub use input::Data;
pub(crate) use labelled::{LabelledData, RawSamples, check_classes};
pub(crate) use layout::Layout;
pub(crate) use numbers::{Numbers, is_missing, refuse_measurements};
pub(crate) use preparation::FittedPreparation;
pub(crate) use prepared::{PreparedSamples, concatenated};
