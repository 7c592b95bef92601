//! Trains on recordings that lie in partitions, which no one machine need hold.
//!
//! ```text
//! labels ──▶ plan ──▶ sample ──▶ model of the sample ──┬──▶ partition ──▶ sums ──┬──▶ model of all
//!                                                      └──▶ partition ──▶ sums ──┘
//! ```
//!
//! One machine, too, makes the templates and the metric from a sample. Only the head learns from every recording.

mod partition;
mod plan;

pub use partition::{Partition, PartitionSums};
pub use plan::TrainingPlan;
