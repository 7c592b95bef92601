#![doc = include_str!("../README.md")]
// The layers that predict also hold helpers that only training calls.
#![cfg_attr(not(feature = "train"), allow(dead_code, unused_imports))]

mod error;
mod memory;
mod order;
mod progress;

// The layers. Each imports only from those before it, which `tests/layers.rs` checks.
mod params;

mod data;

mod predict;

#[cfg(feature = "train")]
mod pairs;

#[cfg(feature = "train")]
mod train;

mod model;

mod format;

#[cfg(feature = "train")]
mod distributed;

mod regression;

#[cfg(feature = "train")]
mod experiment;

pub mod stream;

#[cfg(feature = "train")]
mod unlabelled;

mod any_model;

#[cfg(feature = "train")]
mod contents;

pub use any_model::{Answer, AnyModel};
pub use data::Data;
pub use dtw_lmnn_core::{
    Axis, BoxError, Channel, ChannelKind, Error as ValueError, Hint, Joint, Labels, Mention, Metric, Monitor,
    PairSource, Recording, RotationOrder, Series, Setting, Silent, Skeleton, Step, StopReason, Table, Unit, Warning,
    WarningKind, listed, nalgebra,
};
pub use dtw_lmnn_templates::{Assessment, Finding};
pub use error::{Error, ErrorKind};
pub use format::Stages;
#[cfg(feature = "io")]
pub use format::files::{FileKind, read, write_atomically};
pub use model::{Comparison, Model, Reasons, Relevance};
#[cfg(feature = "train")]
#[doc(hidden)]
pub use pairs::npy_header;
pub use params::{
    Amount, ClassifierKind, Dims, FitSummary, Grid, Method, Optimum, PairStorage, Params, Preset, Selection, SolverKind,
};
pub use predict::{Neighbour, Prediction};
pub use regression::{Estimate, Regressor};
#[cfg(feature = "train")]
pub use {contents::Contents, distributed::*, experiment::*, model::Embedding, params::DtwLmnn, unlabelled::*};

pub use dtw_lmnn_dtw as dtw;
pub use dtw_lmnn_features as features;
#[cfg(feature = "io")]
pub use dtw_lmnn_io as io;
pub use dtw_lmnn_knn as knn;
pub use dtw_lmnn_prepare as prepare;
pub use dtw_lmnn_regularize as regularize;
pub use dtw_lmnn_repetitions as repetitions;
pub use dtw_lmnn_ridge as ridge;
pub use dtw_lmnn_templates as templates;
pub use dtw_lmnn_validation as validation;
#[cfg(feature = "train")]
pub use {dtw_lmnn_curves as curves, dtw_lmnn_solver as solver};
