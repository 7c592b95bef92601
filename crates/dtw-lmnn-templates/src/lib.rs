#![doc = include_str!("../README.md")]

mod aligned;
mod answer;
mod classifier;
mod clusters;
mod features;
mod head;
mod inputs;
mod made;
mod maker;
mod norm;
mod odd;
mod packed;
mod pairs;
mod summary;
mod survey;
mod template;
mod unknown;
mod views;

use dtw_lmnn_core::{Monitor, Step};

pub use aligned::Aligned;
pub use answer::Answer;
pub use classifier::{SavedTemplates, TemplateClassifier, TemplateStages};
pub use clusters::Clusters;
pub use dtw_lmnn_features::Error;
pub use head::{FittedHead, Head, HeadFit, HeadTraining, HeldOutScores, LinearHead};
pub use made::ClassSizes;
pub use maker::{Averages, Part, TemplateMaker};
pub use norm::{Assessment, Basis, Finding, Telling, Trace};
pub use odd::Oddity;
pub use pairs::TemplatePairs;
pub use summary::{Convolutions, FittedSummary, Statistics, Summary};
pub use survey::Survey;
pub use template::Template;
pub use views::Views;

fn report(monitor: &dyn Monitor, done: usize, total: usize) -> Result<(), Error> {
    let is_cancelled = monitor.progress(Step::Aligning, done as u64, total as u64).is_break();
    if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
}

/// For calls that are too short to report on.
fn go_on(_: u64, _: u64) -> std::ops::ControlFlow<()> {
    std::ops::ControlFlow::Continue(())
}

/// Fails as a damaged model does, unless `is_sound`.
fn require(is_sound: bool) -> Result<(), Error> {
    if is_sound { Ok(()) } else { Err(Error::Damaged) }
}

/// Errors of ours pass through the ridge's crate, and come back as they were.
fn from_ridge(error: dtw_lmnn_knn::Error) -> Error {
    match error {
        dtw_lmnn_knn::Error::Cancelled => Error::Cancelled,
        dtw_lmnn_knn::Error::Custom(cause) => cause.downcast().map_or_else(Error::Custom, |ours| *ours),
        other => Error::Input(other.to_string()),
    }
}
