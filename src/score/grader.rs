//! Asking a problem's own grader, and keeping its answers with the run.

use std::error::Error;

use crate::model::{Digest, ProblemInfo, Verdict};
use crate::results::GraderAnswers;

pub(super) type Answer = Result<(Verdict, f64), Box<dyn Error + Send + Sync>>;

/// Runs a problem's grader with these arguments on the verdicts and scores of a group's members.
pub(crate) type Grader<'a> = &'a dyn Fn(&ProblemInfo, &[String], &[(Verdict, f64)]) -> Answer;

/// A grader that is asked each question once, in this report or an earlier one.
pub(super) struct CachedGrader<'a> {
    pub(super) grader: Grader<'a>,
    pub(super) answers: GraderAnswers,
}

impl CachedGrader<'_> {
    pub(super) fn grade(
        &mut self,
        problem: &ProblemInfo,
        args: &[String],
        results: &[(Verdict, f64)],
    ) -> Answer {
        // As text, since a score may come back from `run.json` with another last bit.
        let shown = results
            .iter()
            .map(|(verdict, score)| format!("{verdict} {score:.12e}"));
        let question = (&problem.name, problem.judge, args, Vec::from_iter(shown));
        let key = String::from(Digest::of(&question));
        if let Some(&answer) = self.answers.get(&key) {
            return Ok(answer);
        }
        let answer = (self.grader)(problem, args, results)?;
        if answer.0 == Verdict::JudgeError || !answer.1.is_finite() {
            return Err(format!("its grader answered `{} {}`", answer.0, answer.1).into());
        }
        self.answers.insert(key, answer);
        Ok(answer)
    }
}
