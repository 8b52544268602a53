//! The built-in problems: each joins a checker, a generator and a solver.

pub(super) mod cube;
mod jigsaw;
mod stamps;

use std::io::Write;
use std::sync::{Arc, OnceLock};

use gradebench_checkers::{self as checkers, Impossible, Instance as _, Judgement, decode};
use gradebench_generators::{Generator, Parameter, Params};
use gradebench_solvers::Control;

use super::{
    Assessment, Facts, Input, Instance, Measures, Origin, Problem, ProblemError, Resolved,
    SolveOptions,
};
use crate::files::Source;
use crate::model::{Limits, Objective, ProblemInfo, Verdict};
use crate::picture::Picture;

pub(super) fn all() -> Vec<Arc<dyn Problem>> {
    vec![
        register(jigsaw::Jigsaw),
        register(stamps::Stamps),
        register(cube::Rubik::default()),
    ]
}

/// What one built-in problem adds to that which they all share.
trait Parts: Send + Sync + 'static {
    type Instance: checkers::Instance + Sync;
    type Generator: Generator;

    const NAME: &str;
    const OBJECTIVE: Objective = Objective::PassFail;
    const MEASURES: &[&str] = &[];
    const LIMITS: Limits;
    const SLOW_LANGUAGE_FACTOR: u32 = 1;
    const HAS_TABLES: bool = false;

    fn possible(instance: &Self::Instance) -> Result<(), Impossible>;

    fn prepare(&self, _options: &SolveOptions, _control: &Control<'_>) -> Result<(), ProblemError> {
        Ok(())
    }

    fn warm(&self) {}

    fn solve(
        &self,
        instance: &Self::Instance,
        options: &SolveOptions,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError>;

    fn measures(_instance: &Self::Instance) -> Measures {
        Measures::new()
    }

    /// What a user should know before generating with these parameters.
    fn warning(_generator: &Self::Generator) -> Option<String> {
        None
    }

    /// Parameters for ever larger inputs.
    fn ladder() -> Vec<Params>;

    fn picture(instance: &Self::Instance, output: Option<&str>) -> Option<Picture>;
}

fn params<const N: usize>(values: [(&str, u32); N]) -> Params {
    values
        .map(|(name, value)| (name.to_owned(), value.to_string()))
        .into()
}

struct Builtin<P> {
    parts: P,
    facts: Facts,
}

fn register<P: Parts>(parts: P) -> Arc<dyn Problem> {
    let info = ProblemInfo {
        name: P::NAME.to_owned(),
        objective: P::OBJECTIVE,
        measures: P::MEASURES
            .iter()
            .map(|&measure| measure.to_owned())
            .collect(),
        fingerprint: None,
        ..ProblemInfo::default()
    };
    let slow_language_factor = P::SLOW_LANGUAGE_FACTOR;
    let facts = Facts {
        info,
        folder: None,
        limits: P::LIMITS,
        slow_language_factor,
    };
    Arc::new(Builtin { parts, facts })
}

impl<P: Parts> Problem for Builtin<P> {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn parameter_help(&self) -> String {
        let lines = P::Generator::PARAMETERS.iter().map(|parameter| {
            let default = parameter
                .default
                .map(|value| format!(" [default: {value}]"));
            let Parameter { name, meaning, .. } = parameter;
            format!(
                "  {:7} {name:14} {meaning}{}\n",
                P::NAME,
                default.unwrap_or_default()
            )
        });
        lines.collect()
    }

    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError> {
        let warning = P::warning(&P::Generator::new(given)?);
        let recorded = P::Generator::PARAMETERS
            .iter()
            .filter(|parameter| parameter.always_recorded);
        let defaults = recorded.map(|parameter| {
            (
                parameter.name.to_owned(),
                parameter.default.unwrap_or_default().to_owned(),
            )
        });
        Ok(Resolved {
            params: defaults.chain(given.clone()).collect(),
            warning,
        })
    }

    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        Ok(P::Generator::new(params)?.generate(seed).into_bytes())
    }

    fn planted_answer(&self, params: &Params, seed: u64) -> Option<Vec<u8>> {
        P::Generator::new(params)
            .ok()?
            .planted_answer(seed)
            .map(String::into_bytes)
    }

    fn ladder(&self, fixed: &Params) -> Vec<Params> {
        let fix = |rung: Params| rung.into_iter().chain(fixed.clone()).collect();
        P::ladder().into_iter().map(fix).collect()
    }

    fn load(&self, input: Input<'_>) -> Result<Box<dyn Instance + '_>, ProblemError> {
        let instance = P::Instance::parse(&decode(&input.bytes))?;
        if input.strict {
            instance
                .within_contest_bounds()
                .map_err(|error| ProblemError::Malformed(error.0))?;
            check_layout(&input.bytes, &instance.to_text()).map_err(ProblemError::Malformed)?;
        }
        let text = match input.origin {
            Origin::Generator => OnceLock::from(input.bytes),
            Origin::File(_) | Origin::Stream | Origin::WithAnswer(_) => OnceLock::new(),
        };
        Ok(Box::new(Loaded {
            parts: &self.parts,
            instance,
            text,
        }))
    }

    fn read(&self, source: Source, _: Origin<'_>) -> Result<Box<dyn Instance + '_>, ProblemError> {
        let instance = source.stream(P::Instance::read)??;
        Ok(Box::new(Loaded {
            parts: &self.parts,
            instance,
            text: OnceLock::new(),
        }))
    }

    fn needs_preparing(&self) -> bool {
        P::HAS_TABLES
    }

    fn prepare(&self, options: &SolveOptions, control: &Control<'_>) -> Result<(), ProblemError> {
        self.parts.prepare(options, control)
    }

    fn warm(&self) {
        self.parts.warm();
    }
}

/// Names the first line of `found` that is not as in the clean form.
fn check_layout(found: &[u8], clean: &str) -> Result<(), String> {
    if found == clean.as_bytes() {
        return Ok(());
    }
    let same = found
        .iter()
        .zip(clean.bytes())
        .take_while(|&(&a, b)| a == b)
        .count();
    let start = found[..same]
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |end| end + 1);
    let line_of = |text: &[u8]| match text[start..].split_inclusive(|&byte| byte == b'\n').next() {
        Some(line) => format!("`{}`", line[..line.len().min(60)].escape_ascii()),
        None => "the end of the text".to_owned(),
    };
    let number = found[..start].iter().filter(|&&byte| byte == b'\n').count() + 1;
    let (expected, found) = (line_of(clean.as_bytes()), line_of(found));
    Err(format!(
        "line {number}: expected the contest's exact layout, {expected}, found {found}"
    ))
}

struct Loaded<'a, P: Parts> {
    parts: &'a P,
    instance: P::Instance,
    /// The clean form, made only if it is asked for.
    text: OnceLock<Vec<u8>>,
}

impl<P: Parts> Instance for Loaded<'_, P> {
    fn text(&self) -> &[u8] {
        self.text
            .get_or_init(|| self.instance.to_text().into_bytes())
    }

    fn validate(&self) -> Result<(), ProblemError> {
        Ok(P::possible(&self.instance)?)
    }

    fn check(&self, output: &[u8]) -> Result<Assessment, ProblemError> {
        Ok(self.instance.check(&decode(output)).into())
    }

    fn check_file(&self, output: Source) -> Result<Assessment, ProblemError> {
        Ok(output
            .stream(|file| self.instance.check_stream(file))?
            .into())
    }

    fn solve(
        &self,
        options: &SolveOptions,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        self.parts.solve(&self.instance, options, control, answer)
    }

    fn measures(&self) -> Measures {
        P::measures(&self.instance)
    }

    fn picture(&self, output: Option<&[u8]>) -> Option<Picture> {
        P::picture(&self.instance, output.map(decode).as_deref())
    }
}

impl From<Judgement> for Assessment {
    fn from(judgement: Judgement) -> Self {
        let Judgement {
            verdict,
            score,
            message,
            moves,
            ..
        } = judgement;
        let verdict = match verdict {
            checkers::Verdict::Accepted => Verdict::Accepted,
            checkers::Verdict::Partial => Verdict::Partial,
            checkers::Verdict::WrongAnswer => Verdict::WrongAnswer,
            checkers::Verdict::PresentationError => Verdict::PresentationError,
        };
        let measures = Vec::from_iter(moves.map(|moves| ("moves", moves.to_string())));
        Self {
            verdict,
            score: Some(score),
            message,
            measures,
        }
    }
}
