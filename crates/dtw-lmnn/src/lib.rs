#![doc = include_str!("../README.md")]

mod aligned;
mod cohort;
mod data;
mod distances;
mod embedding;
mod error;
mod experiment;
#[cfg(feature = "io")]
mod files;
mod fit;
mod index;
mod layout;
mod learn;
mod memory;
mod model;
mod progress;
mod settings;
mod store;
mod subset;
mod vectors;

pub use data::Data;
pub use dtw_lmnn_core::{
    Axis, BoxError, Channel, ChannelKind, Labels, Metric, Monitor, Recording, Series, Step, Table, Warning,
    WarningKind, nalgebra,
};
pub use embedding::Embedding;
pub use error::Error;
pub use experiment::*;
#[cfg(feature = "io")]
pub use files::{read, write_atomically};
pub use learn::Optimum;
pub use model::{Comparison, Model, Neighbour, Prediction, Reasons, Relevance, Stages};
pub use settings::{Dims, DtwLmnn, Grid, Method, PairStorage, Preset, Selection, Settings};

pub use dtw_lmnn_core as vocabulary;
pub use dtw_lmnn_dtw as dtw;
pub use dtw_lmnn_features::{self as features, prepare};
#[cfg(feature = "io")]
pub use dtw_lmnn_io as io;
pub use dtw_lmnn_knn as knn;
pub use dtw_lmnn_regularize as regularize;
pub use dtw_lmnn_solver as solver;
