//! The *starter*: a process that does nothing but make a launcher's programs.
//!
//! A program inherits the peak memory of the process whose memory it leaves at `execve`, and the
//! starter touches almost none: the launcher lays each order out in memory that the two share, as
//! they share their descriptors. The starter also enters the parts of the sandbox that are the same
//! for every case, once. Each program runs in the starter's memory until `execve`, so no page table
//! is copied, and is made a child of the launcher, which reaps it.

use std::convert::Infallible;
use std::ffi::{c_char, c_int, c_void};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::time::Duration;
use std::{mem, ptr};

use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};
use rustix::process::{Pid, Signal, set_parent_process_death_signal};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};
use rustix::time::{ClockId, clock_gettime};

use super::footprint::Footprint;
use crate::process::posix;
use crate::process::wire::{self, Reply};

const STACK_BYTES: usize = 256 << 10;
/// More than the 6 MiB that execve(2) takes. Only the pages that are used cost anything.
const SHARED_BYTES: usize = 8 << 20;
/// How often a silent starter is checked for being alive.
const PATIENCE: Duration = Duration::from_millis(100);

/// What a new process does before it becomes a program.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub stdio: [RawFd; 3],
    /// Landlock's rules.
    pub ruleset: Option<RawFd>,
    pub is_sealed: bool,
    pub stack_bytes: u64,
}

/// The starter's account of a new process, at the moment of its `execve`.
#[derive(Clone, Copy, Default)]
pub(super) struct Birth {
    pub pid: Option<Pid>,
    /// Why it did not become the program.
    pub error: Option<Errno>,
    pub time: Duration,
    pub cpu: Duration,
    pub memory: u64,
}

/// The start of the shared memory. Its pointers lead into the rest, which has one address for both.
struct Order {
    setup: Setup,
    folder: *const c_char,
    executable: *const c_char,
    argv: *const *const c_char,
    environment: *const *const c_char,
    birth: Birth,
}

/// The launcher's hold on its starter. A byte in either pipe hands the shared memory over.
pub(super) struct Starter {
    pub pid: Pid,
    order: *mut Order,
    orders: (PipeReader, PipeWriter),
    replies: (PipeReader, PipeWriter),
}

impl Starter {
    /// A starter that has done `prepare`, and what that gave. This process must have one thread.
    pub fn fork(
        prepare: impl FnOnce() -> io::Result<Option<RawFd>>,
    ) -> io::Result<(Self, Option<RawFd>)> {
        let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED);
        // SAFETY: the kernel chooses an address that is free.
        let shared = unsafe { mmap_anonymous(ptr::null_mut(), SHARED_BYTES, access, flags)? };
        let (orders, replies) = (io::pipe()?, io::pipe()?);
        rustix::io::ioctl_fionbio(&replies.0, true)?;
        // SAFETY: this is `fork` in a process with one thread, and the child drops no descriptor
        // but its own. It has no exit signal, which hides it from `wait4`: the launcher can still
        // tell when a case has no process left.
        let pid = match unsafe { libc::syscall(libc::SYS_clone, libc::CLONE_FILES, 0, 0, 0, 0) } {
            -1 => return Err(io::Error::last_os_error()),
            pid => Pid::from_raw(pid as i32),
        };
        let Some(pid) = pid else {
            let prepared = rustix::thread::set_name(c"gb-starter")
                .and_then(|()| set_parent_process_death_signal(Some(Signal::KILL)))
                .map_err(io::Error::from)
                .and_then(|()| prepare());
            let prepared = prepared.map_err(|error| error.to_string());
            if wire::send(&replies.1, &prepared).is_ok() && prepared.is_ok() {
                serve(shared.cast(), orders.0.as_fd(), replies.1.as_fd());
            }
            // SAFETY: it only ends the process, before anything of the launcher's is dropped.
            unsafe { libc::_exit(0) }
        };
        let starter = Self {
            pid,
            order: shared.cast(),
            orders,
            replies,
        };
        starter.await_reply()?;
        let prepared = wire::receive::<Reply<_>>(&starter.replies.0)?;
        Ok((starter, prepared.map_err(io::Error::other)?))
    }

    /// Has a program started. The descriptors in `setup` must stay open until [`Self::birth`].
    pub fn order<'a>(
        &mut self,
        setup: Setup,
        [folder, executable]: [&[u8]; 2],
        argv: impl Iterator<Item = &'a [u8]>,
        environment: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        // SAFETY: the mapping is this long, and the starter leaves it alone between orders.
        let shared = unsafe { std::slice::from_raw_parts_mut(self.order.cast(), SHARED_BYTES) };
        let mut arena = Arena(&mut shared[size_of::<Order>()..]);
        let order = Order {
            setup,
            folder: arena.string(folder)?,
            executable: arena.string(executable)?,
            argv: arena.list(argv)?,
            environment: arena.list(environment)?,
            birth: Birth::default(),
        };
        // SAFETY: as above, and a mapping is aligned for anything.
        unsafe { self.order.write(order) };
        (&self.orders.1).write_all(&[0])
    }

    /// What came of the last order.
    pub fn birth(&mut self) -> io::Result<Birth> {
        while (&self.replies.0).read_exact(&mut [0]).is_err() {
            self.await_reply()?;
        }
        // SAFETY: the starter has handed the order back.
        Ok(unsafe { (*self.order).birth })
    }

    /// A pipe whose ends are shared never closes, so the starter's death has to be asked for.
    fn await_reply(&self) -> io::Result<()> {
        while posix::wait_readable([Some(self.replies.0.as_fd())], Some(PATIENCE))? == [false] {
            if reap_clone(self.pid, libc::WNOHANG) {
                return Err(io::Error::other("gb-starter is gone"));
            }
        }
        Ok(())
    }
}

/// Waits for a child that has executed no program, and so ends without `SIGCHLD`. Tells whether it
/// has ended.
pub(super) fn reap_clone(child: Pid, options: c_int) -> bool {
    // SAFETY: the status is not asked for.
    unsafe { libc::waitpid(child.as_raw_pid(), ptr::null_mut(), libc::__WALL | options) != 0 }
}

pub(super) fn read_clock(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}

/// The free part of the shared memory.
struct Arena<'a>(&'a mut [u8]);

impl Arena<'_> {
    /// Copies `bytes` in, with a null word behind them that ends a string or a list alike.
    fn put(&mut self, bytes: &[u8]) -> io::Result<*const u8> {
        let length = bytes.len().next_multiple_of(size_of::<usize>()) + size_of::<usize>();
        let (place, rest) =
            (mem::take(&mut self.0).split_at_mut_checked(length)).ok_or(Errno::TOOBIG)?;
        place[..bytes.len()].copy_from_slice(bytes);
        place[bytes.len()..].fill(0);
        self.0 = rest;
        Ok(place.as_ptr())
    }

    fn string(&mut self, text: &[u8]) -> io::Result<*const c_char> {
        if text.contains(&0) {
            return Err(io::Error::other("an argument holds a null byte"));
        }
        Ok(self.put(text)?.cast())
    }

    fn list<'a>(
        &mut self,
        texts: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<*const *const c_char> {
        let addresses = texts.map(|text| Ok(self.string(text)?.expose_provenance().to_ne_bytes()));
        let addresses = addresses.collect::<io::Result<Vec<_>>>()?;
        Ok(self.put(addresses.as_flattened())?.cast())
    }
}

/// The life of the starter. Each function that it calls adds to the least memory that a program can show.
fn serve(order: *mut Order, orders: BorrowedFd, replies: BorrowedFd) {
    // Of `u128`, for its alignment.
    let mut stack = Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>());
    let top = stack.as_mut_ptr_range().end.cast();
    // A failure only raises that least memory.
    let footprint = Footprint::cut();
    if let Ok(footprint) = &footprint {
        footprint.shed();
    }
    while rustix::io::read(orders, &mut [0]) == Ok(1) {
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT;
        // SAFETY: the order is ours until we reply. `CLONE_VFORK` suspends this process until the
        // child has executed or exited, so the child stands in for it. No signal has a handler here.
        unsafe {
            match libc::clone(child_main, top, flags, order.cast()) {
                -1 => (*order).birth.error = Some(last_error()),
                pid => (*order).birth.pid = Pid::from_raw(pid),
            }
            (*order).birth.memory = posix::own_peak_memory();
        }
        let _ = rustix::io::write(replies, &[0]);
    }
}

extern "C" fn child_main(order: *mut c_void) -> c_int {
    // SAFETY: the starter passes its order, and sleeps while we use it.
    let order = unsafe { &mut *order.cast::<Order>() };
    let Err(error) = become_program(order);
    order.birth.error = Some(error);
    127
}

fn become_program(order: &mut Order) -> Result<Infallible, Errno> {
    let Setup { stdio, ruleset, .. } = order.setup;
    rustix::process::setpgid(None, None)?;
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // SAFETY: the launcher keeps the descriptors open, and has ended each string and list.
    unsafe {
        dup2_stdin(BorrowedFd::borrow_raw(stdio[0]))?;
        dup2_stdout(BorrowedFd::borrow_raw(stdio[1]))?;
        dup2_stderr(BorrowedFd::borrow_raw(stdio[2]))?;
        let restrict = |ruleset: RawFd| libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0);
        if libc::syscall(libc::SYS_chdir, order.folder) < 0
            || ruleset.is_some_and(|it| restrict(it) < 0)
        {
            return Err(last_error());
        }
        if order.setup.is_sealed {
            // Root would write to a read-only folder. Other users can drop nothing, and need not.
            let _ = remove_capability_from_bounding_set(CapabilitySet::DAC_OVERRIDE);
        }
        posix::prepare_child(order.setup.stack_bytes)?;
        order.birth.cpu = read_clock(ClockId::ThreadCPUTime);
        order.birth.time = read_clock(ClockId::Monotonic);
        libc::syscall(
            libc::SYS_execve,
            order.executable,
            order.argv,
            order.environment,
        );
    }
    Err(last_error())
}

fn last_error() -> Errno {
    Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::INVAL)
}
