//! What a checker says of an answer.

use std::borrow::Cow;
use std::fmt;

use crate::{FormatError, Verdict};

/// Extra columns of a result: values by column name.
pub type Measures = Vec<(Cow<'static, str>, String)>;

/// A verdict with its score and reason.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    /// How the answer stands.
    pub verdict: Verdict,
    /// The score, if the checker states one.
    pub score: Option<f64>,
    /// In place of a score, a share of the case's full score.
    pub multiplier: Option<f64>,
    /// The reason, for the jury.
    pub message: String,
    /// The reason that a contestant may see, where that is not `message`.
    pub feedback: Option<String>,
    /// What else was measured of the answer, such as its number of moves.
    pub measures: Measures,
}

impl Judgement {
    /// A verdict and its reason, with no score.
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            score: None,
            multiplier: None,
            message: message.into(),
            feedback: None,
            measures: Measures::new(),
        }
    }

    /// A verdict, its score and its reason.
    pub fn scored(verdict: Verdict, score: f64, message: impl Into<String>) -> Self {
        Self {
            score: Some(score),
            ..Self::new(verdict, message)
        }
    }

    /// A right answer. Where a problem is pass or fail, it scores 1 whatever `score` is.
    pub fn accepted(score: f64) -> Self {
        Self::scored(Verdict::Accepted, score, "")
    }

    /// A wrong answer, and which rule it breaks.
    pub fn wrong(message: impl Into<String>) -> Self {
        Self::new(Verdict::WrongAnswer, message)
    }

    /// The same judgement, with `value` in the column `name`.
    pub fn with_measure(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.measures.push((name.into(), value.to_string()));
        self
    }

    /// Whether the verdict is `AC`.
    pub fn is_accepted(&self) -> bool {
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

impl From<FormatError> for Judgement {
    fn from(error: FormatError) -> Self {
        Self::new(Verdict::PresentationError, error.to_string())
    }
}
