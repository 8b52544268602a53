//! A package in the Kattis problem package format, legacy or 2025-09.

pub(crate) mod data;
mod generators;
mod grader;
mod metadata;
mod programs;
mod scoring;
mod self_tests;
mod settings;
mod strays;
mod submissions;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::protocol::Comparison;
use super::{fingerprint, is_backup, mistake, unsupported, yaml};
use crate::executor::{Executor, ToolError};
use crate::files;
use crate::model::{Aggregate, Digest, ProblemInfo, ScoreRule};
use crate::problem::{Case, Package, Problem, ProblemError, Reading, Reference, Settings, Timing};
use crate::submission::{Hints, Languages, Submission};
use data::{Data, Folder};
use metadata::Metadata;
use programs::Programs;
use scoring::Scoring;
use self_tests::SelfTests;
use settings::{GroupSettings, ValidatorArgs};
use submissions::Listing;

pub(crate) const FILE: &str = "problem.yaml";

/// The most time that a package's own submission gets while there is no limit.
const UNTIMED_LIMIT: Duration = Duration::from_mins(1);

pub(crate) fn open(
    folder: &Path,
    languages: &Languages,
    executor: &Executor,
) -> Result<Problem, ProblemError> {
    let metadata = Metadata::read(folder)?;
    let time_limit = metadata.time_limit(folder)?;
    let hints = Hints {
        include: Some(folder.join("include")).filter(|include| include.is_dir()),
        constants: metadata.constants.clone(),
        allowed_languages: Some(metadata.languages.0.clone())
            .filter(|all| !all.is_empty() && !metadata.languages.has("all")),
        code_limit: metadata.code_limit(),
        ..Hints::default()
    };
    let programs = Programs::find(folder, &metadata, languages)?;
    let listing = Listing::read(folder, languages, &hints)?;
    let context = generators::Context {
        package: folder,
        metadata: &metadata,
        languages,
        executor,
        submissions: &listing.submissions,
    };
    let mut digests = Vec::new();
    let mut build = || (programs.judge(&mut digests), programs.input_validators());
    // The validators are built while the data is made. Without any to make, no worker is started.
    let (generated, (judge, validators)) = match folder.join(generators::FILE).is_file() {
        true => rayon::join(|| context.data(), build),
        false => (context.data(), build()),
    };
    let generated = generated?;
    let data = Data::read(generated.folder, &metadata)?;
    let checkers = programs.output_validators();
    let scoring = Scoring::of(&data, &metadata, !checkers.is_empty())?;
    let cases = cases(&data, &scoring, &metadata, &checkers)?;
    let jury = listing.jury(folder, &metadata, &data, &scoring.root)?;

    let mut defining = programs.files()?;
    defining.push(folder.join(FILE));
    defining.extend(data.settings_files.iter().cloned());
    let fingerprint = fingerprint(folder, &defining)?;
    digests.insert(0, fingerprint.into());
    let rules = scoring
        .root
        .walk()
        .into_iter()
        .filter_map(|group| group.rule.as_ref());
    let needs_grader = rules
        .into_iter()
        .any(|rule| matches!(rule.aggregate, Aggregate::Grader(_)));
    let grader = needs_grader
        .then(|| programs.grader(&mut digests))
        .transpose()?;
    let info = ProblemInfo {
        name: files::name_of(folder),
        objective: metadata.objective(),
        fingerprint: Some(files::show_hash(fingerprint)),
        judge: Some(Digest::of(&digests)),
        ..ProblemInfo::default()
    };

    let mut problem = Problem::new(
        info,
        metadata.solver_limits(time_limit.unwrap_or(UNTIMED_LIMIT)),
        judge?,
    );
    (problem.validators, problem.skipped_validators) = validators?;
    problem.reading = Reading::Verbatim;
    problem.grader = grader;
    problem.reference = reference(jury.accepted, &metadata, executor.clone());
    let mut unread = [strays::find(folder, &metadata, &data)?, generated.unread].concat();
    let mut warnings = generated.warnings;
    if programs.has_unused_validators {
        // Where the key is absent, it may have been forgotten.
        let list = if metadata.is("default") {
            &mut warnings
        } else {
            &mut unread
        };
        list.push("output_validators/ is not used, as `validation` is not `custom`".to_owned());
    }
    warnings.extend(listing.idle_keys(false));
    let named = |text: &String| format!("{}: {text}", files::name_of(folder));
    problem.warnings = unread.iter().chain(&warnings).map(named).collect();
    // These change no verdict of a run, so only `verify` names them.
    unread.extend(jury.unread);
    let answer_validators = programs.answer_validators(&mut unread)?;
    if !problem.skipped_validators.is_empty() {
        problem.warnings.extend(problem.unchecked());
    }
    // An input that is not the package's own is judged as a secret one.
    let own_settings = || cases.iter().flat_map(|case| &case.settings);
    let score_rule = own_settings()
        .next_back()
        .map_or(ScoreRule::default(), |own| own.score_rule);
    problem.settings = Arc::new(settings(
        data.secret(),
        &data.secret().settings,
        score_rule,
        &checkers,
    )?);
    for files in own_settings().flat_map(|own| &own.files) {
        problem.files.extend(files::list_deep(files)?);
    }
    // An answer that is handed in takes no time.
    let is_timed = time_limit.is_none() && !metadata.is("submit-answer");
    let timing = is_timed.then(|| Timing {
        submissions: jury.timed,
        multiplier: metadata.time_multiplier(),
        resolution: metadata.time_resolution(),
    });
    let answers_are_hints = !metadata.answers_are_outputs()
        || !metadata.is_legacy() && data.sample().all_cases().any(|case| case.hides_answer);
    let self_tests = SelfTests {
        metadata,
        data,
        output_validators: checkers,
        answer_validators,
    };
    let mut unread = Vec::from_iter(unread.iter().map(named));
    // The format requires input validators, so their absence is more than a warning.
    unread.extend(problem.unchecked());
    problem.package = Some(Package {
        cases,
        groups: Some(scoring.root),
        timing,
        submissions: jury.submissions,
        hints,
        answers_are_hints,
        unread,
        self_tests: Some(Box::new(move |unread| self_tests.read(unread))),
        script: generated.script,
        generated: generated.files,
        interactions: generated.interactions,
    });
    Ok(problem)
}

fn cases(
    data: &Data,
    scoring: &Scoring,
    metadata: &Metadata,
    checkers: &[PathBuf],
) -> Result<Vec<Case>, ProblemError> {
    let mut cases = Vec::new();
    for folder in data.root.walk() {
        for case in &folder.cases {
            let mut settings =
                settings(folder, &case.settings, scoring.score_rule(folder), checkers)?;
            settings.files.extend(case.files.clone());
            if checkers.is_empty() {
                let flags = metadata
                    .validator_flags
                    .0
                    .iter()
                    .chain(&settings.checker_args);
                Comparison::from_flags(flags).map_err(|error| {
                    folder.mistake(format!("the default validator's flags: {error}"))
                })?;
            }
            cases.push(Case {
                settings: Some(Arc::new(settings)),
                ..Case::stored(case.name.clone(), case.input.clone(), case.answer.clone())
            });
        }
    }
    Ok(cases)
}

fn settings(
    folder: &Folder,
    stated: &GroupSettings,
    score_rule: ScoreRule,
    checkers: &[PathBuf],
) -> Result<Settings, ProblemError> {
    let solver_args = stated.args.clone().unwrap_or_default().0;
    // An input validator gets the submission's arguments after its own.
    let with_solver_args = |args: &[String]| [args, &solver_args].concat();
    let mut settings = Settings {
        score_rule,
        validator_args: solver_args.clone(),
        ..Settings::default()
    };
    match &stated.input_validator_args {
        None => {}
        Some(ValidatorArgs::ForAll(args)) => settings.validator_args = with_solver_args(&args.0),
        Some(ValidatorArgs::ByName(all)) => {
            let named = all
                .iter()
                .map(|(name, args)| (name.clone(), with_solver_args(&args.0)));
            settings.named_validator_args = named.collect();
        }
    }
    match &stated.output_validator_args {
        None => {}
        Some(ValidatorArgs::ForAll(args)) => settings.checker_args.clone_from(&args.0),
        Some(ValidatorArgs::ByName(all)) => {
            let names = match checkers {
                [] => ["default_validator", "default"].map(String::from),
                [only] => programs::names(only),
                _ => {
                    return Err(unsupported(
                        &folder.path,
                        "flags for one of several output validators",
                    ));
                }
            };
            for (name, args) in all {
                if !names.contains(name) {
                    return Err(folder.mistake(format!(
                        "the output validator is {}, and not `{name}`",
                        names[0]
                    )));
                }
                settings.checker_args.clone_from(&args.0);
            }
        }
    }
    Ok(Settings {
        solver_args,
        ..settings
    })
}

/// The first of the `accepted` submissions that builds.
fn reference(
    accepted: Vec<Submission>,
    metadata: &Metadata,
    executor: Executor,
) -> Option<Reference> {
    let sources = accepted.clone();
    let digest = move || Digest::of(&Vec::from_iter(sources.iter().map(Submission::digest)));
    let limits = metadata.solver_limits(UNTIMED_LIMIT);
    (!accepted.is_empty()).then(|| {
        Reference::program(digest, move || {
            for source in &accepted {
                match executor.tool("the submission", source, limits) {
                    Err(ToolError::NotBuilt { .. }) => {}
                    built => return built.map_err(|error| error.to_string()),
                }
            }
            Err("no accepted submission builds here".to_owned())
        })
    })
}
