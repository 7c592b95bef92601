//! Preparation, on synthetic walkers whose true motion is known.

mod angles;
mod dead;
mod gaps;
mod hints;
mod inspect;
mod names;
mod posture;
mod preparer;
mod rates;
mod room;
mod support;
mod walker;
