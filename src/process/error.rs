//! Failures of the harness or the machine, never of a program.

use std::io;
use std::path::PathBuf;

use bytesize::ByteSize;

/// Why a job has no outcome.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("interrupted")]
    Interrupted,
    #[error(
        "the scratch disk is full, with {} free in {}: make room, or set TMPDIR to another folder",
        ByteSize(*free), folder.display()
    )]
    DiskFull { folder: PathBuf, free: u64 },
    #[error(
        "the disk of {} forbids execution: set TMPDIR to another folder",
        .0.display()
    )]
    NoExec(PathBuf),
    #[error("the machine lets no more processes start: see `ulimit -u`, or lower --jobs ({0})")]
    NoProcesses(io::Error),
    #[error("something keeps killing gb-launcher, the process that measures programs")]
    LauncherKilled,
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot run other programs: {0}")]
    Io(#[from] io::Error),
}

/// Why there can be no sandbox.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SandboxError {
    #[error(
        "the sandbox needs {needs}, which this machine lacks ({cause}); \
         if you trust the programs with all your files, add --no-sandbox"
    )]
    Unsupported { needs: &'static str, cause: String },
    #[error("cannot set up the sandbox: {0}")]
    Io(#[from] io::Error),
}
