//! Solvers that are written in Rust.

use std::io::{self, Write};

use gradebench_checkers::Impossible;
use gradebench_solvers::Unsolved;

use super::{View, as_text, code_digest};
use crate::model::{Control, Digest, Measures};
use crate::problem::{Flag, Flags, Function, InProcess, Instance, ProblemError};

/// A problem's own solver, for inputs of type `I`, where a [plain
/// function](crate::ProblemBuilder::reference) is not enough.
pub trait ReferenceSolver<I: ?Sized>: Send + Sync + 'static {
    /// Raise it whenever the answers change, so that stored rows are done again. Without one, any
    /// change to the executable has that effect.
    const VERSION: Option<u32> = None;
    /// What `solve` and `--solver 'builtin FLAGS'` take on the command line, besides `--time-limit`.
    const FLAGS: &'static [Flag] = &[];
    /// Whether it has [`Self::prepare`].
    const NEEDS_PREPARING: bool = false;

    /// Refuses bad values before any work starts.
    fn check_flags(&self, _flags: &Flags) -> Result<(), SolveError> {
        Ok(())
    }

    /// Does the work that must not count against any case, such as building tables.
    fn prepare(&self, _flags: &Flags, _control: &Control<'_>) -> Result<(), SolveError> {
        Ok(())
    }

    /// Brings tables into memory before many cases, so that the first is timed fairly.
    fn warm(&self) {}

    /// Writes an answer, and gives values for the problem's [columns](crate::ProblemBuilder::columns).
    ///
    /// Once `control` is stopped, it must return: with its best answer, or with [`Unsolved::Stopped`].
    fn solve(
        &self,
        input: &I,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, SolveError>;
}

/// Why a [`ReferenceSolver`] gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// There is no solution (`INVALID`), time ran out (`TLE`), or the input is too large (`RE`).
    #[error(transparent)]
    Unsolved(#[from] Unsolved),
    /// The answer could not be written.
    #[error("cannot write the answer: {0}")]
    Output(io::Error),
    /// Any other failure (`RE`), or a flag that it refuses.
    #[error("{0}")]
    Failed(String),
}

impl From<Impossible> for SolveError {
    fn from(reason: Impossible) -> Self {
        Self::Unsolved(reason.into())
    }
}

impl From<SolveError> for ProblemError {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Unsolved(Unsolved::Impossible(reason)) => reason.into(),
            SolveError::Unsolved(Unsolved::Stopped) => Self::Stopped,
            SolveError::Output(error) => Self::Output(error),
            other => Self::Unsupported(other.to_string()),
        }
    }
}

/// A function from an input to its answer.
pub(super) struct PlainReference<F>(pub(super) F);

impl<I: ?Sized, F: Fn(&I) -> String + Send + Sync + 'static> ReferenceSolver<I>
    for PlainReference<F>
{
    fn solve(
        &self,
        input: &I,
        _: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, SolveError> {
        let text = self.0(input);
        // A function cannot be interrupted, so its time limit is enforced once it has returned.
        if control.is_stopped() {
            return Err(Unsolved::Stopped.into());
        }
        answer
            .write_all(text.as_bytes())
            .map_err(SolveError::Output)?;
        Ok(Measures::new())
    }
}

/// A solver of any problem, from an input's text to its answer.
pub(crate) fn function(solve: impl Fn(&str) -> String + Send + Sync + 'static) -> Box<Function> {
    Box::new(move |instance, _, answer| {
        *answer = solve(as_text(instance)?).into_bytes();
        Ok(Measures::new())
    })
}

/// A [`ReferenceSolver`] with its input's type erased.
pub(super) struct Adapter<I: ?Sized, S> {
    pub(super) view: View<I>,
    pub(super) solver: S,
}

impl<I: ?Sized, S: ReferenceSolver<I>> InProcess for Adapter<I, S> {
    fn digest(&self) -> Digest {
        code_digest(S::VERSION)
    }

    fn flags(&self) -> &'static [Flag] {
        S::FLAGS
    }

    fn check_flags(&self, flags: &Flags) -> Result<(), ProblemError> {
        Ok(self.solver.check_flags(flags)?)
    }

    fn has_tables(&self) -> bool {
        S::NEEDS_PREPARING
    }

    fn prepare(&self, flags: &Flags, control: &Control<'_>) -> Result<(), ProblemError> {
        Ok(self.solver.prepare(flags, control)?)
    }

    fn warm(&self) {
        self.solver.warm();
    }

    fn solve(
        &self,
        instance: &Instance<'_>,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        let input = (self.view)(instance)?;
        Ok(self.solver.solve(input, flags, control, answer)?)
    }
}
