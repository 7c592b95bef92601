#![doc = include_str!("../README.md")]

mod classifier;
mod confusion;
mod error;
mod interval;
mod knn;
mod landmarks;
mod ridge;
mod shuffle;
mod significance;
mod split;

pub use classifier::{Classifier, Decision, FittedClassifier, Training, TrainingDistances};
pub use confusion::Confusion;
pub use error::Error;
pub use interval::{accuracy_interval, accuracy_p_value};
pub use knn::{Knn, nearest};
pub use landmarks::choose_landmarks;
pub use ridge::{BalancedRidge, KernelRidge, LandmarkRidge};
pub use shuffle::{Design, group_classes, shuffled_labels};
pub use significance::{PairedTest, area_under_curve, chance, sign_flip_test};
pub use split::{Protocol, Split, Splitter};
