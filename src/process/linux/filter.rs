//! The system calls that reach past Landlock, and what a program gets for them.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

use super::redirect::{FILE_CALLS, OLD_FILE_CALLS};
use super::supervisor::{IPC_CALLS, MODE_CALLS, SIGNAL_CALLS};

// Newer than the `libc` crate's tables. New calls have one number on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;
const FS_IOC_FSSETXATTR: u64 = 0x401c_5820;

/// These fail, as most of them do in a container.
#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    // It makes calls that no filter sees.
    SYS_io_uring_setup,
    // Keys outlive the program, and are shared with others.
    SYS_add_key, SYS_request_key, SYS_keyctl,
    // Ways to watch others.
    SYS_fanotify_init, SYS_perf_event_open, SYS_bpf, SYS_syslog,
    SYS_unshare, SYS_setns,
    // Attributes of files, which Landlock does not guard.
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SETXATTRAT, FILE_SETATTR,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, REMOVEXATTRAT,
];

/// Without a namespace, these would reach the objects of others.
#[rustfmt::skip]
const IPC_USES: &[c_long] = &[
    SYS_shmat, SYS_shmctl, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_semop, SYS_semtimedop,
    SYS_semctl, SYS_mq_unlink,
];

/// These succeed and do nothing. They could harm any file or process of the same user, but
/// linkers, `cp` and thread libraries make them in good faith.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    FCHMODAT2, SYS_fchown, SYS_fchownat, SYS_utimensat,
    SYS_setpriority, SYS_ioprio_set, SYS_sched_setaffinity, SYS_sched_setscheduler,
    SYS_sched_setparam, SYS_sched_setattr,
];
#[cfg(target_arch = "x86_64")]
const IGNORED_OLD: &[c_long] = &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const IGNORED_OLD: &[c_long] = &[];

/// What this system lacks, and the supervisor makes up for.
#[derive(Clone, Copy, Default)]
pub(super) struct Gaps {
    /// No [namespaces](super::namespaces) can be had.
    pub namespaces: bool,
    /// Landlock cannot keep signals within the sandbox: before Linux 6.12.
    pub signal_scope: bool,
    /// There is no [`CpuClock`](super::cpu_clock::CpuClock).
    pub cpu_clock: bool,
}

/// For each call, the cases that are caught; with none, all are.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// Filters the calling thread for good. Gives the descriptor on which the supervisor hears calls.
pub(super) fn install(gaps: Gaps) -> io::Result<Option<OwnedFd>> {
    let apply = |filter: &BpfProgram, flags: c_ulong| {
        let program = sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_ptr().cast_mut().cast(),
        };
        // SAFETY: seccompiler's instructions have the kernel's layout, and the kernel copies them.
        match unsafe {
            syscall(
                SYS_seccomp,
                SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        } {
            -1 => Err(io::Error::last_os_error()),
            result => Ok(result as c_int),
        }
    };
    let [refused, ignored, supervised] = compile(gaps).map_err(io::Error::other)?;
    rustix::thread::set_no_new_privs(true)?;
    apply(&refused, 0)?;
    apply(&ignored, 0)?;
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    match apply(&supervised, flags) {
        // SAFETY: a new descriptor has no other owner.
        Ok(listener) => Ok(Some(unsafe { OwnedFd::from_raw_fd(listener) })),
        Err(error) if gaps.namespaces || gaps.signal_scope || gaps.cpu_clock => Err(error),
        // Some containers hold the one listener that a process can have. Sockets then fail, and a
        // program that would leave an object behind is ended, which is taken for our fault.
        Err(_) => {
            for (calls, action) in [
                (MODE_CALLS, SECCOMP_RET_ERRNO),
                (IPC_CALLS, SECCOMP_RET_KILL_PROCESS),
            ] {
                apply(&answer(always(calls), action).map_err(io::Error::other)?, 0)?;
            }
            apply(&supervised, 0).map(|_| None)
        }
    }
}

fn compile(gaps: Gaps) -> Result<[BpfProgram; 3], BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let mut refused = always(REFUSED);
    let others = [
        SYS_bind,
        SYS_connect,
        SYS_memfd_create,
        SYS_inotify_add_watch,
    ];
    let mut supervised = always(&[&others, MODE_CALLS, IPC_CALLS].concat());
    // No network; and a datagram socket could send to any named one without connecting.
    let of_type = |kind: c_int| when(1, MaskedEq(0xf), kind as u64);
    let datagrams = vec![of_type(SOCK_DGRAM)?, of_type(SOCK_RAW)?];
    let is_remote = vec![when(0, Ne, AF_UNIX as u64)?];
    refused.insert(SYS_socket, [&is_remote[..], &datagrams].concat());
    refused.insert(SYS_socketpair, is_remote);
    supervised.insert(SYS_socketpair, datagrams);
    if gaps.namespaces {
        refused.extend(always(IPC_USES));
        supervised.extend(always(&[FILE_CALLS, OLD_FILE_CALLS].concat()));
    }
    if gaps.cpu_clock {
        supervised.insert(SYS_rt_sigaction, vec![when(0, Eq, SIGCHLD as u64)?]);
    }
    refused.insert(SYS_prlimit64, vec![when(0, Ne, 0)?]);
    let mut requests = vec![FS_IOC_SETFLAGS as _, FS_IOC_FSSETXATTR];
    if gaps.signal_scope {
        supervised.extend(always(SIGNAL_CALLS));
        refused.extend(always(&[SYS_pidfd_send_signal]));
        // The owner of a file is signalled when it is ready: F_SETOWN, F_SETOWN_EX; FIOSETOWN, SIOCSPGRP.
        refused.insert(
            SYS_fcntl,
            vec![when(1, Eq, F_SETOWN as u64)?, when(1, Eq, 15)?],
        );
        requests.extend([0x8901, 0x8902]);
    }
    let requests = requests.into_iter().map(|request| when(1, Eq, request));
    refused.insert(SYS_ioctl, requests.collect::<Result<_, _>>()?);
    let ignored = always(&[IGNORED, IGNORED_OLD].concat());
    Ok([
        [
            refuse_x32(),
            answer(refused, SECCOMP_RET_ERRNO | EPERM as u32)?,
        ]
        .concat(),
        answer(ignored, SECCOMP_RET_ERRNO)?,
        answer(supervised, SECCOMP_RET_USER_NOTIF)?,
    ])
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn when(argument: u8, comparison: SeccompCmpOp, value: u64) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(
        argument,
        SeccompCmpArgLen::Dword,
        comparison,
        value,
    )?])
}

/// A filter that returns `action` for the calls that the `rules` catch.
fn answer(rules: Rules, action: u32) -> Result<BpfProgram, BackendError> {
    // seccompiler has no action for a supervisor, so `Trap` holds the place.
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Trap,
        ARCH.try_into()?,
    );
    let mut program = BpfProgram::try_from(filter?)?;
    for instruction in &mut program {
        if (u32::from(instruction.code), instruction.k) == (BPF_RET | BPF_K, SECCOMP_RET_TRAP) {
            instruction.k = action;
        }
    }
    Ok(program)
}

/// x86-64 offers every call a second time, with bit 30 set in its number, and seccompiler does not
/// look for that.
fn refuse_x32() -> BpfProgram {
    let instruction = |code: u32, jf, k| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    vec![
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        instruction(BPF_JMP | BPF_JGE | BPF_K, 1, 1 << 30),
        instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
    ]
}
