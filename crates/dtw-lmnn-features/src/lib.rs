//! Prepares recordings, and turns pairs of them into features for metric learning.

pub mod prepare;
