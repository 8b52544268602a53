//! The ways in which a program fails.

use std::fmt;
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

/// The most processes that a program may have at once.
pub(super) const MAX_PROCESSES: usize = 512;
/// The most files that a sandboxed program may keep.
pub(super) const MAX_FILES: usize = 10_000;
/// The most bytes that a sandboxed program may keep in files.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;

/// The CPU time at which a program is ended. It runs past its limit so that a narrow miss can be
/// told from a hopeless one.
pub(super) fn cpu_cutoff(limit: Duration) -> Duration {
    limit.saturating_add(limit / 5)
}

/// The wall-clock time at which a program is ended, however little CPU time it has used.
pub(super) fn wall_cutoff(limit: Duration) -> Duration {
    limit
        .saturating_mul(2)
        .saturating_add(Duration::from_secs(1))
}

/// Why a program's run does not count as a success.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Fault {
    /// Too much CPU time.
    Time { used: Duration, limit: Duration },
    /// Still there at the backstop of the CPU time `limit`: `busy` if computing, not asleep.
    Wall { limit: Duration, busy: bool },
    /// Too much resident memory, in bytes; or, with `used` below `limit`, a request that failed.
    Memory { used: u64, limit: u64 },
    /// Too much standard output, in bytes.
    Output { written: u64, limit: u64 },
    /// An exit code other than 0.
    Exit(i32),
    /// Death by a signal.
    Signal(i32),
    /// The system would not start it, for this reason.
    NotStarted(String),
    /// Too many processes.
    Processes,
    /// Too many files, or too large ones.
    Files,
    /// It filled the scratch disk, which had room before.
    Disk,
    /// It killed its launcher each time, so nothing was measured.
    LauncherKilled,
    /// It asked for something that the sandbox cannot give. That is not its fault.
    Withheld(Withheld),
}

/// What an ordinary judge would give a program, and the sandbox cannot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Withheld {
    #[error("enter /tmp or run a file there, {NO_NAMESPACES}")]
    Mount,
    #[error("offer System V IPC or message queues, {NO_NAMESPACES}")]
    Ipc,
    #[error(
        "offer more than {} of System V IPC: add --no-sandbox",
        ByteSize(MAX_FILE_BYTES)
    )]
    MoreIpc,
    #[error("open a terminal that another process holds, {NO_NAMESPACES}")]
    Terminal,
    #[error("watch files, or offer datagram sockets: add --no-sandbox")]
    Call,
    #[error("allow one of its system calls, such as those of a 32-bit program: add --no-sandbox")]
    Filtered,
}

const NO_NAMESPACES: &str =
    "since this machine denies user namespaces: allow them, or add --no-sandbox";

impl Fault {
    /// The flag that raises the limit.
    pub fn flag(&self) -> Option<&'static str> {
        match self {
            Self::Time { .. } | Self::Wall { .. } => Some("--time-limit"),
            Self::Memory { .. } => Some("--memory-limit"),
            Self::Output { .. } => Some("--output-limit"),
            _ => None,
        }
    }

    /// Might the program have been in time, with the machine to itself?
    pub fn is_narrow(&self) -> bool {
        match *self {
            Self::Time { used, limit } => used < cpu_cutoff(limit),
            Self::Wall { busy, .. } => busy,
            _ => false,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Time { used, limit } => {
                write!(
                    f,
                    "used {used:.3?} of CPU time, over the limit of {limit:?}"
                )
            }
            Self::Wall { limit, busy } => write!(
                f,
                "still {} after {:?} of wall-clock time, the most that a \
                 time limit of {limit:?} allows",
                if busy { "running" } else { "waiting" },
                wall_cutoff(limit),
            ),
            Self::Memory { used, limit } if used <= limit => write!(
                f,
                "ran out of memory when it asked for more, with {} in use and a limit of {}",
                ByteSize(used),
                ByteSize(limit),
            ),
            Self::Memory { used, limit } => write!(
                f,
                "used {} of memory, over the limit of {}",
                ByteSize(used),
                ByteSize(limit),
            ),
            Self::Output { written, limit } => write!(
                f,
                "wrote {written} bytes of output, over the limit of {}",
                ByteSize(limit),
            ),
            Self::Exit(code) => write!(f, "exited with code {code}"),
            Self::Signal(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(f, "killed by signal {signal} ({name})"),
                None => write!(f, "killed by signal {signal}"),
            },
            Self::NotStarted(ref reason) => write!(f, "could not be started: {reason}"),
            Self::Processes => write!(f, "had more than {MAX_PROCESSES} processes at once"),
            Self::Files => write!(
                f,
                "kept more than {MAX_FILES} files or {} in its scratch folder",
                ByteSize(MAX_FILE_BYTES),
            ),
            Self::Withheld(what) => write!(f, "the sandbox cannot {what}"),
            Self::Disk => f.write_str("filled the disk of its scratch folder"),
            Self::LauncherKilled => f.write_str("the process that measured it was killed"),
        }
    }
}
