//! Starts a program the way `posix_spawn` does, but with limits and a sandbox.
//!
//! The child runs in the launcher's memory while the launcher sleeps, so no page table is copied.

use std::convert::Infallible;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{io, ptr, thread};

use rustix::process::{Pid, Signal, WaitOptions};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::confinement::{self, Confinement, Confinements};
use crate::process::error::SandboxError;
use crate::process::posix::{self, Plan};

const STACK_BYTES: usize = 256 << 10;

/// Confines a spare thread, to learn whether the kernel can.
pub(in crate::process) fn check_sandbox() -> Result<(), SandboxError> {
    let confinement = Confinement::new(&[], &[])?;
    let trial = thread::Builder::new().spawn(move || {
        confinement::confine_thread()?;
        Ok(confinement.enter()?)
    });
    (trial?.join()).map_err(|_| io::Error::other("the trial failed"))?
}

/// Starts a launcher's programs.
pub(in crate::process) struct Spawner {
    /// What a child uses until it becomes the program. Of `u128`, for its alignment.
    stack: Box<[MaybeUninit<u128>]>,
    confinements: Confinements,
    confined: Option<ConfinedThread>,
}

impl Spawner {
    pub fn new() -> Self {
        Self {
            stack: Box::new_uninit_slice(STACK_BYTES / size_of::<u128>()),
            confinements: Confinements::default(),
            confined: None,
        }
    }

    /// Starts the program as the leader of a new process group. For a launcher alone, which has no
    /// signal handlers.
    pub fn spawn(&mut self, plan: &Plan) -> io::Result<Pid> {
        let confinement = (plan.sandbox)
            .map(|(readable, writable)| self.confinements.get(readable, writable))
            .transpose()
            .map_err(io::Error::other)?;
        let argv = plan.argv.iter().map(|arg| CString::new(arg.as_bytes()));
        let argv = argv.collect::<Result<Vec<_>, _>>()?;
        let mut child = Child {
            plan,
            confinement,
            executable: CString::new(plan.executable.as_bytes())?,
            argv: null_terminated(argv.iter().map(CString::as_c_str)),
            environment: null_terminated(plan.environment.iter().copied()),
            error: None,
        };
        let start = Start {
            stack_top: self.stack.as_mut_ptr_range().end.cast(),
            child: (&raw mut child).cast(),
        };
        let pid = match (confinement, &self.confined) {
            (None, _) => start.run(),
            (Some(_), Some(thread)) => thread.run(start),
            (Some(_), None) => self.confined.insert(ConfinedThread::new()?).run(start),
        }?;
        match child.error {
            None => {
                if let Some(cpu) = plan.cpu {
                    let mut only = rustix::thread::CpuSet::new();
                    only.set(cpu);
                    rustix::thread::sched_setaffinity(Some(pid), &only)?;
                }
                Ok(pid)
            }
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

/// A [`Child`] and its stack, which [`Spawner::spawn`] leaves alone until [`Start::run`] is over.
struct Start {
    stack_top: *mut c_void,
    child: *mut c_void,
}

// SAFETY: the thread that owns both waits while another uses them.
unsafe impl Send for Start {}

impl Start {
    fn run(self) -> io::Result<Pid> {
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: `CLONE_VFORK` suspends this thread until the child has executed or exited, so the
        // child stands in for it, also in the allocator.
        let pid = unsafe { libc::clone(Child::main, self.stack_top, flags, self.child) };
        Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)
    }
}

/// The thread from which sandboxed programs inherit their seccomp filter.
struct ConfinedThread {
    starts: Sender<Start>,
    started: Receiver<io::Result<Pid>>,
}

impl ConfinedThread {
    fn new() -> io::Result<Self> {
        let (starts, to_start) = mpsc::channel::<Start>();
        let (report, started) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let confined = confinement::confine_thread();
            for start in to_start {
                let _ = report.send(match &confined {
                    Ok(()) => start.run(),
                    Err(error) => Err(io::Error::other(error.to_string())),
                });
            }
        })?;
        Ok(Self { starts, started })
    }

    fn run(&self, start: Start) -> io::Result<Pid> {
        // If the thread is gone, receiving says so.
        let _ = self.starts.send(start);
        self.started.recv().map_err(io::Error::other)?
    }
}

struct Child<'a> {
    plan: &'a Plan<'a>,
    confinement: Option<&'a Confinement>,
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
        if let Some(confinement) = self.confinement {
            confinement.set_limits()?;
            confinement.enter()?;
        }
        posix::prepare_child(plan.stack_bytes)?;
        // SAFETY: both lists end in a null pointer, and their strings outlive `spawn`'s call.
        unsafe {
            libc::execve(
                self.executable.as_ptr(),
                self.argv.as_ptr(),
                self.environment.as_ptr(),
            );
        }
        Err(io::Error::last_os_error())
    }
}
