//! What the commands that take single files share.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;

use gradebench_generators::Params;

use super::Error;
use crate::files::{About, FileError, Source};
use crate::problem::{Input, Instance, Origin, Problem, ProblemError, Registry};

pub(super) const PROBLEM_HELP: &str = "jigsaw, stamps, cube, or the folder of your own problem";

pub(super) fn open_problem(name: &str) -> Result<Arc<dyn Problem>, ProblemError> {
    Registry::new().open(name, Path::new(""))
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
pub(super) fn open(path: &Path) -> Result<Source, FileError> {
    if !is_stdin(path) {
        return Source::open(path);
    }
    let stdin = io::stdin()
        .as_fd()
        .try_clone_to_owned()
        .reading(label(path))?;
    Source::new(stdin.into(), label(path))
}

pub(super) fn load<'a>(
    problem: &'a dyn Problem,
    path: &Path,
    strict: bool,
) -> Result<Box<dyn Instance + 'a>, ProblemError> {
    let origin = if is_stdin(path) {
        Origin::Stream
    } else {
        Origin::File(path)
    };
    let source = open(path)?;
    let loaded = match strict {
        true => problem.load(Input {
            bytes: source.read_all()?,
            origin,
            strict,
        }),
        false => problem.read(source, origin),
    };
    loaded.map_err(|error| name_file(error, path))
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

/// Reads `KEY=VALUE` words. An empty value, as in a row of `results.csv`, is one not given.
pub(super) fn params(words: &[String]) -> Result<Params, Error> {
    let mut params = Params::new();
    for word in words {
        let (name, value) = word
            .split_once('=')
            .ok_or_else(|| format!("expected KEY=VALUE, found `{word}`"))?;
        if !value.is_empty() && params.insert(name.to_owned(), value.to_owned()).is_some() {
            return Err(format!("parameter `{name}` is given twice").into());
        }
    }
    Ok(params)
}
