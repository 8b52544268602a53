//! The judge that connects a solver to a program of its own.

use super::{Batch, Judge, Part, Parts};
use crate::model::{Judgement, Verdict};
use crate::problem::{Attempt, Instance, ProblemError};
use crate::process::{Dialogue, Job};

/// A program that talks to a solver.
pub(crate) trait Interactor: Send + Sync {
    fn converse(
        &self,
        instance: &Instance<'_>,
        solver: &Job<'_>,
        transcript: bool,
    ) -> Result<Conversation, ProblemError>;

    /// `None` if it cannot be exported.
    fn part(&self) -> Option<Part<'_>> {
        None
    }
}

pub(crate) struct Conversation {
    pub(crate) dialogue: Dialogue,
    /// What the interactor says, whatever became of the solver.
    pub(crate) judgement: Result<Judgement, ProblemError>,
    /// What it wrote for a checker.
    pub(crate) output: Vec<u8>,
}

/// A checker, if there is one, judges what the interactor wrote of a dialogue that it accepted.
pub(crate) struct Interactive {
    pub(crate) interactor: Box<dyn Interactor>,
    pub(crate) checker: Option<Batch>,
}

impl Judge for Interactive {
    fn judge(
        &self,
        instance: &Instance<'_>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Judgement, ProblemError> {
        let judgement = attempt.converse(instance, |solver, transcript| {
            self.interactor.converse(instance, solver, transcript)
        })?;
        let Some(checker) = self.checker.as_ref().filter(|_| judgement.is_accepted()) else {
            return Ok(judgement);
        };
        let output = attempt.trace.output.clone().unwrap_or_default();
        let checked = checker.check(instance, &output, &mut attempt.trace)?;
        let adds_nothing =
            checked.is_accepted() && judgement.score.or(judgement.multiplier).is_some();
        Ok(if adds_nothing { judgement } else { checked })
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn parts(&self) -> Option<Parts<'_>> {
        let checking = self
            .checker
            .as_ref()
            .map_or(Some(Parts::default()), Batch::parts)?;
        Some(Parts {
            interactor: Some(self.interactor.part()?),
            ..checking
        })
    }
}

impl Attempt<'_> {
    /// Has `start` run the solver's job in a dialogue, with or without a transcript, and decides
    /// who is to blame for how it ended.
    pub(crate) fn converse(
        &mut self,
        instance: &Instance<'_>,
        start: impl FnOnce(&Job<'_>, bool) -> Result<Conversation, ProblemError>,
    ) -> Result<Judgement, ProblemError> {
        let transcript = self.conditions.transcript;
        let Conversation {
            mut dialogue,
            judgement,
            output,
        } = self.with_job(instance, |job| start(job, transcript))?;
        let passed = judgement.as_ref().is_ok_and(|judgement| {
            matches!(judgement.verdict, Verdict::Accepted | Verdict::Partial)
        });
        dialogue.solver.fault = dialogue.solver_fault(passed).cloned();
        dialogue.solver.stdout = output;
        self.trace.conversed = true;
        if let Some(transcript) = dialogue.transcript {
            let log = self.trace.log.get_or_insert_default();
            log.extend(if log.is_empty() { &b""[..] } else { b"---\n" });
            log.extend(transcript);
        }
        match self.record(dialogue.solver) {
            Some(failure) if dialogue.deadlock && failure.verdict != Verdict::JudgeError => {
                Ok(Judgement::new(
                    failure.verdict,
                    "the solver and the judge were each waiting for the other at the wall-clock limit; \
                 flush standard output after every line",
                ))
            }
            Some(failure) => Ok(failure),
            None => judgement,
        }
    }
}
