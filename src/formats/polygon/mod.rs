//! A package from Polygon, full or standard.

mod descriptor;
mod missing;
mod programs;
mod scoring;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::protocol::testlib::{self, TestlibChecker};
use super::protocol::{ProgramValidator, Protocol};
use super::{fingerprint, mistake, unsupported};
use crate::executor::Executor;
use crate::executor::tool::JUDGING_LIMITS;
use crate::files;
use crate::model::{Digest, Limits, ProblemInfo};
use crate::problem::judge::Batch;
use crate::problem::{Case, Checker, Package, Problem, ProblemError, Reference, Settings};
use crate::submission::{Hints, Languages};
pub(crate) use descriptor::is_too_deep;
use descriptor::{Descriptor, Test};
use programs::Programs;

pub(super) const FILE: &str = "problem.xml";

const TOOL_LIMITS: Limits = Limits {
    time: Duration::from_mins(1),
    ..JUDGING_LIMITS
};

pub(super) fn open(
    folder: &Path,
    languages: &Languages,
    executor: &Executor,
) -> Result<Problem, ProblemError> {
    let file = folder.join(FILE);
    let descriptor = Descriptor::read(folder)?;
    let groups = descriptor.tree(&file)?;
    let hints = Hints {
        linked: descriptor.solution_resources.clone(),
        ..Hints::default()
    };
    let programs = Programs {
        descriptor: &descriptor,
        languages,
        executor,
        hints: &hints,
    };
    let submissions = programs.solutions()?;

    let build = |role, source| programs.build(role, source, TOOL_LIMITS);
    let checker = descriptor
        .checker
        .as_ref()
        .map(|source| build("the checker", source))
        .transpose()?;
    let checker = checker.map(|tool| Box::new(TestlibChecker(tool.into())) as Box<dyn Checker>);
    let interactor = descriptor
        .interactor
        .as_ref()
        .map(|source| build("the interactor", source))
        .transpose()?;
    let judge = match (interactor.clone(), checker) {
        (Some(interactor), checker) => testlib::interactive(interactor, checker),
        (None, Some(checker)) => Box::new(Batch(vec![checker])),
        (None, None) => return Err(mistake(&file, "it names no checker")),
    };
    let mut digests = vec![Digest::from(files::hash(&file)?)];
    for source in descriptor
        .checker
        .iter()
        .chain(&descriptor.interactor)
        .chain(&descriptor.validators)
    {
        digests.push(programs.source(source)?.digest());
    }
    let digest = Digest::of(&digests);
    let info = ProblemInfo {
        name: files::name_of(folder),
        objective: descriptor.objective(),
        full_score: descriptor.full_score(),
        fingerprint: Some(digest.into()),
        judge: Some(digest),
        ..ProblemInfo::default()
    };
    let mut problem = Problem::new(info, descriptor.limits, judge);
    for source in &descriptor.validators {
        let tool = build("the validator", source)?;
        problem.validators.push(Box::new(ProgramValidator {
            tool,
            protocol: Protocol::Testlib,
            names: Vec::new(),
        }));
    }
    if let Some(main) = submissions
        .iter()
        .find(|jury| jury.expected.label == "main")
    {
        let (main, limits) = (
            main.submission.clone(),
            Limits {
                time: TOOL_LIMITS.time,
                ..descriptor.limits
            },
        );
        let executor = executor.clone();
        problem.reference = Some(Reference::program(main.digest(), move || {
            executor
                .tool("the main solution", &main, limits)
                .map_err(|error| error.to_string())
        }));
    }

    // An older testlib would take these for the name of a report.
    let checker_text = descriptor
        .checker
        .as_ref()
        .map(|source| files::read_text(&source.path))
        .transpose()?;
    let checker_asks = checker_text
        .is_some_and(|text| text.contains("checker.group()") || text.contains("checker.testset()"));
    let settings = |test: Option<&Test>| {
        let mut args = vec!["--testset".to_owned(), descriptor.testset.clone()];
        args.extend(
            test.and_then(|test| test.group.clone())
                .into_iter()
                .flat_map(|group| ["--group".to_owned(), group]),
        );
        Arc::new(Settings {
            score_rule: descriptor.score_rule(test.map_or(Some(1.0), |test| test.points)),
            checker_args: if checker_asks {
                args.clone()
            } else {
                Vec::new()
            },
            validator_args: args,
            ..Settings::default()
        })
    };
    problem.settings = settings(None);
    let test_files = missing::complete(folder, &programs, interactor.as_ref())?;
    let cases = descriptor
        .grouped_tests()
        .into_iter()
        .flatten()
        .map(|test| Case {
            name: test.name(),
            seed: None,
            input: Some(test_files[test.number - 1].input.clone()),
            answer: Some(test_files[test.number - 1].answer.clone()),
            settings: Some(settings(Some(test))),
        });
    problem.package = Some(Package {
        cases: cases.collect(),
        groups: Some(groups),
        timing: None,
        submissions,
        hints,
    });
    Ok(problem)
}
