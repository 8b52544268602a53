//! Why a problem could not do what was asked of it.

use std::io;
use std::path::PathBuf;

use gradebench_generators::ParamError;

use crate::executor::ToolError;
use crate::model::{Judgement, Verdict};
use crate::process::ProcessError;
use crate::submission::{NotBuilt, SubmissionError};
use crate::toml_file::TomlError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProblemError {
    #[error("`{name}` is no problem: give one of {known}, or the folder of your own")]
    Unknown { name: String, known: String },
    /// A mistake in one of the files that define it.
    #[error("{}: {message}", path.display())]
    Definition { path: PathBuf, message: String },
    #[error("{}: gradebench does not support {feature}", path.display())]
    UnsupportedFeature { path: PathBuf, feature: String },
    #[error("cannot build {}: {message}", path.display())]
    Build { path: PathBuf, message: String },
    /// This machine lacks a tool that one of its programs needs.
    #[error("cannot build {}: {message}", path.display())]
    Unavailable { path: PathBuf, message: String },
    #[error("{problem} has no {part}")]
    Lacks { problem: String, part: &'static str },
    /// It cannot be used in this way.
    #[error("{0}")]
    Unsupported(String),
    /// The input is not in the format, or out of bounds.
    #[error("{0}")]
    Malformed(String),
    #[error("no solution: {0}")]
    Impossible(String),
    /// The checker, generator or reference solver failed.
    #[error("{0}")]
    Judge(String),
    #[error("no answer was found in the time allowed")]
    Stopped,
    #[error("cannot write the answer: {0}")]
    Output(io::Error),
    #[error(transparent)]
    Params(#[from] ParamError),
    #[error(transparent)]
    Toml(#[from] TomlError),
    #[error(transparent)]
    Archive(#[from] crate::archive::ArchiveError),
    #[error(transparent)]
    Submission(#[from] SubmissionError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    File(#[from] io::Error),
}

impl From<ToolError> for ProblemError {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::NotBuilt { path, cause } => {
                let message = cause.to_string();
                match cause {
                    NotBuilt::Unavailable(_) => Self::Unavailable { path, message },
                    _ => Self::Build { path, message },
                }
            }
            ToolError::Failed(message) => Self::Judge(message),
            ToolError::Process(error) => error.into(),
        }
    }
}

impl ProblemError {
    /// The verdict for a fault of one case, after which a run goes on; any other is passed back.
    pub(crate) fn into_judgement(self) -> Result<Judgement, Self> {
        let verdict = match self {
            Self::Malformed(_) | Self::Impossible(_) => Verdict::Invalid,
            Self::Judge(_) => Verdict::JudgeError,
            _ => return Err(self),
        };
        Ok(Judgement::new(verdict, self.to_string()))
    }
}
