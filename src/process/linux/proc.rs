//! What `/proc` says of one process or thread; see proc_pid(5).

use std::ffi::c_long;
use std::fs::{self, File};
use std::io::Read;
use std::str::FromStr;

use rustix::process::Pid;

use crate::process::posix::Activity;

/// Calls that wait for the descriptor in their first argument.
const TRANSFERS: &[c_long] = &[
    libc::SYS_read,
    libc::SYS_readv,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_splice,
];
/// Calls that wait for several descriptors, each with the argument that is 0 if it only sleeps.
const POLLS: &[(c_long, usize)] = &[
    (libc::SYS_pselect6, 0),
    (libc::SYS_ppoll, 1),
    (libc::SYS_epoll_pwait, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_select, 0),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_poll, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_epoll_wait, 2),
];

/// One of a thread's small files, which the kernel hands over in one read.
fn read(thread: Pid, name: &str) -> Option<String> {
    let mut bytes = [0; 4096];
    let mut file = File::open(format!("/proc/{thread}/{name}")).ok()?;
    let length = file.read(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes[..length]).into_owned())
}

/// The number in the line `name: number`.
pub(super) fn number<T: FromStr>(thread: Pid, file: &str, name: &str) -> Option<T> {
    number_in(&read(thread, file)?, name)
}

fn number_in<T: FromStr>(text: &str, name: &str) -> Option<T> {
    let mut lines = text.lines();
    let rest = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    rest.split_whitespace().next()?.parse().ok()
}

pub(super) fn threads(pid: Pid) -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.ok()?.file_name().to_str()?.parse().ok()?))
}

/// The fields of proc_pid_stat(5) that we use.
#[derive(Clone, Copy)]
pub(super) struct Stat {
    pub state: char,
    pub parent: Option<Pid>,
    pub group: i32,
    pub threads: u64,
    /// The thread under whose id the memory shows. The first has none once it has exited.
    pub living_thread: Pid,
    pub own_ticks: u64,
    /// CPU time of the children that it has reaped.
    pub children_ticks: u64,
    pub start_time: u64,
    pub virtual_bytes: u64,
    pub resident_bytes: u64,
}

impl Stat {
    /// For a whole process, whose first thread may have exited.
    pub fn read(pid: Pid) -> Option<Self> {
        let first = Self::of_thread(pid)?;
        if first.state != 'Z' || first.threads == 1 {
            return Some(first);
        }
        let mut others = threads(pid).filter_map(Self::of_thread);
        let living = others.find(|stat| stat.state != 'Z').unwrap_or(first);
        Some(Self {
            start_time: first.start_time,
            ..living
        })
    }

    /// The state is the thread's own; the times and the memory are its process's.
    pub fn of_thread(thread: Pid) -> Option<Self> {
        let text = read(thread, "stat")?;
        // The second field is the program's name, which may hold spaces and brackets.
        let fields = Vec::from_iter(text.rsplit_once(") ")?.1.split(' '));
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            state: fields.first()?.chars().next()?,
            parent: Pid::from_raw(field(4)? as i32),
            group: field(5)? as i32,
            threads: field(20)?,
            living_thread: thread,
            own_ticks: field(14)? + field(15)?,
            children_ticks: field(16)? + field(17)?,
            start_time: field(22)?,
            virtual_bytes: field(23)?,
            resident_bytes: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// Whether it computes, or waits for a processor or the disk.
    pub fn is_busy(&self) -> bool {
        matches!(self.state, 'R' | 'D')
    }

    /// Resident bytes with each page divided among its users, and the part of them that lies in
    /// shared memory, as a mapped input does.
    pub fn proportional_memory(&self) -> (u64, u64) {
        match fs::read_to_string(format!("/proc/{}/smaps_rollup", self.living_thread)) {
            Ok(text) => {
                let bytes = |name| number_in(&text, name).unwrap_or(0u64) * 1024;
                (bytes("Pss"), bytes("Pss_Shmem"))
            }
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                (self.resident_bytes, 0)
            }
            Err(_) => (0, 0),
        }
    }
}

/// A thread's `schedstat`.
#[derive(Clone, Copy, Default)]
pub(super) struct Schedule {
    pub ran_nanos: u64,
    /// Time spent ready to run without a processor. A wait counts only once it is over.
    pub waited_nanos: u64,
}

impl Schedule {
    pub fn read(thread: Pid) -> Option<Self> {
        let text = read(thread, "schedstat")?;
        let mut fields = text.split_whitespace().map_while(|it| it.parse().ok());
        Some(Self {
            ran_nanos: fields.next()?,
            waited_nanos: fields.next()?,
        })
    }
}

/// What a thread is doing. One that we may not look into is taken to be listening.
pub(super) fn activity(thread: Pid) -> Activity {
    let text = read(thread, "syscall").unwrap_or_default();
    let mut fields = text.split_whitespace();
    let call = match fields.next().map(str::parse::<c_long>) {
        None => return Activity::Listening,
        Some(Err(_)) => return Activity::Running,
        Some(Ok(call)) => call,
    };
    let hex = |field: &str| u64::from_str_radix(field.strip_prefix("0x")?, 16).ok();
    let args = Vec::from_iter(fields.map_while(hex));
    let is_pipe = |descriptor| {
        let target = fs::read_link(format!("/proc/{thread}/fd/{descriptor}"));
        target.is_ok_and(|target| target.to_string_lossy().starts_with("pipe:"))
    };
    if (TRANSFERS.contains(&call) && args.first().is_some_and(is_pipe))
        || (POLLS.iter()).any(|&(poll, count)| poll == call && args.get(count) != Some(&0))
    {
        Activity::Listening
    } else {
        Activity::Asleep
    }
}
