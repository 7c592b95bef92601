//! The solvers, tested from outside against a naive objective.

mod certificate;
mod contract;
mod hard_data;
mod inputs;
mod properties;
mod support;
