//! One input of a user's own problem.

use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use gradebench_solvers::Control;

use super::checker::{Checker, Texts};
use super::score::Points;
use super::tool::Tool;
use super::{Rules, text};
use crate::files;
use crate::model::Verdict;
use crate::problem::{
    Assessment, Input, Instance, Measures, Origin, ProblemError, SolveOptions, answer_beside,
};
use crate::process::Fault;

/// A problem's reference solver, which may be built only when it is first asked for.
pub(super) trait Reference: Sync {
    fn solver(&self) -> Option<&Tool>;

    fn require(&self) -> Result<&Tool, ProblemError> {
        let none = || ProblemError::Unsupported("the problem has no reference solver".to_owned());
        self.solver().ok_or_else(none)
    }
}

/// A reference answer, or the words of the judge error that stands in its place.
type Answer = Result<Arc<[u8]>, String>;

pub(super) struct Case<'a> {
    rules: Cow<'a, Rules>,
    reference: &'a dyn Reference,
    text: Vec<u8>,
    answer_file: Option<PathBuf>,
    /// Read or made once, for all solvers.
    answer: Mutex<Option<Answer>>,
}

impl<'a> Case<'a> {
    pub(super) fn new(
        rules: Cow<'a, Rules>,
        reference: &'a dyn Reference,
        input: Input<'_>,
    ) -> Self {
        Self {
            rules,
            reference,
            text: match input.strict {
                true => input.bytes,
                false => text::clean_input(input.bytes),
            },
            answer_file: match input.origin {
                Origin::File(path) => answer_beside(path),
                Origin::WithAnswer(answer) => Some(answer.to_owned()),
                Origin::Generator | Origin::Stream => None,
            },
            answer: Mutex::new(None),
        }
    }

    fn answer(&self) -> Result<Arc<[u8]>, ProblemError> {
        let mut known = self.answer.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = match &*known {
            Some(answer) => answer,
            None => known.insert(match self.find_answer() {
                Ok(bytes) => Ok(text::clean(&bytes).into()),
                Err(error @ (ProblemError::Judge(_) | ProblemError::File(_))) => {
                    Err(error.to_string())
                }
                Err(error) => return Err(error),
            }),
        };
        answer.clone().map_err(ProblemError::Judge)
    }

    fn find_answer(&self) -> Result<Vec<u8>, ProblemError> {
        match &self.answer_file {
            Some(file) => Ok(files::read(file)?),
            None => match self.reference.solver() {
                Some(solver) => solver.produce(&self.text),
                None => Ok(Vec::new()),
            },
        }
    }

    fn lacks_answer(&self) -> bool {
        self.answer_file.is_none() && self.reference.solver().is_none()
    }
}

impl Instance for Case<'_> {
    fn text(&self) -> &[u8] {
        &self.text
    }

    fn validate(&self) -> Result<(), ProblemError> {
        let mut validators = self.rules.validators.iter();
        validators.try_for_each(|validator| validator.validate(&self.text))
    }

    fn check(&self, output: &[u8]) -> Result<Assessment, ProblemError> {
        let mut decisive = None;
        for checker in &self.rules.checkers {
            let answer = checker.needs_answer().then(|| self.answer()).transpose()?;
            let output = match checker {
                _ if !self.rules.cleans_output => output.into(),
                Checker::Tokens(comparison) => comparison.clean(output),
                _ => text::clean(output),
            };
            let mut ruling = checker.judge(Texts {
                input: &self.text,
                output: &output,
                answer: answer.as_deref().unwrap_or_default(),
            })?;
            if ruling.verdict != Verdict::Accepted {
                if matches!(checker, Checker::Tokens(_)) && self.lacks_answer() {
                    ruling.message +=
                        " (the case has no .ans file, and the problem no reference solver)";
                }
                return self.rules.scoring.assess(ruling);
            }
            if decisive.is_none() || ruling.points != Points::Unstated {
                decisive = Some(ruling);
            }
        }
        let ruling = decisive.expect("every problem has a checker");
        self.rules.scoring.assess(ruling)
    }

    fn solve(
        &self,
        options: &SolveOptions,
        _control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        let mut solver = self.reference.require()?.clone();
        solver.limits.time = options.time_limit.map_or(solver.limits.time, |time| time.0);
        let outcome = solver.run(&self.text)?;
        let is_late = matches!(outcome.fault, Some(Fault::Time { .. } | Fault::Wall { .. }));
        if is_late && options.time_limit.is_some() {
            return Err(ProblemError::Stopped);
        }
        let solved = solver.product(outcome)?;
        answer.write_all(&solved)?;
        if self.answer_file.is_none() {
            let mut known = self.answer.lock().unwrap_or_else(PoisonError::into_inner);
            known.get_or_insert_with(|| Ok(text::clean(&solved).into()));
        }
        Ok(Measures::new())
    }
}
