//! Runs one program.

use super::error::ProcessError;
use super::job::{Job, Outcome};
use super::launch::{self, Running};
use super::wire::Role;

/// Runs a job to its end, from any thread. None of its processes is left afterwards.
pub(crate) fn run(job: &Job) -> Result<Outcome, ProcessError> {
    run_as(job, || Role::Single)
}

/// As [`run`], with standard error written into `stdout`, of which none is left out.
pub(crate) fn run_merged(job: &Job) -> Result<Outcome, ProcessError> {
    run_as(job, || Role::Merged)
}

fn run_as(job: &Job, role: fn() -> Role) -> Result<Outcome, ProcessError> {
    let attempt = || Ok([Running::start(job, role(), &[])?.finish()?]);
    let [finished] = launch::supervise([job], attempt)?;
    Ok(finished.outcome)
}
