//! Builds a submission, under limits.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::cache::{self, Paths, Slot};
use super::copy::{self, Layout};
use super::diagnostics::{self, CompileError};
use super::languages::{Command, Compiler, Language};
use super::toolchain::Toolchain;
use super::workspace::Workspace;
use super::{Code, Kind, Languages, Submission, batch, precompiled, source};
use crate::files;
use crate::process::{ProcessError, Program, Sandbox, Scratch};

/// Unlike any name that a submission's own file is likely to have.
const BINARY: &str = "built-program";

/// A submission that is ready to run, for as long as this lives.
#[derive(Debug)]
pub(crate) struct Built {
    pub program: Program,
    /// A copy of its files, with what the build made.
    pub folder: Scratch,
    /// What its working folder should start with, relative to `folder`: a folder's contents.
    pub data_files: Vec<PathBuf>,
}

impl Built {
    /// What to copy to its working folder, so that it finds its data files there.
    pub fn working_files(&self) -> Vec<PathBuf> {
        let folder = self.folder.path();
        match self.data_files.iter().any(|file| file.iter().count() > 1) {
            true => vec![folder.to_owned()],
            false => Vec::from_iter(self.data_files.iter().map(|file| folder.join(file))),
        }
    }
}

/// Source code in a build folder, and the commands for it.
pub(super) struct Compilation {
    pub layout: Layout,
    /// With different choices of sources, the likeliest first. Empty if the language has no build.
    pub builds: Vec<Vec<OsString>>,
    pub slot: Option<Slot>,
    run: Vec<OsString>,
}

/// Why there is no program to run.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum NotBuilt {
    /// The submission's fault: `CE`.
    #[error("{}", .0.output)]
    Refused(CompileError),
    /// Nothing that can be run was handed in: `MISSING`.
    #[error("{0}")]
    Missing(String),
    /// This machine lacks a tool, so there is no verdict. The text is the same for all who need it.
    #[error("{0}")]
    Unavailable(String),
}

pub(super) enum Failure {
    NotBuilt(NotBuilt),
    Harness(ProcessError),
}

impl Failure {
    pub fn refused(output: &str) -> Self {
        Self::NotBuilt(NotBuilt::Refused(CompileError::new(output)))
    }

    pub fn unavailable(cause: impl ToString) -> Self {
        Self::NotBuilt(NotBuilt::Unavailable(cause.to_string()))
    }
}

impl From<ProcessError> for Failure {
    fn from(error: ProcessError) -> Self {
        Self::Harness(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            AlreadyExists | IsADirectory | NotADirectory | InvalidFilename => {
                Self::refused(&format!("a file's name cannot be used: {}", error.kind()))
            }
            _ => Self::Harness(error.into()),
        }
    }
}

impl Submission {
    /// The program, or why there is none. The outer error is a fault of the machine.
    pub fn build(
        &self,
        sandbox: Option<&Sandbox>,
    ) -> Result<Result<Built, NotBuilt>, ProcessError> {
        let built = match &self.kind {
            Kind::Missing(reason) => return Ok(Err(NotBuilt::Missing(reason.clone()))),
            Kind::Programs(_) => Err(Failure::refused("it holds programs for several problems")),
            Kind::Unclear(message) => Err(Failure::refused(message)),
            Kind::Unavailable(cause) => Err(Failure::unavailable(cause)),
            Kind::Executable(_) | Kind::Scripted => self.build_plain(sandbox),
            Kind::Code(code) => {
                let preferred =
                    (code.preferred.as_ref()).filter(|it| Toolchain::of(it, sandbox).is_ok());
                let languages = [preferred.unwrap_or(&code.language)].into_iter();
                first_built(languages.chain(&code.alternative), |language| {
                    self.build_code(code, language, sandbox)
                })
            }
        };
        match built {
            Ok(built) => Ok(Ok(built)),
            Err(Failure::NotBuilt(NotBuilt::Refused(mut error))) => {
                error.output = self
                    .redacted(error.output.as_bytes())
                    .unwrap_or(error.output);
                Ok(Err(NotBuilt::Refused(error)))
            }
            Err(Failure::NotBuilt(why)) => Ok(Err(why)),
            Err(Failure::Harness(error)) => Err(error),
        }
    }

    /// A compiler's or a program's `messages` without the lines that they quote from the teacher's
    /// sources. `None` if there are no such sources, or no messages.
    pub fn redacted(&self, messages: &[u8]) -> Option<String> {
        if self.confidential.is_empty() || messages.is_empty() {
            return None;
        }
        let sources = self
            .confidential
            .iter()
            .flat_map(|path| files::read_text(path));
        let sources = Vec::from_iter(sources).join("\n");
        Some(diagnostics::without_lines_of(
            &sources,
            &String::from_utf8_lossy(messages),
        ))
    }

    fn build_plain(&self, sandbox: Option<&Sandbox>) -> Result<Built, Failure> {
        let workspace = Workspace::new(sandbox)?;
        let layout = self.copy(workspace.path(), None, sandbox.is_some())?;
        if let Kind::Executable(name) = &self.kind {
            let path = workspace.path().join(name);
            let shell = source::is_bare_shell_script(&path).then(|| source::SHELL.into());
            let args = Vec::from_iter(shell.into_iter().chain([path.into()]));
            return finish(workspace, args, layout);
        }
        let script = workspace.path().join("build");
        if script.is_file() {
            // Other scripts may fetch from anywhere, and so make something new each time.
            let is_closed = sandbox.is_some() || self.constants.is_some();
            let tools = is_closed.then(script_tools);
            let slot = tools.and_then(|it| Slot::new(workspace.path(), it, sandbox.is_some()));
            cache::build(slot.as_ref(), Paths::Matter, || {
                workspace.run(vec![script.into()]).map(drop)
            })?;
        }
        let args = vec![workspace.path().join("run").into()];
        finish(workspace, args, layout)
    }

    fn build_code(
        &self,
        code: &Code,
        language: &Language,
        sandbox: Option<&Sandbox>,
    ) -> Result<Built, Failure> {
        let tools = Toolchain::of(language, sandbox)?;
        let mut workspace = Workspace::new(sandbox)?;
        workspace.granted = language.named_paths();
        let compilation = self.compilation(
            code,
            (language, &tools),
            workspace.path(),
            sandbox.is_some(),
        )?;
        if !compilation.builds.is_empty() {
            cache::build(compilation.slot.as_ref(), Paths::AreIncidental, || {
                if !self.build_shared((language, &tools), &compilation, &workspace)? {
                    first_built(&compilation.builds, |args| workspace.run(args.clone()))?;
                }
                Ok(())
            })?;
        }
        finish(workspace, compilation.run, compilation.layout)
    }

    /// Tries the first way to build it, sharing work with other builds. False if it is not built.
    fn build_shared(
        &self,
        (language, tools): (&Language, &Toolchain),
        compilation: &Compilation,
        workspace: &Workspace,
    ) -> Result<bool, Failure> {
        let compiler = language.build.as_ref().and_then(|build| build.compiler);
        let program = compiler.and_then(|_| Program::installed(&compilation.builds[0][0]));
        // A script of the compiler's name may add any argument.
        let program = (program.and_then(|path| path.canonicalize().ok()))
            .filter(|path| source::shebang(path).is_none());
        match (compiler.zip(program), &tools.version, &compilation.slot) {
            (Some((Compiler::Cpp, _)), Some(version), _) => {
                precompiled::build(self, (language, version), compilation, workspace)
            }
            (Some((Compiler::Javac, javac)), _, Some(slot)) => {
                batch::build(self, (language, tools), &javac, workspace.sandbox)?;
                Ok(slot.restore()?)
            }
            _ => Ok(false),
        }
    }

    /// Copies it to `folder`, and works out its commands.
    pub(super) fn compilation(
        &self,
        code: &Code,
        (language, tools): (&Language, &Toolchain),
        folder: &Path,
        confined: bool,
    ) -> Result<Compilation, Failure> {
        let layout = self.copy(folder, Some((code, language)), confined)?;
        // Paths are absolute, so no name is taken for an option.
        let absolute = |path: &PathBuf| OsString::from(folder.join(path));
        let class = code.class.as_ref().or(layout.class.as_ref());
        let stem = layout.main.file_stem().unwrap_or_default();
        let fill = |command: &Command, sources: &[PathBuf]| {
            command.fill(|placeholder| match placeholder {
                "main" => vec![absolute(&layout.main)],
                "sources" => sources.iter().map(absolute).collect(),
                "includes" => layout.includes.iter().map(absolute).collect(),
                "folder" => vec![folder.into()],
                "binary" => vec![absolute(&BINARY.into())],
                "class" => vec![class.map_or(stem.into(), Into::into)],
                _ => Vec::from_iter(tools.interpreter.clone()),
            })
        };
        let with_spares = [&layout.sources[..], &layout.spares].concat();
        let all = [&with_spares[..], &layout.rivals].concat();
        let (mut builds, mut slot) = (Vec::new(), None);
        if let Some(build) = &language.build {
            // The other sources may be programs of their own, older versions, or be included by
            // the main one.
            let mut beside = layout.sources.clone();
            beside.retain(|source| source.parent() == layout.main.parent());
            let alone = std::slice::from_ref(&layout.main);
            let choices = match code.whole {
                true => vec![&all[..]],
                false => vec![&layout.sources, &with_spares, &all, &beside, alone],
            };
            builds.extend(choices.iter().map(|sources| fill(build, sources)));
            let mut seen = HashSet::new();
            builds.retain(|command| seen.insert(command.clone()));
            slot = tools.version.as_ref().and_then(|version| {
                let outside = language.fingerprint(&self.files);
                let recipe = (version, outside, &layout.main, class, &choices);
                Slot::new(folder, recipe, confined)
            });
        }
        let run = fill(&language.run, &all);
        Ok(Compilation {
            layout,
            builds,
            slot,
            run,
        })
    }
}

/// The versions of the tools that Kattis lets a `build` script count on.
pub(super) fn script_tools() -> &'static [Option<String>] {
    static VERSIONS: LazyLock<[Option<String>; 3]> = LazyLock::new(|| {
        let languages = Languages::load(None).ok();
        let language = |name| languages.as_ref()?.named(name);
        ["c", "cpp", "python"].map(|name| Toolchain::of(&*language(name)?, None).ok()?.version)
    });
    &*VERSIONS
}

/// Tries each choice until one is not refused. If all are, the first one's error counts.
fn first_built<C, T>(
    choices: impl IntoIterator<Item = C>,
    build: impl Fn(C) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut first = None;
    for choice in choices {
        match build(choice) {
            Err(refusal @ Failure::NotBuilt(NotBuilt::Refused(_))) => first.get_or_insert(refusal),
            other => return other,
        };
    }
    Err(first.expect("there is always a choice"))
}

fn finish(workspace: Workspace, args: Vec<OsString>, layout: Layout) -> Result<Built, Failure> {
    // A linker in the sandbox cannot give the permission.
    for entry in files::walk(workspace.path()).flatten() {
        if entry.file_type().is_file() {
            copy::make_executable(entry.path())?;
        }
    }
    // A new folder, so that it holds no link that the build made.
    let data = tempfile::tempdir_in(workspace.path())?.keep();
    let home = fs_err::canonicalize(workspace.path())?;
    // Its author may have run it in the main source's folder, or in the one above all.
    let inner = layout.main.parent().filter(|it| *it != Path::new(""));
    let beside_main =
        (layout.data.iter()).filter_map(|it| Some((it, it.strip_prefix(inner?).ok()?)));
    for (name, place) in beside_main.chain(layout.data.iter().map(|it| (it, &**it))) {
        let (file, link) = (workspace.path().join(name), data.join(place));
        // A script may have tidied up, or left a link that the sandbox would not follow.
        let is_there = (file.canonicalize()).is_ok_and(|to| to == home.join(name) && to.is_file());
        if is_there && !link.exists() && !link.ancestors().any(Path::is_file) {
            fs_err::create_dir_all(link.parent().unwrap_or(&data))?;
            fs_err::hard_link(file, link)?;
        }
    }
    Ok(Built {
        program: workspace.program(args)?,
        folder: workspace.folder,
        data_files: Vec::from_iter(
            data.file_name()
                .filter(|_| !layout.data.is_empty())
                .map(Into::into),
        ),
    })
}
