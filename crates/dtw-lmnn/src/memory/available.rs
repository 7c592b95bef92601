//! Asks the system how much memory is left.

use std::{fs, path::Path};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The least of what the machine, the cgroups and the process's own limit leave; `None` if none is known.
pub(super) fn available() -> Option<u64> {
    let (mut system, pid) = (System::new(), sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    let mapped = system.process(pid).map_or(0, sysinfo::Process::virtual_memory);
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    #[cfg(unix)]
    let address_space = rlimit::Resource::AS.get_soft().ok();
    #[cfg(not(unix))]
    let address_space = None::<u64>;
    let cgroups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let in_cgroups = left_by_cgroups(&cgroups, Path::new("/sys/fs/cgroup"));
    [machine, in_cgroups, address_space.map(|limit| limit.saturating_sub(mapped))].into_iter().flatten().min()
}

/// The least that the listed cgroups and their ancestors leave. File cache counts as free, since it would be given up.
/// sysinfo sees a process's own cgroup only from 0.39, which needs a newer Rust than we do.
fn left_by_cgroups(listed: &str, root: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, limit, used) = match controllers {
            "" => (root.into(), "memory.max", "anon "),
            _ if controllers.contains("memory") => (root.join(controllers), "memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let left = |cgroup: &Path| {
            let number = |file: &str, key: &str| {
                let text = fs::read_to_string(mount.join(cgroup).join(file)).ok()?;
                text.lines().find_map(|line| line.strip_prefix(key)?.parse::<u64>().ok())
            };
            Some(number(limit, "")?.saturating_sub(number("memory.stat", used)?))
        };
        Path::new(path).ancestors().filter_map(left).min()
    };
    listed.lines().filter_map(of_line).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_cgroup_above_the_process_counts_in_either_version() {
        let root = tempfile::tempdir().unwrap();
        for (folder, file, limit) in [
            ("slurm/job", "memory.max", "900\n"),
            ("slurm/job/step", "memory.max", "max\n"),
            ("memory/old", "memory.limit_in_bytes", "500\n"),
        ] {
            let folder = root.path().join(folder);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(file), limit).unwrap();
            fs::write(folder.join("memory.stat"), "anon_thp 7\nanon 100\nfile 700\ntotal_rss 50\n").unwrap();
        }
        let left = |listed| left_by_cgroups(listed, root.path());
        assert_eq!(["0::/slurm/job/step", "3:cpu:/\n4:memory:/old", "0::/"].map(left), [Some(800), Some(450), None]);
    }
}
