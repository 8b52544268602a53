//! A build folder, and the commands that run in it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::build::Failure;
use crate::model::Limits;
use crate::plain;
use crate::process::{self, CommandError, Fault, Job, ProcessError, Program, Sandbox, Scratch};

const LIMITS: Limits = Limits {
    time: Duration::from_secs(60),
    memory: 2 << 30,
    output: 64 << 20,
};
/// How shells and `env` exit when a command is not installed.
const NOT_FOUND: i32 = 127;

pub(super) struct Workspace<'a> {
    pub folder: Scratch,
    pub sandbox: Option<&'a Sandbox>,
    /// The paths that the language's commands name, which they may read in the sandbox.
    pub granted: Vec<PathBuf>,
}

impl<'a> Workspace<'a> {
    pub fn new(sandbox: Option<&'a Sandbox>) -> Result<Self, Failure> {
        let folder = Scratch::new()?;
        Ok(Self {
            folder,
            sandbox,
            granted: Vec::new(),
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Finds the command's program. It may read this folder, and the paths outside it that the
    /// table names; what a path inside it leads to is the submission's choice, and so not granted.
    pub fn program(&self, mut args: Vec<OsString>) -> Result<Program, Failure> {
        let name = PathBuf::from(args.first().cloned().unwrap_or_default());
        let inside = |path: &Path| path.starts_with(self.path());
        let executable = Program::find(&name, Path::new(".")).map_err(|error| {
            let message = self.shorten(&error.to_string());
            match error {
                CommandError::InterpreterNotFound { .. } => Failure::unavailable(message),
                _ if !inside(&name) => Failure::unavailable(message),
                // Every file here has the permission, so the disk forbids it.
                CommandError::NotExecutable(_) if name.is_file() && !name.is_symlink() => {
                    ProcessError::NoExec(self.path().into()).into()
                }
                _ => Failure::refused(&message),
            }
        })?;
        args[0] = executable.into();
        if self.sandbox.is_some()
            && inside(&name)
            && !name.canonicalize().is_ok_and(|to| inside(&to))
        {
            let message = format!("`{}` is a link out of the submission", name.display());
            return Err(Failure::refused(&self.shorten(&message)));
        }
        let outside = (args.iter().map(PathBuf::from)).filter(|it| it.is_absolute() && !inside(it));
        let files = (outside
            .chain(self.granted.clone())
            .chain([self.path().to_owned()]))
        .collect();
        Ok(Program { argv: args, files })
    }

    /// Runs one step here, and gives what it printed.
    pub fn run(&self, args: Vec<OsString>) -> Result<String, Failure> {
        self.run_reading(args, None)
    }

    /// As [`Self::run`], for a step that may also read the `shared` folder.
    pub fn run_reading(
        &self,
        args: Vec<OsString>,
        shared: Option<&Path>,
    ) -> Result<String, Failure> {
        let mut program = self.program(args)?;
        program.files.extend(shared.map(Path::to_owned));
        let is_submissions = Path::new(&program.argv[0]).starts_with(self.path());
        let outcome = process::run_merged(&Job {
            sandbox: self.sandbox,
            folder: Some(self.path()),
            ..Job::new(&program, LIMITS)
        })?;
        let output = self.shorten(&String::from_utf8_lossy(&outcome.stdout));
        let Some(fault) = outcome.fault else {
            return Ok(output);
        };
        Err(match fault {
            Fault::Exit(NOT_FOUND) => Failure::unavailable(format!(
                "a command of the build was not found: {}",
                plain::brief(output.lines().last().unwrap_or_default(), 200)
            )),
            Fault::Exit(_) if !output.trim().is_empty() => Failure::refused(&output),
            Fault::Signal(libc::SIGKILL | libc::SIGTERM) | Fault::NotStarted(_)
                if !is_submissions =>
            {
                Failure::unavailable(format!("the compiler failed: {fault}"))
            }
            Fault::Withheld(_) => Failure::unavailable(format!("the build failed: {fault}")),
            _ => Failure::refused(&format!("the build failed: {fault}\n{output}")),
        })
    }

    /// Takes this folder out of the paths in a message, so that they read as the author's own.
    fn shorten(&self, message: &str) -> String {
        let folder = self.path().to_string_lossy();
        (message.replace(&format!("{folder}/"), "")).replace(&*folder, ".")
    }
}
