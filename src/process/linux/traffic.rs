//! What a program reads and writes behind the launcher's back, by the kernel's counts.
//!
//! A launcher's counts include those of the children that it has waited for.

use std::fs::{File, FileTimes};
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::time::SystemTime;

use rustix::process::{Pid, getpid};

use super::tree::Tree;
use super::{path_of, proc};

/// A smaller input makes no difference to the memory that a program is charged.
const NOTABLE_INPUT_BYTES: u64 = 1 << 20;

/// Tells how much of its input a program has mapped. The kernel counts that as resident memory,
/// but it is ours.
pub(in crate::process) struct InputUse<'a> {
    input: &'a File,
    /// The most that may be left out of its memory.
    pub bytes: u64,
    read_before: Option<u64>,
}

impl<'a> InputUse<'a> {
    pub fn watch(input: &'a File) -> io::Result<Self> {
        let length = input.metadata()?.len();
        let is_notable = length >= NOTABLE_INPUT_BYTES;
        if is_notable {
            input.set_times(FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH))?;
        }
        Ok(Self {
            input,
            bytes: if is_notable { length } else { 0 },
            read_before: is_notable.then(bytes_read).flatten(),
        })
    }

    /// For a program that has ended, perhaps before any sample: if it used the input other than by
    /// reading a part of it, all that it did not read.
    pub fn mapped_bytes(&self) -> Option<u64> {
        let before = self.read_before?;
        let accessed = self.input.metadata().ok()?.accessed().ok()?;
        let position = (&mut &*self.input).stream_position().ok()?;
        let is_mapped = accessed != SystemTime::UNIX_EPOCH && [0, self.bytes].contains(&position);
        is_mapped.then_some(self.bytes.saturating_sub(bytes_read()? - before))
    }
}

fn bytes_read() -> Option<u64> {
    proc::number(getpid(), "io", "rchar")
}

fn bytes_written(pid: Pid) -> Option<u64> {
    proc::number(pid, "io", "wchar")
}

/// A hold on the pipe through which a solver writes straight to its judge. As a second reader it
/// keeps `SIGPIPE` from the solver, and it bounds what was written without passing it on.
pub(in crate::process) struct Tap {
    reader: File,
    written_before: u64,
}

impl Tap {
    /// `None` if `output` is no pipe, or the kernel keeps no counts.
    pub fn open(output: &File) -> Option<Self> {
        output
            .metadata()
            .ok()
            .filter(|file| file.file_type().is_fifo())?;
        let mut options = File::options();
        options.read(true).custom_flags(libc::O_NONBLOCK);
        Some(Self {
            reader: options.open(path_of(output)).ok()?,
            written_before: bytes_written(getpid())?,
        })
    }

    /// What the solver has written to the pipe and to anything else.
    pub fn bytes_written(&self, tree: &Tree) -> u64 {
        let reaped = bytes_written(getpid()).map_or(0, |total| total - self.written_before);
        reaped + tree.pids().filter_map(bytes_written).sum::<u64>()
    }
}

impl AsFd for Tap {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}
