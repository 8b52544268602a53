//! Verdicts, and their codes in reports.

use std::fmt;

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

/// What becomes of one solver on one case.
// Journals store these by number, and those of format 1 by position, so a new one goes last.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Encode, Decode,
)]
#[cbor(index_only)]
pub enum Verdict {
    /// `AC`: the answer reaches the goal.
    #[n(0)]
    Accepted,
    /// `PARTIAL`: the answer is legal and scored, but short of the goal.
    #[n(1)]
    Partial,
    /// `MISSING`: no program or answer was handed in.
    #[n(2)]
    Missing,
    /// `WA`: the answer breaks a rule.
    #[n(3)]
    WrongAnswer,
    /// `PE`: the answer is not in the output format.
    #[n(4)]
    PresentationError,
    /// `TLE`: the solver passed its time limit.
    #[n(5)]
    TimeLimit,
    /// `MLE`: the solver passed its memory limit.
    #[n(6)]
    MemoryLimit,
    /// `OLE`: the solver passed its output limit.
    #[n(7)]
    OutputLimit,
    /// `RE`: the solver crashed, panicked or exited with an error.
    #[n(8)]
    RuntimeError,
    /// `CE`: the solver did not build.
    #[n(9)]
    CompileError,
    /// `INVALID`: the input is malformed or has no solution.
    #[n(10)]
    Invalid,
    /// `JE`: the checker, generator or another part of the problem failed.
    #[n(11)]
    JudgeError,
}

impl Verdict {
    /// Its name in reports, such as `AC`.
    pub fn code(self) -> &'static str {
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
    pub fn judges_solver(self) -> bool {
        !matches!(self, Self::Invalid | Self::JudgeError)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
