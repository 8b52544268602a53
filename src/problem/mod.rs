//! A problem as the harness sees it: a [`Judge`], and whichever other parts it has.

mod attempt;
pub(crate) mod builtin;
mod case;
mod error;
mod flags;
mod instance;
pub(crate) mod judge;
mod package;
mod reference;
pub(crate) mod text;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use attempt::{Attempt, Conditions, Function, Solver, Trace};
pub(crate) use case::Case;
pub(crate) use error::ProblemError;
pub(crate) use flags::{Flag, Flags};
pub(crate) use instance::{Input, Instance, Settings};
pub(crate) use judge::{Checker, Judge};
pub(crate) use package::{
    Claim, JurySubmission, Package, Script, SelfTest, TimedSubmission, Timing,
};
pub(crate) use reference::{InProcess, Reference};

use crate::files::Source;
use crate::model::{Limits, Measures, Params, ProblemInfo, Verdict};
use crate::picture::Picture;

pub(crate) struct Problem {
    pub(crate) info: ProblemInfo,
    pub(crate) limits: Limits,
    /// How many times the default time and memory submissions in slower languages get.
    pub(crate) slow_language_factor: u32,
    /// For a case that has none of its own.
    pub(crate) settings: Arc<Settings>,
    pub(crate) reading: Reading,
    pub(crate) judge: Box<dyn Judge>,
    pub(crate) validators: Vec<Box<dyn Validator>>,
    /// The names of validators that cannot be run here.
    pub(crate) skipped_validators: Vec<String>,
    pub(crate) generator: Option<Box<dyn DynGenerator>>,
    pub(crate) reference: Option<Reference>,
    pub(crate) drawer: Option<Drawer>,
    pub(crate) caution: Option<Caution>,
    pub(crate) grader: Option<Box<dyn Grader>>,
    pub(crate) package: Option<Package>,
    pub(crate) standalone: Option<Standalone>,
    /// The files that judging reads where they lie, and that must not change under a run.
    pub(crate) files: Vec<PathBuf>,
    /// What a user should know of how it is graded.
    pub(crate) warnings: Vec<String>,
}

/// Names the kind of an input, in the plural, if a user should be warned of it.
pub(crate) type Caution = fn(&Instance<'_>) -> Option<String>;

/// A built-in problem as sources, for a machine that has no gradebench.
#[derive(Clone, Copy)]
pub(crate) struct Standalone {
    /// The names and texts of a problem's folder with the same checker and validator.
    pub(crate) files: &'static [(&'static str, &'static str)],
    /// In C++.
    pub(crate) solution: &'static str,
    /// In LaTeX, and so is what a case scores, where that is more than a pass.
    pub(crate) statement: &'static str,
    pub(crate) scoring: &'static str,
}

/// How an input's bytes become what solvers are given.
pub(crate) enum Reading {
    Verbatim,
    /// A text saved on Windows is made the same as a clean one.
    Cleaned,
    /// It is parsed, and written again in its exact layout.
    Parsed(Box<dyn Parser>),
}

/// What a [`Parser`] makes of an input. The problem's other parts know its type.
pub(crate) type Parsed = dyn Any + Send + Sync;

pub(crate) trait Parser: Send + Sync {
    fn parse(&self, input: &[u8]) -> Result<Box<Parsed>, ProblemError>;

    /// As [`Self::parse`], holding no more of a large file than it must.
    fn read(&self, source: Source) -> Result<Box<Parsed>, ProblemError>;

    fn text(&self, instance: &Instance<'_>) -> Vec<u8>;

    /// The text whose hash runs of format 1 hold, if it had another layout.
    fn former_text(&self, instance: &Instance<'_>) -> Option<Vec<u8>>;

    /// What is measured of the input itself.
    fn measures(&self, instance: &Instance<'_>) -> Measures;
}

pub(crate) trait Validator: Send + Sync {
    /// Whether the input is well formed and possible.
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError>;

    /// Refuses arguments that it is known not to take.
    fn check_args(&self, _args: &[String]) -> Result<(), ProblemError> {
        Ok(())
    }

    /// Whether an accepted answer shows all that it would.
    fn follows_from_acceptance(&self) -> bool {
        false
    }
}

/// A generator whose parameters are known only at run time: a command, or a Rust function.
pub(crate) trait DynGenerator: Send + Sync {
    /// Checks the parameters and fills in the defaults.
    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError>;

    /// The input for resolved parameters and a seed.
    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError>;

    /// The answer that it hid in that input.
    fn planted_answer(&self, _params: &Params, _seed: u64) -> Option<Vec<u8>> {
        None
    }

    /// Parameters for ever larger inputs, from the smallest. Those in `fixed` stay as they are.
    fn ladder(&self, fixed: &Params) -> Vec<Params>;

    /// By parameter, values for a search to try beside those of the ladder.
    fn examples(&self) -> BTreeMap<String, Vec<String>> {
        BTreeMap::new()
    }
}

pub(crate) struct Resolved {
    /// Every parameter. Those that the generator draws, or does without, are empty.
    pub(crate) params: Params,
    pub(crate) warning: Option<String>,
}

/// Draws an input, and what an output makes of it.
pub(crate) type Drawer = fn(&Instance<'_>, Option<&[u8]>) -> Picture;

/// A problem's own program for adding up a group.
pub(crate) trait Grader: Send + Sync {
    fn grade(
        &self,
        args: &[String],
        results: &[(Verdict, f64)],
    ) -> Result<(Verdict, f64), ProblemError>;
}

impl Problem {
    /// A pass-or-fail problem with no other part than its judge.
    pub(crate) fn new(info: ProblemInfo, limits: Limits, judge: Box<dyn Judge>) -> Self {
        Self {
            info,
            limits,
            slow_language_factor: 1,
            settings: Arc::default(),
            reading: Reading::Cleaned,
            judge,
            validators: Vec::new(),
            skipped_validators: Vec::new(),
            generator: None,
            reference: None,
            drawer: None,
            caution: None,
            grader: None,
            package: None,
            standalone: None,
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    pub(crate) fn generator(&self) -> Result<&dyn DynGenerator, ProblemError> {
        self.generator
            .as_deref()
            .ok_or_else(|| self.lacks("generator"))
    }

    pub(crate) fn reference(&self) -> Result<&Reference, ProblemError> {
        self.reference
            .as_ref()
            .ok_or_else(|| self.lacks("reference solver"))
    }

    /// Why an input that no validator refuses cannot be called valid, if that is so.
    pub(crate) fn unchecked(&self) -> Option<String> {
        match (&self.skipped_validators[..], self.validators.is_empty()) {
            ([], false) => None,
            ([], true) => Some(self.lacks("input validator").to_string()),
            (skipped, _) => Some(format!(
                "{} has input validators that cannot be run here: {}",
                self.name(),
                crate::plain::some_of(skipped)
            )),
        }
    }

    fn lacks(&self, part: &'static str) -> ProblemError {
        ProblemError::Lacks {
            problem: self.name().to_owned(),
            part,
        }
    }
}
