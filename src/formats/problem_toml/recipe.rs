//! A problem's programs as files and commands, for another machine to build and run.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::definition::{CheckerProtocol, Command, Definition, FILE, InteractorProtocol};
use super::{Reader, sources};
use crate::formats::mistake;
use crate::formats::protocol::{Comparison, Protocol};
use crate::problem::ProblemError;
use crate::problem::judge::Convention;
use crate::toml_file::TomlFile;

#[derive(Default)]
pub(crate) struct Recipe {
    /// The problem's own.
    pub folder: PathBuf,
    pub validators: Vec<Judging>,
    pub interactor: Option<Judging>,
    pub checker: Option<Judging>,
    /// In place of `checker`, if that is built in.
    pub comparison: Option<Comparison>,
    /// Whether CMS's comparison stands in place of both.
    pub white_diff: bool,
    pub reference: Option<Script>,
    /// Those that a package gives its output validator, before a case's own.
    pub flags: Vec<String>,
    pub passes: Option<u32>,
}

/// A command, and the files that it may need.
pub(crate) struct Script {
    /// What its paths start from, and where `build` runs.
    pub folder: PathBuf,
    pub build: Option<Vec<String>>,
    pub words: Vec<Word>,
    pub files: BTreeSet<PathBuf>,
}

pub(crate) enum Word {
    Text(String),
    /// Something in the problem's folder.
    Path(String),
}

/// A checker, an interactor or a validator.
pub(crate) struct Judging {
    pub script: Script,
    pub convention: Convention,
}

impl Recipe {
    /// Reads a definition that is known to be sound. It refuses what needs gradebench to run.
    pub fn read(folder: &Path) -> Result<Self, ProblemError> {
        let file = &TomlFile::read(&folder.join(FILE))?;
        let definition: &Definition = &file.parse()?;
        let reader = Reader {
            folder,
            file,
            definition,
        };
        let mut recipe = Self {
            folder: folder.to_owned(),
            ..Self::default()
        };
        let judging = |command, convention| {
            let script = reader.script(command, true)?;
            Ok::<_, ProblemError>(Some(Judging { script, convention }))
        };
        let refusal = |at: usize, what: &str| {
            Err(file.error(at, format!("{what} cannot be exported")).into())
        };
        if let Some(table) = &definition.interactor {
            let (at, flags) = (table.protocol.span().start, table.flags.as_ref());
            let convention = match table.protocol.get_ref() {
                _ if table.passes.is_some_and(|passes| passes.get() > 1) => {
                    return refusal(at, "a multi-pass problem");
                }
                InteractorProtocol::Wrapper => {
                    return refusal(at, "a wrapper, which starts the solver itself,");
                }
                InteractorProtocol::Testlib => Convention::Testlib,
                InteractorProtocol::Kattis => Convention::Kattis {
                    flags: reader.flags(flags)?,
                },
            };
            recipe.interactor = judging(&table.command, convention)?;
        }
        if let Some(table) = &definition.checker {
            let (at, flags) = (table.protocol.span().start, table.flags.as_ref());
            let (flags, pattern) = (reader.flags(flags)?, table.score_pattern.as_ref());
            let pattern = pattern.or(definition.score_pattern.as_ref());
            let pattern = pattern.map(|pattern| pattern.get_ref().clone());
            match (table.protocol.get_ref(), &table.command) {
                _ if table.passes.is_some_and(|passes| passes.get() > 1) => {
                    return refusal(at, "a multi-pass problem");
                }
                (_, None) => recipe.comparison = reader.comparison()?,
                (protocol, Some(command)) => {
                    let convention = match protocol {
                        CheckerProtocol::Kattis => Convention::Kattis { flags },
                        CheckerProtocol::ScoreLine => Convention::ScoreLine { pattern },
                        _ => Convention::Testlib,
                    };
                    recipe.checker = judging(command, convention)?;
                }
            }
        }
        if let Some(table) = &definition.validator {
            let convention = match table.protocol {
                Some(Protocol::Kattis) => Convention::Kattis { flags: Vec::new() },
                _ => Convention::Testlib,
            };
            recipe
                .validators
                .extend(judging(&table.command, convention)?);
        }
        if let Some(table) = &definition.reference {
            recipe.reference = Some(reader.script(&table.command, false)?);
        }
        Ok(recipe)
    }

    /// The flags of Kattis's default validator, if that can give the verdict alone.
    pub fn default_validator(&self) -> Option<Vec<String>> {
        self.comparison
            .filter(|_| self.interactor.is_none())?
            .to_flags()
    }

    /// The output validator's arguments that all cases have.
    pub fn validator_flags(&self) -> Vec<String> {
        self.default_validator()
            .unwrap_or_else(|| self.flags.clone())
    }
}

impl Reader<'_> {
    /// A script that `is_jury` takes along all the problem's data, since it is not known which it reads.
    fn script(&self, command: &Command, is_jury: bool) -> Result<Script, ProblemError> {
        let mut words = Vec::new();
        let mut named = BTreeSet::new();
        for arg in command.args(self.file)? {
            let path = self.folder.join(&arg);
            // A folder named `java` hides no program, and a build may not have made its own yet.
            let is_found = match words.is_empty() {
                true => path.is_file() || arg.starts_with("./"),
                false => !arg.is_empty() && path.exists(),
            };
            // An interpreter or a device may be named by its full path.
            let is_foreign =
                !path.starts_with(self.folder) && (words.is_empty() || !path.is_file());
            if !is_found || is_foreign {
                words.push(Word::Text(arg));
                continue;
            }
            let place = self.place(&path)?;
            words.push(Word::Path(place.to_string_lossy().into_owned()));
            named.extend(path.is_file().then_some(path));
        }

        let has_build = self.definition.build.is_some();
        let mut paths = match has_build || self.definition.sources.is_some() {
            true => self.sources(&self.named()?)?,
            false => sources::find(self.folder, &named, false)?,
        };
        paths.extend((named.into_iter()).filter(|path| !has_build || sources::is_text(path)));
        if is_jury {
            let data = self.data(&self.sources(&self.named()?)?)?;
            paths.extend(
                data.into_iter()
                    .filter(|path| path.starts_with(self.folder)),
            );
        }
        paths.remove(&self.folder.join(FILE));
        let files = paths.iter().map(|path| self.place(path));
        let build = self.definition.build.as_ref();
        Ok(Script {
            folder: self.folder.to_owned(),
            build: build.map(|command| command.args(self.file)).transpose()?,
            words,
            files: files.collect::<Result<_, _>>()?,
        })
    }

    /// `path` from the problem's folder.
    fn place(&self, path: &Path) -> Result<PathBuf, ProblemError> {
        let place = path.strip_prefix(self.folder).ok();
        let place = place.filter(|place| !place.components().any(|it| it == Component::ParentDir));
        place.map(Path::to_owned).ok_or_else(|| {
            let what = "lies outside the problem's folder, so it cannot be exported";
            mistake(
                &self.folder.join(FILE),
                format!("{} {what}", path.display()),
            )
        })
    }
}
