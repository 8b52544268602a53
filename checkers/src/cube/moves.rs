//! Faces and quarter turns.

use std::fmt::{self, Write};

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

/// An answer in the contest's format: the count, then one move a line.
pub fn write_moves(moves: &[Move]) -> String {
    let mut text = format!("{}\n", moves.len());
    for turn in moves {
        let _ = writeln!(text, "{turn}");
    }
    text
}
