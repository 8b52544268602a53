//! A problem's programs as files and commands, for another machine to build and run.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use super::definition::{CheckerProtocol, Command, Definition, FILE, InteractorProtocol};
use super::{Reader, sources};
use crate::formats::mistake;
use crate::formats::protocol::{Comparison, Protocol};
use crate::problem::ProblemError;
use crate::toml_file::TomlFile;

#[derive(Default)]
pub(crate) struct Recipe {
    /// What the scripts' paths start from.
    pub folder: PathBuf,
    /// It runs in that folder.
    pub build: Option<Vec<String>>,
    pub validator: Option<(Script, Protocol)>,
    pub interactor: Option<Judging>,
    pub checker: Option<Judging>,
    /// In place of `checker`, if that is built in.
    pub comparison: Option<Comparison>,
    pub reference: Option<Script>,
}

/// A command, and the files that it may need.
pub(crate) struct Script {
    pub words: Vec<Word>,
    pub files: BTreeSet<PathBuf>,
}

pub(crate) enum Word {
    Text(String),
    /// Something in the problem's folder.
    Path(String),
}

/// A checker or an interactor.
pub(crate) struct Judging {
    pub script: Script,
    pub convention: Convention,
}

#[derive(Serialize)]
#[serde(tag = "protocol", rename_all = "kebab-case")]
pub(crate) enum Convention {
    Testlib,
    Kattis { flags: Vec<String> },
    ScoreLine { pattern: Option<String> },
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
        let build = definition.build.as_ref();
        let mut recipe = Self {
            folder: folder.to_owned(),
            build: build.map(|command| command.args(file)).transpose()?,
            ..Self::default()
        };
        let judging = |command, convention| {
            let script = reader.script(command)?;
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
            let protocol = table.protocol.unwrap_or(Protocol::Testlib);
            recipe.validator = Some((reader.script(&table.command)?, protocol));
        }
        if let Some(table) = &definition.reference {
            recipe.reference = Some(reader.script(&table.command)?);
        }
        Ok(recipe)
    }

    /// The flags of Kattis's default validator, if that can give the verdict alone.
    pub fn default_validator(&self) -> Option<Vec<String>> {
        self.comparison
            .filter(|_| self.interactor.is_none())?
            .to_flags()
    }
}

impl Reader<'_> {
    fn script(&self, command: &Command) -> Result<Script, ProblemError> {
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
        paths.remove(&self.folder.join(FILE));
        let files = paths.iter().map(|path| self.place(path));
        Ok(Script {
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
