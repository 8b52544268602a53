//! From the score that a checker states to the score of a row.

use serde::Serialize;

use super::{Judgement, Objective, Verdict};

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
