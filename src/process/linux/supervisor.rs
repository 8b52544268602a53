//! Decides the system calls that a seccomp filter cannot judge by their registers alone.
//!
//! The filter hands them to a thread of the launcher; see seccomp_unotify(2). A program can change
//! its memory after we have read it, so a call that Landlock does not guard is made by us, on our
//! own copy of its arguments.

use std::ffi::{c_int, c_long};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};

use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{io, mem, thread};

use libc::*;
use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
use rustix::io::Errno;
use rustix::net::SocketAddrUnix;
use rustix::process::{Pid, getpid};

use super::caller::Caller;
use super::proc::Stat;
use super::{namespaces, path_of, temp};
use crate::lock;
use crate::process::fault::{MAX_FILE_BYTES, Withheld};
use crate::process::posix::Aftermath;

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
/// The calls that make or find an object that outlives the program: System V's, and message queues.
pub(super) const IPC_CALLS: &[c_long] = &[SYS_shmget, SYS_semget, SYS_msgget, SYS_mq_open];
/// What the kernel keeps for each semaphore, and at most for each queue, by its default limits.
const SEMAPHORE_BYTES: u64 = 64;
const QUEUE_BYTES: u64 = 1 << 20;

pub(super) struct Supervisor {
    /// The one child of the launcher that is no part of a case.
    pub starter: Pid,
    pub has_namespaces: bool,
    /// The private folder, and the folders that it stands in for.
    pub temp: PathBuf,
    pub shared: Vec<PathBuf>,
    pub case: Arc<Mutex<Case>>,
}

/// What the launcher and the supervisor know of the case that is running.
#[derive(Default)]
pub(super) struct Case {
    scratch: PathBuf,
    /// The memory that it has asked for in [`IPC_CALLS`], which no measure need show.
    ipc_bytes: u64,
    pub aftermath: Aftermath,
}

impl Case {
    pub fn new(scratch: PathBuf) -> Self {
        Self {
            scratch,
            ..Self::default()
        }
    }
}

pub(super) enum Answer {
    /// The kernel makes the call, under Landlock.
    Continue,
    Succeed,
    /// The call returns this file, opened with these flags.
    File(OwnedFd, OFlags),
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
                    return self.withhold(Withheld::Mount);
                }
                Ok(Answer::Continue)
            }
            SYS_inotify_add_watch | SYS_socketpair => self.withhold(Withheld::Call),
            // A file without a name does the same, and is bounded as files are.
            SYS_memfd_create => {
                let file = open_beneath(
                    &self.temp,
                    "".as_ref(),
                    OFlags::TMPFILE | OFlags::RDWR,
                    0o700,
                )?;
                let closes = args[1] & u64::from(MFD_CLOEXEC) != 0;
                Ok(Answer::File(
                    file,
                    if closes {
                        OFlags::CLOEXEC
                    } else {
                        OFlags::empty()
                    },
                ))
            }
            _ if IPC_CALLS.contains(&call) => self.allow_ipc(call, args),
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
            _ => self.redirect(caller, call, args),
        }
    }

    /// Refuses a call, and has the case count as one that could not be judged.
    pub(super) fn withhold(&self, what: Withheld) -> io::Result<Answer> {
        lock(&self.case).aftermath.withheld.get_or_insert(what);
        Err(Errno::PERM.into())
    }

    #[allow(non_upper_case_globals, reason = "libc's names for system calls")]
    fn allow_ipc(&self, call: c_long, args: [u64; 6]) -> io::Result<Answer> {
        if !self.has_namespaces {
            return self.withhold(Withheld::Ipc);
        }
        let private = args[0] as key_t == IPC_PRIVATE;
        let creates = |flags: u64| private || flags & IPC_CREAT as u64 != 0;
        let bytes = match call {
            SYS_shmget if creates(args[2]) => args[1],
            SYS_semget if creates(args[2]) => u64::from(args[1] as u32) * SEMAPHORE_BYTES,
            SYS_msgget if creates(args[1]) => QUEUE_BYTES,
            // `RLIMIT_MSGQUEUE` bounds the other kind of queue.
            _ => 0,
        };
        let mut case = lock(&self.case);
        case.aftermath.left_objects = true;
        case.ipc_bytes = case.ipc_bytes.saturating_add(bytes);
        if case.ipc_bytes > MAX_FILE_BYTES {
            drop(case);
            return self.withhold(Withheld::MoreIpc);
        }
        Ok(Answer::Continue)
    }

    /// Lets a signal through only to a process or group of the case.
    fn check_signal(&self, caller: &Caller, receiver: i32) -> io::Result<Answer> {
        let receiver = match receiver {
            0 => Stat::of_thread(caller.0).ok_or(Errno::SRCH)?.group,
            _ => receiver.saturating_abs(),
        };
        match Pid::from_raw(receiver) {
            Some(receiver) if self.is_of_case(receiver)? => Ok(Answer::Continue),
            _ => Err(Errno::PERM.into()),
        }
    }

    pub(super) fn is_of_case(&self, thread: Pid) -> io::Result<bool> {
        let mut process = Some(thread);
        while let Some(pid) = process.filter(|&pid| pid != self.starter) {
            process = Stat::of_thread(pid).ok_or(Errno::SRCH)?.parent;
            if process == Some(getpid()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Opens a path in the case's own folders. A relative one is taken from its scratch folder.
    fn own_file(&self, path: &Path) -> io::Result<OwnedFd> {
        let scratch = lock(&self.case).scratch.clone();
        // The kernel names an open file by its place in the mount namespace.
        let path = match path.strip_prefix(namespaces::REAL_ROOT) {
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
        let socket = caller.descriptor(socket)?;
        rustix::net::connect(socket, &SocketAddrUnix::new(path_of(&peer))?)?;
        Ok(Answer::Succeed)
    }

    /// Where `path` lies in the private folder, unless it is a real file that the case may need.
    pub(super) fn private<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        let (_, rest) = temp::split(&self.shared, path.as_os_str())?;
        let target = rest
            .iter()
            .next()
            .map(|name| fs::read_link(self.temp.join(name)));
        let is_real =
            matches!(target, Some(Ok(target)) if target.starts_with(namespaces::REAL_ROOT));
        (!is_real).then_some(rest)
    }
}

/// Opens `path` without leaving `folder`, whatever links a program has made there.
pub(super) fn open_beneath(
    folder: &Path,
    path: &Path,
    flags: OFlags,
    mode: u32,
) -> io::Result<OwnedFd> {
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
