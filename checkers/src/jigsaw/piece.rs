//! Edges, pieces, and the line that a piece takes in an input or an answer.

use std::fmt::{self, Write};

use crate::FormatError;
use crate::text::Tokens;

/// The character of each edge, by its index.
const SYMBOLS: &[u8; Edge::LETTERS + 1] = b"0abcdefghijklmnopqrstuvwxyz";
/// The index of the edge that each byte stands for, or `u8::MAX`.
static INDICES: [u8; 256] = {
    let (mut indices, mut index) = ([u8::MAX; 256], 0);
    while index < SYMBOLS.len() {
        indices[SYMBOLS[index] as usize] = index as u8;
        index += 1;
    }
    indices
};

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
        SYMBOLS[self.index()].into()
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
        let turned = packed(self.edges).rotate_left(8 * (quarter_turns % 4) as u32);
        Self {
            edges: turned.to_le_bytes().map(Edge),
            ..self
        }
    }

    /// Whether some turn of the piece shows `edges`.
    #[inline]
    pub(super) fn can_show(self, edges: [Edge; 4]) -> bool {
        let shows = |turns: u32| packed(self.edges).rotate_left(8 * turns) == packed(edges);
        shows(0) | shows(1) | shows(2) | shows(3)
    }

    /// A bit for each side that has the frame, with the top's lowest.
    #[inline]
    pub(super) fn frame_sides(self) -> usize {
        let bit = |side: usize| usize::from(self.edges[side] == Edge::FRAME) << side;
        bit(0) | bit(1) | bit(2) | bit(3)
    }

    /// The edges as a message quotes them.
    pub(super) fn quoted(self) -> String {
        let [top, right, bottom, left] = self.edges;
        format!("`{top} {right} {bottom} {left}`")
    }

    #[inline]
    pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Self, FormatError> {
        if let Some((piece, length)) = Self::scan(tokens.rest()) {
            tokens.pass(length);
            return Ok(piece);
        }
        let serial = tokens.read("a piece's serial number", |token| token.parse().ok())?;
        let mut edges = [Edge::FRAME; 4];
        for edge in &mut edges {
            *edge = Edge::read(tokens)?;
        }
        Ok(Self { serial, edges })
    }

    /// Reads a line end and then a line as [`write_answer`] writes it, with no branch on an edge.
    /// Gives the piece and the length of the two.
    #[inline]
    fn scan(text: &[u8]) -> Option<(Self, usize)> {
        const SAFE_DIGITS: usize = u64::MAX.ilog10() as usize;
        let line = text.strip_prefix(b"\n")?;
        let (mut serial, mut digits) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = line.get(digits).filter(|_| digits < SAFE_DIGITS) {
            serial = 10 * serial + u64::from(digit - b'0');
            digits += 1;
        }
        let &[b' ', top, b' ', right, b' ', bottom, b' ', left, b'\n'] =
            line[digits..].first_chunk()?
        else {
            return None;
        };
        let edges = [top, right, bottom, left].map(|symbol| Edge(INDICES[usize::from(symbol)]));
        let is_plain = digits > 0 && packed(edges) & 0x8080_8080 == 0;
        is_plain.then_some((Self { serial, edges }, 1 + digits + " a b c d".len()))
    }
}

#[inline]
fn packed(edges: [Edge; 4]) -> u32 {
    u32::from_le_bytes(edges.map(|edge| edge.0))
}

/// The pieces a line each, which is the output format when they are in row-major order.
pub fn write_answer(pieces: &[Piece]) -> String {
    write_lines(None, pieces)
}

/// The input that lists `pieces` for a board of this size.
pub fn write_input(rows: usize, cols: usize, pieces: &[Piece]) -> String {
    write_lines(Some([rows, cols]), pieces)
}

fn write_lines(size: Option<[usize; 2]>, pieces: &[Piece]) -> String {
    let mut text = Vec::with_capacity((1 + pieces.len()) * "4096 a b c d\n".len());
    let number = |text: &mut Vec<u8>, number: u64| {
        // A call to `memcpy` would cost more than these few digits do.
        (itoa::Buffer::new().format(number).bytes()).for_each(|digit| text.push(digit));
    };
    for (length, end) in size.into_iter().flatten().zip(*b" \n") {
        number(&mut text, length as u64);
        text.push(end);
    }
    for piece in pieces {
        number(&mut text, piece.serial);
        let [top, right, bottom, left] = piece.edges.map(|edge| SYMBOLS[edge.index()]);
        text.extend_from_slice(&[b' ', top, b' ', right, b' ', bottom, b' ', left, b'\n']);
    }
    String::from_utf8(text).expect("digits and symbols are ASCII")
}
