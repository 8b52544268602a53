//! Starting, limiting and measuring other programs.
//!
//! ```text
//! gradebench ── keeper ─┬─ launcher ── program ── its children
//!                       └─ launcher ── program
//! ```
//!
//! A program is never our own child. It would inherit our peak memory as its own, and nobody would
//! end it if we were killed. So the *keeper*, a fresh copy of this binary in a session of its own,
//! forks a small *launcher* for each job that runs at once, and launchers are used again. A
//! launcher adopts whatever its program orphans, so no process can leave the tree that it measures.
//! The keeper outlives us by just long enough to end every process and remove every scratch file.

mod client;
mod environment;
mod fault;
mod keeper;
mod launcher;
mod program;
mod sandbox;
mod scratch;
mod spawn;
mod streams;
mod sys;
mod tree;
mod watch;
mod wire;

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::model::Limits;

pub(crate) use client::interrupt;
pub(crate) use fault::Fault;
pub(crate) use keeper::serve_if_launcher;
pub(crate) use program::{CommandError, Program};
pub(crate) use sandbox::Sandbox;
pub(crate) use scratch::Scratch;

/// One run of a program.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub program: &'a Program,
    pub stdin: &'a [u8],
    pub limits: Limits,
    pub sandbox: Option<&'a Sandbox>,
    /// Where it runs; `None` for an empty scratch folder.
    pub folder: Option<&'a Path>,
}

/// What a program did.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// `None` if it exited with 0 within its limits.
    pub fault: Option<Fault>,
    /// `None` unless it exited by itself.
    pub exit_code: Option<i32>,
    pub stdout: Vec<u8>,
    /// Only the end of it.
    pub stderr: Vec<u8>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_kib: u64,
}

/// A failure of the harness, never of the program that it ran.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("interrupted")]
    Interrupted,
    #[error("cannot run other programs: {0}")]
    Io(#[from] io::Error),
}

/// Runs a job to its end, from any thread. None of its processes is left afterwards.
pub(crate) fn run(job: &Job) -> Result<Outcome, ProcessError> {
    client::run(job, wire::Stderr::Apart)
}

/// As [`run`], with standard error written into `stdout`: of a compiler's words, the first matter.
pub(crate) fn run_merged(job: &Job) -> Result<Outcome, ProcessError> {
    client::run(job, wire::Stderr::Merged)
}
