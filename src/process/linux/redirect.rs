//! Stands in for namespaces where the system grants none: the supervisor then hears every call that
//! names a file, and makes those that name the case's `/tmp`, processes or terminals.

use std::ffi::{CString, c_long};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::{io, mem};

use libc::*;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::Pid;

use super::caller::Caller;
use super::supervisor::{Answer, Supervisor, open_beneath};
use crate::process::fault::Withheld;

/// The calls that are redirected to the private `/tmp` where that cannot be mounted.
#[rustfmt::skip]
pub(super) const FILE_CALLS: &[c_long] = &[
    SYS_openat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_mkdirat,
    SYS_unlinkat, SYS_linkat, SYS_renameat2, SYS_chdir, SYS_execve,
];
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
pub(super) const OLD_FILE_CALLS: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_mkdir, SYS_unlink, SYS_rmdir,
    SYS_link, SYS_rename, SYS_renameat,
];
#[cfg(not(target_arch = "x86_64"))]
pub(super) const OLD_FILE_CALLS: &[c_long] = &[];

impl Supervisor {
    /// Makes one of [`FILE_CALLS`] in the private folder, if it names that by an absolute path.
    #[allow(non_upper_case_globals, reason = "libc's names for system calls")]
    pub(super) fn redirect(
        &self,
        caller: &Caller,
        call: c_long,
        args: [u64; 6],
    ) -> io::Result<Answer> {
        let (call, mut args) = modern_form(call, args);
        let path = caller.path(args[1]).unwrap_or_default();
        let flags = OFlags::from_bits_truncate(args[2] as u32);
        let Some(rest) = self.private(&path) else {
            return match call {
                SYS_openat => self.open_own(caller, &path, flags),
                _ => Ok(Answer::Continue),
            };
        };
        if call == SYS_openat {
            if flags.contains(OFlags::PATH) {
                return Ok(Answer::Continue);
            }
            // Opening a named pipe must not hold up this thread.
            let file = open_beneath(&self.temp, rest, flags | OFlags::NONBLOCK, args[3] as u32)?;
            rustix::fs::fcntl_setfl(&file, flags)?;
            return Ok(Answer::File(file, flags));
        }
        let (folder, name) = self.locate(rest)?;
        args[..2].copy_from_slice(&[folder.as_raw_fd() as u64, name.as_ptr() as u64]);
        let mut result = [0u8; size_of::<statx>()];
        let (mut second, mut copy_back) = (None, None);
        match call {
            SYS_linkat | SYS_renameat2 => {
                let path = caller.path(args[3]).unwrap_or_default();
                let rest = self.private(&path).ok_or(Errno::XDEV)?;
                let (folder, name) = second.insert(self.locate(rest)?);
                args[2..4].copy_from_slice(&[folder.as_raw_fd() as u64, name.as_ptr() as u64]);
                // No flag may make it follow a link, or use root's powers.
                args[4] &= u64::from(RENAME_NOREPLACE | RENAME_EXCHANGE);
            }
            SYS_newfstatat => copy_back = Some((2, size_of::<stat>())),
            SYS_statx => copy_back = Some((4, size_of::<statx>())),
            _ => {}
        }
        let copy_back = copy_back.map(|(index, size)| {
            (
                mem::replace(&mut args[index], result.as_mut_ptr() as u64),
                size,
            )
        });
        // SAFETY: each argument that these calls take as a pointer now points to a local.
        if unsafe { syscall(call, args[0], args[1], args[2], args[3], args[4]) } < 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some((address, size)) = copy_back {
            caller.memory()?.write_all_at(&result[..size], address)?;
        }
        Ok(Answer::Succeed)
    }

    /// The folder that holds a private file, and the file's name.
    fn locate(&self, path: &Path) -> io::Result<(OwnedFd, CString)> {
        let (folder, name) = (path.parent().zip(path.file_name())).unwrap_or((path, ".".as_ref()));
        let folder = open_beneath(&self.temp, folder, OFlags::PATH, 0)?;
        Ok((folder, CString::new(name.as_bytes())?))
    }

    /// Opens one of the case's own terminals, or a file in `/proc` about one of its processes.
    fn open_own(&self, caller: &Caller, path: &Path, flags: OFlags) -> io::Result<Answer> {
        let index = (path.to_str()).and_then(|path| path.strip_prefix("/dev/pts/")?.parse().ok());
        if let Some(index) = index {
            let Some(master) = caller.terminal_master(index) else {
                return self.withhold(Withheld::Terminal);
            };
            let mode = flags & (OFlags::ACCMODE | OFlags::NONBLOCK) | OFlags::NOCTTY;
            // SAFETY: the request takes flags.
            return match unsafe { ioctl(master.as_raw_fd(), TIOCGPTPEER, mode.bits()) } {
                -1 => Err(io::Error::last_os_error()),
                // SAFETY: a new descriptor has no other owner.
                peer => Ok(Answer::File(unsafe { OwnedFd::from_raw_fd(peer) }, flags)),
            };
        }
        let opened = path.strip_prefix("/proc").ok().and_then(|path| {
            let mut parts = path.iter();
            let process = match parts.next()?.to_str()? {
                "self" => caller.process().ok()?,
                "thread-self" => caller.0,
                number => Pid::from_raw(number.parse::<u32>().ok()?.try_into().ok()?)?,
            };
            let is_read = !flags.intersects(OFlags::ACCMODE | OFlags::PATH | OFlags::CREATE);
            (is_read && self.is_of_case(process).ok()?).then_some(())?;
            open_beneath(
                format!("/proc/{process}").as_ref(),
                parts.as_path(),
                flags,
                0,
            )
            .ok()
        });
        // That leaves links such as `/proc/self/exe`, which Landlock checks by where they lead.
        Ok(opened.map_or(Answer::Continue, |file| Answer::File(file, flags)))
    }
}

/// One of [`OLD_FILE_CALLS`] as one of [`FILE_CALLS`]. Paths are absolute, so folders are left 0.
#[allow(non_upper_case_globals, reason = "libc's names for system calls")]
fn modern_form(call: c_long, args: [u64; 6]) -> (c_long, [u64; 6]) {
    #[cfg(target_arch = "x86_64")]
    {
        let [path, second, third, fourth, ..] = args;
        let at = |call, second, third| (call, [0, path, second, third, 0, 0]);
        match call {
            SYS_open => return at(SYS_openat, second, third),
            SYS_creat => return at(SYS_openat, (O_CREAT | O_WRONLY | O_TRUNC) as u64, second),
            SYS_stat => return at(SYS_newfstatat, second, 0),
            SYS_lstat => return at(SYS_newfstatat, second, AT_SYMLINK_NOFOLLOW as u64),
            SYS_access => return at(SYS_faccessat, second, 0),
            SYS_mkdir => return at(SYS_mkdirat, second, 0),
            SYS_unlink => return at(SYS_unlinkat, 0, 0),
            SYS_rmdir => return at(SYS_unlinkat, AT_REMOVEDIR as u64, 0),
            SYS_link => return at(SYS_linkat, 0, second),
            SYS_rename => return at(SYS_renameat2, 0, second),
            SYS_renameat => return (SYS_renameat2, [0, second, 0, fourth, 0, 0]),
            _ => {}
        }
    }
    (call, args)
}
