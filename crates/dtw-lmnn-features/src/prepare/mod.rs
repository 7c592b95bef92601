//! Turns raw recordings into series that can be compared.
//!
//! A [`Preparation`] holds the settings. Fitting it on training recordings gives a [`Preparer`], which treats every
//! recording alike, training or new:
//!
//! 1. channels are matched by name, without the subject's prefix, and brought to one unit;
//! 2. empty edges and an added T-pose are cut off, and short gaps are filled;
//! 3. every spelling of a rotation becomes the same continuous values;
//! 4. the start position and heading are removed;
//! 5. the frame rate is brought into agreement, and dead channels are set to zero.
//!
//! Only discrete choices are fitted, so preparers from different folds of one data set give bit-equal series unless
//! one of those choices differs. [`inspect`] describes recordings before any of this.
//!
//! ```
//! use dtw_lmnn_core::{Recording, Silent};
//! use dtw_lmnn_features::prepare::Preparation;
//!
//! let training = Recording::from_frames("first", ["crank", "force"], &[[350.0, 1.0], [10.0, 2.0]])?;
//! let preparer = Preparation::default().with_angles(["crank"]).fit(&[training], &Silent)?;
//!
//! let new = Recording::from_frames("second", ["force", "crank"], &[[3.0, 715.0], [4.0, 725.0]])?;
//! assert_eq!(preparer.apply(&new)?.values(), [-5.0, 5.0, 3.0, 4.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anatomy;
mod angles;
mod body;
mod catalogue;
mod compute;
mod dead;
mod error;
mod fit;
mod gaps;
mod inspect;
mod names;
mod pattern;
mod plan;
mod preparer;
mod resample;
mod roles;
mod room;
mod settings;
mod summary;
mod survey;
mod tpose;
mod trial;
mod units;
mod up;
mod zeros;

pub use anatomy::mirror;
pub use body::{Body, BodyPoint, body};
pub use error::Error;
pub use inspect::{Extent, Gaps, Inspection, inspect};
pub use preparer::Preparer;
pub use settings::{GapPolicy, Preparation};
