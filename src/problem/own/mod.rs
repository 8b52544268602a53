//! Users' own problems: a folder with `problem.toml`, or a Kattis package.
//!
//! Both come down to the same things: programs that validate an input, a checker that speaks one
//! of a few protocols, and a source of reference answers. [`Rules`] holds those for one case.

mod build;
mod case;
mod checker;
mod defined;
mod definition;
mod generator;
mod kattis;
mod score;
mod sources;
mod text;
mod tokens;
mod tool;
mod validator;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Problem, ProblemError};
use crate::files::{self, About, FileError};
use crate::submission::SubmissionError;
use crate::toml_file::TomlError;

pub(crate) use validator::Protocol;

use checker::Checker;
use score::Scoring;
use validator::Validator;

/// Why a problem's folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SetupError {
    #[error("{} is no problem: it holds neither {} nor {}", .0.display(), definition::FILE, kattis::FILE)]
    NoDefinition(PathBuf),
    #[error(transparent)]
    Definition(#[from] TomlError),
    #[error("{}: {message}", path.display())]
    Package { path: PathBuf, message: String },
    #[error("{}: gradebench does not support {feature}", path.display())]
    Unsupported { path: PathBuf, feature: String },
    #[error("cannot build {}: {words}", path.display())]
    Build { path: PathBuf, words: String },
    #[error(transparent)]
    Program(#[from] SubmissionError),
}

impl From<TomlError> for ProblemError {
    fn from(error: TomlError) -> Self {
        SetupError::from(error).into()
    }
}

/// How one case is judged.
#[derive(Clone)]
struct Rules {
    validators: Vec<Validator>,
    /// All must accept.
    checkers: Vec<Checker>,
    scoring: Scoring,
    /// Whether an output saved on Windows is read as a clean one.
    cleans_output: bool,
}

pub(super) fn is_problem(folder: &Path) -> bool {
    [definition::FILE, kattis::FILE]
        .iter()
        .any(|file| folder.join(file).is_file())
}

/// Reads the problem in `folder`, an absolute path, and builds its programs.
pub(super) fn open(folder: &Path) -> Result<Arc<dyn Problem>, ProblemError> {
    if folder.join(definition::FILE).is_file() {
        Ok(Arc::new(defined::Defined::open(folder)?))
    } else if folder.join(kattis::FILE).is_file() {
        Ok(Arc::new(kattis::Package::open(folder)?))
    } else {
        Err(SetupError::NoDefinition(folder.to_owned()).into())
    }
}

/// A hash of files' contents and their places in `folder`, wherever that lies.
fn fingerprint<'a>(
    folder: &Path,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<blake3::Hash, FileError> {
    let mut hasher = blake3::Hasher::new();
    for path in paths {
        let place = path
            .strip_prefix(folder)
            .map_or(path.file_name(), |place| Some(place.as_os_str()));
        hasher
            .update(place.unwrap_or_default().as_encoded_bytes())
            .update(&[0])
            .update(files::hash(path)?.as_bytes());
    }
    Ok(hasher.finalize())
}

/// Opens a note that several processes share, and holds its lock until it is dropped.
fn lock_note(path: &Path) -> Result<std::fs::File, FileError> {
    let mut options = std::fs::File::options();
    let note = options.append(true).create(true).open(path).writing(path)?;
    note.lock().about("lock", path)?;
    Ok(note)
}
