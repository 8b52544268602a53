//! A package in the Kattis problem package format, legacy or 2025-09.

mod data;
mod metadata;
mod oversights;
mod settings;
mod timing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::protocol::kattis::KattisChecker;
use super::protocol::{Comparison, ProgramValidator, Protocol, Tokens};
use super::{fingerprint, mistake, unsupported};
use crate::files;
use crate::model::{Digest, LimitChoices, ProblemInfo};
use crate::problem::judge::Batch;
use crate::problem::tool::Tool;
use crate::problem::{
    Checker, Package, PackagedCase, Problem, ProblemError, Reading, Reference, Settings, Timing,
};
use crate::submission::{self, Languages, Submission};
use data::{Data, TestCase};
use metadata::Metadata;
use settings::Arguments;

pub(super) const FILE: &str = "problem.yaml";

pub(super) fn open(folder: &Path, languages: &Languages) -> Result<Problem, ProblemError> {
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
    let fingerprint = fingerprint(folder, &defining)?;

    let (limits, flags) = (metadata.validation_limits(), &metadata.validator_flags.0);
    let mut checkers: Vec<Box<dyn Checker>> = Vec::new();
    for source in &output_sources {
        let tool = Tool::build(
            "the output validator",
            &submission::at(source, languages)?,
            limits,
        )?;
        checkers.push(Box::new(KattisChecker(tool.into(), flags.clone())));
    }
    if checkers.is_empty() {
        for case in &data.cases {
            Comparison::from_flags(flags.iter().chain(&settings_of(case).checker_args)).map_err(
                |error| {
                    mistake(
                        folder,
                        format!(
                            "the default validator's flags for data/{}: {error}",
                            case.group
                        ),
                    )
                },
            )?;
        }
        checkers.push(Box::new(Tokens(flags.clone())));
    }
    let info = ProblemInfo {
        name: files::name_of(folder),
        objective: metadata.objective(),
        fingerprint: Some(files::show_hash(fingerprint)),
        judge: Some(fingerprint.into()),
        ..ProblemInfo::default()
    };
    let solver_limits = metadata.solver_limits(time_limit.unwrap_or(timing::PATIENCE));
    let mut problem = Problem::new(info, solver_limits, Box::new(Batch(checkers)));
    problem.reading = Reading::Verbatim;
    problem.settings = settings_of(&data.stranger);
    problem.warnings = oversights::find(folder, &data)?;
    if !data.unapplied.is_empty() {
        let rules = Vec::from_iter(data.unapplied.iter().copied()).join(", ");
        problem.warnings.push(format!(
            "the rules for whole groups ({rules}) are not applied"
        ));
    }
    for source in input_sources
        .iter()
        .filter(|source| is_meant_to_run(source))
    {
        let Ok(program) = submission::at(source, languages) else {
            problem.skipped_validators.push(files::name_of(source));
            continue;
        };
        problem.validators.push(Box::new(ProgramValidator {
            tool: Tool::build("the input validator", &program, limits)?,
            protocol: Protocol::Kattis,
            names: vec![
                files::name_of(source),
                files::name_of(&source.with_extension("")),
            ],
        }));
    }

    let submissions = |verdicts: &[&str]| -> Vec<Submission> {
        let folders = verdicts
            .iter()
            .map(|verdict| folder.join("submissions").join(verdict));
        let sources = folders.flat_map(|folder| programs(&folder).unwrap_or_default());
        sources
            .filter_map(|source| submission::at(&source, languages).ok())
            .collect()
    };
    let (accepted, patient) = (
        submissions(&["accepted"]),
        metadata.solver_limits(timing::PATIENCE),
    );
    if !accepted.is_empty() {
        let digest = Digest::of(&Vec::from_iter(accepted.iter().map(Submission::digest)));
        problem.reference = Some(Reference::program(digest, move || {
            let mut built = accepted
                .iter()
                .map(|source| Tool::build("the submission", source, patient));
            built
                .find_map(Result::ok)
                .ok_or_else(|| "no accepted submission builds here".to_owned())
        }));
    }
    let cases = data.cases.iter().map(|case| PackagedCase {
        group: case.group.clone(),
        name: format!(
            "{}/{}",
            case.group,
            files::name_of(&case.path.with_extension(""))
        ),
        input: case.path.clone(),
        answer: Some(case.path.with_extension("ans")),
        settings: settings_of(case),
        limits: LimitChoices::default(),
    });
    problem.package = Some(Package {
        cases: cases.collect(),
        groups: None,
        timing: time_limit.is_none().then(|| Timing {
            submissions: submissions(match metadata.is_legacy() {
                true => &["accepted"],
                false => &["accepted", "wrong_answer", "run_time_error"],
            }),
            multiplier: metadata.time_multiplier(),
            resolution: metadata.time_resolution(),
        }),
    });
    Ok(problem)
}

fn settings_of(case: &TestCase) -> Arc<Settings> {
    let mut settings = Settings {
        worth: case.scoring,
        ..Settings::default()
    };
    settings.checker_args = case
        .settings
        .output_validator_args
        .clone()
        .unwrap_or_default()
        .0;
    match case.settings.input_validator_args.clone() {
        None => {}
        Some(Arguments::ForAll(args)) => settings.validator_args = args.0,
        Some(Arguments::ByName(all)) => {
            settings.named_validator_args =
                all.into_iter().map(|(name, args)| (name, args.0)).collect();
        }
    }
    Arc::new(settings)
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
