//! Stops on Ctrl-C without leaving half a file.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{sync::Mutex, time::Duration};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// How long a job has to notice and unwind before the process ends around it.
const GRACE: Duration = Duration::from_millis(700);

/// Catches Ctrl-C, a hang-up and a request to terminate, unless the process was started with that signal ignored, as
/// under `nohup`. It must be called before any thread starts.
pub(crate) fn listen() -> Result<(), ctrlc::Error> {
    let stop = || {
        INTERRUPTED.store(true, Relaxed);
        std::thread::sleep(GRACE);
        shielded(|| std::process::exit(1))
    };
    if block_ignored_signals().is_some() {
        return ctrlc::set_handler(stop);
    }
    // This catches nothing if any of the three is ignored. The other two then end the process at once.
    match ctrlc::try_set_handler(stop) {
        Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        result => result,
    }
}

/// `ctrlc` handles all three signals or none. A blocked one never reaches its handler, and threads inherit the block.
#[cfg(target_os = "linux")]
fn block_ignored_signals() -> Option<()> {
    use nix::sys::signal::{SigSet, Signal};

    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()?;
    let is_ignored = |&signal: &Signal| mask & (1 << (signal as u32 - 1)) != 0;
    SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM].into_iter().filter(is_ignored))
        .thread_block()
        .ok()
}

/// Only Linux tells safe code which signals are ignored.
#[cfg(not(target_os = "linux"))]
fn block_ignored_signals() -> Option<()> {
    None
}

pub(crate) fn requested() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Runs `write`, which has a temporary file to finish or remove, safe from the forced exit.
pub(crate) fn shielded<T>(write: impl FnOnce() -> T) -> T {
    let _guard = WRITING.lock();
    write()
}
