//! The `tokens` checker: the default output validator of the Kattis problem package format.

use crate::model::{Judgement, Verdict};
use crate::problem::text::number;
use crate::problem::{Checker, Instance, ProblemError, Trace};

/// How much of a token a message quotes.
const QUOTED_BYTES: usize = 40;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Comparison {
    case_sensitive: bool,
    space_change_sensitive: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum FlagError {
    #[error(
        "unknown flag `{0}`; the flags are case_sensitive, space_change_sensitive, \
         float_tolerance, float_absolute_tolerance and float_relative_tolerance"
    )]
    Unknown(String),
    #[error("`{0}` must be followed by a number that is not negative")]
    Tolerance(String),
}

/// With the flags that come before a case's own.
pub(crate) struct Tokens(pub(crate) Vec<String>);

impl Tokens {
    fn comparison(&self, instance: &Instance<'_>) -> Result<Comparison, FlagError> {
        Comparison::from_flags(self.0.iter().chain(&instance.settings.checker_args))
    }
}

impl Checker for Tokens {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let comparison = self
            .comparison(instance)
            .map_err(|error| ProblemError::Judge(error.to_string()))?;
        Ok(match comparison.difference(answer, output) {
            None => Judgement::new(Verdict::Accepted, ""),
            Some(difference) => Judgement::new(Verdict::WrongAnswer, difference),
        })
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn wants_raw_output(&self, instance: &Instance<'_>) -> bool {
        self.comparison(instance)
            .is_ok_and(|comparison| comparison.space_change_sensitive)
    }
}

impl Comparison {
    /// Of two tolerances of one kind the later holds, as when a group's flags follow a problem's.
    pub(crate) fn from_flags<'a>(
        flags: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self, FlagError> {
        let mut comparison = Self::default();
        let mut args = flags.into_iter();
        while let Some(flag) = args.next() {
            let mut tolerance = || {
                let value = args.next().and_then(|arg| number(arg.as_bytes()));
                let value = value.filter(|&value| value >= 0.0);
                value.ok_or_else(|| FlagError::Tolerance(flag.clone()))
            };
            match flag.as_str() {
                "case_sensitive" => comparison.case_sensitive = true,
                "space_change_sensitive" => comparison.space_change_sensitive = true,
                "float_absolute_tolerance" => comparison.absolute = Some(tolerance()?),
                "float_relative_tolerance" => comparison.relative = Some(tolerance()?),
                "float_tolerance" => {
                    comparison.absolute = Some(tolerance()?);
                    comparison.relative = comparison.absolute;
                }
                _ => return Err(FlagError::Unknown(flag.clone())),
            }
        }
        Ok(comparison)
    }

    /// The first way in which `output` differs from `answer`.
    pub(crate) fn difference(&self, answer: &[u8], output: &[u8]) -> Option<String> {
        let (mut expected, mut found) = (answer, output);
        loop {
            for blank in [true, false] {
                let before = &output[..output.len() - found.len()];
                let (wanted, given) = (take(&mut expected, blank), take(&mut found, blank));
                let agree = match blank {
                    true => !self.space_change_sensitive || wanted == given,
                    false => self.same(wanted, given),
                };
                if !agree {
                    let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
                    let (wanted, given) = (quote(wanted, blank), quote(given, blank));
                    return Some(format!("line {line}: expected {wanted}, found {given}"));
                }
            }
            if expected.is_empty() && found.is_empty() {
                return None;
            }
        }
    }

    fn same(&self, wanted: &[u8], given: &[u8]) -> bool {
        if wanted == given || !self.case_sensitive && wanted.eq_ignore_ascii_case(given) {
            return true;
        }
        if self.absolute.or(self.relative).is_none() {
            return false;
        }
        number(wanted)
            .zip(number(given))
            .is_some_and(|(wanted, given)| {
                let relative = self.relative.map(|share| share * wanted.abs());
                let mut tolerances = self.absolute.into_iter().chain(relative);
                tolerances.any(|most| (given - wanted).abs() <= most)
            })
    }
}

/// Splits off the white space, or the token, that `text` starts with.
fn take<'a>(text: &mut &'a [u8], blank: bool) -> &'a [u8] {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t'..=b'\r');
    let length = text.iter().position(|byte| is_blank(byte) != blank);
    let (taken, rest) = text.split_at(length.unwrap_or(text.len()));
    *text = rest;
    taken
}

fn quote(piece: &[u8], blank: bool) -> String {
    let shown = String::from_utf8_lossy(&piece[..piece.len().min(QUOTED_BYTES)]);
    let cut = if piece.len() > QUOTED_BYTES {
        "..."
    } else {
        ""
    };
    match (piece.is_empty(), blank) {
        (true, true) => "no white space".to_owned(),
        (true, false) => "the end of the output".to_owned(),
        (false, true) => format!(
            "`{}{cut}`",
            shown.escape_debug().to_string().replace(' ', "\\x20")
        ),
        (false, false) => format!("`{}{cut}`", shown.escape_debug()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(flags: &str) -> Result<Comparison, FlagError> {
        Comparison::from_flags(&Vec::from_iter(flags.split_whitespace().map(String::from)))
    }

    fn difference(flags: &str, answer: &str, output: &str) -> Option<String> {
        let comparison = parse(flags).unwrap();
        comparison.difference(answer.as_bytes(), output.as_bytes())
    }

    #[test]
    fn each_flag_means_what_the_format_says() {
        let cases = [
            ("", "Yes 1\n", "\x0b yES\x0c\r\n\t1", true),
            ("", "é", "É", false),
            ("", "1", "1.0", false),
            ("", "1 2", "1", false),
            ("", "1", "1 2", false),
            ("", "", " \n", true),
            ("case_sensitive", "Yes", "yes", false),
            ("space_change_sensitive", "1 2\n", "1 2\n", true),
            ("space_change_sensitive", "1 2\n", "1  2\n", false),
            ("space_change_sensitive", "1 2\n", "1 2", false),
            ("space_change_sensitive", "1", " 1", false),
            ("float_tolerance 0", "0.0314", "3.14000000e-2", true),
            ("float_tolerance 0", "+.5 5.", "0.5 5", true),
            ("float_absolute_tolerance 0.5", "100", "100.5", true),
            ("float_absolute_tolerance 0.5", "100", "100.6", false),
            ("float_relative_tolerance 0.5", "-100", "-150", true),
            ("float_relative_tolerance 0.5", "0", "0.1", false),
            ("float_relative_tolerance 0.5", "100", "200", false),
            ("float_tolerance 0.5", "0 100", "0.5 150", true),
            ("float_tolerance 1", "16", "0x10", false),
            ("float_tolerance 1e300", "1", "nan", false),
            ("float_tolerance 1e300", "1e300", "inf", false),
            ("float_tolerance 1", "1e999", "5", false),
            ("float_tolerance 1", "nan word", "NaN word", true),
        ];
        for (flags, answer, output, accepted) in cases {
            let found = difference(flags, answer, output);
            assert_eq!(found.is_none(), accepted, "{flags}: {answer:?} {output:?}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_agrees_with_splitting_both_texts(answer in "[aA1 \n]{0,5}", output in "[aA1 \r\t]{0,5}") {
            let tokens = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
            for output in [output, answer.to_uppercase().replace(' ', "\r\n")] {
                assert_eq!(difference("", &answer, &output).is_none(), tokens(&answer) == tokens(&output));
                let exact = difference("case_sensitive space_change_sensitive", &answer, &output);
                assert_eq!(exact.is_none(), answer == output);
            }
        }
    }

    #[test]
    fn a_difference_is_placed_in_the_output() {
        assert_eq!(
            difference("", "1 2 3", "1\n2\n\n4").unwrap(),
            "line 4: expected `3`, found `4`"
        );
    }

    #[test]
    fn bad_flags_are_refused() {
        for flags in [
            "float",
            "float_tolerance",
            "float_tolerance -1",
            "float_tolerance nan",
        ] {
            assert!(parse(flags).is_err(), "{flags}");
        }
    }
}
