//! Jobs that need no labels: comparing with good recordings, and finding odd ones and clusters.

mod compare;
mod explore;
mod k_means;

pub use compare::Comparisons;
pub use explore::{Cluster, Clustering, Exploration, Explored, Explorer};
