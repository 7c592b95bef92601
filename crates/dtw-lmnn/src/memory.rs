//! Refuses a job before it starts, when it would not fit.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Error;

/// Jobs below this many bytes are not worth asking the system about.
const TRIVIAL: u64 = 32_000_000;

/// Checks the sum of `needs`, each in bytes with what would lower it, against `limit` or else the memory available.
pub(crate) fn check(limit: Option<u64>, needs: &[(u64, &str)]) -> Result<(), Error> {
    let needed = needs.iter().fold(0_u64, |sum, (bytes, _)| sum.saturating_add(*bytes));
    match limit.or_else(|| (needed > TRIVIAL).then(available).flatten()) {
        Some(available) if needed > available => {
            let largest = needs.iter().max_by_key(|(bytes, _)| *bytes).map_or("", |(_, advice)| advice);
            Err(Error::Memory { needed, available, advice: largest.into() })
        }
        _ => Ok(()),
    }
}

/// The same for a job whose limit the user can set.
pub(crate) fn check_job(limit: Option<u64>, needs: &[(u64, &str)]) -> Result<(), Error> {
    let mut outcome = check(limit, needs);
    if let Err(Error::Memory { advice, .. }) = &mut outcome {
        *advice += ", or set the limit with --max-memory";
    }
    outcome
}

/// The bytes that `f64` values take, in an array of this shape.
pub(crate) fn floats(shape: &[usize]) -> u64 {
    shape.iter().fold(8, |bytes, &length| bytes.saturating_mul(length as u64))
}

/// The least of what the machine, the container and the process's own limit leave; `None` if none is known.
fn available() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let mapped = system.process(pid).map_or(0, sysinfo::Process::virtual_memory);
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    // A container's free memory counts its file cache as used, though that would be given up.
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    [machine, container, address_space().map(|limit| limit.saturating_sub(mapped))].into_iter().flatten().min()
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rlimit::Resource::AS.get_soft().ok()
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
