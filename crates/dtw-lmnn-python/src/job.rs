//! Runs a call on the library's threads, while the Python thread that made it waits without the GIL.
//!
//! Only the waiting thread touches Python: it wakes now and then to look for Ctrl-C and to show progress. The library's
//! threads, which may hold its locks when they report, never wait for the GIL, so the two cannot deadlock.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{ops::ControlFlow, time::Duration};

use dtw_lmnn::{Error, Monitor, Step, Warning};
use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{raise, spell, to_json};

const WAKE_EVERY: Duration = Duration::from_millis(100);

/// The threads, the progress callback and the warnings of one Python call.
#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct Job {
    threads: usize,
    progress: Option<Py<PyAny>>,
    mailbox: Arc<Mailbox>,
}

#[pymethods]
impl Job {
    /// 0 threads are as many as there are cores.
    #[new]
    fn new(threads: usize, progress: Option<Py<PyAny>>) -> Self {
        Self { threads, progress, mailbox: Arc::default() }
    }

    /// The warnings so far, as JSON.
    #[pyo3(name = "warnings")]
    fn warnings_as_json(&self) -> PyResult<String> {
        to_json(&dtw_lmnn_report::warnings::counted(&self.mailbox.warnings()))
    }
}

impl Job {
    pub(crate) fn warn(&self, warning: Warning) {
        self.mailbox.warn(warning);
    }

    /// Runs `work`, which must report to the monitor that it is given, or it cannot be stopped.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Arc<Mailbox>) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let ((sender, mut receiver), mailbox) = (mpsc::channel(), self.mailbox.clone());
        let (mut result, mut attended) = (Err(Error::Cancelled), Ok(()));
        pool(py, self.threads)?.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(mailbox))));
            loop {
                let receiver = &mut receiver;
                match py.detach(move || receiver.recv_timeout(WAKE_EVERY)) {
                    Ok(answer) => break result = answer,
                    // The work panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => break,
                    Err(RecvTimeoutError::Timeout) if attended.is_ok() => attended = self.attend(py),
                    Err(RecvTimeoutError::Timeout) => {}
                }
            }
        });
        attended.and_then(|()| self.attend(py))?;
        result.map_err(raise)
    }

    /// Runs Python's signal handlers and the progress callback. If one raises, the work is asked to stop.
    fn attend(&self, py: Python<'_>) -> PyResult<()> {
        let latest = locked(&self.mailbox.latest).take();
        let show = |()| match self.progress.as_ref().zip(latest) {
            Some((callback, (step, done, total))) => callback.call1(py, (step.to_string(), done, total)).map(drop),
            None => Ok(()),
        };
        py.check_signals().and_then(show).inspect_err(|_| self.mailbox.cancelled.store(true, Ordering::Relaxed))
    }
}

/// Where the library's threads leave word for the waiting one.
#[derive(Default)]
pub(crate) struct Mailbox {
    latest: Mutex<Option<(Step, u64, u64)>>,
    warnings: Mutex<Vec<Warning>>,
    cancelled: AtomicBool,
}

impl Mailbox {
    pub(crate) fn warnings(&self) -> Vec<Warning> {
        locked(&self.warnings).clone()
    }
}

impl Monitor for Mailbox {
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        *locked(&self.latest) = Some((step, done, total));
        if self.cancelled.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn warn(&self, warning: Warning) {
        locked(&self.warnings).push(Warning::new(warning.kind, warning.worded(spell)));
    }
}

/// A pool of so many threads that no other call is using. Calls that ask for all cores share one.
///
/// A forked child inherits its parent's pools without their threads, so it must neither use nor drop them. The lock is
/// taken only with the GIL, which a thread that forks also holds, so no child inherits it locked.
fn pool(_gil: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    type Pools = BTreeMap<(u32, usize), Vec<Arc<ThreadPool>>>;
    static POOLS: Mutex<Pools> = Mutex::new(BTreeMap::new());
    let mut all = locked(&POOLS);
    let pools = all.entry((std::process::id(), threads)).or_default();
    if let Some(free) = pools.iter().find(|pool| threads == 0 || Arc::strong_count(pool) == 1) {
        return Ok(free.clone());
    }
    let refuse = |cause| PyOSError::new_err(format!("the threads cannot be started: {cause}; lower n_jobs"));
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().map_err(refuse)?);
    pools.push(pool.clone());
    Ok(pool)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
