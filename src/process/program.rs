//! From a command as the user types it to a program that can start in any folder.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use rustix::fs::Access;

/// A command that is ready to run.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub argv: Vec<OsString>,
    /// Its own files and folders, which it may read in a sandbox. Absolute.
    pub files: Vec<PathBuf>,
}

/// A command that cannot be run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CommandError {
    #[error("the command is empty")]
    Empty,
    #[error("the command `{0}` has a quotation mark that is not closed, or ends in a backslash")]
    Unfinished(String),
    #[error("the program `{0}` was not found")]
    NotFound(String),
    #[error("`{0}` is not executable: name its interpreter first, compile it, or use `chmod +x`")]
    NotExecutable(String),
    #[error("`{0}` is text with no `#!` line: name its interpreter first")]
    NoInterpreter(String),
    #[error("the interpreter `{interpreter}` in the `#!` line of `{script}` was not found")]
    InterpreterNotFound { script: String, interpreter: String },
    #[error(
        "the `#!` line of `{0}` ends in CRLF: save it with Unix line ends, or name its interpreter first"
    )]
    WindowsLineEnds(String),
}

impl Program {
    /// Splits `command` as a shell would; then as [`Self::from_args`].
    pub fn parse(command: &str, base: &Path) -> Result<Self, CommandError> {
        let args = shlex::split(command).ok_or_else(|| CommandError::Unfinished(command.into()))?;
        Self::from_args(args, base)
    }

    /// Makes each argument that names an existing path absolute, from `base`, and finds the program.
    pub fn from_args(args: Vec<String>, base: &Path) -> Result<Self, CommandError> {
        let mut args = args.into_iter();
        let name = args.next().ok_or(CommandError::Empty)?;
        let executable = Self::find(name.as_ref(), base)?;
        let mut program = Self {
            argv: vec![executable.clone().into()],
            files: vec![executable],
        };
        for arg in args {
            let path = existing(arg.as_ref(), base);
            program
                .argv
                .push(path.clone().map_or(arg.into(), Into::into));
            program.files.extend(path);
        }
        Ok(program)
    }

    /// The absolute path of a program that can be executed. A file in `base` comes first, then the
    /// search path: a folder named `java` hides no program.
    pub fn find(name: &Path, base: &Path) -> Result<PathBuf, CommandError> {
        let shown = name.display().to_string();
        let local = existing(name, base);
        match local
            .clone()
            .filter(|path| is_runnable(path))
            .or_else(|| on_path(name))
        {
            Some(executable) => check_interpreter(&shown, &executable).map(|()| executable),
            None if local.is_some() => Err(CommandError::NotExecutable(shown)),
            None => Err(CommandError::NotFound(shown)),
        }
    }

    /// The program of this name on the search path.
    pub fn installed(name: impl AsRef<Path>) -> Option<PathBuf> {
        on_path(name.as_ref())
    }

    /// The file to execute.
    pub(super) fn executable(&self) -> Option<PathBuf> {
        let name = Path::new(self.argv.first()?);
        if is_bare(name) {
            on_path(name)
        } else {
            Some(name.into())
        }
    }
}

fn existing(arg: &Path, base: &Path) -> Option<PathBuf> {
    path::absolute(base.join(arg))
        .ok()
        .filter(|path| arg != "" && path.exists())
}

fn is_bare(name: &Path) -> bool {
    !name.as_os_str().as_bytes().contains(&b'/')
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let search_path = env::var_os("PATH").filter(|_| is_bare(name))?;
    let mut places = env::split_paths(&search_path).map(|folder| folder.join(name));
    path::absolute(places.find(|place| is_runnable(place))?).ok()
}

fn is_runnable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// Refuses a script that the kernel would, so that it fails once and not on every case.
fn check_interpreter(name: &str, executable: &Path) -> Result<(), CommandError> {
    let mut head = Vec::new();
    if File::open(executable)
        .and_then(|file| file.take(256).read_to_end(&mut head))
        .is_err()
    {
        // A program need not be readable.
        return Ok(());
    }
    let Some(rest) = head.strip_prefix(b"#!") else {
        return if head.contains(&0) {
            Ok(())
        } else {
            Err(CommandError::NoInterpreter(name.into()))
        };
    };
    let rest = String::from_utf8_lossy(rest);
    let line = rest.split('\n').next().unwrap_or_default();
    if line.ends_with('\r') {
        return Err(CommandError::WindowsLineEnds(name.into()));
    }
    let missing = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => return Err(CommandError::NoInterpreter(name.into())),
        [interpreter, ..] if !Path::new(interpreter).exists() => interpreter,
        ["/usr/bin/env", interpreter]
            if is_bare(interpreter.as_ref()) && on_path(interpreter.as_ref()).is_none() =>
        {
            interpreter
        }
        _ => return Ok(()),
    };
    Err(CommandError::InterpreterNotFound {
        script: name.into(),
        interpreter: missing.into(),
    })
}
