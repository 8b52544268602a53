//! The numbers of an input or an answer, from a text or from a stream.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::RangeInclusive;

use super::Press;
use super::line::{WINDOW, scan};
use crate::FormatError;
use crate::text::Tokens;

/// How many bytes of a stream are taken at a time.
const CHUNK: usize = 1 << 16;

/// Why a press could not be read.
pub(super) enum BadPress {
    Format(FormatError),
    /// Its four numbers, which do not make a rectangle on the board.
    OffBoard([i64; 4]),
}

/// A cursor that takes plain lines by [`scan`], and leaves all else to [`Tokens`].
pub(super) struct Numbers<'a> {
    /// The whole text, or the part of a stream that is in hand.
    text: Cow<'a, str>,
    /// Where the latest token ends.
    end: usize,
    /// How many line ends came before `text`.
    lines_dropped: usize,
    stream: Option<Stream<'a>>,
    failure: Option<io::Error>,
}

/// What is still to come of a text.
struct Stream<'a> {
    reader: &'a mut dyn Read,
    decoder: encoding_rs::Decoder,
    bytes: Vec<u8>,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text: text.into(),
            end: 0,
            lines_dropped: 0,
            stream: None,
            failure: None,
        }
    }

    /// Runs `job` on the numbers that `reader` gives.
    pub(super) fn streaming<T>(
        reader: &'a mut dyn Read,
        job: impl FnOnce(&mut Self) -> T,
    ) -> io::Result<T> {
        let mut numbers = Self::new("");
        numbers.stream = Some(Stream {
            reader,
            decoder: encoding_rs::UTF_8.new_decoder(),
            bytes: Vec::new(),
        });
        let result = job(&mut numbers);
        numbers.failure.map_or(Ok(result), Err)
    }

    pub(super) fn number(
        &mut self,
        name: &str,
        range: RangeInclusive<u64>,
    ) -> Result<u64, FormatError> {
        self.token(|tokens| tokens.number(name, range))
    }

    pub(super) fn finish(&mut self) -> Result<(), FormatError> {
        self.token(|tokens| tokens.finish())
    }

    /// Adds the next `count` presses to `presses`, or as many as come before a bad one.
    pub(super) fn presses(
        &mut self,
        count: usize,
        side: u16,
        presses: &mut Vec<Press>,
    ) -> Result<(), BadPress> {
        let goal = presses.len() + count;
        loop {
            let (bytes, mut end) = (self.text.as_bytes(), self.end);
            while presses.len() < goal {
                let Some(ahead) = bytes.get(end..end + 2 + WINDOW) else {
                    break;
                };
                let line = match ahead {
                    [b'\n', ..] => 1,
                    [b'\r' | b' ', b'\n', ..] => 2,
                    [b' ', ..] => 1,
                    _ => break,
                };
                match ahead[line..].first_chunk().and_then(scan) {
                    Some((press, length)) if press.fits(side) => {
                        presses.push(press);
                        end += line + length;
                    }
                    _ => break,
                }
            }
            self.end = end;
            if presses.len() == goal {
                return Ok(());
            }
            presses.push(self.press_by_tokens(side)?);
        }
    }

    /// An error on the line of the latest token.
    pub(super) fn error(&self, expected: String, found: String) -> FormatError {
        FormatError {
            line: self.lines_passed() + 1,
            expected,
            found,
        }
    }

    fn press_by_tokens(&mut self, side: u16) -> Result<Press, BadPress> {
        let mut numbers = [0; 4];
        let names = [
            "a stamp's height",
            "a stamp's width",
            "a press's top row",
            "a press's left column",
        ];
        for (number, name) in numbers.iter_mut().zip(names) {
            *number = self
                .token(|tokens| tokens.read(name, |token| token.parse::<i64>().ok()))
                .map_err(BadPress::Format)?;
        }
        let [height, width, top, left] = numbers.map(|number| u16::try_from(number).unwrap_or(0));
        let press = Press {
            height,
            width,
            top,
            left,
        };
        press
            .fits(side)
            .then_some(press)
            .ok_or(BadPress::OffBoard(numbers))
    }

    /// Lets `read` take one token, once all of it is in hand.
    fn token<T>(
        &mut self,
        read: impl FnOnce(&mut Tokens<'_>) -> Result<T, FormatError>,
    ) -> Result<T, FormatError> {
        while self.stream.is_some()
            && !self.text[self.end..]
                .trim_start()
                .contains(char::is_whitespace)
        {
            self.refill();
        }
        let mut tokens = Tokens::new(&self.text[self.end..]);
        let value = read(&mut tokens).map_err(|error| FormatError {
            line: error.line + self.lines_passed(),
            ..error
        })?;
        self.end += tokens.bytes_taken();
        Ok(value)
    }

    fn lines_passed(&self) -> usize {
        // Sums in a byte compile to wide vector code.
        let line_ends = |block: &[u8]| {
            block
                .iter()
                .fold(0_u8, |sum, &byte| sum.wrapping_add(u8::from(byte == b'\n')))
        };
        let blocks = self.text.as_bytes()[..self.end].chunks(224);
        self.lines_dropped
            + blocks
                .map(|block| usize::from(line_ends(block)))
                .sum::<usize>()
    }

    /// Drops the text that has been read, and decodes more.
    fn refill(&mut self) {
        self.lines_dropped = self.lines_passed();
        let Some(Stream {
            reader,
            decoder,
            bytes,
        }) = &mut self.stream
        else {
            return;
        };
        let text = self.text.to_mut();
        text.drain(..std::mem::take(&mut self.end));

        // Doubling keeps the time linear, however long one token or gap is.
        let wanted = CHUNK.max(text.len());
        bytes.clear();
        self.failure = reader.take(wanted as u64).read_to_end(bytes).err();
        let last = bytes.len() < wanted || self.failure.is_some();
        let room = decoder.max_utf8_buffer_length(bytes.len());
        text.reserve(room.expect("three times a buffer's length fits in usize"));
        let _ = decoder.decode_to_string(bytes, text, last);
        if last {
            self.stream = None;
        }
    }
}
