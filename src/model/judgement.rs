//! What a judge says of an attempt, and what that is worth.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use super::{Objective, Verdict};

/// Values by column name.
pub(crate) type Measures = Vec<(Cow<'static, str>, String)>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgement {
    pub(crate) verdict: Verdict,
    /// The score that the checker stated, until [`ScoreRule::apply`] has settled it.
    pub(crate) score: Option<f64>,
    /// In place of a score, a share of the case's full score.
    pub(crate) multiplier: Option<f64>,
    /// The reason, for the jury.
    pub(crate) message: String,
    /// The reason that a contestant may see, where that is not `message`.
    pub(crate) feedback: Option<String>,
    pub(crate) measures: Measures,
}

impl Judgement {
    pub(crate) fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            score: None,
            multiplier: None,
            message: message.into(),
            feedback: None,
            measures: Measures::new(),
        }
    }

    pub(crate) fn scored(verdict: Verdict, score: f64, message: impl Into<String>) -> Self {
        Self {
            score: Some(score),
            ..Self::new(verdict, message)
        }
    }

    pub(crate) fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Accepted
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.verdict)?;
        if let Some(score) = self.score {
            write!(f, ", score {score}")?;
        }
        match self.message.as_str() {
            "" => Ok(()),
            message => write!(f, ": {message}"),
        }
    }
}

/// What a case is worth.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct ScoreRule {
    pub(crate) objective: Objective,
    /// The score of an answer that is accepted without one.
    pub(crate) full: Option<f64>,
    pub(crate) stated: Stated,
}

/// What becomes of a score that the checker states.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Stated {
    Counts,
    /// It counts, and may not pass the full score.
    Bounded,
    Ignored,
}

impl Default for ScoreRule {
    /// Pass or fail.
    fn default() -> Self {
        Self {
            objective: Objective::PassFail,
            full: Some(1.0),
            stated: Stated::Ignored,
        }
    }
}

impl ScoreRule {
    /// `judgement` with its final score. A score that the case cannot have is a judge error.
    pub(crate) fn apply(self, judgement: Judgement) -> Judgement {
        match self.score(&judgement) {
            Ok(score) => Judgement {
                score,
                multiplier: None,
                ..judgement
            },
            Err(fault) => Judgement::new(Verdict::JudgeError, format!("the checker {fault}")),
        }
    }

    fn score(self, judgement: &Judgement) -> Result<Option<f64>, String> {
        let verdict = judgement.verdict;
        if !matches!(verdict, Verdict::Accepted | Verdict::Partial) {
            // A failure is worth 0, unless 0 would be the best score there is.
            return Ok(
                (verdict.judges_solver() && self.objective != Objective::Min).then_some(0.0),
            );
        }
        let score = match (
            self.stated,
            judgement.score,
            judgement.multiplier,
            self.full,
        ) {
            (Stated::Ignored, ..) if verdict == Verdict::Partial => 0.0,
            (Stated::Ignored, .., Some(full)) | (_, None, None, Some(full)) => full,
            (Stated::Bounded, Some(score), _, Some(full)) if score > full => {
                return Err(format!("gave {score}, and the case is worth {full}"));
            }
            (_, Some(score), ..) => score,
            (_, _, Some(share), _) if share > 1.0 => {
                return Err(format!("gave the multiplier {share}, which is over 1"));
            }
            (_, _, Some(share), Some(full)) => share * full,
            (.., None) => {
                let message = &judgement.message;
                return Err(format!(
                    "accepted the answer without a score, and the case has no full score: {message}"
                ));
            }
        };
        Ok(Some(score))
    }
}
