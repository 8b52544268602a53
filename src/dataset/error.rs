//! Why a dataset cannot be read or written.

use std::io;
use std::path::PathBuf;

use super::MAX_CASES;
use crate::problem::ProblemError;
use crate::toml_file::TomlError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum DatasetError {
    #[error("cannot add to {}: {cause}", path.display())]
    CannotAppend { path: PathBuf, cause: &'static str },
    #[error("`{0}` is no dataset: give smoke, standard, hard, a spec, a folder or a package")]
    Unknown(String),
    #[error("{} holds no cases: expected inputs such as 1.in, input1.txt or input/1.txt, or a package", .0.display())]
    EmptyFolder(PathBuf),
    #[error(
        "{0} is a problem, not a dataset: give a spec or a folder of its cases, or `run` it with --seeds"
    )]
    NotADataset(String),
    #[error("say which problem {} is for, with --problem: its inputs have no answers to compare with", .0.display())]
    NeedsProblem(PathBuf),
    #[error("{}: expected arguments as for a shell, in UTF-8 and with every quotation mark closed", .0.display())]
    Arguments(PathBuf),
    #[error("{} is not a regular file", .0.display())]
    NotAFile(PathBuf),
    #[error("{source}\n{} is read as a spec: an input's name must end in .in or .txt", path.display())]
    NotASpec { path: PathBuf, source: Box<Self> },
    #[error("`{dataset}` has no cases{}", problem.as_ref().map(|name| format!(" of problem {name}")).unwrap_or_default())]
    NoCases {
        dataset: String,
        problem: Option<String>,
    },
    #[error("there is no case `{0}`")]
    NoSuchCase(String),
    #[error("dataset `{0}` is given twice")]
    Repeated(String),
    #[error("two cases of `{dataset}` are both named `{case}`")]
    SameName { dataset: String, case: String },
    #[error("two different problems are both named `{0}`")]
    SameProblemName(String),
    #[error("a package holds one problem: choose among {0} with --problem")]
    SeveralProblems(String),
    #[error("that makes more than the limit of {MAX_CASES} cases")]
    TooManyCases,
    #[error("{}: line {line}: {message}", path.display())]
    Listing {
        path: PathBuf,
        line: u64,
        message: String,
    },
    #[error("{} is not empty, and this command did not write it; choose another --out", .0.display())]
    Occupied(PathBuf),
    #[error("{} is due to change, and this command did not write it, or it has been edited since; move it away, or choose another --out", .0.display())]
    NotOurs(PathBuf),
    #[error("{} is half-written, as gen or export was cut short; run that command again", .0.display())]
    Unfinished(PathBuf),
    #[error("{}: {message}", path.display())]
    Contest { path: PathBuf, message: String },
    #[error("no package of the contest can be opened:\n{0}")]
    BrokenContest(String),
    #[error("{0} is for tests that have no problem; a problem's own checker decides")]
    OwnChecker(&'static str),
    #[error("--input-file and --output-file are not for {0}, which is interactive or multi-pass")]
    NamedFiles(String),
    #[error("case `{case}`: {source}")]
    Case { case: String, source: ProblemError },
    #[error(transparent)]
    Spec(#[from] TomlError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    File(#[from] io::Error),
}
