//! The Rubik's cube, scored by quarter turns.
//!
//! The checker turns stickers, where solvers turn pieces, so that neither can
//! inherit a mistake from the other.

mod assembly;
mod geometry;
mod moves;
mod pieces;

pub use moves::{Face, MAX_MOVES, Move, read_moves, write_moves};
pub use pieces::Pieces;

use crate::text::Tokens;
use crate::{FormatError, Instance, Judgement, OutOfBounds, Verdict};

/// The contest's centres, in the order of [`Face::ALL`].
const CONTEST_COLOURS: [u8; 6] = *b"YOGBRW";
/// Which of a face's nine stickers is its centre.
const CENTRE: usize = 4;
/// What a face of one colour earns beyond its nine stickers.
const WHOLE_FACE_BONUS: usize = 4;
/// What a solved cube earns beyond its faces.
const SOLVED_BONUS: f64 = 12.0;
/// A solved cube also earns this, divided by the number of moves.
const BREVITY_BONUS: f64 = 200.0;

/// A cube as its 54 coloured stickers, which need not make a possible cube.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cube {
    /// Capital letters: nine for each face, in the input's order.
    stickers: [[u8; 9]; 6],
}

impl Cube {
    /// The solved cube, in the contest's colours.
    pub fn solved() -> Self {
        Self {
            stickers: CONTEST_COLOURS.map(|colour| [colour; 9]),
        }
    }

    /// A face's colour letters, row by row as it lies on the net.
    pub fn face(&self, face: Face) -> [char; 9] {
        self.stickers[face as usize].map(char::from)
    }

    /// Makes a quarter turn.
    pub fn turn(&mut self, turn: Move) {
        let before = self.stickers;
        let (before, after) = (before.as_flattened(), self.stickers.as_flattened_mut());
        for &(from, to) in geometry::clockwise_trips(turn.face) {
            if turn.clockwise {
                after[to] = before[from];
            } else {
                after[from] = before[to];
            }
        }
    }

    /// How many of a face's stickers have its most frequent colour.
    fn majority(&self, face: Face) -> usize {
        let stickers = &self.stickers[face as usize];
        let alike = |colour| stickers.iter().filter(|&other| other == colour).count();
        stickers.iter().map(alike).fold(0, usize::max)
    }

    fn centres(&self) -> [u8; 6] {
        self.stickers.map(|face| face[CENTRE])
    }
}

impl Instance for Cube {
    fn parse(input: &str) -> Result<Self, FormatError> {
        let mut tokens = Tokens::new(input);
        let mut stickers = [[0; 9]; 6];
        let mut missing = Face::ALL.to_vec();
        while !missing.is_empty() {
            let named = tokens.next().and_then(Face::named);
            let Some(index) = missing.iter().position(|&face| Some(face) == named) else {
                let names: Vec<_> = missing.iter().map(|face| face.name()).collect();
                let names = names.join(", ");
                return Err(
                    tokens.unexpected(format!("the name of a face not yet given ({names})"))
                );
            };
            let face = missing.remove(index);
            stickers[face as usize] = read_face(&mut tokens, face)?;
        }
        tokens.finish()?;
        Ok(Self { stickers })
    }

    fn to_text(&self) -> String {
        let mut text = String::new();
        for face in Face::ALL {
            text.extend([face.name(), "\n"]);
            text.extend(self.face(face));
            text.push('\n');
        }
        text
    }

    fn within_contest_bounds(&self) -> Result<(), OutOfBounds> {
        for (face, wanted) in Face::ALL.into_iter().zip(CONTEST_COLOURS.map(char::from)) {
            let centre = self.face(face)[CENTRE];
            if centre != wanted {
                return Err(OutOfBounds(format!(
                    "the centre of {} is {centre}, and in the contest it is {wanted}",
                    face.name()
                )));
            }
        }
        Ok(())
    }

    fn check(&self, output: &str) -> Judgement {
        let moves = match read_moves(output) {
            Ok(moves) => moves,
            Err(error) => return error.into(),
        };
        let mut cube = self.clone();
        for &turn in &moves {
            cube.turn(turn);
        }
        let mut points = 0;
        let mut unfinished = Vec::new();
        for face in Face::ALL {
            let majority = cube.majority(face);
            points += majority;
            if majority == 9 {
                points += WHOLE_FACE_BONUS;
            } else {
                unfinished.push(format!("{} {majority}", face.name()));
            }
        }
        let judgement = if unfinished.is_empty() {
            let bonus = SOLVED_BONUS + BREVITY_BONUS / moves.len().max(1) as f64;
            Judgement::accepted(points as f64 + bonus)
        } else {
            let message = format!(
                "not solved after {} move{}; stickers of one colour, out of 9: {}",
                moves.len(),
                if moves.len() == 1 { "" } else { "s" },
                unfinished.join(", ")
            );
            Judgement::scored(Verdict::Partial, points as f64, message)
        };
        judgement.with_measure("moves", moves.len())
    }
}

/// Reads nine letters, run together as in the contest or with white space anywhere between them.
fn read_face(tokens: &mut Tokens<'_>, face: Face) -> Result<[u8; 9], FormatError> {
    let mut colours = [0; 9];
    let mut count = 0;
    while count < colours.len() {
        let left = colours.len() - count;
        let plural = if left == 1 { "" } else { "s" };
        let expected = format_args!("{left} more colour letter{plural} for {}", face.name());
        let letters = tokens.read(expected, |token| {
            let are_letters = token.bytes().all(|byte| byte.is_ascii_alphabetic());
            (are_letters && token.len() <= left && Face::named(token).is_none()).then_some(token)
        })?;
        colours[count..][..letters.len()].copy_from_slice(letters.as_bytes());
        count += letters.len();
    }
    colours.make_ascii_uppercase();
    Ok(colours)
}
