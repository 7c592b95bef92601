//! The vocabulary that the stages of `dtw-lmnn` share.
//!
//! Data flows one way through these types:
//!
//! 1. a [`Recording`] is what a file holds, gaps and all (or a [`Table`], for plain vectors);
//! 2. a [`Series`] is a recording after preparation, and is finite;
//! 3. a [`PairSource`] holds a feature vector `D_ij` for pairs of samples;
//! 4. a [`Metric`] turns that vector into the distance `|L D_ij|²`.
//!
//! Long jobs report to a [`Monitor`], which can cancel them.

mod auxiliary;
pub mod axes;
mod channel;
pub mod cholesky;
mod declare;
mod error;
mod hint;
mod labels;
pub mod limits;
mod metric;
mod monitor;
mod pairs;
pub mod parallel;
pub mod pca;
mod recording;
mod series;
mod setting;
mod skeleton;
pub mod stats;
mod stop_reason;
mod table;
mod take;
mod target;

pub use auxiliary::AuxiliaryColumn;
pub use channel::{Axis, Channel, ChannelKind, RotationOrder, Unit};
pub use error::{BoxError, Error};
pub use hint::{Hint, Mention, listed};
pub use labels::Labels;
pub use metric::Metric;
pub use monitor::{Monitor, Silent, Step, Warning, WarningKind};
pub use nalgebra;
pub use pairs::*;
pub use recording::Recording;
pub use series::Series;
pub use setting::Setting;
pub use skeleton::{Joint, Skeleton};
pub use stop_reason::StopReason;
pub use table::Table;
pub use take::{Span, Take};
pub use target::{Target, parse_number};
