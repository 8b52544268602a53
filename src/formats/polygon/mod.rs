//! A package from Polygon, full or standard.

mod descriptor;
mod missing;
mod programs;
mod scoring;
mod self_tests;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::protocol::testlib::{self, TestlibChecker};
use super::protocol::{ProgramValidator, Protocol};
use super::{generated, mistake, unsupported};
use crate::executor::Executor;
use crate::executor::tool::JUDGING_LIMITS;
use crate::files;
use crate::model::{Digest, Limits, ProblemInfo};
use crate::problem::judge::Batch;
use crate::problem::{Case, Checker, Package, Problem, ProblemError, Reference, Settings};
use crate::submission::{Hints, Languages};
pub(crate) use descriptor::is_too_deep;
use descriptor::{Descriptor, Test};
use missing::{Maker, TestScript};
use programs::Programs;
use self_tests::SelfTests;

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
    let mut unread = descriptor.unread.clone();
    let submissions = programs.solutions(&mut unread)?;

    let build = |role, source| programs.build(role, source, TOOL_LIMITS);
    let checker = descriptor
        .checker
        .as_ref()
        .map(|source| build("the checker", source))
        .transpose()?;
    let checker = || {
        let tool = checker.clone()?;
        Some(Box::new(TestlibChecker(tool.into())) as Box<dyn Checker>)
    };
    let interactor = descriptor
        .interactor
        .as_ref()
        .map(|source| build("the interactor", source))
        .transpose()?;
    let judge = match (interactor.clone(), checker()) {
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
        digests.push(programs.source(source)?.source_digest());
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
    let mut problem = Problem::new(info, descriptor.testset.limits, judge);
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
                ..descriptor.testset.limits
            },
        );
        let executor = executor.clone();
        let source = main.clone();
        problem.reference = Some(Reference::program(
            move || source.digest(),
            move || {
                executor
                    .tool("the main solution", &main, limits)
                    .map_err(|error| error.to_string())
            },
        ));
    }

    // An older testlib would take these for the name of a report.
    let checker_text = descriptor
        .checker
        .as_ref()
        .map(|source| files::read_text(&source.path))
        .transpose()?;
    let checker_asks = checker_text
        .is_some_and(|text| text.contains("checker.group()") || text.contains("checker.testset()"));
    let named_files = descriptor.named_files.clone();
    let settings = move |testset: &str, group: Option<&str>, score_rule| {
        let args = ["--testset", testset]
            .into_iter()
            .chain(group.into_iter().flat_map(|it| ["--group", it]));
        let args = Vec::from_iter(args.map(String::from));
        Arc::new(Settings {
            score_rule,
            checker_args: if checker_asks {
                args.clone()
            } else {
                Vec::new()
            },
            validator_args: args,
            named_files: named_files.clone(),
            ..Settings::default()
        })
    };
    let testset = &descriptor.testset;
    let settings_of = |test: &Test| {
        settings(
            &testset.name,
            test.group.as_deref(),
            descriptor.score_rule(test.points),
        )
    };
    problem.settings = settings(&testset.name, None, descriptor.score_rule(Some(1.0)));
    let interactor = match interactor.zip(descriptor.interactor.as_ref()) {
        Some((tool, source)) => Some((tool, programs.source(source)?.digest())),
        None => None,
    };
    let maker = Arc::new(Maker::new(
        file,
        &programs,
        interactor,
        problem.settings.clone(),
    )?);
    let test_files = maker.complete(testset)?;
    let tests = || testset.tests.iter().zip(&test_files);
    let printed = tests().filter(|(test, _)| test.from_file.is_none());
    let commands = generated::by_size(
        printed.filter_map(|(test, files)| Some((test.command.as_ref()?, &files.input))),
    );
    let generated = tests()
        .flat_map(|(test, files)| [(&test.input, &files.input), (&test.answer, &files.answer)]);
    let generated = generated
        .map(|(own, made)| {
            (
                files::relative(own, folder).display().to_string(),
                made.clone(),
            )
        })
        .collect();
    let cases = descriptor
        .grouped_tests()
        .into_iter()
        .flatten()
        .map(|test| Case {
            name: test.name(),
            seed: None,
            input: Some(test_files[test.number - 1].input.clone()),
            answer: Some(test_files[test.number - 1].answer.clone()),
            settings: Some(settings_of(test)),
        });
    let cases = cases.collect();
    let self_tests = SelfTests {
        descriptor,
        maker: maker.clone(),
        checker: checker().map(|checker| Arc::new(Batch(vec![checker]))),
        settings: Box::new(settings),
    };
    problem.package = Some(Package {
        cases,
        groups: Some(groups),
        submissions,
        hints,
        unread,
        self_tests: Some(Box::new(move |unread| self_tests.read(unread))),
        script: Some(Box::new(TestScript(maker, commands))),
        generated,
        ..Package::default()
    });
    Ok(problem)
}
