//! A package in the Kattis problem package format, legacy or 2025-09.

mod data;
mod metadata;
mod oversights;
mod settings;
mod timing;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gradebench_generators::Params;
use gradebench_solvers::Control;

use super::case::{Case, Reference};
use super::checker::Checker;
use super::tokens::Comparison;
use super::tool::Tool;
use super::validator::{Protocol, Validator};
use super::{Rules, SetupError, fingerprint};
use crate::model::{LimitChoices, Limits, ProblemInfo};
use crate::problem::{
    Facts, Input, Instance, Origin, PackagedCase, Problem, ProblemError, Resolved, SolveOptions,
};
use crate::process::Program;
use crate::submission::{self, Built, Languages, SubmissionError};
use crate::{files, plain};

use data::{Data, TestCase};
use metadata::Metadata;

pub(super) const FILE: &str = "problem.yaml";

pub(super) struct Package {
    folder: PathBuf,
    metadata: Metadata,
    /// With a stand-in for the time limit, if the package states none.
    facts: Facts,
    /// With the real one.
    timed_facts: OnceLock<Facts>,
    data: Data,
    /// Each case's place in `data`, by its input.
    places: HashMap<PathBuf, usize>,
    input_validators: Vec<Part>,
    /// None for the default one.
    output_validators: Vec<Part>,
    /// Input validators in languages that we cannot run.
    skipped: Vec<String>,
    oversights: Vec<String>,
    reference: OnceLock<Option<Part>>,
}

/// One of a package's programs.
struct Part {
    source: PathBuf,
    tool: Tool,
    built: Built,
}

impl Package {
    pub(super) fn open(folder: &Path) -> Result<Self, ProblemError> {
        let metadata = Metadata::read(folder)?;
        let data = Data::read(folder, &metadata)?;
        let time_limit = timing::stated(folder, &metadata)?;

        let mut input_sources = programs(&folder.join("input_validators"))?;
        input_sources.extend(programs(&folder.join("input_format_validators"))?);
        let output_sources = output_validators(folder, &metadata)?;
        let mut defining = files_of(&[&input_sources[..], &output_sources].concat())?;
        metadata.refuse_constants(&defining)?;
        metadata.refuse_constants(&files_of(&[folder.join("submissions")])?)?;
        defining.push(folder.join(FILE));
        defining.extend(data.settings_files.iter().cloned());

        let limits = metadata.validation_limits();
        let (mut input_validators, mut skipped) = (Vec::new(), Vec::new());
        for source in input_sources {
            match Part::build("the input validator", &source, limits) {
                Err(ProblemError::Setup(SetupError::Program(SubmissionError::NoProgram(_)))) => {
                    skipped.extend(is_meant_to_run(&source).then(|| files::name_of(&source)));
                }
                part => input_validators.push(part?),
            }
        }
        let output_validators = output_sources
            .iter()
            .map(|source| Part::build("the output validator", source, limits));

        let facts = Facts {
            info: ProblemInfo {
                name: files::name_of(folder),
                objective: metadata.objective(),
                measures: Vec::new(),
                fingerprint: Some(files::show_hash(fingerprint(folder, &defining)?)),
                ..ProblemInfo::default()
            },
            folder: Some(folder.to_owned()),
            limits: metadata.solver_limits(time_limit.unwrap_or(timing::PATIENCE)),
            slow_language_factor: 1,
        };
        let package = Self {
            folder: folder.to_owned(),
            timed_facts: time_limit.map_or_else(OnceLock::new, |_| facts.clone().into()),
            facts,
            places: data
                .cases
                .iter()
                .map(|case| case.path.clone())
                .zip(0..)
                .collect(),
            input_validators,
            output_validators: output_validators.collect::<Result<_, _>>()?,
            skipped,
            oversights: oversights::find(folder, &data)?,
            reference: OnceLock::new(),
            metadata,
            data,
        };
        // A mistake in the flags stops the run before it starts.
        for case in &package.data.cases {
            package.checkers(case)?;
        }
        Ok(package)
    }

    fn checkers(&self, case: &TestCase) -> Result<Vec<Checker>, ProblemError> {
        let of_case = case.settings.output_validator_args.iter();
        let flags = [&self.metadata.validator_flags].into_iter().chain(of_case);
        let flags = Vec::from_iter(flags.flat_map(|words| words.0.iter().cloned()));
        if self.output_validators.is_empty() {
            let comparison = Comparison::from_flags(&flags).map_err(|error| {
                let what = format!(
                    "the default validator's flags for data/{}: {error}",
                    case.group
                );
                mistake(&self.folder, what)
            })?;
            return Ok(vec![Checker::Tokens(comparison)]);
        }
        let checker = |part: &Part| Checker::Kattis(part.tool.clone(), flags.clone());
        Ok(self.output_validators.iter().map(checker).collect())
    }

    /// The case whose input is the file `path`, which may itself be a link to another case's.
    fn case_at(&self, path: &Path) -> Option<&TestCase> {
        let resolved = || {
            let folder = std::path::absolute(path)
                .ok()?
                .parent()?
                .canonicalize()
                .ok()?;
            self.places.get(&folder.join(path.file_name()?))
        };
        Some(&self.data.cases[*self.places.get(path).or_else(resolved)?])
    }

    fn no_generator(&self) -> ProblemError {
        let name = self.facts.name();
        ProblemError::Unsupported(format!(
            "{name} is a Kattis package, which has cases and no generator"
        ))
    }
}

impl Part {
    fn build(role: &str, source: &Path, limits: Limits) -> Result<Self, ProblemError> {
        let built = built(source)?;
        Ok(Self {
            source: source.to_owned(),
            tool: Tool {
                role: format!("{role} {}", files::name_of(source)),
                program: built.program.clone(),
                limits,
            },
            built,
        })
    }
}

fn built(source: &Path) -> Result<Built, ProblemError> {
    let found = Languages::load(None).and_then(|languages| submission::at(source, &languages));
    let built = found.map_err(SetupError::from)?.build(None)?;
    Ok(built.map_err(|why| SetupError::Build {
        path: source.to_owned(),
        words: why.to_string(),
    })?)
}

/// The entries of a folder of programs, which need not exist.
fn programs(folder: &Path) -> Result<Vec<PathBuf>, ProblemError> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut entries = files::list(folder)?;
    entries.retain(|path| !path.ends_with("__pycache__"));
    Ok(entries)
}

/// Headers and notes lie among the programs too.
fn is_meant_to_run(source: &Path) -> bool {
    !["h", "hpp", "md", "txt"]
        .iter()
        .any(|ending| files::has_extension(source, ending))
}

fn files_of(programs: &[PathBuf]) -> Result<Vec<PathBuf>, ProblemError> {
    let mut found = Vec::new();
    for program in programs {
        found.extend(files::list_deep(program)?);
    }
    found.retain(|path| !files::has_extension(path, "pyc"));
    Ok(found)
}

fn output_validators(folder: &Path, metadata: &Metadata) -> Result<Vec<PathBuf>, ProblemError> {
    let mut sources = programs(&folder.join("output_validators"))?;
    sources.retain(|source| is_meant_to_run(source));
    let single = folder.join("output_validator");
    match &programs(&single)?[..] {
        [] => {}
        // As drafts of 2025-09 had it.
        [inner] if inner.is_dir() => sources.push(inner.clone()),
        _ => sources.push(single),
    }
    let complaint = match (metadata.has_custom_validation(), sources.is_empty()) {
        (true, true) => "it says `validation: custom`, and the package has no output validator",
        (false, false) if metadata.is_legacy() => {
            "the package has an output validator, so it needs `validation: custom` \
             or `problem_format_version: 2025-09`"
        }
        _ => return Ok(sources),
    };
    Err(mistake(&folder.join(FILE), complaint))
}

fn mistake(path: &Path, message: impl Display) -> ProblemError {
    let (path, message) = (path.to_owned(), message.to_string());
    SetupError::Package { path, message }.into()
}

fn unsupported(path: &Path, feature: impl Display) -> ProblemError {
    let (path, feature) = (path.to_owned(), feature.to_string());
    SetupError::Unsupported { path, feature }.into()
}

impl Reference for Package {
    /// The first accepted submission that builds.
    fn solver(&self) -> Option<&Tool> {
        let part = self.reference.get_or_init(|| {
            let limits = self.metadata.solver_limits(timing::PATIENCE);
            let sources = programs(&self.folder.join("submissions/accepted")).ok()?;
            let mut parts = sources
                .iter()
                .map(|source| Part::build("the submission", source, limits));
            parts.find_map(Result::ok)
        });
        part.as_ref().map(|part| &part.tool)
    }
}

impl Problem for Package {
    fn facts(&self) -> &Facts {
        self.timed_facts.get().unwrap_or(&self.facts)
    }

    fn warnings(&self) -> Vec<String> {
        let name = self.facts.name();
        let skipped = (!self.skipped.is_empty()).then(|| {
            let validators = plain::some_of(&self.skipped);
            format!("{name}: input validators in no known language are not run: {validators}")
        });
        let unapplied = (!self.data.unapplied.is_empty()).then(|| {
            let rules = Vec::from_iter(self.data.unapplied.iter().copied()).join(", ");
            format!(
                "{name}: scores are for single cases; the rules for whole groups ({rules}) \
                 are not applied, so total_score is not the score that Kattis gives"
            )
        });
        let oversights = self.oversights.iter().cloned();
        oversights.chain(skipped).chain(unapplied).collect()
    }

    fn settle_time_limit(&self, control: &Control<'_>) -> Result<(), ProblemError> {
        if self.timed_facts.get().is_none() {
            let mut facts = self.facts.clone();
            facts.limits.time = self.implied_time_limit(control)?;
            self.timed_facts.get_or_init(|| facts);
        }
        Ok(())
    }

    fn resolve(&self, _: &Params) -> Result<Resolved, ProblemError> {
        Err(self.no_generator())
    }

    fn generate(&self, _: &Params, _: u64) -> Result<Vec<u8>, ProblemError> {
        Err(self.no_generator())
    }

    fn ladder(&self, _: &Params) -> Vec<Params> {
        Vec::new()
    }

    fn cases(&self) -> Option<Vec<PackagedCase>> {
        let cases = self.data.cases.iter().map(|case| PackagedCase {
            group: case.group.clone(),
            name: format!(
                "{}/{}",
                case.group,
                files::name_of(&case.path.with_extension(""))
            ),
            path: case.path.clone(),
            limits: LimitChoices::default(),
        });
        Some(cases.collect())
    }

    fn load(&self, input: Input<'_>) -> Result<Box<dyn Instance + '_>, ProblemError> {
        let case = match input.origin {
            Origin::File(path) => self.case_at(path),
            Origin::WithAnswer(answer) => self.case_at(&answer.with_extension("in")),
            Origin::Generator | Origin::Stream => None,
        };
        let case = case.unwrap_or(&self.data.stranger);
        let validators = self.input_validators.iter().map(|part| Validator {
            tool: part.tool.with(case.settings.input_arguments(&part.source)),
            protocol: Protocol::Kattis,
            folder: Some(part.built.folder.path().to_owned()),
        });
        let rules = Rules {
            validators: validators.collect(),
            checkers: self.checkers(case)?,
            scoring: case.scoring,
            cleans_output: false,
        };
        Ok(Box::new(Case::new(Cow::Owned(rules), self, input)))
    }

    fn prepare(&self, _: &SolveOptions, _: &Control<'_>) -> Result<(), ProblemError> {
        self.require().map(drop)
    }

    fn reference(&self) -> Option<&Program> {
        self.solver().map(|solver| &solver.program)
    }
}
