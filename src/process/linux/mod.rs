//! The back end for Linux.
//!
//! A launcher adopts whatever its program orphans, so no process can leave the tree that it
//! measures. Landlock decides which files a sandboxed program reaches, and a seccomp filter refuses
//! the calls that Landlock does not guard, or hands them to `supervisor`.

mod caller;
mod confinement;
mod cpu_clock;
mod elf;
mod filter;
mod footprint;
mod namespaces;
mod proc;
mod redirect;
mod spawn;
mod starter;
mod supervisor;
mod temp;
mod traffic;
mod tree;

use std::collections::HashSet;
use std::ffi::CStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, StatVfsMountFlags, memfd_create};
use rustix::thread::{CpuSet, sched_getaffinity};

use super::posix;

pub(super) use confinement::check_sandbox;
pub(super) use elf::outgrows_the_machine;
pub(super) use spawn::Spawner;
pub(super) use traffic::{InputUse, Tap};
pub(super) use tree::Tree;

/// The name of the back end, for `run.json`.
pub(crate) const BACKEND: &str = "linux";
pub(super) const LOCALE: &str = "C.UTF-8";

/// A path that still names our binary after a rebuild has replaced the file.
pub(super) fn own_executable() -> io::Result<PathBuf> {
    Ok(Path::new("/proc/self").canonicalize()?.join("exe"))
}

pub(super) fn cpu_model() -> Option<String> {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

/// One logical CPU that we may use for each physical core, in ascending order.
pub(crate) fn physical_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    let mut cores = HashSet::new();
    let is_first_of_core = |cpu: &usize| {
        let siblings = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        fs::read(siblings).map_or(true, |siblings| cores.insert(siblings))
    };
    let cpus = (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu));
    cpus.filter(is_first_of_core).collect()
}

/// The highest limit on open files that can be asked for under this hard one.
pub(super) fn most_open_files(maximum: Option<u64>) -> Option<u64> {
    maximum
}

pub(super) fn forbids_execution(path: &Path) -> bool {
    rustix::fs::statvfs(path).is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// Closes all but the standard streams. For the very start of the keeper.
pub(super) fn close_inherited_files() {
    // SAFETY: no object owns a descriptor above 2 yet.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
}

/// Names this process, and has it adopt its orphaned descendants.
pub(super) fn become_helper(name: &CStr) -> io::Result<()> {
    rustix::thread::set_name(name)?;
    Ok(rustix::process::set_child_subreaper(Some(
        rustix::process::getpid(),
    ))?)
}

fn path_of(file: impl AsFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_fd().as_raw_fd()).into()
}

/// A new file in memory, opened for reading only and for writing.
pub(super) fn nameless_file(_folder: &Path) -> io::Result<(File, File)> {
    let file = memfd_create("gradebench", MemfdFlags::CLOEXEC)?;
    Ok((File::open(path_of(&file))?, file.into()))
}

/// Listens in `folder`, whose own path may be too long for the address of a socket.
pub(super) fn listen(folder: &Path, name: &str) -> io::Result<UnixListener> {
    let folder = File::open(folder)?;
    UnixListener::bind(path_of(&folder).join(name))
}

/// Readable when a child has ended or stopped. `SIGCHLD` must be blocked.
pub(super) struct ChildEvents(OwnedFd);

impl ChildEvents {
    pub fn new() -> io::Result<Self> {
        let signals = posix::signal_set(&[libc::SIGCHLD]);
        // SAFETY: the set is initialised, and a new descriptor has no other owner.
        unsafe {
            match libc::signalfd(-1, &signals, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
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
