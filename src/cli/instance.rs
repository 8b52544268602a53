//! What the commands that take single files share.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use super::Error;
use crate::dataset::Answers;
use crate::executor::Confinement;
use crate::files::{self, Source};
use crate::formats::Registry;
use crate::model::{Judgement, Params};
use crate::problem::{Input, Instance, Problem, ProblemError};

pub(super) fn problem_help() -> String {
    format!(
        "{}, or the folder of your own problem",
        crate::problem::catalogue::names()
    )
}

pub(super) fn open_problem(
    name: &str,
    confinement: Confinement,
) -> Result<Arc<Problem>, ProblemError> {
    Registry::new(None, confinement)?.open(name, Path::new(""))
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call the file.
pub(super) fn label(path: &Path) -> &Path {
    if is_stdin(path) {
        Path::new("standard input")
    } else {
        path
    }
}

/// Opens a file, or standard input for `-`.
pub(super) fn open(path: &Path) -> io::Result<Source> {
    match is_stdin(path) {
        true => Source::new(
            io::stdin().as_fd().try_clone_to_owned()?.into(),
            label(path),
        ),
        false => Source::open(path),
    }
}

/// Reads an input, with the settings that it has in its package if it is one's case.
pub(super) fn load<'a>(
    problem: &'a Problem,
    path: &Path,
    mut input: Input<'_>,
) -> Result<Instance<'a>, ProblemError> {
    let case = problem.package.as_ref().and_then(|package| {
        package
            .case_at(path)
            .or_else(|| package.case_at(input.answer?))
    });
    input.settings = input
        .settings
        .or(case.and_then(|case| case.settings.clone()));
    problem
        .read(open(path)?, input)
        .map_err(|error| name_file(error, path))
}

/// Without an `answer`, the reference answer is looked for beside the input.
pub(super) fn judge_files(
    problem: &Problem,
    input: &Path,
    output: &Path,
    answer: Option<&Path>,
) -> Result<Judgement, ProblemError> {
    if is_stdin(input) && is_stdin(output) {
        return Err(ProblemError::Unsupported(
            "only one of the two files can be standard input".to_owned(),
        ));
    }
    let is_wanted = answer.is_none() && problem.judge.takes_answer() && !is_stdin(input);
    let beside = is_wanted.then(|| Answers::default().of(input)).flatten();
    let beside = beside.filter(|answer| !would_judge_itself(answer, output));
    let instance = load(
        problem,
        input,
        Input {
            answer: answer.or(beside.as_deref()),
            ..Input::default()
        },
    )?;
    instance
        .check_file(open(output)?)
        .map_err(|error| name_file(error, input))
}

/// In `check PROBLEM 1.in 1.out`, the output must not pass for the reference answer.
fn would_judge_itself(answer: &Path, output: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let output = if is_stdin(output) {
        Path::new("/dev/stdin")
    } else {
        output
    };
    !files::has_extension(answer, "ans")
        && !files::has_extension(answer, "a")
        && identity(answer) == identity(output)
}

/// Puts the file's name before a complaint about its format.
pub(super) fn name_file(error: ProblemError, path: &Path) -> ProblemError {
    match error {
        ProblemError::Malformed(cause) => {
            ProblemError::Malformed(format!("{}: {cause}", label(path).display()))
        }
        other => other,
    }
}

/// Reads `KEY=VALUE` arguments. An empty value, as in a row of `results.csv`, is one not given.
pub(super) fn params(args: &[String]) -> Result<Params, Error> {
    let mut params = Params::new();
    for arg in args {
        let (name, value) = arg
            .split_once('=')
            .ok_or_else(|| format!("expected KEY=VALUE, found `{arg}`"))?;
        if !value.is_empty() && params.insert(name.to_owned(), value.to_owned()).is_some() {
            return Err(format!("parameter `{name}` is given twice").into());
        }
    }
    Ok(params)
}
