#![doc = include_str!("../README.md")]

mod choose;
mod equations;
mod fitted;
mod kernel;
mod landmark;
mod linear;
mod regression;
mod search;
mod sums;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use dtw_lmnn_core::{Monitor, Step, stats};
use dtw_lmnn_knn::Error;

pub use choose::{by_turns, choose_landmarks};
pub use equations::NormalEquations;
pub use fitted::FittedRidge;
pub use kernel::KernelRidge;
pub use landmark::LandmarkRidge;
pub use linear::{LinearFit, LinearRidge};
pub use sums::{Float, LinearSums, Role};

fn cannot_invert() -> Error {
    Error::Input("the kernel of the training distances cannot be inverted".into())
}

/// The unit in which γ is measured.
fn median_of_positive(distances: impl Iterator<Item = f64>) -> f64 {
    stats::median(distances.filter(|distance| distance.is_normal())).unwrap_or(1.0)
}

/// Tells a monitor of a fit's progress from any thread, and remembers if it asked to stop.
struct Watch<'a> {
    monitor: &'a dyn Monitor,
    done: AtomicUsize,
    total: usize,
    is_cancelled: AtomicBool,
}

impl<'a> Watch<'a> {
    fn new(monitor: &'a dyn Monitor, total: usize) -> Self {
        Self { monitor, done: AtomicUsize::new(0), total, is_cancelled: AtomicBool::new(false) }
    }

    fn advance(&self, units: usize) {
        self.done.fetch_add(units, Relaxed);
    }

    fn go_on(&self) -> bool {
        // The total of a search is only an estimate.
        let done = self.done.load(Relaxed).min(self.total);
        let stop = self.monitor.progress(Step::Classifying, done as u64, self.total as u64).is_break();
        !(self.is_cancelled.fetch_or(stop, Relaxed) || stop)
    }

    fn finish(&self) -> Result<(), Error> {
        self.advance(self.total);
        if self.go_on() { Ok(()) } else { Err(Error::Cancelled) }
    }
}
