//! A [`Builtin`] as the parts of a [`Problem`].

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use gradebench_checkers::{Instance as _, decode};
use gradebench_generators::{Generator as _, Parameter};

use super::Builtin;
use crate::files::Source;
use crate::model::{
    Control, Judgement, Measures, Objective, Params, ProblemInfo, ScoreRule, Stated,
};
use crate::problem::judge::Batch;
use crate::problem::{
    Checker, DynGenerator, Flag, Flags, InProcess, Instance, Parsed, Parser, Problem, ProblemError,
    Reading, Reference, Resolved, Settings, Trace, Validator,
};

struct Part<P>(Arc<P>);

pub(super) fn problem<P: Builtin>(builtin: P) -> Problem {
    let builtin = Arc::new(builtin);
    let part = || Part(builtin.clone());
    let mut info = ProblemInfo {
        name: P::NAME.to_owned(),
        objective: P::OBJECTIVE,
        measures: P::MEASURES.iter().map(|&name| name.to_owned()).collect(),
        ..ProblemInfo::default()
    };
    for &(name, value, label) in P::LABELS {
        let labels = info.param_labels.entry(name.to_owned()).or_default();
        labels.insert(value.to_owned(), label.to_owned());
    }
    let score_rule = ScoreRule {
        objective: P::OBJECTIVE,
        full: None,
        stated: Stated::Counts,
    };
    Problem {
        slow_language_factor: P::SLOW_LANGUAGE_FACTOR,
        settings: Arc::new(Settings {
            score_rule,
            ..Settings::default()
        }),
        reading: Reading::Parsed(Box::new(part())),
        standalone: Some(P::STANDALONE),
        validators: vec![Box::new(part())],
        generator: Some(Box::new(part())),
        reference: Some(Reference::InProcess(Box::new(part()))),
        caution: P::CAUTION,
        drawer: Some(|instance, output| {
            P::picture(instance.parsed(), output.map(decode).as_deref())
        }),
        ..Problem::new(info, P::LIMITS, Batch::of(part()))
    }
}

pub(super) fn parameter_help<P: Builtin>() -> String {
    let lines = P::Generator::PARAMETERS.iter().map(
        |Parameter {
             name,
             meaning,
             default,
             ..
         }| {
            let default = default.map(|value| format!(" [default: {value}]"));
            format!(
                "  {:7} {name:14} {meaning}{}\n",
                P::NAME,
                default.unwrap_or_default()
            )
        },
    );
    lines.collect()
}

impl<P: Builtin> Parser for Part<P> {
    fn parse(&self, input: &[u8]) -> Result<Box<Parsed>, ProblemError> {
        Ok(Box::new(P::Instance::parse(&decode(input))?))
    }

    fn read(&self, source: Source) -> Result<Box<Parsed>, ProblemError> {
        Ok(Box::new(source.stream(P::Instance::read)??))
    }

    fn text(&self, instance: &Instance<'_>) -> Vec<u8> {
        instance.parsed::<P::Instance>().to_text().into_bytes()
    }

    fn former_text(&self, instance: &Instance<'_>) -> Option<Vec<u8>> {
        P::former_text(instance.text())
    }

    fn measures(&self, instance: &Instance<'_>) -> Measures {
        P::measures(instance.parsed())
    }
}

/// What a group's `validator_args` ask for.
#[derive(Default)]
struct Bounds {
    contest: bool,
    max: Option<usize>,
}

impl Bounds {
    fn parse(args: &[String]) -> Result<Self, ProblemError> {
        let refusal = || {
            let message = "the validator of a built-in problem takes `--strict` and `--max N`";
            ProblemError::Unsupported(message.to_owned())
        };
        let (mut bounds, mut args) = (
            Self::default(),
            args.iter().flat_map(|arg| arg.splitn(2, '=')),
        );
        while let Some(arg) = args.next() {
            match arg {
                "--strict" => bounds.contest = true,
                "--max" => {
                    bounds.max = Some(
                        args.next()
                            .and_then(|max| max.parse().ok())
                            .ok_or_else(refusal)?,
                    )
                }
                _ => return Err(refusal()),
            }
        }
        Ok(bounds)
    }
}

impl<P: Builtin> Validator for Part<P> {
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError> {
        let parsed: &P::Instance = instance.parsed();
        let bounds = Bounds::parse(&instance.settings.validator_args)?;
        if instance.strict || bounds.contest {
            parsed
                .within_contest_bounds()
                .map_err(|error| ProblemError::Malformed(error.0))?;
            check_layout(instance.text(), &parsed.to_text()).map_err(ProblemError::Malformed)?;
        }
        match bounds.max.and_then(|max| Some((max, P::size(parsed)?))) {
            Some((max, (name, size))) if size > max => Err(ProblemError::Malformed(format!(
                "{name} is {size}, and its group allows {max}"
            ))),
            _ => Ok(P::possible(parsed)?),
        }
    }

    fn check_args(&self, args: &[String]) -> Result<(), ProblemError> {
        if Bounds::parse(args)?.max.is_some() {
            let smallest = P::Generator::new(&P::ladder()[0])?.generate(0);
            let has_no_size = || {
                ProblemError::Unsupported(format!("a {} has no size for `--max` to bound", P::NAME))
            };
            P::size(&P::Instance::parse(&smallest)?).ok_or_else(has_no_size)?;
        }
        Ok(())
    }

    fn follows_from_acceptance(&self) -> bool {
        P::OBJECTIVE == Objective::PassFail
    }
}

impl<P: Builtin> Checker for Part<P> {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        _: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        Ok(instance.parsed::<P::Instance>().check(&decode(output)))
    }

    fn takes_answer(&self) -> bool {
        false
    }

    fn check_stream(
        &self,
        instance: &Instance<'_>,
        output: Source,
    ) -> Result<Result<Judgement, Source>, ProblemError> {
        let parsed: &P::Instance = instance.parsed();
        Ok(Ok(output.stream(|file| parsed.check_stream(file))?))
    }
}

impl<P: Builtin> DynGenerator for Part<P> {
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

    fn examples(&self) -> BTreeMap<String, Vec<String>> {
        let split = |values: &str| values.split(' ').chain([""]).map(String::from).collect();
        let examples = P::EXAMPLES.iter();
        (examples.map(|&(name, values)| (name.to_owned(), split(values)))).collect()
    }
}

impl<P: Builtin> InProcess for Part<P> {
    fn flags(&self) -> &'static [Flag] {
        P::FLAGS
    }

    fn check_flags(&self, flags: &Flags) -> Result<(), ProblemError> {
        P::check_flags(flags)
    }

    fn has_tables(&self) -> bool {
        P::HAS_TABLES
    }

    fn prepare(&self, flags: &Flags, control: &Control<'_>) -> Result<(), ProblemError> {
        self.0.prepare(flags, control)
    }

    fn warm(&self) {
        self.0.warm();
    }

    fn solve(
        &self,
        instance: &Instance<'_>,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        self.0.solve(instance.parsed(), flags, control, answer)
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
