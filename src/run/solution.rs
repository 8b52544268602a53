//! What a solver brings to one problem: a program, a function, or answers that were handed in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::RunError;
use super::watch::Watch;
use crate::dataset::PlannedCase;
use crate::executor::{Executable, Executor, Trust};
use crate::model::{Control, Digest, Judgement, Size, Verdict};
use crate::problem::{self, Conditions, Flags, Function, Instance, Trace};
use crate::process::{Program, Snapshot};
use crate::submission::{NotBuilt, Submission};
use crate::template::Template;
use crate::{files, plain};

/// The placeholder for an attempt's number, which a randomised solver takes as its seed.
const ATTEMPT: &str = "attempt";

pub(super) struct Solution {
    pub(super) kind: Kind,
    /// Changes with its command, its files and its language.
    pub(super) digest: Digest,
    /// The files that it is run or built from.
    watch: Watch,
    /// Unset until [`Self::build`], and for what is no program.
    built: OnceLock<Result<Executable, NotBuilt>>,
}

pub(super) enum Kind {
    Builtin(Flags),
    Function(Box<Function>),
    /// A native program runs from a copy, so that it may be rebuilt meanwhile.
    Command(Program, Option<Snapshot>),
    Submission(Box<Submission>),
    /// Output files, by the dataset and the name of their case.
    Answers(HashMap<(String, String), PathBuf>),
}

impl Solution {
    pub(super) fn new(kind: Kind, digest: Digest) -> Self {
        Self {
            kind,
            digest,
            watch: Watch::default(),
            built: OnceLock::new(),
        }
    }

    pub(super) fn watching(self, watch: Watch) -> Self {
        Self { watch, ..self }
    }

    pub(super) fn submitted(submission: Submission) -> Self {
        let (watch, digest) = (Watch::of(&submission.files()), submission.digest());
        Self::new(Kind::Submission(submission.into()), digest).watching(watch)
    }

    /// Whether contests give its language more time and memory.
    pub(super) fn is_slow(&self) -> bool {
        matches!(&self.kind, Kind::Submission(submission) if submission.slow_language)
    }

    /// None unless it is a program.
    pub(super) fn trust(&self) -> Option<Trust> {
        match self.kind {
            Kind::Command(..) => Some(Trust::Own),
            Kind::Submission(_) => Some(Trust::Untrusted),
            Kind::Builtin(_) | Kind::Function(_) | Kind::Answers(_) => None,
        }
    }

    /// Whether it may read files that its digest does not cover, such as a module that it imports.
    pub(super) fn may_read_anything(&self, executor: &Executor) -> bool {
        match self.kind {
            Kind::Command(..) | Kind::Function(_) => true,
            Kind::Submission(_) => !executor.confines(Trust::Untrusted),
            Kind::Builtin(_) | Kind::Answers(_) => false,
        }
    }

    /// What this machine lacks to build it, once that has been tried.
    pub(super) fn unavailable(&self) -> Option<&str> {
        match self.built.get()? {
            Err(NotBuilt::Unavailable(cause)) => Some(cause),
            _ => None,
        }
    }

    pub(super) fn hands_in(&self) -> bool {
        matches!(self.kind, Kind::Answers(_))
    }

    /// The file that it handed in for a case.
    pub(super) fn output_file(&self, planned: &PlannedCase<'_>) -> Option<&Path> {
        let Kind::Answers(files) = &self.kind else {
            return None;
        };
        let case = (planned.dataset.to_owned(), planned.case.name.clone());
        files.get(&case).map(PathBuf::as_path)
    }

    /// Its part of a row's fingerprints.
    pub(super) fn digest_on(&self, planned: &PlannedCase<'_>) -> Digest {
        match (&self.kind, &planned.series.problem.reference) {
            (Kind::Answers(_), _) => self
                .output_file(planned)
                .map(files::digest)
                .unwrap_or_default(),
            (Kind::Builtin(_), Some(reference)) => Digest(self.digest.0 ^ reference.digest().0),
            _ => self.digest,
        }
    }

    /// `solver` is its solver's name, for messages.
    pub(super) fn build(
        &self,
        solver: &str,
        executor: &Executor,
        control: &Control<'_>,
    ) -> Result<(), RunError> {
        let built = match &self.kind {
            _ if self.built.get().is_some() => return Ok(()),
            Kind::Command(program, snapshot) => {
                let program = snapshot.as_ref().map_or(program, |copy| &copy.program);
                Ok(executor.command(program.clone())?)
            }
            Kind::Submission(submission) => {
                control.working(format!("building {solver}"));
                let built = executor.build(submission)?;
                self.watch.check()?;
                built
            }
            Kind::Builtin(_) | Kind::Function(_) | Kind::Answers(_) => return Ok(()),
        };
        if let Err(NotBuilt::Refused(error)) = &built {
            let cause = plain::brief(&error.summary, 120);
            control.warn(format!("{solver} did not build: {cause}"));
        }
        let _ = self.built.set(built);
        Ok(())
    }

    /// Has the problem's judge try it. `planned` picks among handed-in answers.
    pub(super) fn attempt(
        &self,
        instance: &Instance<'_>,
        planned: Option<&PlannedCase<'_>>,
        conditions: Conditions<'_>,
    ) -> Result<(Judgement, Trace), RunError> {
        let not_run =
            |verdict, message: &str| Ok((Judgement::new(verdict, message), Trace::default()));
        let (output, numbered);
        let solver = match &self.kind {
            Kind::Builtin(flags) => problem::Solver::Reference(flags),
            Kind::Function(function) => problem::Solver::Function(function),
            Kind::Command(..) | Kind::Submission(_) => {
                match self.built.get().expect("it was built beforehand") {
                    Ok(built) => {
                        numbered = with_number(built, conditions.number)
                            .filter(|_| self.trust() == Some(Trust::Own));
                        problem::Solver::Program(numbered.as_ref().unwrap_or(built))
                    }
                    Err(NotBuilt::Refused(error)) => {
                        let mut trace = Trace::default();
                        trace.stderr = error.output.clone().into_bytes();
                        return Ok((Judgement::new(Verdict::CompileError, &error.summary), trace));
                    }
                    Err(NotBuilt::Missing(reason)) => return not_run(Verdict::Missing, reason),
                    Err(NotBuilt::Unavailable(cause)) => {
                        return Err(RunError::Unavailable(cause.clone()));
                    }
                }
            }
            Kind::Answers(_) => {
                let Some(file) = planned.and_then(|planned| self.output_file(planned)) else {
                    return not_run(Verdict::Missing, "no output file was handed in");
                };
                let (size, limit) = (
                    file.metadata().map_or(0, |found| found.len()),
                    Size(conditions.limits.output),
                );
                if size > limit.0 {
                    let message = format!(
                        "the file has {size} bytes, over the limit of {limit}; raise it with --output-limit"
                    );
                    return not_run(Verdict::OutputLimit, &message);
                }
                output = match files::read(file) {
                    Ok(output) => output,
                    Err(error) => return not_run(Verdict::Missing, &error.to_string()),
                };
                problem::Solver::Output(&output)
            }
        };
        let attempted = instance.attempt(solver, conditions);
        // What an interrupt cut short is not the solver's result.
        if conditions.control.is_stopped() {
            return Err(RunError::Interrupted);
        }
        if let Kind::Command(..) = self.kind {
            self.watch.check()?;
        }
        Ok(attempted?)
    }
}

/// `command` with `number` in place of `{attempt}`; None if it has no such placeholder.
fn with_number(command: &Executable, number: u32) -> Option<Executable> {
    let mut numbered = None;
    for (place, arg) in command.program.argv.iter().enumerate() {
        let template = arg
            .to_str()
            .filter(|arg| arg.contains('{'))
            .map(Template::parse);
        if let Some(template) = template.filter(|it| it.placeholders().any(|name| name == ATTEMPT))
        {
            let number = number.to_string();
            let filled = template.fill(|name| (name == ATTEMPT).then_some(&number));
            numbered.get_or_insert_with(|| command.clone()).program.argv[place] = filled.into();
        }
    }
    numbered
}
