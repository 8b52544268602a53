//! From what a checker says to a score.

use crate::model::{Objective, Verdict};
use crate::plain;
use crate::problem::{Assessment, Measures, ProblemError};

/// What a checker says of an output.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Ruling {
    pub(super) verdict: Verdict,
    pub(super) points: Points,
    pub(super) message: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Points {
    Unstated,
    Exactly(f64),
    /// From 0 to 1, of the full score.
    Share(f64),
}

/// What a case is worth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Scoring {
    pub(super) objective: Objective,
    /// The score of an answer that is accepted without one.
    pub(super) full: Option<f64>,
    pub(super) stated: Stated,
}

/// What becomes of a score that the checker states.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Stated {
    Counts,
    /// It counts, and may not pass the full score.
    Bounded,
    Ignored,
}

impl Scoring {
    pub(super) const PASS_FAIL: Self = Self {
        objective: Objective::PassFail,
        full: Some(1.0),
        stated: Stated::Ignored,
    };

    pub(super) fn assess(self, ruling: Ruling) -> Result<Assessment, ProblemError> {
        let Ruling {
            verdict,
            points,
            message,
        } = ruling;
        if !matches!(verdict, Verdict::Accepted | Verdict::Partial) {
            return Ok(Assessment::failure(verdict, self.objective, message));
        }
        let fault = |what: String| Err(ProblemError::Judge(format!("the checker {what}")));
        let score = match (self.stated, points, self.full) {
            (Stated::Ignored, ..) if verdict == Verdict::Partial => 0.0,
            (Stated::Ignored, _, Some(full)) | (_, Points::Unstated, Some(full)) => full,
            (Stated::Bounded, Points::Exactly(score), Some(full)) if score > full => {
                return fault(format!("gave {score}, and the case is worth {full}"));
            }
            (_, Points::Exactly(score), _) => score,
            (_, Points::Share(share), _) if share > 1.0 => {
                return fault(format!("gave the multiplier {share}, which is over 1"));
            }
            (_, Points::Share(share), Some(full)) => share * full,
            (_, _, None) => {
                return fault(format!(
                    "accepted the answer without a score, and the case has no full score: {message}"
                ));
            }
        };
        Ok(Assessment {
            verdict,
            score: Some(score),
            message,
            measures: Measures::new(),
        })
    }
}

/// A score as a checker prints it.
pub(super) fn read(text: &str) -> Result<f64, ProblemError> {
    match number(text.trim().as_bytes()) {
        // `-0` is 0.
        Some(score) if score >= 0.0 => Ok(score.abs()),
        _ => Err(ProblemError::Judge(format!(
            "the checker gave the score `{}`, and a score must be a finite number, 0 or more",
            plain::brief(text, 60)
        ))),
    }
}

/// A finite decimal number. Rust's grammar is the package format's, but for `inf` and `nan`.
pub(super) fn number(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}
