//! What a solver brings to one problem: a program, a function, or answers that were handed in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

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
    /// What its rows say of it, such as which file it starts from. Mostly nothing.
    pub(super) label: String,
    /// Another solver's identical program, which is built and run in its place.
    original: Option<Arc<Solution>>,
    /// `None` until [`Self::build`], and for what is no program.
    built: Mutex<Option<Arc<Result<Executable, NotBuilt>>>>,
    unavailable: OnceLock<String>,
}

pub(super) enum Kind {
    Builtin(Flags),
    Function(Box<Function>),
    /// A native program runs from a copy, so that it may be rebuilt meanwhile.
    Command(Program, Option<Snapshot>),
    Submission(Arc<Submission>),
    /// Output files, by the dataset and the name of their case.
    Answers(HashMap<(String, String), PathBuf>),
}

impl Solution {
    pub(super) fn new(kind: Kind, digest: Digest) -> Self {
        Self {
            kind,
            digest,
            watch: Watch::default(),
            label: String::new(),
            original: None,
            built: Mutex::default(),
            unavailable: OnceLock::new(),
        }
    }

    pub(super) fn watching(self, watch: Watch) -> Self {
        Self { watch, ..self }
    }

    pub(super) fn submitted(submission: Submission) -> Self {
        let (watch, digest) = (Watch::of(&submission.files()), submission.digest());
        Self::new(Kind::Submission(submission.expect_build()), digest).watching(watch)
    }

    pub(super) fn submission(&self) -> Option<&Submission> {
        match &self.kind {
            Kind::Submission(submission) => Some(submission),
            _ => None,
        }
    }

    /// Whether it is a submission with something to run.
    pub(super) fn is_program(&self) -> bool {
        self.submission().is_some_and(Submission::is_program)
    }

    /// Its digest, unless installing its compiler would change that: the run can then be resumed.
    pub(super) fn lasting_digest(&self) -> Option<Digest> {
        (self.submission().is_none_or(Submission::has_toolchain)).then_some(self.digest)
    }

    pub(super) fn share_with(&mut self, original: Arc<Self>) {
        self.original = Some(original);
    }

    /// The solution that is built and run for this one: itself, or an identical one.
    pub(super) fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// Makes the result of its original's attempt its own.
    pub(super) fn claim(&self, judgement: &mut Judgement, trace: &mut Trace) {
        let [theirs, own] = [self.original(), self].map(|it| it.submission()?.entry()?.to_str());
        // A compiler's message or a traceback would name a classmate's file.
        if let Some((theirs, own)) = theirs.zip(own).filter(|(theirs, own)| theirs != own) {
            for text in judgement
                .feedback
                .iter_mut()
                .chain([&mut judgement.message])
            {
                *text = text.replace(theirs, own);
            }
            trace.stderr = String::from_utf8_lossy(&trace.stderr)
                .replace(theirs, own)
                .into();
        }
        match (&*self.label, &*judgement.message) {
            ("", _) => {}
            (label, "") => judgement.message = label.to_owned(),
            (label, message) => {
                judgement.message = format!("{} ({label})", plain::brief(message, 400))
            }
        }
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
        self.original().unavailable.get().map(String::as_str)
    }

    fn built(&self) -> Option<Arc<Result<Executable, NotBuilt>>> {
        crate::lock(&self.original().built).clone()
    }

    /// Whether building it has been tried. A worker that is at that is not waited for.
    pub(super) fn is_prepared(&self) -> bool {
        (self.original().built.try_lock()).is_ok_and(|built| built.is_some())
    }

    pub(super) fn is_built(&self) -> bool {
        self.built().is_some_and(|built| built.is_ok())
    }

    /// Frees the room that its build takes. It must be built again before another attempt.
    pub(super) fn remove_build(&self) {
        crate::lock(&self.built).take();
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
        if let Some(original) = &self.original {
            return original.build(solver, executor, control);
        }
        let mut slot = crate::lock(&self.built);
        let built = match &self.kind {
            _ if slot.is_some() => return Ok(()),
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
        if let Err(NotBuilt::Unavailable(cause)) = &built {
            self.unavailable.get_or_init(|| cause.clone());
        }
        *slot = Some(built.into());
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
        let (output, numbered, built);
        let solver = match &self.kind {
            Kind::Builtin(flags) => problem::Solver::Reference(flags),
            Kind::Function(function) => problem::Solver::Function(function),
            Kind::Command(..) | Kind::Submission(_) => {
                built = self.built().expect("it was built beforehand");
                match &*built {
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
        let (judgement, mut trace) = attempted?;
        if let Some(redacted) = self.submission().and_then(|it| it.redacted(&trace.stderr)) {
            trace.stderr = redacted.into_bytes();
        }
        Ok((judgement, trace))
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
