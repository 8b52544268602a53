//! Edges, pieces, and the line that a piece takes in an input or an answer.

use std::fmt::{self, Write};

use crate::FormatError;
use crate::text::Tokens;

/// One side of a piece: the frame or a letter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge(u8);

impl Edge {
    /// The outside of the board, written `0`.
    pub const FRAME: Self = Self(0);

    /// How many letters there are.
    pub const LETTERS: usize = 26;

    /// The edge whose [`index`](Self::index) this is.
    #[inline]
    pub fn from_index(index: usize) -> Option<Self> {
        (index <= Self::LETTERS).then_some(Self(index as u8))
    }

    /// 0 for the frame, and 1 to 26 for `a` to `z`.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The character that stands for it.
    #[inline]
    pub fn symbol(self) -> char {
        match self.0 {
            0 => '0',
            letter => char::from(b'a' + letter - 1),
        }
    }

    #[inline]
    fn read(tokens: &mut Tokens<'_>) -> Result<Self, FormatError> {
        let expected = match tokens.next().map(str::as_bytes) {
            Some(b"0") => return Ok(Self::FRAME),
            Some(&[letter @ b'a'..=b'z']) => return Ok(Self(letter - b'a' + 1)),
            Some(b"O") => "an edge (the frame is the digit `0`, not the capital letter `O`)",
            Some([b'A'..=b'Z']) => "an edge (its letter is in lower case)",
            _ => "an edge (`a` to `z`, or `0` for the frame)",
        };
        Err(tokens.unexpected(expected))
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_char(self.symbol())
    }
}

/// A piece in one of its four turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    /// The number that tells it from the others.
    pub serial: u64,
    /// Top, right, bottom and left.
    pub edges: [Edge; 4],
}

impl Piece {
    /// The piece after so many clockwise quarter turns.
    #[inline]
    #[must_use]
    pub fn turned(self, quarter_turns: usize) -> Self {
        let edges = std::array::from_fn(|side| self.edges[(side + 4 - quarter_turns % 4) % 4]);
        Self { edges, ..self }
    }

    /// Whether some turn of the piece shows `edges`.
    pub(super) fn can_show(self, edges: [Edge; 4]) -> bool {
        (0..4).any(|turns| self.turned(turns).edges == edges)
    }

    /// The edges as a message quotes them.
    pub(super) fn quoted(self) -> String {
        let [top, right, bottom, left] = self.edges;
        format!("`{top} {right} {bottom} {left}`")
    }

    #[inline]
    pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Self, FormatError> {
        let serial = tokens.read("a piece's serial number", |token| token.parse().ok())?;
        let mut edges = [Edge::FRAME; 4];
        for edge in &mut edges {
            *edge = Edge::read(tokens)?;
        }
        Ok(Self { serial, edges })
    }
}

/// The pieces a line each, which is the output format when they are in row-major order.
pub fn write_answer(pieces: &[Piece]) -> String {
    let mut text = String::with_capacity(pieces.len() * "4096 a b c d\n".len());
    for piece in pieces {
        text.push_str(itoa::Buffer::new().format(piece.serial));
        for edge in piece.edges {
            text.push(' ');
            text.push(edge.symbol());
        }
        text.push('\n');
    }
    text
}
