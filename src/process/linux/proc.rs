//! What `/proc` says of one process.

use std::ffi::c_long;

use procfs::process::{self, FDTarget, Io, Process, SmapsRollup, Syscall};
use procfs::{FromRead, ProcError};
use rustix::process::Pid;

use crate::process::posix::Activity;

/// Calls that wait for the descriptor in their first argument.
const TRANSFERS: &[c_long] = &[
    libc::SYS_read,
    libc::SYS_readv,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_splice,
];
/// Calls that wait for several descriptors, each with the argument that is 0 if it only sleeps.
const POLLS: &[(c_long, usize)] = &[
    (libc::SYS_pselect6, 0),
    (libc::SYS_ppoll, 1),
    (libc::SYS_epoll_pwait, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_select, 0),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_poll, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_epoll_wait, 2),
];

/// The fields of proc_pid_stat(5) that we use.
#[derive(Clone, Copy)]
pub(super) struct Stat {
    pub runnable: bool,
    pub parent: Option<Pid>,
    /// The thread under whose id the memory shows. The first has none once it has left.
    pub living_thread: Pid,
    pub own_ticks: u64,
    /// Of the children that it has waited for.
    pub children_ticks: u64,
    pub start_time: u64,
    pub virtual_bytes: u64,
    pub resident_bytes: u64,
}

/// Resident bytes, with each page divided among its users.
#[derive(Default)]
pub(super) struct Share {
    pub total: u64,
    /// The part that lies in shared memory, as a mapped input does.
    pub shared: u64,
}

impl Stat {
    pub fn read(pid: Pid) -> Option<Self> {
        let whole = process::Stat::from_file(format!("/proc/{pid}/stat")).ok()?;
        let other_thread = (whole.state == 'Z' && whole.num_threads > 1).then(|| {
            let threads = Process::new(whole.pid).ok()?.tasks().ok()?;
            let mut stats = threads.filter_map(|thread| thread.ok()?.stat().ok());
            stats.find(|stat| stat.state != 'Z')
        });
        let other_thread = other_thread.flatten();
        let living = other_thread.as_ref().unwrap_or(&whole);
        Some(Self {
            // A wait for the disk is work too.
            runnable: matches!(living.state, 'R' | 'D'),
            parent: Pid::from_raw(whole.ppid),
            living_thread: Pid::from_raw(living.pid)?,
            own_ticks: whole.utime + whole.stime,
            children_ticks: (whole.cutime + whole.cstime).try_into().ok()?,
            start_time: whole.starttime,
            virtual_bytes: living.vsize,
            resident_bytes: living.rss * rustix::param::page_size() as u64,
        })
    }

    pub fn proportional_memory(&self) -> Share {
        match SmapsRollup::from_file(format!("/proc/{}/smaps_rollup", self.living_thread)) {
            Ok(rollup) => {
                let maps = || rollup.memory_map_rollup.iter();
                let sum = |key| maps().filter_map(|map| map.extension.map.get(key)).sum();
                Share {
                    total: sum("Pss"),
                    shared: sum("Pss_Shmem"),
                }
            }
            Err(ProcError::PermissionDenied(_)) => Share {
                total: self.resident_bytes,
                shared: 0,
            },
            Err(_) => Share::default(),
        }
    }
}

/// The resident bytes that lie in shared memory.
pub(super) fn shared_memory(pid: Pid) -> u64 {
    let status = process::Status::from_file(format!("/proc/{pid}/status"));
    status.ok().and_then(|status| status.rssshmem).unwrap_or(0) * 1024
}

/// What it has read and written, with the children that it has waited for.
pub(super) fn io(pid: Pid) -> Option<Io> {
    Io::from_file(format!("/proc/{pid}/io")).ok()
}

/// What each of its threads is doing. One that we may not look into is taken to be listening.
pub(super) fn activities(pid: Pid) -> Vec<Activity> {
    let Ok(process) = Process::new(pid.as_raw_pid()) else {
        return Vec::new();
    };
    let is_pipe = |descriptor: u64| {
        let file = process.fd_from_fd(descriptor as i32);
        file.is_ok_and(|file| matches!(file.target, FDTarget::Pipe(_)))
    };
    let is_listening = |call: c_long, args: [u64; 6]| {
        (TRANSFERS.contains(&call) && is_pipe(args[0]))
            || (POLLS.iter()).any(|&(poll, count)| poll == call && args[count] != 0)
    };
    let threads = process.tasks().into_iter().flatten().flatten();
    threads
        .map(|thread| match thread.syscall() {
            Ok(Syscall::Running) => Activity::Running,
            Ok(Syscall::Blocked {
                syscall_number,
                argument_registers,
                ..
            }) if !is_listening(syscall_number as c_long, argument_registers) => Activity::Asleep,
            _ => Activity::Listening,
        })
        .collect()
}

/// The nanoseconds for which a thread has been ready to run without a processor.
pub(super) fn run_delay(thread: Pid) -> Option<u64> {
    let text = std::fs::read_to_string(format!("/proc/{thread}/schedstat")).ok()?;
    text.split(' ').nth(1)?.parse().ok()
}

pub(super) fn threads(pid: Pid) -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.ok()?.file_name().to_str()?.parse().ok()?))
}
