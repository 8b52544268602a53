//! A problem as the harness sees it: a [`Judge`], and whichever other parts it has.

mod attempt;
mod audit;
pub(crate) mod builtin;
mod case;
pub(crate) mod catalogue;
mod error;
mod flags;
mod instance;
pub(crate) mod judge;
mod package;
mod reference;
mod rust;
pub(crate) mod text;
mod timer;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use attempt::{Attempt, Conditions, Function, Solver, Trace};
pub(crate) use audit::Audit;
pub(crate) use case::Case;
pub(crate) use error::ProblemError;
pub use flags::{Flag, Flags};
pub(crate) use instance::{Input, Instance, Settings};
pub(crate) use judge::{Checker, Judge};
pub(crate) use package::{
    Claim, JurySubmission, Package, RecordInteraction, Script, SelfTest, TimedSubmission, Timing,
};
pub(crate) use reference::{InProcess, Reference};
pub use rust::{DefinitionError, ParamValues, ProblemBuilder, ReferenceSolver, SolveError};
pub(crate) use rust::{code_digest, function};

use gradebench_generators::Parameter;

use crate::files::Source;
use crate::model::{Limits, Measures, Params, ProblemInfo, Verdict};
use crate::picture::Picture;

/// A problem: how answers are judged, and optionally how inputs are made, validated and solved.
///
/// Write one with [`Problem::builder`], or take a [`Problem::builtin`].
pub struct Problem {
    pub(crate) info: ProblemInfo,
    pub(crate) limits: Limits,
    /// How many times the default time and memory submissions in slower languages get.
    pub(crate) slow_language_factor: u32,
    /// The settings of every case that has none of its own.
    pub(crate) settings: Arc<Settings>,
    pub(crate) reading: Reading,
    pub(crate) judge: Box<dyn Judge>,
    pub(crate) validators: Vec<Box<dyn Validator>>,
    /// The names of validators that cannot be run here.
    pub(crate) skipped_validators: Vec<String>,
    pub(crate) generator: Option<Box<dyn DynGenerator>>,
    pub(crate) reference: Option<Reference>,
    pub(crate) drawer: Option<Drawer>,
    pub(crate) input_warning: Option<InputWarning>,
    pub(crate) grader: Option<Box<dyn Grader>>,
    pub(crate) package: Option<Package>,
    pub(crate) standalone: Option<Standalone>,
    /// The files that the judge reads in place, which must not change during a run.
    pub(crate) files: Vec<PathBuf>,
    /// Warnings about how the problem is graded, shown before a run.
    pub(crate) warnings: Vec<String>,
}

/// Names the kind of an input, in the plural, if a user should be warned of it.
pub(crate) type InputWarning = Box<dyn Fn(&Instance<'_>) -> Option<String> + Send + Sync>;

/// A problem that is written in Rust, as sources for a machine that has no gradebench.
#[derive(Debug, Clone, Copy)]
pub struct Standalone {
    /// The name and text of each file in a `problem.toml` folder with the same checker and validator.
    pub files: &'static [(&'static str, &'static str)],
    /// An accepted solution, in C++.
    pub solution: &'static str,
    /// The statement, in LaTeX.
    pub statement: &'static str,
    /// What a case scores, in LaTeX; empty where it is pass or fail.
    pub scoring: &'static str,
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

    /// As [`Self::parse`], streaming the file where the format allows.
    fn read(&self, source: Source) -> Result<Box<Parsed>, ProblemError>;

    /// The parsed input in its exact layout.
    fn text(&self, instance: &Instance<'_>) -> Vec<u8>;

    /// The input as runs of format 1 laid it out, if that differs: they store the hash of this text.
    fn former_text(&self, instance: &Instance<'_>) -> Option<Vec<u8>>;

    /// The columns that describe the input itself, whatever the solver.
    fn measures(&self, instance: &Instance<'_>) -> Measures;
}

pub(crate) trait Validator: Send + Sync {
    /// Whether the input is well formed and possible.
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError>;

    /// Refuses `validator_args` that the validator is known not to take.
    fn check_args(&self, _args: &[String]) -> Result<(), ProblemError> {
        Ok(())
    }

    /// Whether an accepted answer proves the input valid, so that `check` may skip this validator.
    fn follows_from_acceptance(&self) -> bool {
        false
    }

    /// `None` if it cannot be exported.
    fn part(&self) -> Option<judge::Part<'_>> {
        None
    }
}

/// A generator whose parameters are known only at run time: a command, or a Rust function.
pub(crate) trait DynGenerator: Send + Sync {
    /// Checks the parameters and fills in the defaults.
    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError>;

    /// The input for resolved parameters and a seed.
    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError>;

    /// The answer that the input for these parameters and seed was built around, if any.
    fn planted_answer(&self, _params: &Params, _seed: u64) -> Option<Vec<u8>> {
        None
    }

    /// The parameters that `gen --help` lists.
    fn parameters(&self) -> &[Parameter] {
        &[]
    }

    /// Parameters for ever larger inputs, from the smallest. Those in `fixed` stay as they are.
    fn ladder(&self, fixed: &Params) -> Vec<Params>;

    /// By parameter, values for a search to try beside those of the ladder.
    fn examples(&self) -> BTreeMap<String, Vec<String>> {
        BTreeMap::new()
    }
}

/// The default ladder: all whole-number parameters grow together from 1, and each stops at its default.
pub(crate) fn growing_params(defaults: &Params, fixed: &Params) -> Vec<Params> {
    let whole = |value: &String| value.parse::<u64>().ok();
    let top = defaults.values().filter_map(whole).max().unwrap_or(1);
    let next = |&size: &u64| (size < top).then(|| size.saturating_add((size / 4).max(1)));
    let rung = |size: u64| {
        let sized = defaults
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), whole(value)?.min(size).to_string())));
        sized.chain(fixed.clone()).collect()
    };
    std::iter::successors(Some(1), next).map(rung).collect()
}

/// A generator's parameters, checked and with their defaults filled in.
pub(crate) struct Resolved {
    /// Every parameter. Those that the generator draws, or does without, are empty.
    pub(crate) params: Params,
    pub(crate) warning: Option<String>,
}

/// Draws an input, and what an output makes of it.
pub(crate) type Drawer = Box<dyn Fn(&Instance<'_>, Option<&[u8]>) -> Option<Picture> + Send + Sync>;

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
            input_warning: None,
            grader: None,
            package: None,
            standalone: None,
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The name in reports and on the command line.
    pub fn name(&self) -> &str {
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

    /// Why inputs cannot be fully validated: there is no validator, or one cannot run here.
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
