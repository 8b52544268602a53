//! Starts a launcher's programs, through a process that does nothing else: the *starter*.
//!
//! A program inherits the peak memory of the process whose memory it leaves at `execve`, and the
//! starter touches almost none. It also enters the parts of the sandbox that are the same for every
//! case, once. Each program runs in the starter's memory until `execve`, so no page table is
//! copied, and is made a child of the launcher, which reaps it.

use std::convert::Infallible;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::io::{self, BufReader, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, set_parent_process_death_signal};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};
use rustix::thread::{CapabilitySet, CpuSet, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use super::confinement::{self, Confinement, Confinements};
use super::cpu_clock::CpuClock;
use super::filter::Gaps;
use super::footprint;
use super::supervisor::{Case, Supervisor};
use super::temp::PrivateTemp;
use super::tree::Tree;
use crate::process::posix::{self, Plan, Started};
use crate::process::wire::{self, Reply, Request};

const STACK_BYTES: usize = 256 << 10;

/// The launcher's hold on its starter.
pub(in crate::process) struct Spawner {
    starter: Starter,
    /// In a sandbox: the private `/tmp`, and what is shared with the supervisor.
    sandbox: Option<(PrivateTemp, Arc<Mutex<Case>>)>,
}

impl Spawner {
    /// For jobs with the sandbox and the CPU of `first`. The launcher must have one thread.
    pub fn new(first: &Request, inherited: Vec<CString>, root: &Path) -> io::Result<(Self, Tree)> {
        let clock = CpuClock::open();
        let fork = |sandbox| Starter::fork(&inherited, first.cpu, sandbox);
        let (starter, sandbox) = if first.readable.is_none() {
            (fork(None)?, None)
        } else {
            let temp = PrivateTemp::new(root)?;
            let gaps = |mounts| Gaps {
                mounts,
                signal_scope: !confinement::scopes_signals(),
                cpu_clock: clock.is_none(),
            };
            // Ubuntu refuses only once the namespace is entered, so the second try needs a new process.
            let starter =
                fork(Some((&temp, gaps(false)))).or_else(|_| fork(Some((&temp, gaps(true)))))?;
            let case = Arc::<Mutex<Case>>::default();
            let supervisor = Supervisor {
                starter: starter.pid,
                temp: temp.path().into(),
                shared: temp.shared.clone(),
                case: case.clone(),
            };
            let listener = wire::receive_descriptors(&starter.socket)?.and_then(|mut it| it.pop());
            listener.map_or(Ok(()), |listener| supervisor.start(listener))?;
            (starter, Some((temp, case)))
        };
        let tree = Tree::of_launcher(starter.pid, clock);
        Ok((Self { starter, sandbox }, tree))
    }

    /// The folder that a sandboxed program knows as `/tmp`.
    pub fn private_temp(&self) -> Option<PathBuf> {
        Some(self.sandbox.as_ref()?.0.path().into())
    }

    /// Whether the last program needed that folder to be mounted, which it could not be.
    pub fn needed_mount(&self) -> bool {
        (self.sandbox.as_ref()).is_some_and(|(_, case)| crate::lock(case).needs_mount)
    }

    /// Empties that folder, into `heir` if there is one.
    pub fn clear_private_temp(&mut self, heir: Option<&Path>) -> io::Result<()> {
        (self.sandbox.as_mut()).map_or(Ok(()), |(temp, _)| temp.clear(heir))
    }

    /// Starts the program as the leader of a new process group.
    pub fn spawn(
        &mut self,
        request: &Request,
        plan: &Plan,
        stdio: [BorrowedFd; 3],
    ) -> io::Result<Started> {
        if let (Some((temp, case)), Some(readable)) = (&mut self.sandbox, &request.readable) {
            *crate::lock(case) = Case {
                scratch: plan.scratch.clone().into(),
                needs_mount: false,
            };
            let named = [&plan.scratch, &plan.folder, &request.executable];
            let needs = (readable.common.iter().chain(&readable.own)).chain(&request.argv);
            temp.prepare(needs.chain(named).map(OsStr::new))?;
        }
        let exchange = || {
            wire::send_descriptors(&self.starter.socket, &stdio)?;
            wire::send(&self.starter.plans, &(request, plan))?;
            wire::receive::<Reply<Birth>>(BufReader::with_capacity(256, &self.starter.socket))
        };
        let birth = exchange().map_err(|error| format!("gb-starter is gone ({error})"));
        let birth = birth.flatten().map_err(io::Error::other)?;
        let pid = Pid::from_raw(birth.pid).ok_or(io::ErrorKind::InvalidData)?;
        if let Some(errno) = birth.errno {
            reap_clone(pid);
            return Err(io::Error::from_raw_os_error(errno));
        }
        Ok(Started {
            pid,
            at: Instant::now() - read_clock(ClockId::Monotonic).saturating_sub(birth.time),
            setup_cpu: birth.cpu,
            inherited_memory: birth.memory,
        })
    }
}

fn read_clock(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}

/// Waits for a child that has executed no program, and so ends without `SIGCHLD`.
fn reap_clone(child: Pid) {
    // SAFETY: the status is not asked for.
    unsafe { libc::waitpid(child.as_raw_pid(), ptr::null_mut(), libc::__WALL) };
}

/// The starter's account of a new process, at the moment of its `execve`.
#[derive(Default, Serialize, Deserialize)]
struct Birth {
    pid: i32,
    /// Why it did not become the program.
    errno: Option<i32>,
    time: Duration,
    cpu: Duration,
    memory: u64,
}

struct Starter {
    pid: Pid,
    plans: PipeWriter,
    /// Takes each program's standard streams, and brings the replies.
    socket: UnixStream,
}

impl Starter {
    fn fork(
        inherited: &[CString],
        cpu: Option<usize>,
        sandbox: Option<(&PrivateTemp, Gaps)>,
    ) -> io::Result<Self> {
        let (their_plans, plans) = io::pipe()?;
        let (socket, their_socket) = UnixStream::pair()?;
        // SAFETY: this is `fork` in a process with one thread. The child has no exit signal, which
        // hides it from `wait4`: the launcher can still tell when a case has no process left.
        let pid = match unsafe { libc::syscall(libc::SYS_clone, 0, 0, 0, 0, 0) } {
            -1 => return Err(io::Error::last_os_error()),
            pid => Pid::from_raw(pid as i32),
        };
        let Some(pid) = pid else {
            drop((plans, socket));
            let Err(error) = serve(their_plans, &their_socket, inherited, cpu, sandbox);
            let _ = wire::send(&their_socket, &Reply::<()>::Err(error.to_string()));
            // SAFETY: it only ends the process, before anything of the launcher's is dropped.
            unsafe { libc::_exit(0) }
        };
        drop((their_plans, their_socket));
        if let Err(message) = wire::receive::<Reply<()>>(&socket)? {
            reap_clone(pid);
            return Err(io::Error::other(message));
        }
        Ok(Self { pid, plans, socket })
    }
}

/// The life of the starter.
fn serve(
    plans: PipeReader,
    socket: &UnixStream,
    inherited: &[CString],
    cpu: Option<usize>,
    sandbox: Option<(&PrivateTemp, Gaps)>,
) -> io::Result<Infallible> {
    rustix::thread::set_name(c"gb-starter")?;
    if let Some(cpu) = cpu {
        let mut only = CpuSet::new();
        only.set(cpu);
        sched_setaffinity(None, &only)?;
    }
    let (mut listener, mut confinements) = (None, None);
    if let Some((temp, gaps)) = sandbox {
        if !gaps.mounts {
            temp.mount()?;
        }
        listener = confinement::confine_thread(gaps).map_err(io::Error::other)?;
        confinements = Some(Confinements::new(temp.path()));
    }
    set_parent_process_death_signal(Some(Signal::KILL))?;
    wire::send(socket, &Reply::Ok(()))?;
    if sandbox.is_some() {
        wire::send_descriptors(socket, listener.take().as_ref().map(AsFd::as_fd).as_slice())?;
    }
    // A failure only raises the least memory that a program can show.
    let _ = footprint::shrink();
    // Of `u128`, for its alignment.
    let mut stack = Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>());
    let mut plans = BufReader::new(plans);
    loop {
        let (request, plan): (Request, Plan) = wire::receive(&mut plans)?;
        let stdio = wire::exactly(wire::receive_descriptors(socket)?.unwrap_or_default())?;
        let confinement = (confinements.as_mut().zip(request.readable.as_ref()))
            .map(|(confinements, readable)| confinements.get(readable, &plan));
        let argv = request.argv.iter().map(|arg| CString::new(arg.as_bytes()));
        let argv = argv.collect::<Result<Vec<_>, _>>()?;
        let mut child = Child {
            plan: &plan,
            stdio,
            is_sealed: request.is_sealed,
            confinement: confinement.transpose().map_err(io::Error::other)?,
            executable: CString::new(request.executable.as_bytes())?,
            argv: null_terminated(argv.iter()),
            environment: null_terminated(inherited.iter().chain(&plan.variables)),
            birth: Birth::default(),
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT;
        let top = stack.as_mut_ptr_range().end.cast();
        // SAFETY: `CLONE_VFORK` suspends this process until the child has executed or exited, so
        // the child stands in for it, also in the allocator. No signal has a handler here.
        child.birth.pid =
            match unsafe { libc::clone(Child::main, top, flags, (&raw mut child).cast()) } {
                -1 => return Err(io::Error::last_os_error()),
                pid => pid,
            };
        child.birth.memory = posix::own_peak_memory();
        drop(child.stdio);
        wire::send(socket, &Reply::Ok(child.birth))?;
    }
}

fn null_terminated<'a>(strings: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    let pointers = strings.map(|string| CStr::as_ptr(string));
    pointers.chain([ptr::null()]).collect()
}

struct Child<'a> {
    plan: &'a Plan,
    stdio: [OwnedFd; 3],
    is_sealed: bool,
    confinement: Option<&'a Confinement>,
    executable: CString,
    argv: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    birth: Birth,
}

impl Child<'_> {
    extern "C" fn main(child: *mut c_void) -> c_int {
        // SAFETY: the starter passes its `Child`, and sleeps while we use it.
        let child = unsafe { &mut *child.cast::<Self>() };
        let Err(error) = child.become_program();
        child.birth.errno = Some(error.raw_os_error().unwrap_or(libc::EINVAL));
        127
    }

    fn become_program(&mut self) -> io::Result<Infallible> {
        rustix::process::setpgid(None, None)?;
        set_parent_process_death_signal(Some(Signal::KILL))?;
        rustix::process::chdir(&*self.plan.folder)?;
        dup2_stdin(&self.stdio[0])?;
        dup2_stdout(&self.stdio[1])?;
        dup2_stderr(&self.stdio[2])?;
        if let Some(confinement) = self.confinement {
            confinement.set_limits()?;
            confinement.enter()?;
        } else if self.is_sealed {
            // Root would write to a read-only folder. Other users can drop nothing, and need not.
            let _ =
                rustix::thread::remove_capability_from_bounding_set(CapabilitySet::DAC_OVERRIDE);
        }
        posix::prepare_child(self.plan.stack_bytes)?;
        self.birth.cpu = read_clock(ClockId::ThreadCPUTime);
        self.birth.time = read_clock(ClockId::Monotonic);
        // SAFETY: both lists end in a null pointer, and their strings outlive the call.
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
