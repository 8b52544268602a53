//! Builds a submission, under limits.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::copy::{Code, Files, make_executable};
use super::languages::{Language, Template};
use super::{Kind, Submission};
use crate::model::Limits;
use crate::process::{self, Fault, Job, ProcessError, Program, Sandbox, Scratch};

const LIMITS: Limits = Limits {
    time: Duration::from_secs(60),
    memory: 2 << 30,
    output: 64 << 20,
};
/// How much of a compiler's output is kept, from its start.
const MAX_WORDS_BYTES: usize = 4000;
/// Unlike any name that a submission's own file is likely to have.
const BINARY: &str = "built-program";

/// A submission that is ready to run, for as long as this lives.
#[derive(Debug)]
pub(crate) struct Built {
    pub program: Program,
    /// A copy of its files, with what the build made.
    pub folder: Scratch,
}

enum Failure {
    /// The submission's fault, in these words.
    Refused(String),
    Harness(ProcessError),
}

impl From<ProcessError> for Failure {
    fn from(error: ProcessError) -> Self {
        Self::Harness(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::Harness(error.into())
            }
            _ => Self::Refused(format!("cannot copy the submission: {error}")),
        }
    }
}

impl Submission {
    /// The program, or the compiler's words if it does not build.
    pub fn build(&self, sandbox: Option<&Sandbox>) -> Result<Result<Built, String>, ProcessError> {
        let built = match &self.kind {
            Kind::Unclear(words) => Err(Failure::Refused(words.clone())),
            Kind::Executable | Kind::Scripted => self.build_plain(sandbox),
            Kind::Code {
                main,
                language,
                alternative,
            } => {
                let build = |language| self.build_code(language, main, sandbox);
                or_try(
                    build(language),
                    alternative.as_ref().map(|language| || build(language)),
                )
            }
        };
        match built {
            Ok(built) => Ok(Ok(built)),
            Err(Failure::Refused(words)) => Ok(Err(words)),
            Err(Failure::Harness(error)) => Err(error),
        }
    }

    fn build_plain(&self, sandbox: Option<&Sandbox>) -> Result<Built, Failure> {
        let site = Site {
            folder: Scratch::new()?,
            sandbox,
        };
        Files::list(&self.source, None, sandbox.is_some())?.copy(
            site.path(),
            None,
            Path::new(""),
        )?;
        let mut start = self.source.file_name().unwrap_or_default();
        if matches!(self.kind, Kind::Scripted) {
            start = "run".as_ref();
            if site.path().join("build").is_file() {
                site.run(vec![site.path().join("build").into()])?;
            }
        }
        let argv = vec![site.path().join(start).into()];
        site.finish(argv)
    }

    fn build_code(
        &self,
        language: &Language,
        main: &Path,
        sandbox: Option<&Sandbox>,
    ) -> Result<Built, Failure> {
        let site = Site {
            folder: Scratch::new()?,
            sandbox,
        };
        let files = Files::list(&self.source, Some(language), sandbox.is_some())?;
        let code = files.copy(site.path(), Some(language), main)?;
        let interpreter = interpreter(language)?;
        let fill = |template: &Template, code: &Code| {
            template.fill(|name| site.values(name, code, &interpreter))
        };
        if let Some(build) = &language.build {
            // The other sources may be programs of their own, or be included by the main one.
            let alone = Code {
                sources: vec![code.main.clone()],
                ..code.clone()
            };
            let differs = code.sources.len() > 1 && build.uses("sources");
            or_try(
                site.run(fill(build, &code)),
                differs.then_some(|| site.run(fill(build, &alone))),
            )?;
        }
        let argv = fill(&language.run, &code);
        site.finish(argv)
    }
}

/// Makes a second attempt if the first was refused. If both are, the first one's words count.
fn or_try<T>(
    first: Result<T, Failure>,
    second: Option<impl FnOnce() -> Result<T, Failure>>,
) -> Result<T, Failure> {
    match (&first, second) {
        (Err(Failure::Refused(_)), Some(second)) => match second() {
            Err(Failure::Refused(_)) => first,
            second => second,
        },
        _ => first,
    }
}

/// The value of `{interpreter}`, which is asked for once.
fn interpreter(language: &Language) -> Result<Option<OsString>, Failure> {
    let Some(command) = &language.interpreter else {
        return Ok(None);
    };
    let path = match language.interpreter_path.get() {
        Some(path) => path,
        None => {
            let site = Site {
                folder: Scratch::new()?,
                sandbox: None,
            };
            let path = match site.run(command.fill(|_| Vec::new())) {
                Ok(output) => Ok(output.lines().last().unwrap_or_default().into()),
                Err(Failure::Refused(words)) => Err(words),
                Err(harness) => return Err(harness),
            };
            language.interpreter_path.get_or_init(|| path)
        }
    };
    path.clone().map(Some).map_err(Failure::Refused)
}

/// A build folder.
struct Site<'a> {
    folder: Scratch,
    sandbox: Option<&'a Sandbox>,
}

impl Site<'_> {
    fn path(&self) -> &Path {
        self.folder.path()
    }

    /// What a placeholder stands for. Paths are absolute, so no name is taken for an option.
    fn values(
        &self,
        placeholder: &str,
        code: &Code,
        interpreter: &Option<OsString>,
    ) -> Vec<OsString> {
        let absolute = |path: &PathBuf| self.path().join(path).into();
        match placeholder {
            "main" => vec![absolute(&code.main)],
            "sources" => code.sources.iter().map(absolute).collect(),
            "folder" => vec![self.path().into()],
            "binary" => vec![self.path().join(BINARY).into()],
            "class" => vec![
                code.main_class
                    .as_ref()
                    .map_or(code.main.file_stem().unwrap_or_default().into(), Into::into),
            ],
            _ => interpreter.iter().cloned().collect(),
        }
    }

    /// Finds the command's program. It may read this folder, and the paths outside it that the
    /// table names; what a path inside it leads to is the submission's choice, and so not granted.
    fn program(&self, mut argv: Vec<OsString>) -> Result<Program, Failure> {
        let refused = |words: String| Failure::Refused(self.shorten(&words));
        let name = PathBuf::from(argv.first().cloned().unwrap_or_default());
        let executable = Program::find(&name, Path::new("."));
        argv[0] = executable
            .map_err(|error| refused(error.to_string()))?
            .into();
        let inside = |path: PathBuf| path.starts_with(self.path());
        if self.sandbox.is_some() && inside(name.clone()) && !name.canonicalize().is_ok_and(inside)
        {
            return Err(refused(format!(
                "`{}` is a link out of the submission",
                name.display()
            )));
        }
        let outside = argv
            .iter()
            .map(PathBuf::from)
            .filter(|path| path.is_absolute() && !path.starts_with(self.path()));
        let files = outside.chain([self.path().to_owned()]).collect();
        Ok(Program { argv, files })
    }

    /// Runs one step here, and gives what it printed.
    fn run(&self, argv: Vec<OsString>) -> Result<String, Failure> {
        let program = self.program(argv)?;
        let job = Job {
            program: &program,
            stdin: &[],
            limits: LIMITS,
            sandbox: self.sandbox,
            folder: Some(self.path()),
        };
        let outcome = process::run_merged(&job)?;
        let words = self.shorten(&String::from_utf8_lossy(&outcome.stdout));
        let words = words
            .lines()
            .filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"));
        let words = words.collect::<Vec<_>>().join("\n");
        let words = words[..words.floor_char_boundary(MAX_WORDS_BYTES)].trim();
        match outcome.fault {
            None => Ok(words.into()),
            Some(Fault::Exit(_)) if !words.is_empty() => Err(Failure::Refused(words.into())),
            Some(fault) => Err(Failure::Refused(
                format!("the build failed: {fault}\n{words}").trim().into(),
            )),
        }
    }

    /// Takes this folder out of the paths in a message, so that they read as the author's own.
    fn shorten(&self, words: &str) -> String {
        words.replace(&format!("{}/", self.path().display()), "")
    }

    fn finish(self, argv: Vec<OsString>) -> Result<Built, Failure> {
        make_executable(self.path())?;
        Ok(Built {
            program: self.program(argv)?,
            folder: self.folder,
        })
    }
}
