//! The built-in checkers, which compare an output with the answer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::numbers::{self, Decimal};
use crate::model::{Judgement, Verdict};
use crate::problem::judge::Part;
use crate::problem::text::number;
use crate::problem::{Checker, Instance, ProblemError, Trace};

/// How much of a token a message quotes.
const QUOTED_BYTES: usize = 40;

/// What must agree between an output and the answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Compare {
    /// The words, whatever white space is between them
    #[default]
    Tokens,
    /// All but white space at the end of a line or of the output
    Lines,
    /// Every byte
    Exact,
    /// Only the numbers, so that prompts do no harm
    Numbers,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Comparison {
    pub(crate) compare: Compare,
    /// Of ASCII letters.
    pub(crate) ignore_case: bool,
    /// A number passes within either tolerance.
    pub(crate) absolute: Option<f64>,
    pub(crate) relative: Option<f64>,
}

/// The first pieces that do not agree, as byte ranges. One is empty where its text has ended.
#[derive(Debug, PartialEq)]
pub(crate) struct Difference {
    pub(crate) answer: Range<usize>,
    pub(crate) output: Range<usize>,
    is_space: bool,
}

/// A wrong answer whose content may be right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NearMiss {
    Case,
    Spacing,
    CaseAndSpacing,
    /// The numbers are right.
    Wording,
    /// White space splits the tokens differently, as in `1, 2` for `1,2`.
    Splitting,
    /// A prompt comes before an answer that is not numbers.
    Prompt,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum FlagError {
    #[error(
        "unknown flag `{0}`; the flags are ignore_case, case_sensitive, space_change_sensitive, \
         float_tolerance, float_absolute_tolerance and float_relative_tolerance"
    )]
    Unknown(String),
    #[error("`{0}` must be followed by a number that is not negative")]
    Tolerance(String),
    #[error("`space_change_sensitive` is for the protocol tokens")]
    Spacing,
}

/// The default output validator of a Kattis package, with the flags that come before a case's own.
pub(crate) struct Tokens(pub(crate) Vec<String>);

impl Tokens {
    fn comparison(&self, instance: &Instance<'_>) -> Result<Comparison, ProblemError> {
        Comparison::from_flags(self.0.iter().chain(&instance.settings.checker_args))
            .map_err(|error| ProblemError::Judge(error.to_string()))
    }
}

impl Checker for Tokens {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        self.comparison(instance)?
            .check(instance, output, answer, trace)
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Comparison(self.0.clone()))
    }
}

impl Checker for Comparison {
    fn check(
        &self,
        _: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        Ok(match self.complaint(answer, output) {
            None => Judgement::new(Verdict::Accepted, ""),
            Some(complaint) => Judgement::new(Verdict::WrongAnswer, complaint),
        })
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn wants_raw_output(&self) -> bool {
        self.compare == Compare::Exact
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(self.to_flags().map_or(Part::BuiltIn, Part::Comparison))
    }
}

impl Comparison {
    /// What Kattis's default validator does with `flags`. It ignores letter case unless told.
    pub(crate) fn from_flags<'a>(
        flags: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self, FlagError> {
        let kattis = Self {
            ignore_case: true,
            ..Self::default()
        };
        kattis.with_flags(flags)
    }

    /// Of two flags of one kind the later holds, as when a group's flags follow a problem's.
    pub(crate) fn with_flags<'a>(
        mut self,
        flags: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self, FlagError> {
        let mut args = flags.into_iter();
        while let Some(flag) = args.next() {
            let mut tolerance = || {
                let value = args.next().and_then(|arg| number(arg.as_bytes()));
                let value = value.filter(|&value| value >= 0.0);
                value.ok_or_else(|| FlagError::Tolerance(flag.clone()))
            };
            match flag.as_str() {
                "case_sensitive" => self.ignore_case = false,
                "ignore_case" => self.ignore_case = true,
                "space_change_sensitive" => match self.compare {
                    Compare::Tokens | Compare::Exact => self.compare = Compare::Exact,
                    Compare::Lines | Compare::Numbers => return Err(FlagError::Spacing),
                },
                "float_absolute_tolerance" => self.absolute = Some(tolerance()?),
                "float_relative_tolerance" => self.relative = Some(tolerance()?),
                "float_tolerance" => {
                    self.absolute = Some(tolerance()?);
                    self.relative = self.absolute;
                }
                _ => return Err(FlagError::Unknown(flag.clone())),
            }
        }
        Ok(self)
    }

    /// The flags with which Kattis's default validator does the same, if it can.
    pub(crate) fn to_flags(self) -> Option<Vec<String>> {
        let mut flags = Vec::from_iter((!self.ignore_case).then(|| "case_sensitive".to_owned()));
        match self.compare {
            Compare::Tokens => {}
            Compare::Exact => flags.push("space_change_sensitive".to_owned()),
            Compare::Lines | Compare::Numbers => return None,
        }
        let tolerances = match self.absolute == self.relative {
            true => &[("float_tolerance", self.absolute)][..],
            false => &[
                ("float_absolute_tolerance", self.absolute),
                ("float_relative_tolerance", self.relative),
            ],
        };
        for &(flag, most) in tolerances {
            flags.extend(
                most.iter()
                    .flat_map(|most| [flag.to_owned(), most.to_string()]),
            );
        }
        Some(flags)
    }

    /// The first way in which `output` differs from `answer`.
    pub(crate) fn difference(&self, answer: &[u8], output: &[u8]) -> Option<Difference> {
        let next = match self.compare {
            Compare::Numbers => numbers::next,
            _ => next_token,
        };
        let (mut answer_at, mut output_at) = (0, 0);
        loop {
            let (wanted, given) = (next(answer, answer_at), next(output, output_at));
            let spaces = (answer_at..wanted.start, output_at..given.start);
            let spaces_agree = match self.compare {
                Compare::Tokens | Compare::Numbers => true,
                Compare::Exact => answer[spaces.0.clone()] == output[spaces.1.clone()],
                Compare::Lines => {
                    wanted.is_empty()
                        || given.is_empty()
                        || layout(&answer[spaces.0.clone()]) == layout(&output[spaces.1.clone()])
                }
            };
            let ((answer, output), is_space) = if !spaces_agree {
                (spaces, true)
            } else if wanted.is_empty() && given.is_empty() {
                return None;
            } else if self.same(&answer[wanted.clone()], &output[given.clone()]) {
                (answer_at, output_at) = (wanted.end, given.end);
                continue;
            } else {
                ((wanted, given), false)
            };
            return Some(Difference {
                answer,
                output,
                is_space,
            });
        }
    }

    fn same(&self, wanted: &[u8], given: &[u8]) -> bool {
        if wanted == given || self.ignore_case && wanted.eq_ignore_ascii_case(given) {
            return true;
        }
        if self.absolute.or(self.relative).is_none() {
            let both = || Decimal::parse(wanted).zip(Decimal::parse(given));
            return self.compare == Compare::Numbers && both().is_some_and(|(a, b)| a == b);
        }
        let both = number(wanted).zip(number(given));
        both.is_some_and(|(wanted, given)| {
            let relative = self.relative.map(|share| share * wanted.abs());
            let mut tolerances = self.absolute.into_iter().chain(relative);
            tolerances.any(|most| (given - wanted).abs() <= most)
        })
    }

    /// The message of a wrong answer. Feedback finds the place of the failure from its start.
    fn complaint(&self, answer: &[u8], output: &[u8]) -> Option<String> {
        let found = self.difference(answer, output)?;
        let line = memchr::memchr_iter(b'\n', &output[..found.output.start]).count() + 1;
        let [wanted, given] = [&answer[found.answer], &output[found.output]]
            .map(|piece| quote(piece, found.is_space));
        let hint = self
            .near_miss(answer, output)
            .map(|miss| format!("; {}", miss.hint()));
        Some(format!(
            "line {line}: expected {wanted}, found {given}{}",
            hint.unwrap_or_default()
        ))
    }

    fn near_miss(&self, answer: &[u8], output: &[u8]) -> Option<NearMiss> {
        if self.compare == Compare::Numbers {
            return None;
        }
        let agrees = |compare, ignore_case, output| {
            let lenient = Self {
                compare,
                ignore_case,
                ..*self
            };
            lenient.difference(answer, output).is_none()
        };
        if agrees(Compare::Tokens, true, output) {
            return Some(if agrees(self.compare, true, output) {
                NearMiss::Case
            } else if agrees(Compare::Tokens, self.ignore_case, output) {
                NearMiss::Spacing
            } else {
                NearMiss::CaseAndSpacing
            });
        }
        // `1 23` for `12 3` is another answer, and no slip of spacing.
        let has_numbers = !numbers::next(answer, 0).is_empty();
        let numbers_agree = agrees(Compare::Numbers, false, output);
        let [wanted, given] =
            [answer, output].map(|text| text.iter().filter(|byte| !is_space(byte)));
        if has_numbers && numbers_agree {
            return Some(NearMiss::Wording);
        } else if numbers_agree && wanted.eq(given) {
            return Some(NearMiss::Splitting);
        }
        let answer = Some(answer.trim_ascii()).filter(|answer| !answer.is_empty())?;
        let prompt = output.trim_ascii_end().strip_suffix(answer)?;
        matches!(prompt.trim_ascii_end(), [.., b':' | b'?' | b'>']).then_some(NearMiss::Prompt)
    }
}

impl NearMiss {
    const ALL: [Self; 6] = [
        Self::Case,
        Self::Spacing,
        Self::CaseAndSpacing,
        Self::Wording,
        Self::Splitting,
        Self::Prompt,
    ];

    /// The one that a row's message tells of.
    pub(crate) fn of_message(message: &str) -> Option<Self> {
        let hint = message.strip_prefix("line ")?.rsplit_once("; ")?.1;
        Self::ALL.into_iter().find(|miss| miss.hint() == hint)
    }

    pub(crate) fn hint(self) -> &'static str {
        match self {
            Self::Case => "only letter case differs",
            Self::Spacing => "only spacing differs",
            Self::CaseAndSpacing => "only letter case and spacing differ",
            Self::Wording => {
                "only the text around the numbers differs, such as a prompt or spacing"
            }
            Self::Splitting => "only spacing within words differs",
            Self::Prompt => "only a prompt before the answer differs",
        }
    }

    /// The flags of `run` that forgive it.
    pub(crate) fn flags(self) -> Option<&'static str> {
        match self {
            Self::Case => Some("--ignore-case"),
            Self::Spacing => Some("--compare tokens"),
            Self::CaseAndSpacing => Some("--compare tokens --ignore-case"),
            Self::Wording => Some("--compare numbers"),
            Self::Splitting | Self::Prompt => None,
        }
    }
}

/// As C's `isspace`, which counts the vertical tab too.
fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The first token at or after `from`; or the empty range at the end.
fn next_token(text: &[u8], from: usize) -> Range<usize> {
    let start = from
        + text[from..]
            .iter()
            .take_while(|byte| is_space(byte))
            .count();
    start
        ..start
            + text[start..]
                .iter()
                .take_while(|byte| !is_space(byte))
                .count()
}

/// Of the white space before a token: its number of line breaks, and what follows the last.
fn layout(space: &[u8]) -> (usize, &[u8]) {
    let lines = space.split(|&byte| byte == b'\n');
    lines.enumerate().last().unwrap_or_default()
}

fn quote(piece: &[u8], is_space: bool) -> String {
    let shown = String::from_utf8_lossy(&piece[..piece.len().min(QUOTED_BYTES)]);
    let shown = shown.escape_debug().to_string().replace(' ', "\\x20");
    match piece.len() {
        0 if is_space => "no white space".to_owned(),
        0 => "the end of the output".to_owned(),
        1..=QUOTED_BYTES => format!("`{shown}`"),
        _ => format!("`{shown}...`"),
    }
}

#[cfg(test)]
#[path = "comparison_tests.rs"]
mod tests;
