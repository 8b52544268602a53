//! The one interface through which the harness sees a problem, built in or a user's own.

mod builtin;
mod options;
mod own;
mod registry;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gradebench_generators::{ParamError, Params};
use gradebench_solvers::cube::TableError;
use gradebench_solvers::{Control, Unsolved};

pub(crate) use builtin::cube::cache as cube_cache;
pub(crate) use options::SolveOptions;
pub(crate) use own::Protocol;
pub(crate) use registry::Registry;

use crate::files::{FileError, Source};
use crate::model::{LimitChoices, Limits, Objective, ProblemInfo, Verdict};
use crate::picture::Picture;
use crate::process::{ProcessError, Program};

pub(crate) trait Problem: Send + Sync {
    fn facts(&self) -> &Facts;

    /// A line for each of the generator's parameters, for `--help`.
    fn parameter_help(&self) -> String {
        String::new()
    }

    /// What a user should know of how this problem is graded.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Finds the time limit in [`Self::facts`], where that takes running programs.
    fn settle_time_limit(&self, _control: &Control<'_>) -> Result<(), ProblemError> {
        Ok(())
    }

    /// Checks a generator's parameters and fills in the defaults.
    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError>;

    /// The input for resolved parameters and a seed.
    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError>;

    /// The answer that the generator hid in that input.
    fn planted_answer(&self, _params: &Params, _seed: u64) -> Option<Vec<u8>> {
        None
    }

    /// Parameters for ever larger inputs, starting from the smallest, for `stress`.
    /// Those in `fixed` stay as they are.
    fn ladder(&self, fixed: &Params) -> Vec<Params>;

    /// The cases that come with the problem, where it is a dataset too.
    fn cases(&self) -> Option<Vec<PackagedCase>> {
        None
    }

    /// Reads an input, without deciding whether it is possible.
    fn load(&self, input: Input<'_>) -> Result<Box<dyn Instance + '_>, ProblemError>;

    /// As [`Self::load`], holding no more of a large file than it must.
    fn read(
        &self,
        source: Source,
        origin: Origin<'_>,
    ) -> Result<Box<dyn Instance + '_>, ProblemError> {
        self.load(Input {
            bytes: source.read_all()?,
            origin,
            strict: false,
        })
    }

    /// Whether [`Self::prepare`] has anything to do.
    fn needs_preparing(&self) -> bool {
        true
    }

    /// Gets the problem's own solver ready, before any clock starts.
    fn prepare(&self, options: &SolveOptions, control: &Control<'_>) -> Result<(), ProblemError>;

    /// Spends time now, after [`Self::prepare`], so that the first of many cases is timed fairly.
    fn warm(&self) {}

    /// The program that `builtin` means, where the solver is not in this process.
    fn reference(&self) -> Option<&Program> {
        None
    }
}

/// One input of a problem.
pub(crate) trait Instance: Sync {
    /// What solvers are given.
    fn text(&self) -> &[u8];

    /// Whether the input is valid and possible. It is asked once, for all solvers alike.
    fn validate(&self) -> Result<(), ProblemError>;

    fn check(&self, output: &[u8]) -> Result<Assessment, ProblemError>;

    /// As [`Self::check`], holding no more of a large file than it must.
    fn check_file(&self, output: Source) -> Result<Assessment, ProblemError> {
        self.check(&output.read_all()?)
    }

    /// Writes the answer of the problem's own solver, after [`Problem::prepare`].
    fn solve(
        &self,
        options: &SolveOptions,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError>;

    /// What is measured of the input itself.
    fn measures(&self) -> Measures {
        Measures::new()
    }

    fn picture(&self, _output: Option<&[u8]>) -> Option<Picture> {
        None
    }
}

/// What is fixed about a problem.
#[derive(Clone)]
pub(crate) struct Facts {
    pub(crate) info: ProblemInfo,
    /// The folder of a user's own problem.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) limits: Limits,
    /// How many times the default time and memory submissions in slower languages get.
    pub(crate) slow_language_factor: u32,
}

impl Facts {
    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    /// What names the problem on a command line.
    pub(crate) fn argument(&self) -> String {
        self.folder
            .as_ref()
            .map_or(self.name().into(), |path| path.to_string_lossy())
            .into_owned()
    }
}

pub(crate) struct Resolved {
    /// Every parameter. Those that the generator draws, or does without, are empty.
    pub(crate) params: Params,
    pub(crate) warning: Option<String>,
}

/// A case that lies in a problem's own folder.
pub(crate) struct PackagedCase {
    pub(crate) group: String,
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) limits: LimitChoices,
}

pub(crate) struct Input<'a> {
    pub(crate) bytes: Vec<u8>,
    pub(crate) origin: Origin<'a>,
    /// Whether the contest's bounds and exact layout are required.
    pub(crate) strict: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Generator,
    File(&'a Path),
    Stream,
    /// Another judge has named the file of the reference answer.
    WithAnswer(&'a Path),
}

/// The reference answer that lies beside an input file.
pub(crate) fn answer_beside(input: &Path) -> Option<PathBuf> {
    let candidates = ["ans", "out"].map(|ending| input.with_extension(ending));
    candidates
        .into_iter()
        .find(|answer| answer != input && answer.is_file())
}

/// Values by column name.
pub(crate) type Measures = Vec<(&'static str, String)>;

/// What becomes of one answer.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Assessment {
    pub(crate) verdict: Verdict,
    pub(crate) score: Option<f64>,
    pub(crate) message: String,
    pub(crate) measures: Measures,
}

impl Assessment {
    /// No answer that can be scored. That is worth 0, unless 0 would be the best score there is.
    pub(crate) fn failure(verdict: Verdict, objective: Objective, message: String) -> Self {
        let score = (verdict.judges_solver() && objective != Objective::Min).then_some(0.0);
        Self {
            verdict,
            score,
            message,
            measures: Measures::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProblemError {
    #[error("`{name}` is no problem: give one of {known}, or the folder of your own")]
    Unknown { name: String, known: String },
    #[error(transparent)]
    Setup(#[from] own::SetupError),
    #[error(transparent)]
    Params(#[from] ParamError),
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
    /// The problem cannot do what was asked of it.
    #[error("{0}")]
    Unsupported(String),
    #[error("cannot write the answer: {0}")]
    Output(io::Error),
    #[error(transparent)]
    Tables(#[from] TableError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    File(#[from] FileError),
}

impl ProblemError {
    /// The verdict for a fault of one case, after which a run goes on; any other is passed back.
    pub(crate) fn into_assessment(self) -> Result<Assessment, Self> {
        let verdict = match self {
            Self::Malformed(_) | Self::Impossible(_) => Verdict::Invalid,
            Self::Judge(_) => Verdict::JudgeError,
            _ => return Err(self),
        };
        Ok(Assessment {
            verdict,
            score: None,
            message: self.to_string(),
            measures: Measures::new(),
        })
    }
}

impl From<gradebench_checkers::Impossible> for ProblemError {
    fn from(reason: gradebench_checkers::Impossible) -> Self {
        Self::Impossible(reason.0)
    }
}

impl From<gradebench_checkers::FormatError> for ProblemError {
    fn from(error: gradebench_checkers::FormatError) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl From<Unsolved> for ProblemError {
    fn from(unsolved: Unsolved) -> Self {
        match unsolved {
            Unsolved::Impossible(reason) => reason.into(),
            Unsolved::Stopped => Self::Stopped,
            other => Self::Unsupported(other.to_string()),
        }
    }
}
