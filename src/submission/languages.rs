//! The table of languages.

use std::collections::BTreeMap;
use std::ffi::OsString;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use super::SubmissionError;
use crate::files;
use crate::toml_file::{TomlError, TomlFile};

const PLACEHOLDERS: &[&str] = &[
    "main",
    "sources",
    "folder",
    "binary",
    "class",
    "interpreter",
];

/// How code is built and run.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Language {
    endings: Vec<Ending>,
    /// Endings of files that sources include, which are no submissions themselves.
    #[serde(default)]
    headers: Vec<Ending>,
    /// Prints the value of `{interpreter}`.
    pub interpreter: Option<Template>,
    pub build: Option<Template>,
    pub run: Template,
    #[serde(default)]
    pub fast: bool,
    /// Whether its tools refuse text that is not UTF-8.
    #[serde(default)]
    pub utf8: bool,
    /// What `interpreter` printed, or why it failed.
    #[serde(skip)]
    pub interpreter_path: OnceLock<Result<OsString, String>>,
}

impl Language {
    pub fn is_source(&self, file: &Path) -> bool {
        self.endings.iter().any(|ending| ending.fits(file))
    }

    pub fn is_header(&self, file: &Path) -> bool {
        self.headers.iter().any(|ending| ending.fits(file))
    }

    fn lists_exactly(&self, file: &Path) -> bool {
        self.endings.iter().any(|ending| ending.is_exactly(file))
    }

    /// The file's name with its ending as the language's tools expect it.
    pub fn proper_name(&self, file: &Path) -> PathBuf {
        match self.endings.iter().find(|ending| ending.fits(file)) {
            Some(ending) if !self.lists_exactly(file) => file.with_extension(&ending.0),
            _ => file.to_owned(),
        }
    }
}

/// The end of a file's name, without its dot.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
struct Ending(String);

impl From<String> for Ending {
    fn from(text: String) -> Self {
        Self(text.trim_start_matches('.').to_owned())
    }
}

impl Ending {
    fn is_exactly(&self, file: &Path) -> bool {
        file.extension().is_some_and(|ending| *ending == *self.0)
    }

    /// A lower-case ending fits in any case; `C` fits only itself.
    fn fits(&self, file: &Path) -> bool {
        self.is_exactly(file)
            || file
                .extension()
                .is_some_and(|ending| ending.to_ascii_lowercase() == *self.0)
    }
}

/// A command with placeholders. It is split before they are filled, so a file's name stays one word.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Template(Vec<Vec<Piece>>);

#[derive(Debug)]
enum Piece {
    Text(String),
    Placeholder(&'static str),
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(command: String) -> Result<Self, String> {
        let words = shlex::split(&command).ok_or("a quotation mark is not closed")?;
        if words.is_empty() {
            return Err("the command is empty".into());
        }
        words
            .iter()
            .map(|word| pieces(word))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

fn pieces(mut word: &str) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = word.split_once('{') {
        pieces.push(Piece::Text(before.into()));
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase());
        let Some((name, after)) = rest.split_once('}').filter(|(name, _)| is_name(name)) else {
            pieces.push(Piece::Text("{".into()));
            word = rest;
            continue;
        };
        let known = PLACEHOLDERS.iter().find(|&&known| known == name);
        let unknown = || {
            format!(
                "unknown placeholder {{{name}}}; there are {{{}}}",
                PLACEHOLDERS.join("}, {")
            )
        };
        pieces.push(Piece::Placeholder(known.ok_or_else(unknown)?));
        word = after;
    }
    pieces.push(Piece::Text(word.into()));
    Ok(pieces)
}

impl Template {
    pub fn uses(&self, placeholder: &str) -> bool {
        self.0
            .iter()
            .flatten()
            .any(|piece| matches!(piece, Piece::Placeholder(name) if *name == placeholder))
    }

    /// The command's words. A word whose placeholder has several values is repeated for each.
    pub fn fill(&self, values: impl Fn(&str) -> Vec<OsString>) -> Vec<OsString> {
        let extend = |starts: Vec<OsString>, piece: &Piece| {
            let ends = match piece {
                Piece::Text(text) => vec![text.into()],
                Piece::Placeholder(name) => values(name),
            };
            let joined = starts.iter().flat_map(|start| {
                ends.iter()
                    .map(move |end| OsString::from_iter([start.as_os_str(), end]))
            });
            joined.collect()
        };
        self.0
            .iter()
            .flat_map(|word| word.iter().fold(vec![OsString::new()], extend))
            .collect()
    }
}

/// The known languages, the user's first.
#[derive(Debug)]
pub(crate) struct Languages(Vec<Arc<Language>>);

impl Languages {
    /// The built-in table, and the user's, whose names and endings win.
    pub fn load(extra: Option<&Path>) -> Result<Self, SubmissionError> {
        let mut built_in = parse(
            "languages.toml".into(),
            include_str!("languages.toml").into(),
        )?;
        let mut users = BTreeMap::new();
        if let Some(path) = extra {
            users = parse(path.display().to_string(), files::read_text(path)?)?;
        }
        built_in.retain(|name, language| {
            let taken = |ending: &Ending| {
                users
                    .values()
                    .flat_map(|user| &user.endings)
                    .any(|theirs| theirs.0 == ending.0)
            };
            language.endings.retain(|ending| !taken(ending));
            !users.contains_key(name)
        });
        Ok(Self(
            users
                .into_values()
                .chain(built_in.into_values())
                .map(Arc::new)
                .collect(),
        ))
    }

    /// The languages that a file may be in, the likeliest first.
    pub(super) fn of(&self, file: &Path) -> Vec<Arc<Language>> {
        let mut languages: Vec<_> = self
            .0
            .iter()
            .filter(|language| language.is_source(file))
            .cloned()
            .collect();
        languages.sort_by_key(|language| !language.lists_exactly(file));
        languages
    }

    pub(super) fn is_header(&self, file: &Path) -> bool {
        self.0.iter().any(|language| language.is_header(file))
    }
}

fn parse(name: String, text: String) -> Result<BTreeMap<String, Language>, TomlError> {
    TomlFile { name, text }.parse()
}
