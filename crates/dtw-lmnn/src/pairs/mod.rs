//! The pair features of a training set: how they are held, and what limits them.

mod export;
mod held;
mod limits;
mod training_set;
mod views;

pub(crate) use held::{PairFeatures, aligner, is_dense};
pub(crate) use limits::{candidate_counts, check_job, check_landmarks, check_templates};
pub(crate) use training_set::{Fold, INNER_TESTS, Queries, TrainingSet};
pub(crate) use views::frames_for;

pub use export::npy_header;
