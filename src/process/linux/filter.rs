//! The system calls that reach past Landlock, and what a program gets for them.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

// Newer than the `libc` crate's tables. New calls have one number on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;
const FS_IOC_FSSETXATTR: u64 = 0x401c_5820;

/// These fail.
#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    // The network, and the machine's services behind Unix sockets.
    SYS_socket, SYS_connect, SYS_bind,
    // It makes calls that no filter sees.
    SYS_io_uring_setup,
    // What outlives the program, is shared with others, or is memory that no measure shows.
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
    SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl, SYS_memfd_create,
    // Ways to watch others.
    SYS_inotify_add_watch, SYS_fanotify_init, SYS_perf_event_open, SYS_bpf, SYS_syslog,
    SYS_unshare, SYS_setns,
    // Attributes of files, which Landlock does not guard.
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SETXATTRAT, FILE_SETATTR,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, REMOVEXATTRAT,
];

/// These succeed and do nothing. They could harm any file or process of the same user, but
/// linkers, `cp` and thread libraries make them in good faith.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, FCHMODAT2, SYS_fchown, SYS_fchownat, SYS_utimensat,
    SYS_setpriority, SYS_ioprio_set, SYS_sched_setaffinity, SYS_sched_setscheduler,
    SYS_sched_setparam, SYS_sched_setattr,
];
#[cfg(target_arch = "x86_64")]
const IGNORED_OLD: &[c_long] = &[
    SYS_chmod,
    SYS_chown,
    SYS_lchown,
    SYS_utime,
    SYS_utimes,
    SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const IGNORED_OLD: &[c_long] = &[];

/// These fail where Landlock cannot keep signals within the sandbox.
#[rustfmt::skip]
const SIGNALS: &[c_long] = &[
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
    SYS_pidfd_send_signal,
];

/// For each call, the cases that are caught; with none, all are.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

pub(super) fn compile(signals_scoped: bool) -> Result<Vec<BpfProgram>, BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let mut refused = always(REFUSED);
    // A pair of datagram sockets could still send to any named one.
    let of_type = |kind: c_int| when(1, MaskedEq(0xf), kind as u64);
    refused.insert(
        SYS_socketpair,
        vec![
            when(0, Ne, AF_UNIX as u64)?,
            of_type(SOCK_DGRAM)?,
            of_type(SOCK_RAW)?,
        ],
    );
    refused.insert(SYS_prlimit64, vec![when(0, Ne, 0)?]);
    let mut requests = vec![FS_IOC_SETFLAGS as _, FS_IOC_FSSETXATTR];
    if !signals_scoped {
        refused.extend(always(SIGNALS));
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
    Ok(vec![
        [refuse_x32(), answer(refused, EPERM)?].concat(),
        answer(ignored, 0)?,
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

fn answer(rules: Rules, errno: c_int) -> Result<BpfProgram, BackendError> {
    let caught = SeccompAction::Errno(errno as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, caught, ARCH.try_into()?)?.try_into()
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

#[cfg(test)]
mod tests {
    use std::thread;

    use rustix::process::{getpid, test_kill_process};

    #[test]
    fn signals_are_refused_only_where_landlock_cannot_scope_them() {
        for signals_scoped in [false, true] {
            let filters = super::compile(signals_scoped).unwrap();
            let signalled = thread::spawn(move || {
                filters
                    .iter()
                    .for_each(|filter| seccompiler::apply_filter(filter).unwrap());
                test_kill_process(getpid()).is_ok()
            });
            assert_eq!(signalled.join().unwrap(), signals_scoped);
        }
    }
}
