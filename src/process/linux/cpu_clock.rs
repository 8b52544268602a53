//! The CPU time of children that nobody waits for.
//!
//! When a process ignores `SIGCHLD`, the kernel discards the accounts of its children. A software
//! counter of perf_event_open(2), which every descendant inherits, still has them.

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::time::Duration;

const TYPE_SOFTWARE: u32 = 1;
const TASK_CLOCK: u64 = 1;
const DISABLED: u64 = 1;
const INHERIT: u64 = 1 << 1;
/// Ordinary users must ask for this. The clock runs in the kernel all the same.
const EXCLUDE_KERNEL: u64 = 1 << 5;
const ENABLE_ON_EXEC: u64 = 1 << 12;
const FD_CLOEXEC: libc::c_ulong = 8;

/// The first version of `perf_event_attr`.
#[repr(C)]
#[derive(Default)]
struct Attributes {
    kind: u32,
    size: u32,
    config: u64,
    sampling: [u64; 3],
    flags: u64,
    unused: [u64; 2],
}

/// Counts the CPU time of every program that this process starts from now on.
pub(super) struct CpuClock {
    counter: File,
    /// The kernel swaps a parent's counters with a child's if the child has inherited them all. A
    /// program would then use up `ENABLE_ON_EXEC` for its successors, so this one is not inherited.
    _anchor: File,
}

impl CpuClock {
    /// `None` where the system keeps such counters from this user, as Debian and Ubuntu do.
    pub fn open() -> Option<Self> {
        Some(Self {
            counter: open_counter(INHERIT | ENABLE_ON_EXEC)?,
            _anchor: open_counter(0)?,
        })
    }

    pub fn read(&self) -> Option<Duration> {
        let mut nanos = [0; 8];
        (&self.counter).read_exact(&mut nanos).ok()?;
        Some(Duration::from_nanos(u64::from_ne_bytes(nanos)))
    }
}

fn open_counter(flags: u64) -> Option<File> {
    let attributes = Attributes {
        kind: TYPE_SOFTWARE,
        size: size_of::<Attributes>() as u32,
        config: TASK_CLOCK,
        flags: flags | DISABLED | EXCLUDE_KERNEL,
        ..Attributes::default()
    };
    // SAFETY: the attributes have the size that they state, and a new descriptor has no owner.
    unsafe {
        let call = libc::SYS_perf_event_open;
        let descriptor = libc::syscall(call, &raw const attributes, 0, -1, -1, FD_CLOEXEC);
        (descriptor >= 0).then(|| File::from_raw_fd(descriptor as i32))
    }
}
