#![doc = include_str!("../README.md")]

mod confusion;
mod interval;
mod numbers;
mod shuffle;
mod significance;
mod split;

pub use confusion::{Confusion, adjusted_rand_index};
pub use interval::{accuracy_interval, accuracy_p_value};
pub use numbers::{GroupedMean, spearman, t_reach};
pub use shuffle::{Design, generator, group_classes, shuffled_labels};
pub use significance::{PairedTest, area_interval, area_under_curve, roc_curve, sign_flip_test};
pub use split::{Protocol, Split, Splitter};

/// Why samples could not be split, or results not be tested.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{0}")]
    Setting(String),
    /// The samples or the scores do not allow the job.
    #[error("{0}")]
    Input(String),
}

fn check_count(what: &str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Input(format!("expected {expected} {what}, found {found}"))) }
}
