//! Decides the system calls that a seccomp filter cannot judge by their registers alone.
//!
//! The filter hands them to a thread of the launcher; see seccomp_unotify(2). A program can change
//! its memory after we have read it, so a call that Landlock does not guard is made by us, on our
//! own copy of its arguments.

use std::ffi::{CStr, CString, OsStr, c_int, c_long};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{io, mem, thread};

use libc::*;
use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
use rustix::io::Errno;
use rustix::net::SocketAddrUnix;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

use super::proc::{self, Stat};
use super::{path_of, temp};

/// The calls whose first argument is the receiver of a signal.
#[rustfmt::skip]
pub(super) const SIGNAL_CALLS: &[c_long] = &[
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
];
/// The calls that set a file's permissions.
pub(super) const MODE_CALLS: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];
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

pub(super) struct Supervisor {
    /// The one child of the launcher that is no part of a case.
    pub starter: Pid,
    /// The private folder, and the folders that it stands in for.
    pub temp: PathBuf,
    pub shared: Vec<PathBuf>,
    pub case: Arc<Mutex<Case>>,
}

/// What the launcher and the supervisor know of the case that is running.
#[derive(Default)]
pub(super) struct Case {
    pub scratch: PathBuf,
    /// Whether it has made a call that cannot be redirected.
    pub needs_mount: bool,
}

enum Answer {
    /// The kernel makes the call, under Landlock.
    Continue,
    Succeed,
    /// The call returns this file, opened with these flags.
    File(OwnedFd, OFlags),
}

/// The thread that made a call.
struct Caller(Pid);

impl Caller {
    fn memory(&self) -> io::Result<File> {
        (File::options().read(true).write(true)).open(format!("/proc/{}/mem", self.0))
    }

    fn read<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        // The read is short if the mapping ends.
        self.memory().ok()?.read_at(&mut bytes, address).ok()?;
        Some(bytes)
    }

    fn path(&self, address: u64) -> Option<PathBuf> {
        let bytes = self.read::<{ PATH_MAX as usize }>(address)?;
        Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes()).into())
    }

    /// The path in a `sockaddr_un`, unless the address is abstract.
    fn socket_path(&self, address: u64, length: u64) -> Option<PathBuf> {
        let bytes = self.read::<{ size_of::<sockaddr_un>() }>(address)?;
        let path = bytes
            .get(2..length as usize)?
            .split(|&byte| byte == 0)
            .next()?;
        (!path.is_empty()).then(|| OsStr::from_bytes(path).into())
    }
}

impl Supervisor {
    pub fn start(self, listener: OwnedFd) -> io::Result<()> {
        thread::Builder::new().spawn(move || while self.serve(&listener) {})?;
        Ok(())
    }

    /// Answers one call, and tells whether more can come.
    fn serve(&self, listener: &OwnedFd) -> bool {
        let listener = listener.as_raw_fd();
        // SAFETY: the structure is plain numbers, which the kernel wants zeroed and then fills in.
        let call = unsafe {
            let mut call: seccomp_notif = mem::zeroed();
            if ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) < 0 {
                // The caller was interrupted or killed, or else the starter has gone too.
                return Stat::read(self.starter).is_some_and(|stat| stat.state != 'Z');
            }
            call
        };
        let mut response = seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: 0,
        };
        let caller = Pid::from_raw(call.pid as i32).ok_or(Errno::SRCH.into());
        match caller.and_then(|id| self.decide(&Caller(id), call.data.nr.into(), call.data.args)) {
            Ok(Answer::Continue) => response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Answer::Succeed) => {}
            Ok(Answer::File(file, flags)) => {
                let addition = seccomp_notif_addfd {
                    id: call.id,
                    flags: 0,
                    srcfd: file.as_raw_fd() as u32,
                    newfd: 0,
                    newfd_flags: (flags & OFlags::CLOEXEC).bits(),
                };
                // SAFETY: the request goes with this structure.
                match unsafe { ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &raw const addition) } {
                    -1 => response.error = -EMFILE,
                    descriptor => response.val = descriptor.into(),
                }
            }
            Err(error) => response.error = -error.raw_os_error().unwrap_or(EPERM),
        }
        // SAFETY: the request goes with this structure. It fails only if the caller was killed.
        unsafe { ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
        true
    }

    #[allow(non_upper_case_globals, reason = "libc's names for system calls")]
    fn decide(&self, caller: &Caller, call: c_long, args: [u64; 6]) -> io::Result<Answer> {
        match call {
            SYS_bind | SYS_connect => {
                let path = caller.socket_path(args[1], args[2]).ok_or(Errno::PERM)?;
                match call {
                    SYS_bind => Ok(Answer::Continue),
                    _ => self.connect(caller, args[0] as c_int, &path),
                }
            }
            SYS_chdir | SYS_execve => {
                let path = caller.path(args[0]).unwrap_or_default();
                if self
                    .private(&path)
                    .is_some_and(|rest| self.temp.join(rest).exists())
                {
                    crate::lock(&self.case).needs_mount = true;
                }
                Ok(Answer::Continue)
            }
            SYS_rt_sigaction => keep_children(caller, args[1]),
            _ if MODE_CALLS.contains(&call) => {
                let (path, mode) = match call {
                    SYS_fchmod => (
                        fs::read_link(format!("/proc/{}/fd/{}", caller.0, args[0])).ok(),
                        args[1],
                    ),
                    SYS_fchmodat => (caller.path(args[1]), args[2]),
                    _ => (caller.path(args[0]), args[1]),
                };
                // Linkers and `cp` make these calls in good faith, so they succeed on any file.
                let _ = path.map(|path| self.let_execute(&path, mode as u32));
                Ok(Answer::Succeed)
            }
            _ if SIGNAL_CALLS.contains(&call) => self.check_signal(caller, args[0] as i32),
            _ => {
                let (call, args) = modern_form(call, args);
                self.redirect(caller, call, args)
            }
        }
    }

    /// Lets a signal through only to a process or group of the case.
    fn check_signal(&self, caller: &Caller, receiver: i32) -> io::Result<Answer> {
        let receiver = match receiver {
            0 => Stat::of_thread(caller.0).ok_or(Errno::SRCH)?.group,
            _ => receiver.saturating_abs(),
        };
        let mut process = Pid::from_raw(receiver);
        while let Some(pid) = process.filter(|&pid| pid != self.starter) {
            process = Stat::of_thread(pid).ok_or(Errno::SRCH)?.parent;
            if process == Some(getpid()) {
                return Ok(Answer::Continue);
            }
        }
        Err(Errno::PERM.into())
    }

    /// Opens a path in the case's own folders. A relative one is taken from its scratch folder.
    fn own_file(&self, path: &Path) -> io::Result<OwnedFd> {
        let scratch = crate::lock(&self.case).scratch.clone();
        // The kernel names an open file by its place in the mount namespace.
        let path = match path.strip_prefix(temp::REAL_ROOT) {
            Ok(rest) => Path::new("/").join(rest),
            Err(_) => scratch.join(path),
        };
        let (folder, rest) = match path.strip_prefix(&scratch) {
            Ok(rest) => (&scratch, rest),
            Err(_) => (&self.temp, self.private(&path).ok_or(Errno::PERM)?),
        };
        open_beneath(folder, rest, OFlags::PATH, 0)
    }

    /// Gives one of the case's own files the permissions to execute that `mode` has.
    fn let_execute(&self, path: &Path, mode: u32) -> io::Result<()> {
        let file = self.own_file(path)?;
        let mode = fs::metadata(path_of(&file))?.mode() | mode & 0o111;
        fs::set_permissions(path_of(&file), PermissionsExt::from_mode(mode))
    }

    /// Connects to a socket in the case's own folders, as Python's `multiprocessing` does.
    fn connect(&self, caller: &Caller, socket: c_int, path: &Path) -> io::Result<Answer> {
        let peer = self.own_file(path)?;
        let process = proc::number(caller.0, "status", "Tgid").and_then(Pid::from_raw);
        let process = pidfd_open(process.ok_or(Errno::SRCH)?, PidfdFlags::empty())?;
        let socket = pidfd_getfd(process, socket, PidfdGetfdFlags::empty())?;
        rustix::net::connect(socket, &SocketAddrUnix::new(path_of(&peer))?)?;
        Ok(Answer::Succeed)
    }

    /// Where `path` lies in the private folder, unless it is a real file that the case may need.
    fn private<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        let (_, rest) = temp::split(&self.shared, path.as_os_str())?;
        let target = rest
            .iter()
            .next()
            .map(|name| fs::read_link(self.temp.join(name)));
        let is_real = matches!(target, Some(Ok(target)) if target.starts_with(temp::REAL_ROOT));
        (!is_real).then_some(rest)
    }

    /// Makes one of [`FILE_CALLS`] in the private folder, if it names that by an absolute path.
    #[allow(non_upper_case_globals, reason = "libc's names for system calls")]
    fn redirect(&self, caller: &Caller, call: c_long, mut args: [u64; 6]) -> io::Result<Answer> {
        let path = caller.path(args[1]).unwrap_or_default();
        let Some(rest) = self.private(&path) else {
            return Ok(Answer::Continue);
        };
        if call == SYS_openat {
            let flags = OFlags::from_bits_truncate(args[2] as u32);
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
}

/// Opens `path` without leaving `folder`, whatever links a program has made there.
fn open_beneath(folder: &Path, path: &Path, flags: OFlags, mode: u32) -> io::Result<OwnedFd> {
    let creates = flags.contains(OFlags::CREATE) || flags.contains(OFlags::TMPFILE);
    Ok(openat2(
        File::open(folder)?,
        Path::new(".").join(path),
        flags | OFlags::CLOEXEC,
        Mode::from_raw_mode(if creates { mode & 0o777 } else { 0 }),
        ResolveFlags::BENEATH | ResolveFlags::NO_MAGICLINKS,
    )?)
}

/// Turns a request to discard the accounts of children into one that keeps them.
fn keep_children(caller: &Caller, action: u64) -> io::Result<Answer> {
    // The kernel's `sigaction` starts with the handler and the flags.
    let word = |offset| {
        caller
            .read(action.saturating_add(offset))
            .map(usize::from_ne_bytes)
    };
    if let (Some(handler), Some(flags)) = (word(0), word(8))
        && (handler == SIG_IGN || flags & SA_NOCLDWAIT as usize != 0)
    {
        let handler = if handler == SIG_IGN { SIG_DFL } else { handler };
        let words = [handler, flags & !(SA_NOCLDWAIT as usize)].map(usize::to_ne_bytes);
        caller
            .memory()?
            .write_all_at(words.as_flattened(), action)?;
    }
    Ok(Answer::Continue)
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
