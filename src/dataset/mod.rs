//! Datasets: specs, folders, and the ordered list of cases that they make.

mod folder;
mod listing;
mod plan;
mod series;
mod spec;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use plan::{Plan, PlannedCase};
pub(crate) use series::{Case, Series};
pub(crate) use write::write_folder;

use crate::files::{self, FileError};
use crate::problem::{Problem, ProblemError, Registry};
use crate::toml_file::{TomlError, TomlFile};

/// The most cases that one run or one dataset may have.
pub(crate) const MAX_CASES: u64 = 100_000_000;

/// Seeds stay below this, so that a spreadsheet does not round them.
pub(crate) const SEED_BOUND: u64 = 1_000_000_000_000_000;

const BUILT_IN: [(&str, &str); 3] = [
    ("smoke", include_str!("../../datasets/smoke.toml")),
    ("standard", include_str!("../../datasets/standard.toml")),
    ("hard", include_str!("../../datasets/hard.toml")),
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum DatasetError {
    #[error("`{0}` is no dataset: give smoke, standard, hard, a spec or a folder")]
    Unknown(String),
    #[error("{} holds no cases: it has no *.in or *.txt file (folders within it are not searched), and no problem.yaml", .0.display())]
    EmptyFolder(PathBuf),
    #[error("{} is a problem, not a dataset: run a spec or a folder of its cases", .0.display())]
    NotADataset(PathBuf),
    #[error("say which problem {} is for, with --problem", .0.display())]
    NeedsProblem(PathBuf),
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
    #[error("that makes more than the limit of {MAX_CASES} cases")]
    TooManyCases,
    #[error("{}: line {line}: {message}", path.display())]
    Listing {
        path: PathBuf,
        line: u64,
        message: String,
    },
    #[error("{} is not empty; choose another --out", .0.display())]
    Occupied(PathBuf),
    #[error("case `{case}`: {source}")]
    Case { case: String, source: ProblemError },
    #[error(transparent)]
    Spec(#[from] TomlError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    File(#[from] FileError),
}

pub(crate) struct Dataset {
    pub(crate) name: String,
    /// The spec or folder that it was read from.
    pub(crate) path: Option<PathBuf>,
    pub(crate) series: Vec<Series>,
    pub(crate) warnings: Vec<String>,
}

impl Dataset {
    /// Opens a built-in name, a spec, a folder or one input file.
    ///
    /// `problem` says what plain files are for, and picks from a mixed dataset.
    pub(crate) fn open(
        argument: &str,
        problem: Option<&Arc<dyn Problem>>,
        registry: &mut Registry,
    ) -> Result<Self, DatasetError> {
        let path = Path::new(argument);
        let mut warnings = Vec::new();
        let stem = || {
            path.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let built_in = BUILT_IN.iter().find(|(name, _)| *name == argument);
        let (name, mut series) = if let Some(&(name, text)) = built_in {
            let file = TomlFile {
                name: name.to_owned(),
                text: text.to_owned(),
            };
            (
                file.name.clone(),
                spec::read(&file, Path::new(""), registry)?,
            )
        } else if path.is_dir() {
            let name = files::name_of(&path.canonicalize().unwrap_or_else(|_| path.to_owned()));
            (name, folder::read(path, problem, registry, &mut warnings)?)
        } else if !path.exists() {
            return Err(DatasetError::Unknown(argument.to_owned()));
        } else if folder::is_input(path) {
            (
                stem(),
                vec![folder::loose(path, vec![path.to_owned()], problem)?],
            )
        } else {
            let file = TomlFile {
                name: argument.to_owned(),
                text: files::read_text(path)?,
            };
            (
                stem(),
                spec::read(&file, path.parent().unwrap_or(path), registry)?,
            )
        };

        let wanted = problem.map(|problem| problem.facts().name());
        series.retain(|series| {
            series.len() > 0 && wanted.is_none_or(|name| name == series.problem.facts().name())
        });
        if series.is_empty() {
            let problem = wanted.map(str::to_owned);
            return Err(DatasetError::NoCases {
                dataset: argument.to_owned(),
                problem,
            });
        }
        Ok(Self {
            name,
            path: built_in.is_none().then(|| path.to_owned()),
            series,
            warnings,
        })
    }

    pub(crate) fn len(&self) -> u64 {
        self.series
            .iter()
            .map(Series::len)
            .fold(0, u64::saturating_add)
    }
}
