//! A problem's own solver, which users call `builtin`.

use std::io::Write;
use std::sync::LazyLock;

use super::{Flag, Flags, Instance, ProblemError};
use crate::executor::Tool;
use crate::model::{Control, Digest, Measures};
use crate::process::{Fault, Job};

type Build = Box<dyn FnOnce() -> Result<Tool, String> + Send>;

pub(crate) enum Reference {
    InProcess(Box<dyn InProcess>),
    Program {
        /// Of its sources and its toolchain, which takes a process to identify.
        digest: LazyLock<Digest, Box<dyn FnOnce() -> Digest + Send>>,
        /// Built when it is first asked for; or why it cannot be.
        tool: LazyLock<Result<Tool, String>, Build>,
    },
}

/// A solver that runs on the calling thread.
pub(crate) trait InProcess: Send + Sync {
    /// Its part of a row's fingerprints: its version, or else the running executable's content.
    fn digest(&self) -> Digest;

    fn flags(&self) -> &'static [Flag];

    fn check_flags(&self, flags: &Flags) -> Result<(), ProblemError>;

    /// Whether [`Self::prepare`] may take long.
    fn has_tables(&self) -> bool;

    fn prepare(&self, flags: &Flags, control: &Control<'_>) -> Result<(), ProblemError>;

    /// Spends time now, after [`Self::prepare`], so that the first of many cases is timed fairly.
    fn warm(&self);

    fn solve(
        &self,
        instance: &Instance<'_>,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError>;
}

impl Reference {
    pub(crate) fn program(
        digest: impl FnOnce() -> Digest + Send + 'static,
        build: impl FnOnce() -> Result<Tool, String> + Send + 'static,
    ) -> Self {
        Self::Program {
            digest: LazyLock::new(Box::new(digest)),
            tool: LazyLock::new(Box::new(build)),
        }
    }

    pub(crate) fn flags(&self) -> &'static [Flag] {
        match self {
            Self::InProcess(solver) => solver.flags(),
            Self::Program { .. } => &[],
        }
    }

    pub(crate) fn digest(&self) -> Digest {
        match self {
            Self::InProcess(solver) => solver.digest(),
            Self::Program { digest, .. } => **digest,
        }
    }

    /// Does all that must not count against its time.
    pub(crate) fn prepare(&self, flags: &Flags, control: &Control<'_>) -> Result<(), ProblemError> {
        match self {
            Self::InProcess(solver) => solver.prepare(flags, control),
            Self::Program { tool, .. } => built(tool).map(drop),
        }
    }

    /// Its answer with no flags. A program's is cached.
    pub(super) fn answer(
        &self,
        instance: &Instance<'_>,
        control: &Control<'_>,
    ) -> Result<Vec<u8>, ProblemError> {
        let solve = || {
            let mut answer = Vec::new();
            self.solve(instance, &Flags::default(), control, &mut answer)?;
            Ok(answer)
        };
        match self {
            Self::InProcess(_) => super::rust::catch_panic("reference solver", solve)?,
            Self::Program { tool, .. } => built(tool)?.once(&instance.cache_key(), solve),
        }
    }

    /// Writes its answer. A program takes its time limit from `flags`, and any other from `control`.
    pub(crate) fn solve(
        &self,
        instance: &Instance<'_>,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        let tool = match self {
            Self::InProcess(solver) => return solver.solve(instance, flags, control, answer),
            Self::Program { tool, .. } => built(tool)?,
        };
        instance.problem.judge.require_batch()?;
        let (mut tool, limit) = (
            tool.with(&instance.settings.solver_args),
            flags.time_limit()?,
        );
        tool.limits.time = limit.map_or(tool.limits.time, |time| time.0);
        let files = [
            tool.executable.working_files(),
            instance.settings.files.clone(),
        ]
        .concat();
        let outcome = instance.problem.settings.named_files.run(&Job {
            stdin: instance.text(),
            files: &files,
            ..tool.executable.job(tool.limits)
        })?;
        if limit.is_some() && matches!(outcome.fault, Some(Fault::Time { .. } | Fault::Wall { .. }))
        {
            return Err(ProblemError::Stopped);
        }
        answer
            .write_all(&tool.product(outcome)?)
            .map_err(ProblemError::Output)?;
        Ok(Measures::new())
    }
}

pub(super) fn built(tool: &Result<Tool, String>) -> Result<&Tool, ProblemError> {
    tool.as_ref()
        .map_err(|cause| ProblemError::Unsupported(cause.clone()))
}
