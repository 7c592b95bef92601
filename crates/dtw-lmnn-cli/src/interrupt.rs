//! Stops on Ctrl-C without leaving half a file.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{io, sync::Mutex, time::Duration};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// How long a job has to notice and unwind before the process ends around it.
const GRACE: Duration = Duration::from_millis(700);

/// Catches Ctrl-C, a hang-up and a request to terminate, unless the process was started with that signal ignored, as
/// under `nohup`.
#[cfg(target_os = "linux")]
pub(crate) fn listen() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_wanted = |signal: &i32| ignored.is_some_and(|mask| mask & (1 << (signal - 1)) == 0);
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM].into_iter().filter(is_wanted))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| stop())).map(drop)
}

/// Only Linux tells safe code which signals are ignored. Elsewhere nothing is caught if any of the three is, and the
/// other two then end the process at once.
#[cfg(not(target_os = "linux"))]
pub(crate) fn listen() -> io::Result<()> {
    match ctrlc::try_set_handler(stop) {
        Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        result => result.map_err(io::Error::other),
    }
}

fn stop() {
    INTERRUPTED.store(true, Relaxed);
    std::thread::sleep(GRACE);
    shielded(|| std::process::exit(1));
}

pub(crate) fn requested() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Runs `write`, which has a temporary file to finish or remove, safe from the forced exit.
pub(crate) fn shielded<T>(write: impl FnOnce() -> T) -> T {
    let _guard = WRITING.lock();
    write()
}
