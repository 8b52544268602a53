//! Running the programs that belong to a problem. Their failures are never a solver's.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use crate::model::{Limits, MIB};
use crate::problem::ProblemError;
use crate::process::{self, Fault, Job, Outcome, Program};

/// For a program that says a few words.
pub(super) const JUDGING_LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory: 2048 * MIB,
    output: 8 * MIB,
};

/// A message keeps this many characters from each end of a program's words.
const KEPT_CHARS: usize = 180;

#[derive(Clone)]
pub(super) struct Tool {
    /// What messages call it, such as `the checker`.
    pub(super) role: String,
    pub(super) program: Program,
    pub(super) limits: Limits,
}

/// What a program that ended within its limits said, on either stream.
pub(super) struct Reply {
    /// None for exit code 0.
    pub(super) ending: Option<Fault>,
    pub(super) code: Option<i32>,
    pub(super) words: String,
}

impl Tool {
    /// The same program with more arguments at the end.
    pub(super) fn with(&self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let mut tool = self.clone();
        let arguments = arguments.into_iter().map(Into::into);
        tool.program.argv.extend(arguments);
        tool
    }

    fn job<'a>(&'a self, stdin: &'a [u8], folder: Option<&'a Path>) -> Job<'a> {
        Job {
            program: &self.program,
            stdin,
            limits: self.limits,
            sandbox: None,
            folder,
            files: &[],
        }
    }

    /// Runs a program whose standard output is the result.
    pub(super) fn produce(&self, stdin: &[u8]) -> Result<Vec<u8>, ProblemError> {
        self.product(self.run(stdin)?)
    }

    pub(super) fn run(&self, stdin: &[u8]) -> Result<Outcome, ProblemError> {
        Ok(process::run(&self.job(stdin, None))?)
    }

    pub(super) fn product(&self, outcome: Outcome) -> Result<Vec<u8>, ProblemError> {
        match outcome.fault {
            None => Ok(outcome.stdout),
            Some(fault) => Err(self.failure(fault, &String::from_utf8_lossy(&outcome.stderr))),
        }
    }

    /// Runs a program whose exit code and words are the result.
    pub(super) fn ask(&self, stdin: &[u8], folder: Option<&Path>) -> Result<Reply, ProblemError> {
        let outcome = process::run_merged(&self.job(stdin, folder))?;
        let mut words = String::from_utf8_lossy(&outcome.stdout).into_owned();
        if words.starts_with("Picked up JAVA_TOOL_OPTIONS") {
            words.drain(..words.find('\n').unwrap_or(words.len()));
        }
        if let Some(folder) = folder {
            // A scratch folder's name would make the same message differ from run to run.
            words = words.replace(&format!("{}/", folder.display()), "");
        }
        match outcome.fault {
            ending @ (None | Some(Fault::Exit(_) | Fault::Signal(_))) => Ok(Reply {
                ending,
                code: outcome.exit_code,
                words: words.trim().to_owned(),
            }),
            Some(fault) => Err(self.failure(fault, &words)),
        }
    }

    /// A judge error that says `what` went wrong, with the program's `words`.
    pub(super) fn failure(&self, what: impl std::fmt::Display, words: &str) -> ProblemError {
        ProblemError::Judge(with_words(format!("{} failed: {what}", self.role), words))
    }
}

impl Reply {
    /// How it ended, as in `exited with code 3`.
    pub(super) fn ending(&self) -> String {
        self.ending.as_ref().unwrap_or(&Fault::Exit(0)).to_string()
    }
}

pub(super) fn with_words(message: String, words: &str) -> String {
    match words.trim() {
        "" => message,
        words => format!("{message}: {}", excerpt(words)),
    }
}

/// Both ends of long words: a Java exception tells its cause first, and a Python one last.
pub(super) fn excerpt(words: &str) -> String {
    let starts = || words.char_indices().map(|(at, _)| at);
    match starts().nth(KEPT_CHARS).zip(starts().nth_back(KEPT_CHARS)) {
        Some((head, tail)) if head < tail => format!("{} ... {}", &words[..head], &words[tail..]),
        _ => words.to_owned(),
    }
}
