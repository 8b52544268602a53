//! Running the programs that work for a problem. Their failures are never a solver's.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Executable, Executor, Memo};
use crate::model::{Digest, Limits, MIB};
use crate::process::{
    self, Connector, Dialogue, Fault, Job, Outcome, ProcessError, Program, Rules,
};
use crate::submission::{NotBuilt, Submission};
use crate::{files, plain};

/// For a checker or a validator, whose output is only a message.
pub(crate) const JUDGING_LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory: 2048 * MIB,
    output: 8 * MIB,
};

/// A checker, validator, interactor, generator or reference solver.
#[derive(Clone)]
pub(crate) struct Tool {
    /// What messages call it, such as `the checker`.
    pub(crate) role: String,
    pub(crate) executable: Executable,
    pub(crate) limits: Limits,
    /// What it was built from, unless it is a command.
    pub(crate) source: Option<Arc<Submission>>,
    memo: Option<Arc<Memo>>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("cannot build {}: {cause}", path.display())]
    NotBuilt { path: PathBuf, cause: NotBuilt },
    /// It crashed, broke a limit, or said what its protocol does not allow.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Process(#[from] ProcessError),
}

/// How a program ended within its limits, and what it said on either stream.
pub(crate) struct Reply {
    /// None for exit code 0.
    pub(crate) fault: Option<Fault>,
    pub(crate) code: Option<i32>,
    pub(crate) message: String,
}

impl Executor {
    /// A package's submission that serves as a tool, as when it makes the answers. It is confined
    /// like any other.
    pub(crate) fn tool(
        &self,
        role: &str,
        submission: &Submission,
        limits: Limits,
    ) -> Result<Tool, ToolError> {
        Tool::built(role, submission, self.build(submission)?, limits)
    }
}

impl Tool {
    /// A command that a problem names. It is trusted.
    pub(crate) fn command(role: &str, program: Program, limits: Limits) -> Self {
        Self {
            role: role.to_owned(),
            executable: Executable::trusted(program),
            limits,
            source: None,
            memo: None,
        }
    }

    /// Builds a package's checker, validator or generator. It is trusted.
    pub(crate) fn build(
        role: &str,
        source: &Submission,
        limits: Limits,
    ) -> Result<Self, ToolError> {
        Self::built(role, source, Executable::build(source, None)?, limits)
    }

    fn built(
        role: &str,
        source: &Submission,
        built: Result<Executable, NotBuilt>,
        limits: Limits,
    ) -> Result<Self, ToolError> {
        let tool = Self {
            role: format!("{role} {}", files::name_of(&source.source)),
            executable: built.map_err(|cause| ToolError::NotBuilt {
                path: source.source.clone(),
                cause,
            })?,
            limits,
            source: Some(Arc::new(source.clone())),
            memo: None,
        };
        Ok(tool.cached_by(source.digest()))
    }

    /// Lets [`Self::once`] cache its work for as long as `digest`, which covers its files, holds.
    pub(crate) fn cached_by(self, digest: Digest) -> Self {
        let memo = Memo::new(Digest::of(&(&self.role, digest)));
        Self {
            memo: Some(Arc::new(memo)),
            ..self
        }
    }

    /// Does `work` with this tool, unless the cache has its result. `call` holds all that the
    /// result depends on besides the tool's files: its arguments, and a hash of its input.
    pub(crate) fn once<E>(
        &self,
        call: &impl serde::Serialize,
        work: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        match &self.memo {
            Some(memo) => memo.get(&(call, self.limits), work),
            None => work(),
        }
    }

    /// Discards what [`Self::once`] has cached.
    pub(crate) fn forget(&self) {
        self.memo.iter().for_each(|memo| memo.forget());
    }

    /// The same program with more arguments at the end.
    pub(crate) fn with(&self, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self {
            role: self.role.clone(),
            executable: self.executable.with(args),
            limits: self.limits,
            source: self.source.clone(),
            memo: self.memo.clone(),
        }
    }

    /// Runs it in `folder`, or else in a scratch folder. `files` are copied there first.
    pub(crate) fn run(
        &self,
        stdin: &[u8],
        folder: Option<&Path>,
        files: &[PathBuf],
    ) -> Result<Outcome, ToolError> {
        Ok(process::run(&self.job(stdin, folder, files))?)
    }

    /// As [`Self::run`], with standard error written into `stdout`.
    pub(crate) fn run_merged(
        &self,
        stdin: &[u8],
        folder: Option<&Path>,
        files: &[PathBuf],
    ) -> Result<Outcome, ToolError> {
        Ok(process::run_merged(&self.job(stdin, folder, files))?)
    }

    /// Runs it as an interactor, with its standard streams joined to those of `solver`.
    pub(crate) fn converse(
        &self,
        solver: &Job<'_>,
        folder: &Path,
        rules: Rules<'_>,
    ) -> Result<Dialogue, ToolError> {
        let job = self.job(&[], Some(folder), &[]);
        Ok(process::run_pair(solver, &job, rules)?)
    }

    /// Runs it as a tester that starts `solver` itself, through the `connector`'s command.
    pub(crate) fn wrap(
        &self,
        solver: &Job<'_>,
        connector: &Connector,
        (stdin, folder): (&[u8], &Path),
        rules: Rules<'_>,
    ) -> Result<Dialogue, ToolError> {
        let job = self.job(stdin, Some(folder), &[]);
        Ok(process::run_wrapped(solver, &job, connector, rules)?)
    }

    fn job<'a>(
        &'a self,
        stdin: &'a [u8],
        folder: Option<&'a Path>,
        files: &'a [PathBuf],
    ) -> Job<'a> {
        Job {
            stdin,
            folder,
            files,
            ..self.executable.job(self.limits)
        }
    }

    /// Runs a program whose standard output is the result.
    pub(crate) fn produce(&self, stdin: &[u8]) -> Result<Vec<u8>, ToolError> {
        self.product(self.run(stdin, None, &[])?)
    }

    /// The standard output of a run, unless that failed.
    pub(crate) fn product(&self, outcome: Outcome) -> Result<Vec<u8>, ToolError> {
        match outcome.fault {
            None => Ok(outcome.stdout),
            Some(fault) => Err(self.failure(fault, &String::from_utf8_lossy(&outcome.stderr))),
        }
    }

    /// Runs a program whose exit code and message are the result.
    pub(crate) fn ask(&self, stdin: &[u8], folder: Option<&Path>) -> Result<Reply, ToolError> {
        let outcome = self.run_merged(stdin, folder, &[])?;
        self.reply(&outcome, &outcome.stdout, folder)
    }

    /// What the program `said` in a run in `folder`, unless it broke a limit.
    pub(crate) fn reply(
        &self,
        outcome: &Outcome,
        said: &[u8],
        folder: Option<&Path>,
    ) -> Result<Reply, ToolError> {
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

    /// The error that says `what` went wrong, with the program's `message`.
    pub(crate) fn failure<E: From<ToolError>>(&self, what: impl Display, message: &str) -> E {
        let ours = format!("{} failed: {what}", self.role);
        ToolError::Failed(with_message(ours, message)).into()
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
