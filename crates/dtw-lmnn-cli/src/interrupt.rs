//! Stops on Ctrl-C without leaving half a file.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{sync::Mutex, time::Duration};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// How long a job has to notice and unwind before the process ends around it.
const GRACE: Duration = Duration::from_millis(700);

pub(crate) fn listen() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        INTERRUPTED.store(true, Relaxed);
        std::thread::sleep(GRACE);
        shielded(|| std::process::exit(1))
    })
}

pub(crate) fn requested() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Runs `write`, which has a temporary file to finish or remove, safe from the forced exit.
pub(crate) fn shielded<T>(write: impl FnOnce() -> T) -> T {
    let _guard = WRITING.lock();
    write()
}
