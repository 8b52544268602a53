//! The result of one solver on one case.
//!
//! The journal stores these by position: the order of fields and variants is part of its format.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Verdict {
    Accepted,
    Partial,
    Missing,
    WrongAnswer,
    PresentationError,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    CompileError,
    Invalid,
    JudgeError,
}

impl Verdict {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::Accepted => "AC",
            Self::Partial => "PARTIAL",
            Self::Missing => "MISSING",
            Self::WrongAnswer => "WA",
            Self::PresentationError => "PE",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::OutputLimit => "OLE",
            Self::RuntimeError => "RE",
            Self::CompileError => "CE",
            Self::Invalid => "INVALID",
            Self::JudgeError => "JE",
        }
    }

    /// Whether it says anything of the solver. The others stay out of every mean.
    pub(crate) fn judges_solver(self) -> bool {
        !matches!(self, Self::Invalid | Self::JudgeError)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// Names a series in any run that has it, wherever it stands in the dataset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct SeriesKey(pub(crate) [u8; 8]);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row<'a> {
    pub(crate) series: SeriesKey,
    pub(crate) case: &'a str,
    pub(crate) solver: &'a str,
    pub(crate) seed: Option<u64>,
    /// BLAKE3 of the input that solvers are given.
    pub(crate) input_hash: Option<[u8; 32]>,
    /// A digest of the files read for this row, by which `--resume` notices a change.
    pub(crate) files_digest: u64,
    pub(crate) verdict: Verdict,
    pub(crate) score: Option<f64>,
    pub(crate) cpu_micros: Option<u64>,
    pub(crate) wall_micros: Option<u64>,
    pub(crate) memory_kib: Option<u64>,
    pub(crate) message: &'a str,
    /// Values by column name.
    #[serde(borrow)]
    pub(crate) measures: Vec<(&'a str, &'a str)>,
}
