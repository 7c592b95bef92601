//! From a training set to a metric and a classifier, with every choice made on that set alone.

mod align;
mod calibration;
mod classify;
mod fit;
mod landmarks;
mod metric;
mod select;
mod solve;
mod temperature;
pub(crate) mod templates;
mod tune;

pub(crate) use align::with_pair_features;
pub(crate) use calibration::KnownExamples;
pub(crate) use classify::{TrainedClassifier, count_right, leave_one_out, right_among};
pub(crate) use fit::{Classifying, Fitted, fit, warn_of_small_classes};
pub(crate) use landmarks::{landmarks_of, with_first_of_each_class};
pub(crate) use metric::{LearnedMetric, Weights};
pub(crate) use select::fewest_keeping_accuracy;
