//! What is to be run, and what came of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::fault::Fault;
use super::program::Program;
use super::sandbox::Sandbox;
use crate::model::Limits;

/// One run of a program.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub program: &'a Program,
    pub stdin: &'a [u8],
    pub limits: Limits,
    pub sandbox: Option<&'a Sandbox>,
    /// Where it runs; `None` for an empty scratch folder.
    pub folder: Option<&'a Path>,
    /// Copied to where it runs before it starts. A folder stands for its contents.
    pub files: &'a [PathBuf],
    /// The logical CPU to pin it to. The portable back end ignores it.
    pub cpu: Option<usize>,
    /// Whether its own folder has been [sealed](super::Scratch::seal), which must hold for root too.
    pub is_sealed: bool,
}

impl<'a> Job<'a> {
    /// A job with no input and no sandbox, in an empty scratch folder.
    pub fn new(program: &'a Program, limits: Limits) -> Self {
        Self {
            program,
            stdin: &[],
            limits,
            sandbox: None,
            folder: None,
            files: &[],
            cpu: None,
            is_sealed: false,
        }
    }
}

/// What a program did.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// `None` if it exited with 0 within its limits.
    pub fault: Option<Fault>,
    /// `None` unless it exited by itself.
    pub exit_code: Option<i32>,
    pub stdout: Vec<u8>,
    /// Of a long one, only the start and the end.
    pub stderr: Vec<u8>,
    /// The lines of standard error that start with `[DATA]`, without their line ends.
    pub data_lines: Vec<String>,
    /// The names of a few files that it made in its scratch folder and left there, sorted.
    pub left_files: Vec<String>,
    pub cpu: Duration,
    pub wall: Duration,
    /// How long its threads were ready to run but had no processor, summed over all that were
    /// seen. Zero on the portable back end.
    pub waited: Duration,
    pub memory_kib: u64,
}
