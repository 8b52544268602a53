//! What only Linux offers: the memory that is left, and huge pages for a file.

use std::fs;
use std::path::Path;

use memmap2::Mmap;
use rustix::process::{Resource, getrlimit};

/// Gathers the pages of `map` into huge ones, if the kernel can. A file that is read back from disk
/// may be cached in small pages, which make random reads twice as slow. Other processes gain too.
pub fn collapse(map: &Mmap) {
    /// Since Linux 6.1. The `libc` crate has it only for glibc.
    const MADV_COLLAPSE: libc::c_int = 25;
    // SAFETY: the range is that of a live mapping, and this advice changes none of its bytes.
    unsafe { libc::madvise(map.as_ptr().cast_mut().cast(), map.len(), MADV_COLLAPSE) };
}

/// The least that the machine, the control groups and the resource limits leave to this process.
pub fn available_memory() -> Option<u64> {
    let kibibytes = |file, key| field(Path::new(file), key).map(|value| value * 1024);
    let left_of = |resource, used| {
        let used = kibibytes("/proc/self/status", used).unwrap_or(0);
        Some(getrlimit(resource).current?.saturating_sub(used))
    };
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [
        kibibytes("/proc/meminfo", "MemAvailable:"),
        left_in_groups(Path::new("/sys/fs/cgroup"), &groups),
        left_of(Resource::As, "VmSize:"),
        left_of(Resource::Data, "VmData:"),
    ];
    limits.into_iter().flatten().min()
}

/// The least memory left in any control group that holds the process, by the lines of
/// `/proc/self/cgroup`. The page cache counts as free, since the kernel can reclaim it.
fn left_in_groups(root: &Path, groups: &str) -> Option<u64> {
    let left_in_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (limit, used) = match controllers {
            "" => ("memory.max", "anon "),
            "memory" => ("memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let left_in = |group: &Path| {
            let folder = root.join(controllers).join(group);
            let used = field(&folder.join("memory.stat"), used).unwrap_or(0);
            Some(field(&folder.join(limit), "")?.saturating_sub(used))
        };
        Path::new(group.trim_start_matches('/'))
            .ancestors()
            .filter_map(left_in)
            .min()
    };
    groups.lines().filter_map(left_in_line).min()
}

/// The number after `key`, on the first line of `file` that starts with it.
fn field(file: &Path, key: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_enclosing_group_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("job/memory.max", "1000\n"),
            ("job/memory.stat", "anon 300\nfile 600\n"),
            ("job/step/memory.max", "max\n"),
            ("memory/old/memory.limit_in_bytes", "500\n"),
            (
                "memory/old/memory.stat",
                "total_rss_huge 0\ntotal_rss 100\n",
            ),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let left = |groups| left_in_groups(root.path(), groups);
        assert_eq!(left("0::/job/step\n"), Some(700));
        assert_eq!(left("3:cpu:/job\n2:memory:/old\n"), Some(400));
        assert_eq!(left("0::/\n"), None);
    }
}
