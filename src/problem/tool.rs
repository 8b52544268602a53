//! Running the programs that belong to a problem. Their failures are never a solver's.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::ProblemError;
use crate::model::{Limits, MIB};
use crate::process::{self, Fault, Job, Outcome, Program};
use crate::submission::{Built, NotBuilt, Submission};
use crate::{files, plain};

/// For a program that says a few words.
pub(crate) const JUDGING_LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory: 2048 * MIB,
    output: 8 * MIB,
};

#[derive(Clone)]
pub(crate) struct Tool {
    /// What messages call it, such as `the checker`.
    pub(crate) role: String,
    pub(crate) program: Program,
    pub(crate) limits: Limits,
    /// Where the program lies, if it was built from a source.
    pub(crate) built: Option<Arc<Built>>,
}

/// How a program ended within its limits, and what it said on either stream.
pub(crate) struct Reply {
    /// None for exit code 0.
    pub(crate) fault: Option<Fault>,
    pub(crate) code: Option<i32>,
    pub(crate) message: String,
}

impl Tool {
    pub(crate) fn build(
        role: &str,
        source: &Submission,
        limits: Limits,
    ) -> Result<Self, ProblemError> {
        let built = source.build(None)?.map_err(|cause| {
            let (path, message) = (source.source.clone(), cause.to_string());
            match cause {
                NotBuilt::Unavailable(_) => ProblemError::Unavailable { path, message },
                _ => ProblemError::Build { path, message },
            }
        })?;
        Ok(Self {
            role: format!("{role} {}", files::name_of(&source.source)),
            program: built.program.clone(),
            limits,
            built: Some(Arc::new(built)),
        })
    }

    /// The same program with more arguments at the end.
    pub(crate) fn with(&self, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let mut tool = self.clone();
        tool.program.argv.extend(args.into_iter().map(Into::into));
        tool
    }

    /// Its own files that it may look for in its working folder.
    pub(crate) fn working_files(&self) -> Vec<PathBuf> {
        self.built
            .as_deref()
            .map(Built::working_files)
            .unwrap_or_default()
    }

    pub(crate) fn job(&self) -> Job<'_> {
        Job::new(&self.program, self.limits)
    }

    pub(crate) fn run(&self, stdin: &[u8], files: &[PathBuf]) -> Result<Outcome, ProblemError> {
        Ok(process::run(&Job {
            stdin,
            files,
            ..self.job()
        })?)
    }

    /// Runs a program whose standard output is the result.
    pub(crate) fn produce(&self, stdin: &[u8]) -> Result<Vec<u8>, ProblemError> {
        self.product(self.run(stdin, &[])?)
    }

    pub(crate) fn product(&self, outcome: Outcome) -> Result<Vec<u8>, ProblemError> {
        match outcome.fault {
            None => Ok(outcome.stdout),
            Some(fault) => Err(self.failure(fault, &String::from_utf8_lossy(&outcome.stderr))),
        }
    }

    /// Runs a program whose exit code and message are the result.
    pub(crate) fn ask(&self, stdin: &[u8], folder: Option<&Path>) -> Result<Reply, ProblemError> {
        let outcome = process::run_merged(&Job {
            stdin,
            folder,
            ..self.job()
        })?;
        self.reply(&outcome, &outcome.stdout, folder)
    }

    /// What the program `said` in a run in `folder`, unless it broke a limit.
    pub(crate) fn reply(
        &self,
        outcome: &Outcome,
        said: &[u8],
        folder: Option<&Path>,
    ) -> Result<Reply, ProblemError> {
        let mut message = String::from_utf8_lossy(said).trim().to_owned();
        if let Some(folder) = folder {
            // A scratch folder's name would make the same message differ from run to run.
            message = message.replace(&format!("{}/", folder.display()), "");
        }
        match outcome.fault.clone() {
            fault @ (None | Some(Fault::Exit(_) | Fault::Signal(_))) => Ok(Reply {
                fault,
                code: outcome.exit_code,
                message,
            }),
            Some(fault) => Err(self.failure(fault, &message)),
        }
    }

    /// A judge error that says `what` went wrong, with the program's `message`.
    pub(crate) fn failure(&self, what: impl Display, message: &str) -> ProblemError {
        ProblemError::Judge(with_message(
            format!("{} failed: {what}", self.role),
            message,
        ))
    }
}

impl Reply {
    /// As in `exited with code 3`.
    pub(crate) fn exit_status(&self) -> String {
        self.fault.as_ref().unwrap_or(&Fault::Exit(0)).to_string()
    }
}

pub(crate) fn with_message(ours: String, theirs: &str) -> String {
    match theirs.trim() {
        "" => ours,
        theirs => format!("{ours}: {}", shortened(theirs)),
    }
}

/// A program's message, cut to what fits a row.
pub(crate) fn shortened(message: &str) -> String {
    plain::excerpt(message.trim(), 180).into_owned()
}
