//! How much memory this process could still take.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Where one version of Linux's control groups keeps its figures.
struct Hierarchy {
    /// Its name in `/proc/self/cgroup`.
    controller: &'static str,
    mount: &'static str,
    limits: &'static [&'static str],
    /// The line of `memory.stat` for what cannot be reclaimed, unlike cached files.
    in_use: &'static str,
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        controller: "",
        mount: "sys/fs/cgroup",
        limits: &["memory.max", "memory.high"],
        in_use: "anon",
    },
    Hierarchy {
        controller: "memory",
        mount: "sys/fs/cgroup/memory",
        limits: &["memory.limit_in_bytes"],
        in_use: "total_rss",
    },
];

/// The bytes that both the machine and the process's control groups have left, if any of them says.
pub fn free() -> Option<u64> {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    // sysinfo gives 0 for "unknown". Its own `cgroup_limits` then panics, and sees only the root group.
    let machine = Some(System::new_with_specifics(ram).available_memory()).filter(|&free| free > 0);
    machine.into_iter().chain(free_in_cgroups(Path::new("/"))).min()
}

fn free_in_cgroups(root: &Path) -> Option<u64> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    HIERARCHIES.iter().filter_map(|hierarchy| hierarchy.free(root, &memberships)).min()
}

impl Hierarchy {
    /// The least that is left in the process's own group and in those above it.
    fn free(&self, root: &Path, memberships: &str) -> Option<u64> {
        let path = memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            controllers.split(',').any(|name| name == self.controller).then_some(path)
        });
        let (mount, path) = (root.join(self.mount), path.unwrap_or_default());
        // A container may have only its own part of the tree mounted, which shortens the path.
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let own = tails.chain([""]).map(|tail| mount.join(tail)).find(|group| group.is_dir())?;
        let groups = own.ancestors().take_while(|group| group.starts_with(&mount));
        groups.filter_map(|group| self.free_in(group)).min()
    }

    fn free_in(&self, group: &Path) -> Option<u64> {
        let read = |name: &str| fs::read_to_string(group.join(name)).unwrap_or_default();
        let stat = read("memory.stat");
        let figure = |name: &str| -> Option<u64> {
            stat.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
        };
        let own_limits = self.limits.iter().filter_map(|name| read(name).trim().parse().ok());
        let limit = own_limits.chain(figure("hierarchical_memory_limit")).min()?;
        Some(limit.saturating_sub(figure(self.in_use).unwrap_or(0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free_with(memberships: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let files = files.iter().map(|&(name, text)| (format!("sys/fs/cgroup/{name}"), text));
        for (name, text) in files.chain([("proc/self/cgroup".to_owned(), memberships)]) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        free_in_cgroups(root.path())
    }

    #[test]
    fn the_group_with_the_least_left_binds_at_any_depth() {
        let files = [
            ("memory.max", "9000\n"),
            ("job/memory.max", "1000\n"),
            ("job/memory.stat", "anon_thp 1\nanon 700\nfile 200\n"),
            ("job/step/memory.max", "500\n"),
            ("job/step/task/memory.max", "max\n"),
            ("other/memory.max", "5\n"),
        ];
        assert_eq!(free_with("0::/job/step/task\n", &files), Some(1000 - 700));
        assert_eq!(free_with("0::/other\n", &files), Some(5));
    }

    #[test]
    fn version_1_is_read_in_a_container_that_sees_only_its_own_part() {
        let files = [
            ("memory/memory.limit_in_bytes", "9000\n"),
            ("memory/job/memory.limit_in_bytes", "800\n"),
            ("memory/job/memory.stat", "rss 1\ntotal_rss 100\n"),
        ];
        assert_eq!(free_with("5:cpu:/\n4:memory:/docker/1f/job\n0::/\n", &files), Some(800 - 100));
    }

    #[test]
    fn a_system_that_says_nothing_sets_no_limit() {
        assert_eq!(free_with("", &[]), None);
        assert_eq!(free_with("0::/job\n", &[("job/memory.max", "max\n")]), None);
    }
}
