//! How a problem is written in Rust.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use gradebench_checkers::{self as checkers, Impossible, decode};
use gradebench_generators::{Generator, ParamError, Parameter};

use super::checker::{Check, CheckStream, FormerText, FunctionChecker, TypedParser};
use super::generator::{FunctionGenerator, Generate, GeneratorOptions};
use super::solver::{Adapter, PlainReference};
use super::validator::{FunctionValidator, check_strictly};
use super::{ParamValues, ReferenceSolver, View, as_text, catch_panic, code_digest};
use crate::model::{Digest, Judgement, Limits, Objective, Params, ProblemInfo, ScoreRule, Stated};
use crate::picture::Picture;
use crate::problem::judge::Batch;
use crate::problem::{Problem, ProblemError, Reading, Reference, Standalone};

/// Why a problem cannot be built or offered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the problem `{problem}` {fault}")]
pub struct DefinitionError {
    pub(in crate::problem) problem: String,
    pub(in crate::problem) fault: String,
}

/// A problem in the making, whose functions take inputs as `&I`. Only a checker is required.
///
/// Its functions are called from several threads. If one panics, the case gets `JE`.
#[must_use]
pub struct ProblemBuilder<I: ?Sized = str> {
    /// The parts that do not depend on `I`.
    problem: Problem,
    view: View<I>,
    version: Option<u32>,
    check: Option<Check<I>>,
    check_stream: Option<CheckStream<I>>,
    takes_answer: bool,
    parser: TypedParser<I>,
    reading: fn(TypedParser<I>) -> Reading,
    validator: FunctionValidator<I>,
    generate: Option<Generate>,
    generator: GeneratorOptions,
}

impl Problem {
    /// Starts a problem whose functions take each input as text. It is pass or fail, with limits
    /// of 2 s, 1 GiB of memory and 64 MiB of output.
    pub fn builder(name: &str) -> ProblemBuilder {
        ProblemBuilder::new(name, as_text, |_| Reading::Cleaned)
    }

    /// Starts a problem whose inputs are parsed once, as `I`, which is also its checker. An input
    /// that does not parse is `INVALID`, and programs are given the exact layout.
    pub fn typed<I: checkers::Instance + Send + Sync + 'static>(name: &str) -> ProblemBuilder<I> {
        let reading = |parser| Reading::Parsed(Box::new(parser));
        let builder = ProblemBuilder::new(name, |instance| Ok(instance.parsed()), reading);
        let mut builder = builder.checker(I::check);
        builder.check_stream = Some(I::check_stream);
        builder.validator.strict = Some(check_strictly);
        builder
    }
}

/// The rules and limits.
impl<I: ?Sized + 'static> ProblemBuilder<I> {
    fn new(name: &str, view: View<I>, reading: fn(TypedParser<I>) -> Reading) -> Self {
        let info = ProblemInfo {
            name: name.to_owned(),
            ..ProblemInfo::default()
        };
        Self {
            problem: Problem::new(info, Limits::DEFAULT, Box::new(Batch(Vec::new()))),
            view,
            version: None,
            check: None,
            check_stream: None,
            takes_answer: false,
            parser: TypedParser {
                measures: Vec::new(),
                former_text: None,
            },
            reading,
            validator: FunctionValidator {
                problem: name.to_owned(),
                view,
                strict: None,
                size: None,
                tests: Vec::new(),
                follows_from_acceptance: true,
            },
            generate: None,
            generator: GeneratorOptions::default(),
        }
    }

    /// Lower scores are better.
    pub fn minimise(mut self) -> Self {
        self.problem.info.objective = Objective::Min;
        self
    }

    /// Higher scores are better.
    pub fn maximise(mut self) -> Self {
        self.problem.info.objective = Objective::Max;
        self
    }

    /// A solver's CPU time on one case.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.problem.limits.time = limit;
        self
    }

    /// A program's memory, in bytes.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.problem.limits.memory = bytes;
        self
    }

    /// A program's output, in bytes.
    pub fn output_limit(mut self, bytes: u64) -> Self {
        self.problem.limits.output = bytes;
        self
    }

    /// How many times the time and memory submissions in slower languages get.
    pub fn slow_language_factor(mut self, factor: u32) -> Self {
        self.problem.slow_language_factor = factor;
        self
    }

    /// The version of its generator, validator and checker. Raise it whenever their results change,
    /// so that stored rows are done again. Without one, any change to the executable has that effect.
    pub fn version(mut self, version: u32) -> Self {
        self.version = Some(version);
        self
    }

    /// Judges an output, given the input and the output.
    pub fn checker(self, check: impl Fn(&I, &str) -> Judgement + Send + Sync + 'static) -> Self {
        Self {
            takes_answer: false,
            ..self.checker_with_answer(move |input, output, _| check(input, output))
        }
    }

    /// Judges an output, given the input, the output, and the case's answer file or else the
    /// reference solver's answer.
    pub fn checker_with_answer(
        self,
        check: impl Fn(&I, &str, &str) -> Judgement + Send + Sync + 'static,
    ) -> Self {
        Self {
            check: Some(Box::new(check)),
            check_stream: None,
            takes_answer: true,
            ..self
        }
    }

    /// Adds columns to `results.csv`, which [`Judgement::with_measure`] or a [`ReferenceSolver`] fills.
    pub fn columns(mut self, names: &[&str]) -> Self {
        let names = names.iter().map(|&name| name.to_owned());
        self.problem.info.measures.extend(names);
        self
    }

    /// Refuses an input, which is then `INVALID` and counts for no solver.
    pub fn validator<E: Display>(
        mut self,
        validate: impl Fn(&I) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.validator.follows_from_acceptance = false;
        self.validator.tests.push(Box::new(move |input| {
            validate(input).map_err(|error| ProblemError::Malformed(error.to_string()))
        }));
        self
    }

    /// Refuses an input that has no solution. `check` skips this once it has accepted an answer.
    pub fn solvable(
        mut self,
        test: impl Fn(&I) -> Result<(), Impossible> + Send + Sync + 'static,
    ) -> Self {
        let tests = &mut self.validator.tests;
        tests.push(Box::new(move |input| Ok(test(input)?)));
        self
    }

    /// What a group's `validator_args = "--max N"` bounds, and what messages call it.
    pub fn size(
        mut self,
        name: &'static str,
        size: impl Fn(&I) -> usize + Send + Sync + 'static,
    ) -> Self {
        self.validator.size = Some((name, Box::new(size)));
        self
    }

    /// The problem's own solver, `builtin`, which also makes reference answers.
    pub fn reference(self, solve: impl Fn(&I) -> String + Send + Sync + 'static) -> Self {
        self.reference_solver(PlainReference(solve))
    }

    /// As [`Self::reference`], for a solver with flags, tables, a version or an eye on the clock.
    pub fn reference_solver<S: ReferenceSolver<I>>(mut self, solver: S) -> Self {
        self.problem.reference = Some(Reference::InProcess(Box::new(Adapter {
            view: self.view,
            solver,
        })));
        self
    }

    /// Draws an input and, if there is one, an output, for `show` and the report.
    pub fn picture(
        mut self,
        draw: impl Fn(&I, Option<&str>) -> Picture + Send + Sync + 'static,
    ) -> Self {
        let view = self.view;
        self.problem.drawer = Some(Box::new(move |instance, output| {
            let (input, output) = (view(instance).ok()?, output.map(decode));
            let picture = catch_panic("picture", || draw(input, output.as_deref()));
            picture.ok().filter(Picture::is_drawable)
        }));
        self
    }

    /// Names the kind of an input file, in the plural, if a run should warn of it.
    pub fn input_warning(
        mut self,
        kind: impl Fn(&I) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let view = self.view;
        self.problem.input_warning = Some(Box::new(move |instance| kind(view(instance).ok()?)));
        self
    }

    /// The sources that `export` packs for a judge that has no gradebench.
    pub fn standalone(mut self, sources: Standalone) -> Self {
        self.problem.standalone = Some(sources);
        self
    }

    /// For reading stored runs: see [`Parser::former_text`](crate::problem::Parser::former_text).
    pub(in crate::problem) fn former_text(mut self, former: FormerText) -> Self {
        self.parser.former_text = Some(former);
        self
    }

    /// The finished problem, unless it has no checker or its name is not one plain word.
    pub fn build(self) -> Result<Arc<Problem>, DefinitionError> {
        let (mut problem, mut validator) = (self.problem, self.validator);
        let refuse = |fault: &str| DefinitionError {
            problem: problem.name().to_owned(),
            fault: fault.to_owned(),
        };
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        let name = problem.name();
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            return Err(refuse("needs a name of letters, digits, - and _"));
        }
        let check = self.check.ok_or_else(|| refuse("has no checker"))?;

        let objective = problem.info.objective;
        let is_pass_fail = objective == Objective::PassFail;
        problem.judge = Batch::of(FunctionChecker {
            view: self.view,
            check,
            stream: self.check_stream,
            takes_answer: self.takes_answer,
            is_pass_fail,
        });
        Arc::make_mut(&mut problem.settings).score_rule = ScoreRule {
            objective,
            full: None,
            stated: Stated::Counts,
        };
        problem.reading = (self.reading)(self.parser);
        validator.follows_from_acceptance &= is_pass_fail;
        if !validator.is_empty() {
            problem.validators.push(Box::new(validator));
        }
        if let Some(generate) = self.generate {
            let options = self.generator;
            problem.generator = Some(Box::new(FunctionGenerator { generate, options }));
        }
        let is_later = |digest: &Digest| *digest != Digest::default();
        let digest = Some(code_digest(self.version)).filter(is_later);
        (problem.info.judge, problem.info.fingerprint) = (digest, digest.map(String::from));
        let reference = problem.reference.as_ref();
        problem.info.reference = reference.map(|it| it.digest()).filter(is_later);
        Ok(Arc::new(problem))
    }
}

/// The generator.
impl<I: ?Sized + 'static> ProblemBuilder<I> {
    /// Makes an input from a seed and the parameters. The same two must always give the same text:
    /// a few cases are made twice, and if one differs, the cases get `JE`.
    pub fn generator(
        mut self,
        generate: impl Fn(u64, &ParamValues<'_>) -> String + Send + Sync + 'static,
    ) -> Self {
        self.generator.audit = Some(Default::default());
        self.generate = Some(Box::new(move |seed, params| Ok(generate(seed, params))));
        self
    }

    /// Declares a parameter of the generator. A value that is no `T` is refused before any work.
    pub fn parameter<T: Display + FromStr>(
        mut self,
        name: &'static str,
        default: T,
        meaning: &'static str,
    ) -> Self {
        self.generator.parameters.push(Parameter {
            name,
            default: Some(default.to_string().leak()),
            always_recorded: true,
            meaning,
        });
        let check = move |given: &Params| match given.get(name) {
            Some(found) if !found.is_empty() && found.parse::<T>().is_err() => {
                Err(ParamError::Value {
                    name,
                    expected: format!("of type {}", std::any::type_name::<T>()),
                    found: found.clone(),
                })
            }
            _ => Ok(()),
        };
        self.generator.checks.push(Box::new(check));
        self
    }

    /// In place of [`Self::generator`] and [`Self::parameter`], a type that checks its own
    /// parameters and may plant an answer.
    pub fn generator_type<G: Generator + 'static>(mut self) -> Self {
        let options = &mut self.generator;
        options.parameters = G::PARAMETERS.to_vec();
        options.checks = vec![Box::new(|given| G::new(given).map(drop))];
        options.planted_answer = Some(|seed, given| G::new(given).ok()?.planted_answer(seed));
        self.generate = Some(Box::new(|seed, params| {
            Ok(G::new(params.given)?.generate(seed))
        }));
        self
    }

    /// What a user should know before generating with some parameters.
    pub fn parameter_warning(mut self, warning: fn(&Params) -> Option<String>) -> Self {
        self.generator.warning = Some(warning);
        self
    }

    /// What reports call a parameter's value that is no quantity.
    pub fn parameter_label(mut self, name: &str, value: &str, label: &str) -> Self {
        let labels = self.problem.info.param_labels.entry(name.to_owned());
        labels.or_default().insert(value.into(), label.into());
        self
    }

    /// Parameters for ever larger inputs, which `stress` and `verify` search for a failing one.
    /// By default, whole numbers grow together from 1 to their defaults.
    pub fn ladder(mut self, ladder: fn() -> Vec<Params>) -> Self {
        self.generator.ladder = Some(ladder);
        self
    }

    /// Values of a parameter for those searches to try beside the ladder's.
    pub fn search_values(mut self, name: &'static str, values: &'static [&'static str]) -> Self {
        self.generator.examples.push((name, values));
        self
    }
}

impl<I: checkers::Instance + 'static> ProblemBuilder<I> {
    /// Adds a column to `results.csv` that is measured of the input itself.
    pub fn input_column<T: Display>(
        mut self,
        name: &'static str,
        measure: impl Fn(&I) -> T + Send + Sync + 'static,
    ) -> Self {
        let measure = Box::new(move |input: &I| measure(input).to_string());
        self.parser.measures.push((name, measure));
        self.columns(&[name])
    }
}
