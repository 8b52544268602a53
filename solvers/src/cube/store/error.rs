//! What can keep a table from being had.

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use crate::cube::job::Stopped;

/// Why a table could not be built, read or removed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The table would not fit in the memory that this process may use.
    #[error(
        "the cube's table for {purpose} needs {} of memory, and only {} is available",
        size(*needed),
        size(*available)
    )]
    Memory {
        /// What the table is for.
        purpose: &'static str,
        /// In bytes, at the peak.
        needed: u64,
        /// In bytes.
        available: u64,
    },
    /// The table would not fit in the cache.
    #[error(
        "{} has room for a file of {}, and the cube's table needs {}",
        folder.display(),
        size(*available),
        size(*needed)
    )]
    Disk {
        /// The cache.
        folder: PathBuf,
        /// In bytes.
        needed: u64,
        /// In bytes.
        available: u64,
    },
    /// The system refused memory.
    #[error("no memory for the cube's tables: {0}")]
    Allocation(io::Error),
    /// A file or folder could not be used.
    #[error("{}: {cause}", path.display())]
    Io {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The caller stopped the work first.
    #[error("stopped before the cube's tables were ready")]
    Stopped,
}

impl TableError {
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

impl From<Stopped> for TableError {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}

pub(super) fn size(bytes: u64) -> bytesize::Display {
    ByteSize(bytes).display().si()
}
