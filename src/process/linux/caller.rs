//! What the supervisor can learn of a thread that waits for its answer.

use std::ffi::{CStr, OsStr, c_int};
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::{PATH_MAX, sockaddr_un};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::proc;

/// The thread that made a call.
pub(super) struct Caller(pub Pid);

impl Caller {
    pub fn memory(&self) -> io::Result<File> {
        (File::options().read(true).write(true)).open(format!("/proc/{}/mem", self.0))
    }

    pub fn read<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        // The read is short if the mapping ends.
        self.memory().ok()?.read_at(&mut bytes, address).ok()?;
        Some(bytes)
    }

    pub fn path(&self, address: u64) -> Option<PathBuf> {
        let bytes = self.read::<{ PATH_MAX as usize }>(address)?;
        Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes()).into())
    }

    /// The path in a `sockaddr_un`, unless the address is abstract.
    pub fn socket_path(&self, address: u64, length: u64) -> Option<PathBuf> {
        let bytes = self.read::<{ size_of::<sockaddr_un>() }>(address)?;
        let path = bytes
            .get(2..length as usize)?
            .split(|&byte| byte == 0)
            .next()?;
        (!path.is_empty()).then(|| OsStr::from_bytes(path).into())
    }

    /// The process that it is a thread of.
    pub fn process(&self) -> io::Result<Pid> {
        let process = proc::number(self.0, "status", "Tgid").and_then(Pid::from_raw);
        Ok(process.ok_or(Errno::SRCH)?)
    }

    /// A copy of one of its descriptors.
    pub fn descriptor(&self, number: c_int) -> io::Result<OwnedFd> {
        let process = pidfd_open(self.process()?, PidfdFlags::empty())?;
        Ok(pidfd_getfd(process, number, PidfdGetfdFlags::empty())?)
    }

    /// Its descriptor for the master of the pseudo-terminal with this index, if it has one.
    pub fn terminal_master(&self, index: u32) -> Option<OwnedFd> {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", self.0)).ok()?;
        let number = descriptors.flatten().find_map(|entry| {
            let number = entry.file_name().to_str()?.parse().ok()?;
            let held = proc::number(self.0, &format!("fdinfo/{number}"), "tty-index");
            (held == Some(index)).then_some(number)
        });
        self.descriptor(number?).ok()
    }
}
