//! Preparation, on synthetic walkers whose true motion is known.

mod angles;
mod clocks;
mod corrupt;
mod dead;
mod gaps;
mod hints;
mod inspect;
mod names;
mod posture;
mod preparer;
mod quaternions;
mod rates;
mod room;
mod support;
mod walker;
