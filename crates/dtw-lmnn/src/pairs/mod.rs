//! Pair features: how those of a training set are held, and how those of new samples are computed.

mod export;
mod held;
mod limits;
pub(crate) mod memory;
mod reference;
mod training_set;

pub(crate) use held::{PairFeatures, aligner, is_dense};
pub(crate) use limits::{candidate_counts, check_job, check_landmarks};
pub(crate) use reference::ReferenceSet;
pub(crate) use training_set::{Fold, INNER_TESTS, Queries, TrainingSet};

pub use export::npy_header;
