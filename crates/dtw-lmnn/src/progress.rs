//! Adapters that keep a job's reports readable when it is made of many smaller jobs.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Monitor, Step, Warning, WarningKind};

use crate::Error;

/// For a model that is used at once and never saved, so that what it holds is nobody's concern.
pub(crate) struct Unsaved(pub(crate) Arc<dyn Monitor>);

impl Monitor for Unsaved {
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        self.0.progress(step, done, total)
    }

    fn warn(&self, warning: Warning) {
        if warning.kind != WarningKind::Privacy {
            self.0.warn(warning);
        }
    }
}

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

/// Reports a job of several parts as one count that only rises, or else passes each part's own reports on.
pub(crate) struct WholeJob<'a> {
    monitor: &'a dyn Monitor,
    /// The shares of the whole that are done, and at which the present part starts and ends.
    shares: Option<Mutex<[f64; 3]>>,
}

impl<'a> WholeJob<'a> {
    pub(crate) fn new(monitor: &'a dyn Monitor, is_joined: bool) -> Self {
        Self { monitor, shares: is_joined.then(Mutex::default) }
    }

    /// Ends the present part, and starts one that is this `share` of the whole.
    pub(crate) fn begin(&self, share: f64) {
        if let Some(Ok(mut shares)) = self.shares.as_ref().map(Mutex::lock) {
            *shares = [shares[2], shares[2], (shares[2] + share).min(1.0)];
        }
    }
}

impl Monitor for WholeJob<'_> {
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        let Some(Ok(mut shares)) = self.shares.as_ref().map(Mutex::lock) else {
            return self.monitor.progress(step, done, total);
        };
        let [reached, start, end] = &mut *shares;
        if matches!(step, Step::Validating | Step::Shuffling) {
            *reached = reached.max(*start + (*end - *start) * done as f64 / total.max(1) as f64);
        }
        self.monitor.progress(Step::Validating, (1000.0 * *reached) as u64, 1000)
    }

    fn warn(&self, warning: Warning) {
        self.monitor.warn(warning);
    }

    fn is_listening(&self) -> bool {
        self.monitor.is_listening()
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
