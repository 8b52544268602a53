//! What both back ends build on: the terms of their interface, and the POSIX calls about signals
//! and children that rustix does not offer.

use std::ffi::{CString, OsString, c_int};
use std::mem::{self, MaybeUninit};
use std::os::fd::BorrowedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Resource, Rlimit};
use serde::{Deserialize, Serialize};

use super::fault::Withheld;

/// The unit of `ru_maxrss`, in bytes; see getrusage(2) on each system.
const MAXRSS_UNIT: u64 = if cfg!(target_vendor = "apple") {
    1
} else {
    1024
};
/// No system has a higher signal.
const MAX_SIGNAL: c_int = 128;
/// How long we wait for a process that will not die: one of another user, or stuck in the kernel.
const KILL_PATIENCE: Duration = Duration::from_secs(10);

/// What a launcher adds to a request.
pub(super) struct Plan {
    /// Each as `NAME=VALUE`, beside those that every program inherits.
    pub variables: Vec<CString>,
    pub folder: OsString,
    #[cfg_attr(not(linux_backend), expect(dead_code, reason = "only for the sandbox"))]
    pub scratch: OsString,
    pub stack_bytes: u64,
}

/// A program that has just started, and what in the kernel's figures for it is ours.
pub(super) struct Started {
    pub pid: Pid,
    pub at: Instant,
    pub setup_cpu: Duration,
    /// The least that its peak memory will show.
    pub inherited_memory: u64,
}

/// What the sandbox saw of a job.
#[derive(Clone, Copy, Default)]
pub(super) struct Aftermath {
    pub withheld: Option<Withheld>,
    /// Whether it may have left objects in the launcher's namespaces, where the next job would see them.
    pub left_objects: bool,
}

/// The files and folders that a sandboxed program may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Readable {
    /// The same for every program.
    pub common: Vec<OsString>,
    /// Python must list a folder to import from it, though it may read only the modules there.
    pub listable: Vec<OsString>,
    pub own: Vec<OsString>,
}

/// What a program's processes use at one moment.
pub(super) struct Usage {
    pub processes: usize,
    pub runnable: bool,
    /// How long it was kept from a processor since the last sample, at most.
    pub starved: Duration,
    /// CPU time of running processes and their reaped children.
    pub cpu: Duration,
    pub largest_resident: u64,
    pub total_resident: u64,
    /// The most of its input that a process has mapped, which the two figures above leave out.
    pub mapped_input: u64,
}

/// What a program is doing at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Activity {
    Running,
    /// Blocked on a pipe.
    Listening,
    /// Blocked on anything else, such as a timer or a child.
    #[cfg_attr(not(linux_backend), expect(dead_code, reason = "only Linux tells"))]
    Asleep,
}

/// Waits until some of `sources` are readable or closed, or `patience` is over, and tells which.
pub(super) fn wait_readable<const N: usize>(
    sources: [Option<BorrowedFd>; N],
    patience: Option<Duration>,
) -> io::Result<[bool; N]> {
    let watched = sources.iter().flatten();
    let mut watched = Vec::from_iter(watched.map(|source| PollFd::new(source, PollFlags::IN)));
    let patience = patience.map(Timespec::try_from).transpose();
    let patience = patience.map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, patience.as_ref()))?;
    let mut ready = watched.iter().map(|source| !source.revents().is_empty());
    Ok(sources.map(|source| source.is_some() && ready.next() == Some(true)))
}

/// As much of the `wanted` stack as a program can be given.
pub(super) fn allowed_stack(wanted: u64) -> u64 {
    wanted.min(
        rustix::process::getrlimit(Resource::Stack)
            .maximum
            .unwrap_or(u64::MAX),
    )
}

/// Sets the size of the stack as far as is allowed, and unblocks every signal. For a child that is
/// about to become a program; it does not allocate.
#[inline]
pub(super) fn prepare_child(stack_bytes: u64) -> rustix::io::Result<()> {
    let maximum = rustix::process::getrlimit(Resource::Stack).maximum;
    let current = Some(stack_bytes.min(maximum.unwrap_or(u64::MAX)));
    rustix::process::setrlimit(Resource::Stack, Rlimit { current, maximum })?;
    // SAFETY: the set is initialised, and the old mask is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &signal_set(&[]), ptr::null_mut()) };
    Ok(())
}

#[inline]
pub(super) fn signal_set(signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: the set is emptied before it is read.
    unsafe {
        let mut set = MaybeUninit::uninit();
        libc::sigemptyset(set.as_mut_ptr());
        for &signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

/// Whether this process, which blocks signals, has been sent `SIGTSTP` and no `SIGCONT` since.
pub(super) fn is_asked_to_stop() -> bool {
    let mut pending = signal_set(&[]);
    // SAFETY: the pointers are to an initialised local.
    unsafe {
        libc::sigpending(&mut pending) == 0 && libc::sigismember(&pending, libc::SIGTSTP) == 1
    }
}

/// Has `hook` called when this process exits of its own accord.
pub(super) fn at_exit(hook: extern "C" fn()) {
    // SAFETY: a function lives as long as the process.
    unsafe { libc::atexit(hook) };
}

/// Blocks every signal, and undoes the ignored ones that came from our parents, so that programs
/// do not inherit them.
pub(super) fn reset_signals() {
    // SAFETY: the set is filled before it is read, and a default action needs no handler.
    unsafe {
        let mut all = MaybeUninit::uninit();
        libc::sigfillset(all.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, all.as_ptr(), ptr::null_mut());
        for signal in 1..=MAX_SIGNAL {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
}

/// Gives the child's id in the parent, and `None` in the child. For the keeper alone.
pub(super) fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: the keeper has one thread, so the child finds no lock held.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

/// The most resident memory that this process has had, in bytes.
#[inline]
pub(super) fn own_peak_memory() -> u64 {
    // SAFETY: `rusage` is plain numbers, and the pointer is to a local.
    unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64 * MAXRSS_UNIT
    }
}

/// A child that has ended. Its figures cover the descendants that it waited for.
pub(super) struct Reaped {
    pub pid: Pid,
    pub status: ExitStatus,
    pub cpu: Duration,
    /// The peak of the largest single process, in bytes.
    pub peak_memory: u64,
}

pub(super) enum Waited {
    Ended(Reaped),
    Running,
    NoChildren,
}

/// Reaps `child`, or any one child, if it has ended.
pub(super) fn try_wait(child: Option<Pid>) -> Waited {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers are to locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        (
            libc::wait4(
                child.map_or(-1, Pid::as_raw_pid),
                &mut status,
                libc::WNOHANG,
                &mut usage,
            ),
            usage,
        )
    };
    if pid < 0 {
        return Waited::NoChildren;
    }
    let status = ExitStatus::from_raw(status);
    // A child that has asked to be traced is reported when it stops, too.
    let Some(pid) = Pid::from_raw(pid).filter(|_| status.stopped_signal().is_none()) else {
        return Waited::Running;
    };

    Waited::Ended(Reaped {
        pid,
        status,
        cpu: cpu_of(&usage),
        peak_memory: usage.ru_maxrss as u64 * MAXRSS_UNIT,
    })
}

pub(super) fn cpu_of(usage: &libc::rusage) -> Duration {
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}

/// Waits for every child, and calls `strike` until none is left. `strike` is told whether there
/// still are children, kills what it finds, and tells whether anything else lives.
pub(super) fn reap_all(mut strike: impl FnMut(bool) -> bool, mut count: impl FnMut(Reaped)) {
    let mut last_death = Instant::now();
    let mut pause = Duration::from_micros(100);
    while last_death.elapsed() < KILL_PATIENCE {
        let has_children = match try_wait(None) {
            Waited::Ended(reaped) => {
                count(reaped);
                last_death = Instant::now();
                continue;
            }
            Waited::Running => true,
            Waited::NoChildren => false,
        };
        if !strike(has_children) && !has_children {
            return;
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(5));
    }
}
