//! The built-in problems. Each folder joins a checker, a generator and a solver from the three
//! small crates, and holds the problem's flags, picture and standalone form.

pub(crate) mod cube;
mod jigsaw;
mod parts;
#[cfg(test)]
mod picture_tests;
mod stamps;
#[cfg(test)]
mod standalone_tests;

use std::io::Write;

use gradebench_checkers::{self as checkers, Impossible};
use gradebench_generators as generators;
use gradebench_solvers as solvers;

use super::{Caution, Flag, Flags, Problem, ProblemError, Standalone};
use crate::model::{Control, Limits, Measures, Objective, Params};
use crate::picture::Picture;

pub(crate) fn all() -> Vec<Problem> {
    vec![
        parts::problem(jigsaw::Jigsaw),
        parts::problem(stamps::Stamps),
        parts::problem(cube::Rubik::default()),
    ]
}

/// A line for each parameter of each generator.
pub(crate) fn parameter_help() -> String {
    [
        parts::parameter_help::<jigsaw::Jigsaw>(),
        parts::parameter_help::<stamps::Stamps>(),
        parts::parameter_help::<cube::Rubik>(),
    ]
    .concat()
}

/// What one built-in problem adds to that which they all share.
trait Builtin: Send + Sync + 'static {
    type Instance: checkers::Instance + Send + Sync;
    type Generator: generators::Generator;

    const NAME: &str;
    const OBJECTIVE: Objective = Objective::PassFail;
    const MEASURES: &[&str] = &[];
    const LIMITS: Limits;
    const SLOW_LANGUAGE_FACTOR: u32 = 1;
    const STANDALONE: Standalone;
    const FLAGS: &[Flag];
    const HAS_TABLES: bool = false;
    const CAUTION: Option<Caution> = None;
    /// Parameters' values that are no quantity, each with what it means.
    const LABELS: &[(&str, &str, &str)] = &[];
    /// Parameters' values for a search to try beside those of the ladder, with spaces between.
    /// A parameter may also be left out.
    const EXAMPLES: &[(&str, &str)];

    fn possible(instance: &Self::Instance) -> Result<(), Impossible>;

    /// What the validator's `--max` bounds, and its name.
    fn size(_instance: &Self::Instance) -> Option<(&'static str, usize)> {
        None
    }

    /// The text whose hash runs of format 1 hold, if it had another layout than `text`.
    fn former_text(_text: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn measures(_instance: &Self::Instance) -> Measures {
        Measures::new()
    }

    fn check_flags(_flags: &Flags) -> Result<(), ProblemError> {
        Ok(())
    }

    fn prepare(&self, _flags: &Flags, _control: &Control<'_>) -> Result<(), ProblemError> {
        Ok(())
    }

    fn warm(&self) {}

    fn solve(
        &self,
        instance: &Self::Instance,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError>;

    /// What a user should know before generating with these parameters.
    fn warning(_generator: &Self::Generator) -> Option<String> {
        None
    }

    /// Parameters for ever larger inputs.
    fn ladder() -> Vec<Params>;

    fn picture(instance: &Self::Instance, output: Option<&str>) -> Picture;
}

/// The folder of a standalone form whose checker and validator are `judge`.
const fn judge_files(judge: &'static str) -> [(&'static str, &'static str); 3] {
    [
        ("problem.toml", include_str!("problem.toml")),
        ("judge.h", include_str!("judge.h")),
        ("judge.cpp", judge),
    ]
}

fn params<const N: usize>(values: [(&str, u32); N]) -> Params {
    values
        .map(|(name, value)| (name.to_owned(), value.to_string()))
        .into()
}

impl From<Impossible> for ProblemError {
    fn from(reason: Impossible) -> Self {
        Self::Impossible(reason.0)
    }
}

impl From<checkers::FormatError> for ProblemError {
    fn from(error: checkers::FormatError) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl From<solvers::Unsolved> for ProblemError {
    fn from(unsolved: solvers::Unsolved) -> Self {
        match unsolved {
            solvers::Unsolved::Impossible(reason) => reason.into(),
            solvers::Unsolved::Stopped => Self::Stopped,
            other => Self::Unsupported(other.to_string()),
        }
    }
}
