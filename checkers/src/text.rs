//! Inputs and answers as a stream of tokens.

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// How much of an unexpected token a message quotes.
const QUOTED_CHARS: usize = 24;

/// Turns a file's bytes into text: UTF-8, or UTF-16 behind a byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Text that is not in the expected format.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: expected {expected}, found {found}")]
pub struct FormatError {
    /// The line, from 1.
    pub line: usize,
    /// What should have been there.
    pub expected: String,
    /// What was there.
    pub found: String,
}

/// A cursor over tokens separated by white space.
///
/// Lines are counted only when there is an error to place.
#[derive(Debug, Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    /// Where the latest token starts.
    start: usize,
    /// Where it ends.
    end: usize,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            start: 0,
            end: 0,
        }
    }

    /// The next token, if `read` understands it.
    pub(crate) fn read<T>(
        &mut self,
        expected: impl std::fmt::Display,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, FormatError> {
        self.next()
            .and_then(read)
            .ok_or_else(|| self.unexpected(expected))
    }

    /// The next token as a whole number within `range`.
    pub(crate) fn number(
        &mut self,
        name: &str,
        range: RangeInclusive<u64>,
    ) -> Result<u64, FormatError> {
        let expected = format_args!("{name} from {} to {}", range.start(), range.end());
        self.read(expected, |token| {
            token.parse().ok().filter(|n| range.contains(n))
        })
    }

    /// Succeeds if no token is left.
    pub(crate) fn finish(&mut self) -> Result<(), FormatError> {
        match self.next() {
            None => Ok(()),
            Some(_) => Err(self.unexpected("the end of the text")),
        }
    }

    /// The text after the latest token.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.end..]
    }

    /// Passes over `length` bytes of [`Self::rest`], which must end where a token does.
    #[inline]
    pub(crate) fn pass(&mut self, length: usize) {
        self.end += length;
        self.start = self.end;
    }

    /// How much of the text the tokens so far span.
    pub(crate) fn bytes_taken(&self) -> usize {
        self.end
    }

    /// An error that blames the latest token.
    #[cold]
    pub(crate) fn unexpected(&self, expected: impl std::fmt::Display) -> FormatError {
        let token = &self.text[self.start..self.end];
        let mut before = &self.text[..self.start];
        let found = if token.is_empty() {
            before = before.trim_end();
            "the end of the text".to_owned()
        } else {
            let shown: String = token.chars().take(QUOTED_CHARS).collect();
            let cut = if shown.len() < token.len() { "..." } else { "" };
            format!(
                "`{}{cut}`",
                shown.escape_debug().to_string().replace("\\'", "'")
            )
        };
        FormatError {
            line: before.matches('\n').count() + 1,
            expected: expected.to_string(),
            found,
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        // Nearly every token is printable ASCII between spaces or line ends, and needs no decoding.
        let bytes = self.text.as_bytes();
        let is_gap = |at: usize| matches!(bytes.get(at), Some(b' ' | b'\n'));
        let start = self.end + usize::from(is_gap(self.end));
        let printable = bytes[start..].iter().take_while(|it| it.is_ascii_graphic());
        let end = start + printable.count();
        if end == start || !is_gap(end) {
            return self.next_of_any_text();
        }
        (self.start, self.end) = (start, end);
        self.text.get(start..end)
    }
}

impl<'a> Tokens<'a> {
    fn next_of_any_text(&mut self) -> Option<&'a str> {
        let rest = self.text[self.end..].trim_start();
        self.start = self.text.len() - rest.len();
        let token = &rest[..rest.find(char::is_whitespace).unwrap_or(rest.len())];
        self.end = self.start + token.len();
        (!token.is_empty()).then_some(token)
    }
}
