//! What becomes of one solver on one case.

use std::fmt;

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

/// Journals store these by number, format 1 by position: a new one goes last.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Encode, Decode,
)]
#[cbor(index_only)]
pub(crate) enum Verdict {
    #[n(0)]
    Accepted,
    #[n(1)]
    Partial,
    #[n(2)]
    Missing,
    #[n(3)]
    WrongAnswer,
    #[n(4)]
    PresentationError,
    #[n(5)]
    TimeLimit,
    #[n(6)]
    MemoryLimit,
    #[n(7)]
    OutputLimit,
    #[n(8)]
    RuntimeError,
    #[n(9)]
    CompileError,
    #[n(10)]
    Invalid,
    #[n(11)]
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
