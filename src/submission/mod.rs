//! Finding other people's programs in a folder, and building them.

mod build;
mod copy;
mod find;
mod java;
mod languages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use build::Built;
pub(crate) use find::{at, find};
pub(crate) use languages::Languages;

use crate::files::FileError;
use crate::toml_file::TomlError;

use languages::Language;

/// One program, as it was handed in.
#[derive(Clone, Debug)]
pub(crate) struct Submission {
    pub name: String,
    /// Its file or folder.
    pub source: PathBuf,
    /// Not C, C++, Rust, Pascal or a native executable: contests give these more time and memory.
    pub slow_language: bool,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    /// A binary, or a script with a `#!` line.
    Executable,
    /// A folder with a `run` script, or a `build` script that makes one.
    Scripted,
    /// Source code.
    Code {
        /// The file to start from, relative to the folder that holds the code.
        main: PathBuf,
        language: Arc<Language>,
        /// Another language that the ending may stand for: `.C` is C++, or C from Windows.
        alternative: Option<Arc<Language>>,
    },
    /// A folder that is meant as one program, and why it is not clear which.
    Unclear(String),
}

/// What a folder holds.
#[derive(Debug, Default)]
pub(crate) struct Found {
    /// Sorted by name.
    pub submissions: Vec<Submission>,
    /// Files that are no part of a submission.
    pub skipped: Vec<PathBuf>,
}

impl Found {
    /// The folders within `root` that hold several sources, which may have been meant as one program.
    pub(crate) fn split_folders(&self, root: &Path) -> Vec<PathBuf> {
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
    File(#[from] FileError),
    #[error(transparent)]
    Table(#[from] TomlError),
    #[error("{} is neither an executable nor source code in a known language (--languages adds one)", .0.display())]
    NoProgram(PathBuf),
}
