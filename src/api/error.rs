//! The library's error.

use std::io;

use crate::dataset::DatasetError;
use crate::problem::{DefinitionError, ProblemError};
use crate::results::ResultsError;
use crate::run::RunError;
use crate::score::ScoreError;

/// Why a run could not be started or finished. A solver's failure is no error, but a row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A problem that is written in Rust is incomplete, or has another's name.
    #[error(transparent)]
    Definition(#[from] DefinitionError),
    /// A dataset, its problem or its parameters cannot be used.
    #[error("{0}")]
    Dataset(String),
    /// A solver cannot be used: its command is not found, say, or its name is taken.
    #[error("{0}")]
    Solver(String),
    /// The run that was to be resumed had other cases, solvers, limits or code.
    #[error("{0}")]
    Changed(String),
    /// The run's folder is occupied, in use or damaged.
    #[error("{0}")]
    Folder(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Anything else that kept the run from going on.
    #[error("{0}")]
    Run(String),
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        let message = error.to_string();
        match error {
            RunError::File(error) => Self::Io(error),
            RunError::Dataset(_) | RunError::NoAnswer { .. } => Self::Dataset(message),
            RunError::SameName(name) => Self::Solver(format!("two solvers are named `{name}`")),
            RunError::Solver { .. } => Self::Solver(message),
            RunError::Changed { .. } | RunError::WouldDrop(_) => Self::Changed(message),
            RunError::Results(_) => Self::Folder(message),
            _ => Self::Run(message),
        }
    }
}

macro_rules! from_message {
    ($($source:ty => $kind:ident),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::$kind(error.to_string())
            }
        }
    )*};
}
from_message!(DatasetError => Dataset, ProblemError => Dataset, ResultsError => Folder, ScoreError => Run);
