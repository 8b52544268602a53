//! Starts a program the way `posix_spawn` does, but with limits and a sandbox.
//!
//! The child runs in the launcher's memory while the launcher sleeps, so no page table is copied.

use std::convert::Infallible;
use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::sandbox::Confinement;

const STACK_BYTES: usize = 256 << 10;

/// How a program is to start.
pub(super) struct Plan<'a> {
    pub executable: &'a OsStr,
    pub argv: &'a [OsString],
    pub environment: Vec<&'a CStr>,
    pub folder: &'a Path,
    pub stdio: [BorrowedFd<'a>; 3],
    pub rlimits: &'a [(Resource, u64)],
    pub confinement: Option<&'a Confinement>,
}

/// Owns the stack that a child uses until it becomes the program.
pub(super) struct Spawner {
    /// Of `u128`, for its alignment.
    stack: Box<[MaybeUninit<u128>]>,
}

impl Spawner {
    pub fn new() -> Self {
        Self {
            stack: Box::new_uninit_slice(STACK_BYTES / size_of::<u128>()),
        }
    }

    /// Starts the program as the leader of a new process group. For a launcher alone: it has one
    /// thread and no signal handlers.
    pub fn spawn(&mut self, plan: &Plan) -> io::Result<Pid> {
        let argv = plan.argv.iter().map(|word| CString::new(word.as_bytes()));
        let argv = argv.collect::<Result<Vec<_>, _>>()?;
        let mut child = Child {
            plan,
            executable: CString::new(plan.executable.as_bytes())?,
            argv: null_terminated(argv.iter().map(CString::as_c_str)),
            environment: null_terminated(plan.environment.iter().copied()),
            error: None,
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let stack_top = self.stack.as_mut_ptr_range().end.cast();
        // SAFETY: `CLONE_VFORK` suspends our only thread until the child has executed or exited, so
        // the child has the stack, `child` and the allocator to itself.
        let pid = unsafe { libc::clone(Child::main, stack_top, flags, (&raw mut child).cast()) };
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        match child.error {
            None => Ok(pid),
            Some(error) => {
                rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
                Err(error)
            }
        }
    }
}

fn null_terminated<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*const c_char> {
    strings.map(CStr::as_ptr).chain([ptr::null()]).collect()
}

struct Child<'a> {
    plan: &'a Plan<'a>,
    executable: CString,
    argv: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    /// Why it did not become the program.
    error: Option<io::Error>,
}

impl Child<'_> {
    extern "C" fn main(child: *mut c_void) -> c_int {
        // SAFETY: `spawn` passes its `Child`, and sleeps while we use it.
        let child = unsafe { &mut *child.cast::<Self>() };
        child.error = child.become_program().err();
        127
    }

    fn become_program(&self) -> io::Result<Infallible> {
        let plan = self.plan;
        rustix::process::setpgid(None, None)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        rustix::process::chdir(plan.folder)?;
        dup2_stdin(plan.stdio[0])?;
        dup2_stdout(plan.stdio[1])?;
        dup2_stderr(plan.stdio[2])?;
        for &(resource, wanted) in plan.rlimits {
            let allowed = rustix::process::getrlimit(resource).maximum;
            let current = Some(wanted.min(allowed.unwrap_or(u64::MAX)));
            let maximum = if resource == Resource::Stack {
                allowed
            } else {
                current
            };
            rustix::process::setrlimit(resource, Rlimit { current, maximum })?;
        }
        if let Some(confinement) = plan.confinement {
            confinement.enter()?;
        }
        // SAFETY: the set is emptied before it is read. Both lists end in a null pointer, and their
        // strings outlive `spawn`'s call.
        unsafe {
            let mut none = MaybeUninit::uninit();
            libc::sigemptyset(none.as_mut_ptr());
            libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), ptr::null_mut());
            libc::execve(
                self.executable.as_ptr(),
                self.argv.as_ptr(),
                self.environment.as_ptr(),
            );
        }
        Err(io::Error::last_os_error())
    }
}
