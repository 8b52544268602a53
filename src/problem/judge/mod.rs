//! Judges. Each is handed a solver, which it may run once, several times, or connected to a
//! program of its own.

mod batch;
mod communication;
mod interactive;
mod multi_pass;
mod named_files;
mod parts;

pub(crate) use batch::Batch;
pub(crate) use communication::Communication;
pub(crate) use interactive::{Conversation, Interactive, Interactor};
pub(crate) use multi_pass::{MultiPass, PassChecker, Passes};
pub(crate) use named_files::{FileName, NamedFiles};
pub(crate) use parts::{Convention, Part, Parts};

use super::{Attempt, Instance, ProblemError, Trace};
use crate::files::Source;
use crate::model::Judgement;

pub(crate) trait Judge: Send + Sync {
    fn judge(
        &self,
        instance: &Instance<'_>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Judgement, ProblemError>;

    /// Whether it is ever given a case's reference answer.
    fn takes_answer(&self) -> bool;

    /// Whether its verdicts on this case, which has no reference answer, would rest on one.
    fn misses_answer(&self, _instance: &Instance<'_>) -> Result<bool, ProblemError> {
        Ok(false)
    }

    /// The same judge, if an output is all that it needs of a solver.
    fn as_batch(&self) -> Option<&Batch> {
        None
    }

    /// `None` if it cannot be exported.
    fn parts(&self) -> Option<Parts<'_>> {
        None
    }
}

impl dyn Judge {
    pub(crate) fn require_batch(&self) -> Result<&Batch, ProblemError> {
        let message =
            "the problem is interactive or multi-pass, so a solver has no one output; use `run`";
        self.as_batch()
            .ok_or_else(|| ProblemError::Unsupported(message.to_owned()))
    }

    pub(super) fn check_file(
        &self,
        instance: &Instance<'_>,
        output: Source,
    ) -> Result<Judgement, ProblemError> {
        self.require_batch()?.check_file(instance, output)
    }
}

/// Says whether an output is right.
pub(crate) trait Checker: Send + Sync {
    /// `answer` is empty unless it [`Self::takes_answer`]. A picture that it draws goes in `trace`.
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError>;

    fn takes_answer(&self) -> bool;

    /// As [`Self::check`] without holding the output whole, where it can do that.
    fn check_stream(
        &self,
        _instance: &Instance<'_>,
        output: Source,
    ) -> Result<Result<Judgement, Source>, ProblemError> {
        Ok(Err(output))
    }

    /// Whether it must see the line ends of an output and an answer as they are.
    fn wants_raw_output(&self) -> bool {
        false
    }

    /// `None` if it cannot be exported.
    fn part(&self) -> Option<Part<'_>> {
        None
    }
}
