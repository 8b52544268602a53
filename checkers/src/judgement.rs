//! What a checker says of an answer.

use crate::FormatError;

/// How an answer stands against the rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It reaches the goal.
    Accepted,
    /// It is legal and scored, but short of the goal.
    Partial,
    /// It breaks a rule.
    WrongAnswer,
    /// It is not in the output format.
    PresentationError,
}

/// A verdict with its score and reason.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// How the answer stands.
    pub verdict: Verdict,
    /// Its score; 0 when it is rejected.
    pub score: f64,
    /// Which rule broke, and where; empty when the answer is accepted.
    pub message: String,
    /// The length of a legal answer, where the score depends on it.
    pub moves: Option<usize>,
}

impl Judgement {
    pub(crate) fn accepted(score: f64) -> Self {
        Self {
            verdict: Verdict::Accepted,
            score,
            message: String::new(),
            moves: None,
        }
    }

    pub(crate) fn wrong(message: String) -> Self {
        Self {
            verdict: Verdict::WrongAnswer,
            score: 0.0,
            message,
            moves: None,
        }
    }
}

impl From<FormatError> for Judgement {
    fn from(error: FormatError) -> Self {
        Self {
            verdict: Verdict::PresentationError,
            ..Self::wrong(error.to_string())
        }
    }
}
