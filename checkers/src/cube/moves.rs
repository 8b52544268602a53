//! Faces and quarter turns.

use std::fmt::{self, Write};

use crate::FormatError;
use crate::text::Tokens;

/// The most moves that an answer may have.
pub const MAX_MOVES: u32 = 1_000_000;

/// A side of the cube, in the input's order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Face {
    Up,
    Front,
    Left,
    Right,
    Back,
    Down,
}

impl Face {
    /// Every face, in the input's order.
    pub const ALL: [Self; 6] = [
        Self::Up,
        Self::Front,
        Self::Left,
        Self::Right,
        Self::Back,
        Self::Down,
    ];

    /// The name that heads the face in an input.
    pub const fn name(self) -> &'static str {
        ["UP", "FRONT", "LEFT", "RIGHT", "BACK", "DOWN"][self as usize]
    }

    /// The face with this name, in any letter case.
    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|face| face.name().eq_ignore_ascii_case(name))
    }

    /// The face whose capital initial starts `token`, and the rest of the token.
    fn split_initial(token: &str) -> Option<(Self, &str)> {
        Self::ALL
            .into_iter()
            .find_map(|face| Some((face, token.strip_prefix(&face.name()[..1])?)))
    }
}

/// A quarter turn of one face.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move {
    /// The face that turns.
    pub face: Face,
    /// The direction, as seen from outside that face.
    pub clockwise: bool,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            &self.face.name()[..1],
            if self.clockwise { "" } else { "i" }
        )
    }
}

/// An answer in the contest's format: the count, then a line of moves.
pub fn write_moves(moves: &[Move]) -> String {
    let mut text = format!("{}\n", moves.len());
    for (index, turn) in moves.iter().enumerate() {
        let _ = write!(text, "{}{turn}", if index == 0 { "" } else { " " });
    }
    text + "\n"
}

/// Reads an answer in the contest's format.
pub fn read_moves(text: &str) -> Result<Vec<Move>, FormatError> {
    let mut tokens = Tokens::new(text);
    let count = tokens.number("the number of moves", 0..=MAX_MOVES.into())?;
    let mut moves = Vec::new();
    for number in 1..=count {
        let token = tokens.next().unwrap_or_default();
        let (face, clockwise) = match Face::split_initial(token) {
            Some((face, "")) => (face, true),
            Some((face, "i")) => (face, false),
            _ => {
                return Err(tokens.unexpected(format!("move {number} of {count}{}", advice(token))));
            }
        };
        moves.push(Move { face, clockwise });
    }
    match tokens.next() {
        None => Ok(moves),
        Some(_) => Err(tokens.unexpected(format!("no more moves, as the count is {count}"))),
    }
}

/// What to write in place of a token that is not a move.
fn advice(token: &str) -> String {
    let capitals = token.to_ascii_uppercase();
    let initial = |face: Face| &face.name()[..1];
    match Face::split_initial(&capitals) {
        Some((face, "")) => format!(" (write `{}`)", initial(face)),
        Some((face, "I" | "'" | "\u{2019}" | "\u{2032}" | "3")) => {
            format!(" (write `{}i`)", initial(face))
        }
        Some((face, "2" | "2'" | "2I")) => format!(
            " (write `{0} {0}`, which counts as two moves)",
            initial(face)
        ),
        _ if token.is_empty() => String::new(),
        _ => " (one of U Ui D Di L Li R Ri F Fi B Bi)".to_owned(),
    }
}
