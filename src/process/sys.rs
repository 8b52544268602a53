//! The system calls about signals and children that rustix does not offer.

use std::io;
use std::mem::{self, MaybeUninit};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::ptr;
use std::time::Duration;

use rustix::process::Pid;

/// Has `hook` called when this process exits of its own accord.
pub(super) fn at_exit(hook: extern "C" fn()) {
    // SAFETY: a function lives as long as the process.
    unsafe { libc::atexit(hook) };
}

/// Blocks every signal, and undoes the ignored signals and open files that came from our parents,
/// so that programs inherit neither. For the very start of the keeper.
pub(super) fn forget_inheritance() {
    // SAFETY: the set is filled before it is read, and no object owns a descriptor above 2 yet.
    unsafe {
        let mut all = MaybeUninit::uninit();
        libc::sigfillset(all.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, all.as_ptr(), ptr::null_mut());
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0);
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

/// Readable when a child has ended or stopped. `SIGCHLD` must be blocked.
pub(super) struct ChildEvents(OwnedFd);

impl ChildEvents {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the set is emptied before it is used, and a new descriptor has no other owner.
        unsafe {
            let mut signals = MaybeUninit::uninit();
            libc::sigemptyset(signals.as_mut_ptr());
            libc::sigaddset(signals.as_mut_ptr(), libc::SIGCHLD);
            match libc::signalfd(-1, signals.as_ptr(), libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                -1 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(OwnedFd::from_raw_fd(descriptor))),
            }
        }
    }

    /// Takes the pending event, if there is one.
    pub fn clear(&self) {
        let _ = rustix::io::read(&self.0, &mut [0; size_of::<libc::signalfd_siginfo>()]);
    }
}

impl AsFd for ChildEvents {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// The most resident memory that this process has had, in bytes.
pub(super) fn own_peak_memory() -> u64 {
    // SAFETY: `rusage` is plain numbers, and the pointer is to a local.
    unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64 * 1024
    }
}

/// A child that has ended. Its figures cover the descendants that it waited for.
pub(super) struct Reaped {
    pub pid: Pid,
    pub status: ExitStatus,
    pub cpu: Duration,
    /// Of the largest single process, in bytes.
    pub peak_memory: u64,
}

pub(super) enum Waited {
    Ended(Reaped),
    Running,
    NoChildren,
}

/// Collects any one child that has ended, without blocking.
pub(super) fn try_wait() -> Waited {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers are to locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        (
            libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage),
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
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Waited::Ended(Reaped {
        pid,
        status,
        cpu: time(usage.ru_utime) + time(usage.ru_stime),
        peak_memory: usage.ru_maxrss as u64 * 1024,
    })
}
