//! Finding the numbers in a text, and comparing them without rounding.

use std::ops::Range;

/// The first number at or after `from`; or the empty range at the end.
///
/// A minus straight after a digit is a hyphen, as in `2020-01`, and a point after a letter, a digit
/// or another point is punctuation, as in `wait...5`.
pub(super) fn next(text: &[u8], from: usize) -> Range<usize> {
    let digits_end = |at: usize| {
        at + text[at..]
            .iter()
            .take_while(|it| it.is_ascii_digit())
            .count()
    };
    let Some(skipped) = text[from..].iter().position(u8::is_ascii_digit) else {
        return text.len()..text.len();
    };
    let mut start = from + skipped;
    let mut end = digits_end(start);
    match (&text[..start], &text[end..]) {
        ([before @ .., b'.'], _)
            if !before
                .last()
                .is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'.') =>
        {
            start -= 1;
        }
        (_, [b'.', b'0'..=b'9', ..]) => end = digits_end(end + 1),
        _ => {}
    }
    if let [before @ .., b'-'] = &text[..start]
        && !before.last().is_some_and(u8::is_ascii_digit)
    {
        start -= 1;
    }
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => start..digits_end(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => start..digits_end(end + 2),
        _ => start..end,
    }
}

/// A number's exact value. As an `f64`, whole numbers past 2^53 would equal their neighbours.
#[derive(Default, PartialEq)]
pub(super) struct Decimal {
    is_negative: bool,
    /// Without zeros at either end.
    digits: String,
    /// The power of ten that the last digit stands for.
    exponent: i128,
}

impl Decimal {
    /// Takes what [`next`] has found.
    pub(super) fn parse(number: &[u8]) -> Option<Self> {
        let number = str::from_utf8(number).ok().filter(|it| !it.is_empty())?;
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let padded = all.trim_start_matches(['-', '0']);
        let digits = padded.trim_end_matches('0');
        if digits.is_empty() {
            return Some(Self::default());
        }
        let shift = (padded.len() - digits.len()) as i128 - fraction.len() as i128;
        Some(Self {
            is_negative: whole.starts_with('-'),
            digits: digits.to_owned(),
            exponent: i128::from(exponent.parse::<i64>().ok()?) + shift,
        })
    }
}
