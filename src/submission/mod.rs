//! Finding other people's programs in a folder, and building them.

mod batch;
mod build;
mod cache;
mod class;
mod copy;
mod diagnostics;
mod download;
mod entry;
mod expected;
mod find;
mod include;
mod java;
mod lab;
mod languages;
mod matching;
mod package;
mod portable;
mod precompiled;
pub(crate) mod roster;
mod source;
mod split;
mod toolchain;
mod upload;
mod uses;
mod workspace;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use build::{Built, NotBuilt};
pub(crate) use class::class;
pub(crate) use copy::with_constants;
pub(crate) use diagnostics::CompileError;
pub(crate) use find::{at, find};
pub(crate) use include::{Include, check_additions};
pub(crate) use languages::Languages;
pub(crate) use matching::{NamedProblem, Problems};
pub(crate) use package::{Hints, at_with};
pub(crate) use roster::{Roster, RosterError};
pub(crate) use split::NOT_GRADED;

use crate::archive::ArchiveError;
use crate::files;
use crate::model::Digest;
use crate::process::{ProcessError, Scratch};
use crate::toml_file::TomlError;

use languages::Language;
use source::SourceFile;

/// One program, as it was handed in.
#[derive(Clone, Debug)]
pub(crate) struct Submission {
    pub name: String,
    /// Its file or folder.
    pub source: PathBuf,
    /// Not C, C++, Rust, Pascal or a native executable: contests give these more time and memory.
    pub slow_language: bool,
    /// Its author's number at the course site, or in the roster.
    pub id: Option<String>,
    pub late: bool,
    /// What was decided for its author, such as which of two uploads counts.
    pub notes: Vec<String>,
    kind: Kind,
    /// Every way that it could start, the likeliest first. Without any, `kind` is the only one.
    entries: Vec<Kind>,
    files: Vec<SourceFile>,
    /// Those of its package, if it is built as a package's program.
    constants: Option<BTreeMap<String, String>>,
    /// The files in which no constant is put.
    verbatim: Vec<PathBuf>,
    /// The teacher's sources among its files. They may hold hidden tests, so no error quotes them.
    confidential: Vec<PathBuf>,
    /// Keeps the files that were unpacked for it.
    _unpacked: Option<Arc<Scratch>>,
}

#[derive(Clone, Debug)]
enum Kind {
    /// The name of a binary, or of a script with a `#!` line.
    Executable(PathBuf),
    /// A folder with a `run` script, or a `build` script that makes one.
    Scripted,
    Code(Code),
    /// A contestant's programs, each with the position of its problem, in that order.
    Programs(Vec<(usize, Submission)>),
    /// Files that are meant as one program, and why it is not clear which.
    Unclear(String),
    /// Why there is no program.
    Missing(String),
    /// Why this machine cannot grade it, through no fault of its author's.
    Unavailable(String),
}

/// Source code. Paths are the names of the submission's files.
#[derive(Clone, Debug)]
struct Code {
    main: PathBuf,
    language: Arc<Language>,
    /// Another language that the extension may stand for: `.C` is C++, or C from Windows.
    alternative: Option<Arc<Language>>,
    /// The language to use instead, where it is installed.
    preferred: Option<Arc<Language>>,
    /// The main class, if it is declared.
    class: Option<String>,
    /// Other sources with an entry point, and unit tests.
    rivals: Vec<PathBuf>,
    /// Sources that may be older versions of others.
    spares: Vec<PathBuf>,
    /// Whether every source must be built, as with a package's driver.
    whole: bool,
}

impl Submission {
    fn new(source: &Path, files: Vec<SourceFile>, kind: Kind) -> Self {
        let name = match source.is_dir() {
            true => files::name_of(source),
            false => files::name_of(&source.with_extension("")),
        };
        let submission = Self {
            name,
            source: source.to_owned(),
            slow_language: true,
            id: None,
            late: false,
            notes: Vec::new(),
            kind: Kind::Scripted,
            entries: Vec::new(),
            files,
            constants: None,
            verbatim: Vec::new(),
            confidential: Vec::new(),
            _unpacked: None,
        };
        submission.with_kind(kind)
    }

    fn with_kind(self, kind: Kind) -> Self {
        let is_native =
            |name, file: &SourceFile| file.name == name && source::is_native(&file.path);
        let is_fast = match &kind {
            Kind::Code(code) => code.language.fast,
            Kind::Executable(name) => self.files.iter().any(|file| is_native(&**name, file)),
            _ => false,
        };
        Self {
            slow_language: !is_fast,
            kind,
            ..self
        }
    }

    /// Somebody who handed in nothing that can be run. Building gives [`NotBuilt::Missing`].
    pub fn missing(name: &str, reason: String) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::new(Path::new(""), Vec::new(), Kind::Missing(reason))
        }
    }

    /// The files that it is built from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    /// Those files, each with its path within the submission.
    pub fn named_files(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.files.iter().map(|file| (&*file.name, &*file.path))
    }

    /// Takes out a contestant's programs, each with the position of its problem. `None` if this is
    /// one program, for every problem.
    pub fn take_programs(&mut self) -> Option<Vec<(usize, Self)>> {
        let Kind::Programs(programs) = &mut self.kind else {
            return None;
        };
        for (_, program) in programs.iter_mut() {
            program._unpacked.clone_from(&self._unpacked);
        }
        Some(std::mem::take(programs))
    }

    /// The file that it starts from.
    pub fn entry(&self) -> Option<&Path> {
        match &self.kind {
            Kind::Executable(name) => Some(name),
            Kind::Code(code) => Some(&code.main),
            _ => None,
        }
    }

    /// The submission as it would start from each of its possible entry points, the likeliest first.
    pub fn candidates(mut self) -> Vec<Self> {
        match std::mem::take(&mut self.entries) {
            entries if entries.is_empty() => vec![self],
            entries => Vec::from_iter(entries.into_iter().map(|it| self.clone().with_kind(it))),
        }
    }

    /// The submission as it starts from its file called `name`, with or without the extension.
    pub fn starting_at(&self, name: &str, languages: &Languages) -> Option<Self> {
        let wanted = name.to_lowercase();
        let is_named = |file: &SourceFile| {
            let own = PathBuf::from(file.name.to_string_lossy().to_lowercase());
            own.ends_with(&wanted) || own.with_extension("").ends_with(&wanted)
        };
        let kind = (entry::Sources::in_any(&self.files, languages).starting_in(is_named)).or_else(
            || {
                let mut scripts = self
                    .files
                    .iter()
                    .filter(|it| source::is_executable(&it.path));
                Some(Kind::Executable(
                    scripts.find(|it| is_named(it))?.name.clone(),
                ))
            },
        )?;
        Some(self.clone().with_kind(kind))
    }

    /// Whether there is something to build and run.
    pub fn is_program(&self) -> bool {
        matches!(
            self.kind,
            Kind::Executable(_) | Kind::Scripted | Kind::Code(_)
        )
    }

    /// False if this machine lacks its language, or cannot read it.
    pub fn has_toolchain(&self) -> bool {
        match &self.kind {
            Kind::Code(code) => toolchain::Toolchain::of(&code.language, None).is_ok(),
            Kind::Executable(name) => {
                let mut main = self.files.iter().filter(|file| file.name == *name);
                main.all(|it| {
                    source::is_native(&it.path) || toolchain::interpreter_of(&it.path).is_some()
                })
            }
            kind => !matches!(kind, Kind::Unavailable(_)),
        }
    }

    /// Changes with its files, its entry point, its compiler or interpreter and what those read
    /// from elsewhere. Where it lies is no matter, nor is the name of its only source, so that
    /// identical programs have one digest.
    pub fn digest(&self) -> Digest {
        let interpreters = || {
            let scripts = self.files.iter().map(|file| &*file.path);
            Vec::from_iter(scripts.filter_map(toolchain::interpreter_of))
        };
        let (tools, is_alone) = match &self.kind {
            Kind::Code(code) => {
                let tools = code
                    .languages()
                    .map(|language| language.fingerprint(&self.files));
                let sources = self
                    .files
                    .iter()
                    .filter(|it| code.language.is_source(&it.name));
                (
                    tools.collect(),
                    sources.count() == 1 && code.main.iter().count() == 1,
                )
            }
            Kind::Executable(_) => (interpreters(), self.files.len() == 1),
            Kind::Scripted => (
                vec![Digest::of(&(build::script_tools(), interpreters()))],
                false,
            ),
            _ => (Vec::new(), false),
        };
        // A link to a classmate's program is refused, so it must not share that one's result.
        let links = Vec::from_iter(self.files.iter().map(|file| self.leads_outside(file)));
        let files = self.hash_files(self.entry().filter(|_| is_alone));
        Digest::of(&(files, tools, links))
    }

    /// As [`Self::digest`], with every name and without this machine's tools. Stored runs hold it,
    /// and shards from different machines are compared by it.
    pub fn source_digest(&self) -> Digest {
        self.hash_files(None)
    }

    /// The name `nameless` is left out.
    fn hash_files(&self, nameless: Option<&Path>) -> Digest {
        let contents = self.files.iter().map(|file| {
            let name = Some(&*file.name).filter(|&name| Some(name) != nameless);
            let name = name.map_or(&[][..], |name| name.as_os_str().as_encoded_bytes());
            (name, files::hash(&file.path).ok().map(Digest::from))
        });
        let mut languages = Vec::new();
        let main = self.entry().filter(|_| nameless.is_none());
        let main = main
            .map(|name| name.display().to_string())
            .unwrap_or_default();
        let start = match &self.kind {
            Kind::Code(code) => {
                languages.extend(code.languages().map(|language| language.entry()));
                code.class.clone().unwrap_or(main)
            }
            Kind::Unclear(why) | Kind::Missing(why) | Kind::Unavailable(why) => why.clone(),
            _ => main,
        };
        Digest::of(&(Vec::from_iter(contents), start, languages, &self.constants))
    }
}

impl Code {
    /// Each that it may be built in.
    fn languages(&self) -> impl Iterator<Item = &Arc<Language>> {
        let others = [&self.alternative, &self.preferred].into_iter().flatten();
        others.chain([&self.language])
    }
}

/// What a folder holds.
#[derive(Debug, Default)]
pub(crate) struct Found {
    /// Sorted by name.
    pub submissions: Vec<Submission>,
    /// Files that are no part of a submission.
    pub skipped: Vec<PathBuf>,
    /// What the grader should know, such as who is not in the roster.
    pub warnings: Vec<String>,
}

impl Found {
    pub fn sort(&mut self) {
        (self.submissions).sort_by(|left, right| left.name.cmp(&right.name));
        self.skipped.sort();
    }

    /// The folders within `root` that hold several sources, which may have been meant as one program.
    fn split_folders(&self, root: &Path) -> Vec<PathBuf> {
        let mut sources = BTreeMap::<&Path, usize>::new();
        for Submission { source, .. } in self.submissions.iter().filter(|one| one.source.is_file())
        {
            *sources.entry(source.parent().unwrap_or(root)).or_default() += 1;
        }
        sources
            .retain(|&folder, &mut count| count > 1 && folder != root && !find::is_verdict(folder));
        sources.into_keys().map(Path::to_owned).collect()
    }
}

/// A folder of submissions or a table of languages that cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SubmissionError {
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Table(#[from] TomlError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("{} is neither an executable nor source code in a known language (--languages adds one)", .0.display())]
    NoProgram(PathBuf),
    #[error("--include {} holds no files", .0.display())]
    NothingToInclude(PathBuf),
    #[error("--include has a folder `{folder}`, and no such problem: is it meant for `{problem}`?")]
    MisspeltFolder { folder: String, problem: String },
    #[error("--compiler-args `{0}`: {1}")]
    CompilerArgs(String, String),
    #[error("{flag} keeps the submissions in {language} from building, so none was graded:\n{}", crate::plain::lines(.output))]
    Addition {
        flag: &'static str,
        language: String,
        output: String,
    },
}
