//! The back end for macOS and the BSDs, on POSIX and the `sysinfo` crate.
//!
//! It has the items of the one for Linux. Some can only say that they do not know, and
//! `docs/limits.md` lists what follows from that.

mod spawn;
mod tree;

use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::marker::PhantomData;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::{env, ptr};

use signal_hook::SigId;
use signal_hook::low_level::{pipe, unregister};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::error::SandboxError;
use super::folder::TempFolder;
use super::posix;

pub(super) use spawn::Spawner;
pub(super) use tree::Tree;

/// The name of the back end, for `run.json`.
pub(crate) const BACKEND: &str = "portable";
/// Older releases of macOS have no `C.UTF-8`.
pub(super) const LOCALE: &str = if cfg!(target_vendor = "apple") {
    "en_US.UTF-8"
} else {
    "C.UTF-8"
};
/// `OPEN_MAX` of macOS, above which setrlimit(2) fails there.
const MAX_OPEN_FILES: u64 = 10_240;

pub(super) fn own_executable() -> io::Result<PathBuf> {
    env::current_exe()
}

pub(super) fn cpu_model() -> Option<String> {
    let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(wanted).ok()?;
    Some(system.cpus().first()?.brand().to_owned())
}

/// As many numbers as there are physical cores. Programs cannot be pinned to them here.
pub(crate) fn physical_cores() -> Vec<usize> {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    (0..System::physical_core_count()
        .unwrap_or(allowed)
        .min(allowed))
        .collect()
}

/// The highest limit on open files that can be asked for under this hard one.
pub(super) fn most_open_files(maximum: Option<u64>) -> Option<u64> {
    Some(maximum.unwrap_or(u64::MAX).min(MAX_OPEN_FILES))
}

/// POSIX has no flag for such a disk, but it refuses a file whose mode allows execution.
pub(super) fn forbids_execution(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.mode() & 0o100 != 0)
        && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_err()
}

pub(super) fn outgrows_the_machine(_executable: &Path) -> bool {
    false
}

pub(super) fn check_sandbox() -> Result<(), SandboxError> {
    Err(SandboxError::Unsupported {
        needs: "Linux's Landlock and seccomp",
        cause: "this build has the portable back end".into(),
    })
}

/// Closes all but the standard streams. For the very start of the keeper.
pub(super) fn close_inherited_files() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    for descriptor in Vec::<i32>::from_iter(open)
        .into_iter()
        .filter(|&number| number > 2)
    {
        // SAFETY: no object owns a descriptor above 2 any more, or yet.
        unsafe { libc::close(descriptor) };
    }
}

pub(super) fn become_helper(_name: &CStr) -> io::Result<()> {
    Ok(())
}

/// A new file on the disk of `folder`, opened for reading only and for writing.
pub(super) fn nameless_file(folder: &Path) -> io::Result<(File, File)> {
    let folder = TempFolder::within(folder)?;
    let path = folder.path().join("file");
    let file = File::create_new(&path)?;
    Ok((File::open(path)?, file))
}

pub(super) fn listen(folder: &Path, name: &str) -> io::Result<UnixListener> {
    UnixListener::bind(folder.join(name))
}

/// Readable when a child has ended or stopped.
pub(super) struct ChildEvents {
    socket: UnixStream,
    handler: SigId,
}

impl ChildEvents {
    pub fn new() -> io::Result<Self> {
        let (socket, writer) = UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        let handler = pipe::register(libc::SIGCHLD, writer)?;
        let signals = posix::signal_set(&[libc::SIGCHLD]);
        // SAFETY: the set is initialised, and the old mask is not asked for.
        unsafe { libc::sigprocmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut()) };
        Ok(Self { socket, handler })
    }

    /// Takes the pending events.
    pub fn clear(&self) {
        let _ = (&self.socket).read(&mut [0; 256]);
    }
}

impl AsFd for ChildEvents {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for ChildEvents {
    fn drop(&mut self) {
        unregister(self.handler);
    }
}

/// How much of its input a program has mapped cannot be told, so none is left out of its memory.
pub(super) struct InputUse<'a> {
    pub bytes: u64,
    input: PhantomData<&'a File>,
}

impl<'a> InputUse<'a> {
    pub fn watch(_input: &'a File) -> io::Result<Self> {
        Ok(Self {
            bytes: 0,
            input: PhantomData,
        })
    }

    pub fn mapped_bytes(&self) -> Option<u64> {
        None
    }
}

/// What goes through a pipe cannot be counted from outside, so every dialogue is relayed.
pub(super) enum Tap {}

impl Tap {
    pub fn open(_output: &File) -> Option<Self> {
        None
    }

    pub fn bytes_written(&self, _tree: &Tree) -> u64 {
        match *self {}
    }
}

impl AsFd for Tap {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }
}
