//! The one way to run a program: who trusts it, when it is tried again, and what is cached.
//!
//! A source or a command becomes an [`Executable`] here, and carries its sandbox from then on, so
//! no client can forget it. A [`Tool`] is an executable that works for a problem, under limits of
//! its own. `process` starts and measures both, and keeps the machine's faults out of the result.

mod call_folder;
mod memo;
mod retry;
pub(crate) mod tool;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

pub(crate) use call_folder::CallFolder;
pub(crate) use memo::Memo;
pub(crate) use retry::{Retries, timed};
pub(crate) use tool::{Tool, ToolError};

use crate::model::Limits;
use crate::process::{self, Job, Outcome, ProcessError, Program, Sandbox};
use crate::submission::{Built, NotBuilt, Submission};

/// The most workers that `--jobs` may ask for.
pub(crate) const MAX_JOBS: i64 = 4096;

/// Whose a program is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    /// The user's own command, given with `--solver`.
    Own,
    /// A submission: a student's, a contestant's, or one that came with a package.
    Untrusted,
}

/// Which solvers run in the sandbox. A problem's own tools never do.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Confinement {
    #[default]
    Untrusted,
    /// `--sandbox`
    All,
    /// `--no-sandbox`
    None,
}

/// Builds solvers and confines them. Its clones share one sandbox.
#[derive(Clone, Default)]
pub(crate) struct Executor {
    confinement: Confinement,
    secrets: Arc<Mutex<Secrets>>,
}

#[derive(Default)]
struct Secrets {
    paths: Vec<PathBuf>,
    /// Hides `paths`. It is made when first needed, so a machine without one can run the rest.
    sandbox: Option<Arc<Sandbox>>,
}

/// A program that is ready to run, with the sandbox that it must run in.
#[derive(Clone)]
pub(crate) struct Executable {
    pub(crate) program: Program,
    sandbox: Option<Arc<Sandbox>>,
    /// The folder that holds the program, if it was built from a source.
    built: Option<Arc<Built>>,
    /// Whether that folder has been made read-only.
    is_sealed: bool,
}

impl Confinement {
    pub(crate) fn from_flags(sandbox: bool, no_sandbox: bool) -> Self {
        match (sandbox, no_sandbox) {
            (true, _) => Self::All,
            (_, true) => Self::None,
            _ => Self::Untrusted,
        }
    }
}

impl Executor {
    pub(crate) fn new(confinement: Confinement) -> Self {
        Self {
            confinement,
            secrets: Arc::default(),
        }
    }

    /// Keeps `paths` from every confined program that is built or started from now on.
    pub(crate) fn hide(&self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut secrets = crate::lock(&self.secrets);
        secrets.paths.extend(paths);
        secrets.sandbox = None;
    }

    pub(crate) fn confines(&self, trust: Trust) -> bool {
        match self.confinement {
            Confinement::Untrusted => trust == Trust::Untrusted,
            Confinement::All => true,
            Confinement::None => false,
        }
    }

    /// Fails if such a program needs the sandbox, and this machine has none.
    pub(crate) fn require(&self, trust: Trust) -> Result<(), ProcessError> {
        self.sandbox(trust).map(drop)
    }

    fn sandbox(&self, trust: Trust) -> Result<Option<Arc<Sandbox>>, ProcessError> {
        if !self.confines(trust) {
            return Ok(None);
        }
        let mut secrets = crate::lock(&self.secrets);
        if secrets.sandbox.is_none() {
            secrets.sandbox = Some(Arc::new(Sandbox::new(&secrets.paths)?));
        }
        Ok(secrets.sandbox.clone())
    }

    /// The user's own command, as a solver.
    pub(crate) fn command(&self, program: Program) -> Result<Executable, ProcessError> {
        Ok(Executable {
            sandbox: self.sandbox(Trust::Own)?,
            ..Executable::trusted(program)
        })
    }

    /// Builds a submission where it will run. The outer error is a fault of the machine.
    pub(crate) fn build(
        &self,
        submission: &Submission,
    ) -> Result<Result<Executable, NotBuilt>, ProcessError> {
        let mut executable = Executable::build(submission, self.sandbox(Trust::Untrusted)?)?;
        // The sandbox keeps a program from writing to its own folder; without it, permissions do.
        if let Ok(Executable {
            built: Some(built),
            sandbox: None,
            is_sealed,
            ..
        }) = &mut executable
        {
            built.folder.seal()?;
            *is_sealed = true;
        }
        Ok(executable)
    }
}

impl Executable {
    fn trusted(program: Program) -> Self {
        Self {
            program,
            sandbox: None,
            built: None,
            is_sealed: false,
        }
    }

    fn build(
        source: &Submission,
        sandbox: Option<Arc<Sandbox>>,
    ) -> Result<Result<Self, NotBuilt>, ProcessError> {
        Ok(source.build(sandbox.as_deref())?.map(|built| Self {
            program: built.program.clone(),
            sandbox,
            built: Some(Arc::new(built)),
            is_sealed: false,
        }))
    }

    /// The same program with more arguments at the end.
    pub(crate) fn with(&self, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let mut longer = self.clone();
        longer.program.argv.extend(args.into_iter().map(Into::into));
        longer
    }

    /// The folder that it was built in.
    pub(crate) fn home(&self) -> Option<&std::path::Path> {
        Some(self.built.as_ref()?.folder.path())
    }

    /// Its own files that it may look for in its working folder.
    pub(crate) fn working_files(&self) -> Vec<PathBuf> {
        self.built
            .as_deref()
            .map(Built::working_files)
            .unwrap_or_default()
    }

    /// One run of it, with no input and in an empty scratch folder.
    pub(crate) fn job(&self, limits: Limits) -> Job<'_> {
        Job {
            sandbox: self.sandbox.as_deref(),
            is_sealed: self.is_sealed,
            ..Job::new(&self.program, limits)
        }
    }
}

/// One of the user's own utilities, such as `git`, `sbatch` or the shell of `--build`. It needs the
/// user's folder and environment, and nothing about it is measured.
pub(crate) fn utility(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    command
}

/// A pool of so many workers. Each has as much stack as a main thread, for solvers' deep searches.
pub(crate) fn workers(count: usize) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .stack_size(8 << 20)
}

/// Runs a job that [`Executable::job`] gave.
pub(crate) fn run(job: &Job<'_>) -> Result<Outcome, ProcessError> {
    process::run(job)
}
