//! Runs a solver and a judge that talk to each other, each under its own limits and sandbox.

use std::ffi::OsString;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::{fs, io};

use super::backend;
use super::error::ProcessError;
use super::fault::{Fault, wall_cutoff};
use super::job::{Job, Outcome};
use super::launch::{self, Finished, Running};
use super::scratch::Scratch;
use super::wire::{CONNECTOR_FLAG, Role, SOCKET_NAME, Side};

/// What a dialogue needs beside its two jobs.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    /// The judge's exit codes after which the solver runs on to its own end, since a crash would
    /// still count. Any other end of the judge ends the solver at once, with no fault.
    pub accepting: &'a [i32],
    /// Whether to write the dialogue down, which about doubles the wall time of an exchange.
    pub transcript: bool,
}

/// What a solver and a judge did. [`Self::solver_fault`] says who is to blame.
#[derive(Debug)]
pub(crate) struct Dialogue {
    /// Its `stdout` is empty without a transcript.
    pub solver: Outcome,
    /// Only a wrapper has a `stdout`.
    pub judge: Outcome,
    /// [`Side::Judge`] if that came to its end without having seen the solver's. Where the solver
    /// has no fault, either can be first.
    pub first: Side,
    /// Whether each was waiting for the other at the solver's wall-clock limit.
    pub deadlock: bool,
    /// False if a wrapper never ran `{solver}`.
    pub solver_started: bool,
    /// The start and the end of the dialogue, with `<` before the judge's lines and `>` before the
    /// solver's. It is there if it was asked for, and at times if not.
    pub transcript: Option<Vec<u8>>,
}

impl Dialogue {
    /// The solver's fault, if that decides the case; otherwise the judge's answer does. A judge
    /// that has not `accepted` overrules a fault if it was first, unless that is the sandbox's.
    pub fn solver_fault(&self, accepted: bool) -> Option<&Fault> {
        (self.solver.fault.as_ref()).filter(|fault| {
            accepted || self.first == Side::Solver || matches!(fault, Fault::Withheld(_))
        })
    }
}

/// What a wrapper starts in place of the solver.
pub(crate) struct Connector {
    /// The command that `{solver}` stands for.
    pub argv: Vec<OsString>,
    folder: Scratch,
}

impl Connector {
    pub fn new() -> Result<Self, ProcessError> {
        let folder = Scratch::new()?;
        let executable = backend::own_executable()?;
        let argv = vec![
            executable.into(),
            CONNECTOR_FLAG.into(),
            folder.path().into(),
        ];
        Ok(Self { argv, folder })
    }
}

/// Joins the standard output of each to the standard input of the other; the jobs' `stdin` is not
/// used. Both may be run more than once, and the last time counts.
pub(crate) fn run_pair(solver: &Job, judge: &Job, rules: Rules) -> Result<Dialogue, ProcessError> {
    converse(solver, judge, rules, || {
        let (solver_input, judge_output) = io::pipe()?;
        let (judge_input, solver_output) = io::pipe()?;
        Ok([
            vec![solver_input.into(), solver_output.into()],
            vec![judge_input.into(), judge_output.into()],
        ])
    })
}

/// Runs a `wrapper` whose command holds the `connector`'s. When it starts that, the solver runs on
/// the connector's standard input and output. As in [`run_pair`], both may be run more than once.
pub(crate) fn run_wrapped(
    solver: &Job,
    wrapper: &Job,
    connector: &Connector,
    rules: Rules,
) -> Result<Dialogue, ProcessError> {
    converse(solver, wrapper, rules, || {
        let folder = connector.folder.path();
        let _ = fs::remove_file(folder.join(SOCKET_NAME));
        Ok([
            vec![backend::listen(folder, SOCKET_NAME)?.into()],
            Vec::new(),
        ])
    })
}

/// `connect` makes the descriptors that [`Role`] lists for the solver and for the judge.
fn converse(
    solver: &Job,
    judge: &Job,
    rules: Rules,
    connect: impl Fn() -> io::Result<[Vec<OwnedFd>; 2]>,
) -> Result<Dialogue, ProcessError> {
    let start = |job, role, notes: OwnedFd, others: Vec<OwnedFd>| {
        let descriptors = [&notes].into_iter().chain(&others).map(AsFd::as_fd);
        Running::start(job, role, &Vec::from_iter(descriptors))
    };
    let attempt = |relayed| -> Result<[Finished; 2], ProcessError> {
        let (notes_in, notes_out) = UnixStream::pair()?;
        let [solver_ends, judge_ends] = connect()?;
        let role = Role::Judge {
            accepting: rules.accepting.to_vec(),
            patience: wall_cutoff(solver.limits.time),
        };
        let judge = start(judge, role, notes_out.into(), judge_ends)?;
        let solver = start(
            solver,
            Role::Solver { relayed },
            notes_in.into(),
            solver_ends,
        );
        let (solver, judge) = (solver.and_then(Running::finish), judge.finish());
        Ok([solver?, judge?])
    };
    let run = |relayed| launch::supervise([solver, judge], || attempt(relayed)).map(Dialogue::from);
    let dialogue = run(rules.transcript)?;
    // Without a relay, all that a solver writes anywhere is taken for its output.
    if dialogue.transcript.is_none() && matches!(dialogue.solver.fault, Some(Fault::Output { .. }))
    {
        return run(true);
    }
    Ok(dialogue)
}

impl From<[Finished; 2]> for Dialogue {
    fn from([mut solver, judge]: [Finished; 2]) -> Self {
        // Without an account, the solver has killed its launcher or was never started.
        let has_failed = solver.outcome.fault.is_some();
        if let Some(course) = &mut solver.course {
            solver.outcome.stdout = std::mem::take(&mut course.solver_output);
        }
        let course = solver.course.as_ref();
        let first = if has_failed {
            Side::Solver
        } else {
            Side::Judge
        };
        Self {
            first: course.map_or(first, |course| course.first),
            deadlock: course.is_some_and(|course| course.deadlock),
            solver_started: course.is_some() || has_failed,
            transcript: solver.course.and_then(|course| course.transcript),
            solver: solver.outcome,
            judge: judge.outcome,
        }
    }
}
