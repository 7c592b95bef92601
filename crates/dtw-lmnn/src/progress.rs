//! Adapters that keep a job's reports readable when it is made of many smaller jobs.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Monitor, Step, Warning};

use crate::Error;

/// Passes each warning on once, however many folds raise it.
pub(crate) struct WarnOnce {
    monitor: Arc<dyn Monitor>,
    heard: Mutex<HashSet<Warning>>,
}

impl WarnOnce {
    pub(crate) fn new(monitor: &Arc<dyn Monitor>) -> Self {
        Self { monitor: monitor.clone(), heard: Mutex::default() }
    }
}

impl Monitor for WarnOnce {
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        self.monitor.progress(step, done, total)
    }

    fn warn(&self, warning: Warning) {
        if self.heard.lock().is_ok_and(|mut heard| heard.insert(warning.clone())) {
            self.monitor.warn(warning);
        }
    }

    fn is_listening(&self) -> bool {
        self.monitor.is_listening()
    }
}

/// Drops warnings, for trial fits whose results the user never sees.
pub(crate) struct NoWarnings<'a>(pub(crate) &'a dyn Monitor);

impl Monitor for NoWarnings<'_> {
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        self.0.progress(step, done, total)
    }

    fn is_listening(&self) -> bool {
        false
    }
}

/// Reports the count of finished jobs in place of each job's own progress, so that jobs can still be cancelled.
struct Tally<'a> {
    monitor: &'a dyn Monitor,
    step: Step,
    done: AtomicU64,
    total: u64,
}

impl Monitor for Tally<'_> {
    fn progress(&self, _: Step, _: u64, _: u64) -> ControlFlow<()> {
        self.monitor.progress(self.step, self.done.load(Relaxed), self.total)
    }

    fn warn(&self, warning: Warning) {
        self.monitor.warn(warning);
    }
}

pub(crate) fn report(monitor: &dyn Monitor, step: Step, done: usize, total: usize) -> Result<(), Error> {
    if monitor.progress(step, done as u64, total as u64).is_break() { Err(Error::Cancelled) } else { Ok(()) }
}

/// Runs `job` on each item in parallel, as one `step`, and returns the results in order.
pub(crate) fn run_each<I: Sync, T: Send>(
    items: &[I],
    step: Step,
    monitor: &dyn Monitor,
    job: impl Fn(&I, &dyn Monitor) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    if let [only] = items {
        return Ok(vec![job(only, monitor)?]);
    }
    let tally = Tally { monitor, step, done: AtomicU64::new(0), total: items.len() as u64 };
    let run = |(at, item)| {
        let result = job(item, &tally)?;
        tally.done.fetch_add(1, Relaxed);
        report(&tally, step, 0, 0).map(|()| (at, result))
    };
    // A bridge starts at most one job a thread, even when jobs are parallel inside, which bounds the memory in use.
    let mut results: Vec<(usize, T)> = items.iter().enumerate().par_bridge().map(run).collect::<Result<_, _>>()?;
    results.sort_unstable_by_key(|(at, _)| *at);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
