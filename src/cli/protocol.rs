//! `check` and `validate` as another judge's checker and validator.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Console, Error, Status, instance};
use crate::executor::Confinement;
use crate::formats::protocol::{Protocol, kattis, testlib};
use crate::model::{Judgement, Objective, Verdict};
use crate::problem::ProblemError;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Take this judge's arguments, and answer with its exit codes
    #[arg(long, value_parser = PossibleValuesParser::new(["testlib", "kattis"])
        .map(|name| if name == "testlib" { Protocol::Testlib } else { Protocol::Kattis }))]
    pub(super) protocol: Option<Protocol>,
    // Judges pass these to every program that is written with testlib.
    #[arg(long, hide = true, requires = "protocol")]
    testset: Option<String>,
    #[arg(long, hide = true, requires = "protocol")]
    group: Option<String>,
    #[arg(long = "testOverviewLogFileName", hide = true, requires = "protocol")]
    overview_log: Option<PathBuf>,
    #[arg(long = "testMarkupFileName", hide = true, requires = "protocol")]
    markup: Option<PathBuf>,
    #[arg(long = "testCase", hide = true, requires = "protocol")]
    test_case: Option<String>,
    #[arg(long = "testCaseFileName", hide = true, requires = "protocol")]
    test_case_file: Option<PathBuf>,
}

/// Whether these arguments, which may be ill-formed, ask for testlib's exit codes.
pub(super) fn is_testlib(args: &[String]) -> bool {
    args.iter().any(|arg| arg == "--protocol=testlib")
        || args
            .array_windows()
            .any(|pair| pair == &["--protocol", "testlib"])
}

/// Our usual exit code for a failure of ours, 2, would blame the solver.
pub(super) fn testlib_failure(error: impl std::fmt::Display, console: &Console) -> Status {
    console.note(format!("FAIL {error}"));
    foreign(testlib::FAIL)
}

fn foreign(code: i32) -> Status {
    Status::Foreign(code as u8)
}

/// Every failure of ours is a judge error.
fn judge(
    (problem, confinement): (&str, Confinement),
    input: &Path,
    output: &Path,
    answer: Option<&Path>,
) -> (Judgement, Objective) {
    let judged = instance::open_problem(problem, confinement).and_then(|problem| {
        Ok((
            instance::judge_files(&problem, input, output, answer)?,
            problem.info.objective,
        ))
    });
    judged.unwrap_or_else(|error| {
        (
            Judgement::new(Verdict::JudgeError, error.to_string()),
            Objective::PassFail,
        )
    })
}

pub(super) fn check_testlib(
    problem: (&str, Confinement),
    paths: &[PathBuf],
    as_xml: bool,
    console: &Console,
) -> Status {
    let (judgement, objective) = match paths {
        [input, output, rest @ ..] if rest.len() <= 2 => {
            judge(problem, input, output, rest.first().map(PathBuf::as_path))
        }
        _ => return testlib_failure("expected INPUT OUTPUT [ANSWER [REPORT [-appes]]]", console),
    };
    let answer = testlib::Answer::new(&judgement, objective);
    if let [_, _, _, report] = paths
        && let Err(error) = fs_err::write(
            report,
            if as_xml {
                answer.xml()
            } else {
                answer.message.clone()
            },
        )
    {
        return testlib_failure(error, console);
    }
    console.note(answer.line());
    foreign(answer.code())
}

/// To Kattis, any exit code but its own two is a judge error.
pub(super) fn check_kattis(
    problem: (&str, Confinement),
    paths: &[PathBuf],
) -> Result<Status, Error> {
    let [input, answer, feedback, ..] = paths else {
        return Err("expected INPUT ANSWER FEEDBACK_DIR/, and the output on standard input".into());
    };
    let (judgement, objective) = judge(problem, input, Path::new("-"), Some(answer));
    Ok(foreign(
        kattis::answer(&judgement, objective, feedback)?.ok_or(judgement.message)?,
    ))
}

pub(super) fn validation(
    options: &Options,
    validated: Result<(), ProblemError>,
    console: &Console,
) -> Status {
    match (options.protocol, validated) {
        (Some(Protocol::Kattis), Ok(())) => foreign(kattis::ACCEPT),
        (
            Some(Protocol::Kattis),
            Err(error @ (ProblemError::Malformed(_) | ProblemError::Impossible(_))),
        ) => {
            console.note(error);
            foreign(kattis::REJECT)
        }
        (Some(Protocol::Kattis), Err(error)) => {
            console.error(error);
            Status::NotDone
        }
        (_, Err(error)) => testlib_failure(error, console),
        // The judge goes on to read these files. We have nothing to put in them.
        (_, Ok(())) => {
            let named = [
                &options.overview_log,
                &options.markup,
                &options.test_case_file,
            ]
            .into_iter()
            .flatten();
            let mut files = named.filter(|path| {
                !["stdout", "stderr"]
                    .map(Path::new)
                    .contains(&path.as_path())
            });
            files
                .try_for_each(|path| fs_err::write(path, ""))
                .map_or_else(
                    |error| testlib_failure(error, console),
                    |()| Status::Accepted,
                )
        }
    }
}
