//! Where in an output the checker found it wrong.
//!
//! Only the checker knows which differences matter, so the place is read from its message, such as
//! ``line 3: expected `4`, found `5` ``. A checker that accepts many answers names none.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// What is expected and what is found are each a quoted token, or words such as `a number`.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^line ([0-9]+): expected (`.*?`|[^`]+?), found (`.*?`|[^`;]+)(?:;|$)").unwrap()
});
static SPACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(no white space|`(\\x20|\\[nrt])+`)$").unwrap());
const END: &str = "the end of the output";

/// Ranges of bytes. One is empty where a text ends too early.
#[derive(Debug, PartialEq)]
pub(super) struct Place {
    /// In the given output, from 1.
    pub(super) line: usize,
    pub(super) given: Range<usize>,
    /// None if the message quotes nothing that can be found in the answer.
    pub(super) expected: Option<Range<usize>>,
}

impl Place {
    pub(super) fn find(message: &str, answer: &str, output: &str) -> Option<Self> {
        let Some(parts) = MESSAGE.captures(message) else {
            return Self::of_line(message, output);
        };
        let (_, [line, wanted, found]) = parts.extract();
        let number: usize = line.parse().ok()?;
        let line = match found {
            END => end(output),
            _ => nth_line(output, number)?,
        };
        let is_in_line = |token: &Range<usize>| line.start <= token.start && token.end <= line.end;
        // Had an earlier pair of tokens been these two, the checker would have stopped there.
        let pair = tokens(answer)
            .zip(tokens(output))
            .find(|(expected, given)| {
                is_in_line(given)
                    && is_quoted(&answer[expected.clone()], wanted)
                    && is_quoted(&output[given.clone()], found)
            });
        let (expected, given) = match pair {
            Some((expected, given)) => (Some(expected), given),
            // The checker goes by lines or numbers, or has no answer to compare with.
            None => {
                let expected =
                    nth_line(answer, number).and_then(|line| match SPACE.is_match(wanted) {
                        true => Some(line),
                        false => narrowed(answer, line, wanted),
                    });
                (
                    expected,
                    narrowed(output, line.clone(), found).unwrap_or(line),
                )
            }
        };
        Some(Self {
            line: if found == END {
                number
            } else {
                output[..given.start].matches('\n').count() + 1
            },
            given,
            expected,
        })
    }

    /// For a checker that starts its own words with a line's number, as in `line 7: 5 is used twice`.
    fn of_line(message: &str, output: &str) -> Option<Self> {
        let line = message
            .strip_prefix("line ")?
            .split_once(':')?
            .0
            .parse()
            .ok()?;
        Some(Self {
            line,
            given: nth_line(output, line)?,
            expected: None,
        })
    }
}

fn end(text: &str) -> Range<usize> {
    text.trim_end().len()..text.trim_end().len()
}

fn range_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn nth_line(text: &str, number: usize) -> Option<Range<usize>> {
    let line = text.split('\n').nth(number.checked_sub(1)?)?;
    Some(range_of(line.trim_end_matches('\r'), text))
}

/// A text's tokens, and then its end.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let tokens = text.split_ascii_whitespace();
    tokens.map(|token| range_of(token, text)).chain([end(text)])
}

/// Whether `quotation` is how a message gives `token`, which it may cut short.
fn is_quoted(token: &str, quotation: &str) -> bool {
    let Some(quoted) = quotation
        .strip_prefix('`')
        .and_then(|it| it.strip_suffix('`'))
    else {
        return token.is_empty() && quotation == END;
    };
    let escaped = || token.escape_debug().to_string();
    let start = quoted.strip_suffix("...");
    let start = start.map(|start| start.trim_end_matches(char::REPLACEMENT_CHARACTER));
    token == quoted || escaped() == quoted || start.is_some_and(|it| escaped().starts_with(it))
}

/// The one token of a `line` that is quoted, or the whole line if several are.
fn narrowed(text: &str, line: Range<usize>, quotation: &str) -> Option<Range<usize>> {
    let tokens = text[line.clone()].split_ascii_whitespace();
    let mut tokens = tokens.filter(|token| is_quoted(token, quotation));
    match (tokens.next(), tokens.next()) {
        (Some(only), None) => Some(range_of(only, text)),
        (Some(_), Some(_)) => Some(line),
        (None, _) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both texts, with brackets round the place.
    fn marked(message: &str, answer: &str, output: &str) -> Option<[String; 2]> {
        let place = Place::find(message, answer, output)?;
        let mark = |text: &str, range: Option<Range<usize>>| match range {
            Some(at) => format!(
                "{}[{}]{}",
                &text[..at.start],
                &text[at.clone()],
                &text[at.end..]
            ),
            None => text.to_owned(),
        };
        Some([
            mark(answer, place.expected),
            mark(output, Some(place.given)),
        ])
    }

    #[test]
    fn the_place_is_the_one_that_the_checker_names() {
        let cases = [
            (
                "line 2: expected `4`, found `5`",
                "1.0 5\n5 [4]\n",
                "1.00 5\r\n5 [5]\n",
            ),
            (
                "line 2: expected `2`, found the end of the output",
                "1\n[2]",
                "1[]\n",
            ),
            (
                "line 2: expected the end of the output, found `2`",
                "1[]\n",
                "1\n[2]",
            ),
            (
                "line 1: expected `it\\'s`, found `It\\'s`; only case",
                "[it's]",
                "[It's]",
            ),
            ("line 1: expected `abc...`, found `x`", "[abcdef]", "[x]"),
            ("line 1: expected `3`, found `4`", "[3]", "The sum is [4]"),
            (
                "line 2: expected `\\x20`, found `\\x20\\x20`",
                "a\n[a b]",
                "a\n[a  b]",
            ),
            ("line 1: expected a number, found `x`", "1 2", "3 [x]"),
            ("line 2: 7 is used twice", "7\n8", "7\n[7]"),
        ];
        for (message, answer, output) in cases {
            let [plain_answer, plain_output] =
                [answer, output].map(|it| it.replace(['[', ']'], ""));
            assert_eq!(
                marked(message, &plain_answer, &plain_output).unwrap(),
                [answer, output]
            );
        }
        assert_eq!(marked("the tour misses city 3", "1 2 3", "2 1"), None);
        assert_eq!(marked("line 9: expected `1`, found `2`", "1", "2"), None);
    }
}
