//! Why a run could not be started or finished.

use std::io;
use std::path::PathBuf;

use super::vary::VaryError;
use crate::dataset::DatasetError;
use crate::problem::ProblemError;
use crate::process::ProcessError;
use crate::results::{Difference, ResultsError};
use crate::score::history::HistoryError;

use crate::submission::SubmissionError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error("solver `{solver}`: {cause}")]
    Solver { solver: String, cause: String },
    #[error("two solvers are named `{0}`; tell them apart with --solver NAME=COMMAND")]
    SameName(String),
    #[error("there is no solver `{name}`, only {known}")]
    NoSuchSolver { name: String, known: String },
    #[error("--entry {0}: no submission has a source or a script of that name")]
    NoSuchEntry(String),
    #[error("{} holds no submissions", .0.display())]
    NoSubmissions(PathBuf),
    #[error("{} holds no answers: expected files such as SOLVER/CASE.out", .0.display())]
    NoOutputs(PathBuf),
    #[error(
        "the checker of {problem} compares with an answer, and there is none for {cases}: add each \
         answer, such as 1.ans beside 1.in, or give the problem a reference solver"
    )]
    NoAnswer { problem: String, cases: String },
    /// Arguments that do not go together.
    #[error("{0}")]
    Usage(&'static str),
    #[error(
        "cannot resume {}: {difference}; undo that, use --regrade, or start a new run with another --out",
        folder.display()
    )]
    Changed {
        folder: PathBuf,
        difference: Difference,
    },
    #[error("{0}, and its results would be lost; use --regrade without --only and --case")]
    WouldDrop(Difference),
    #[error("{} changed during the run, so it has stopped; the rows so far are from before the change", .0.display())]
    ChangedMeanwhile(PathBuf),
    /// Solvers whose language is not installed, by what is missing.
    #[error("{0}")]
    Unavailable(String),
    #[error("{problem}: {cause}, so no time limit can be derived; give --time-limit")]
    NoTimeLimit { problem: String, cause: String },
    #[error("cannot race against {name}: {cause}")]
    Baseline { name: String, cause: &'static str },
    #[error("interrupted")]
    Interrupted,

    #[error(transparent)]
    Vary(#[from] VaryError),
    #[error(transparent)]
    History(#[from] HistoryError),
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Submission(#[from] SubmissionError),

    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    File(#[from] io::Error),
}
