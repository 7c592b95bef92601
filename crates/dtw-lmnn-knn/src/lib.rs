#![doc = include_str!("../README.md")]

mod classifier;
mod error;
mod knn;

pub use classifier::{Classifier, Decision, FittedClassifier, Training, TrainingDistances};
pub use error::{Error, check_distances};
pub use knn::{Knn, nearest};
