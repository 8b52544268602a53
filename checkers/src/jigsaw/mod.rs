//! Framed edge-matching jigsaws.
//!
//! An answer is right when it uses each piece once, turned but never mirrored,
//! touching edges are equal, and the frame lies on the outside and nowhere else.

mod check;
mod counting;
mod piece;

pub use piece::{Edge, Piece, write_answer, write_input};

use crate::text::Tokens;
use crate::{FormatError, Impossible, Instance, Judgement, OutOfBounds};

/// The most rows, and the most columns, of any board.
pub const MAX_SIDE: usize = 64;

/// The most that the contest allows.
const CONTEST_SIDE: usize = 10;

/// A board's size and the pieces that should fill it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Puzzle {
    rows: usize,
    cols: usize,
    pieces: Vec<Piece>,
    /// Each serial with its place in `pieces`, sorted. Empty if they count up from 1.
    serials: Vec<(u64, usize)>,
}

impl Puzzle {
    /// The board's height.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The board's width.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The pieces as the input lists them.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Refuses what counting can refuse. A puzzle that passes may still have no solution.
    pub fn count_edges(&self) -> Result<(), Impossible> {
        counting::count_edges(self).map_err(Impossible)
    }

    /// The place in the input of the piece with this serial.
    #[inline]
    fn place_of(&self, serial: u64) -> Option<usize> {
        if self.serials.is_empty() {
            let is_listed = (1..=self.pieces.len() as u64).contains(&serial);
            return is_listed.then(|| serial as usize - 1);
        }
        let rank = (self.serials).binary_search_by_key(&serial, |&(serial, _)| serial);
        Some(self.serials[rank.ok()?].1)
    }

    /// An answer's pieces in row-major order, as written, whether or not they obey the rules.
    pub fn read_answer(&self, output: &str) -> Result<Vec<Piece>, FormatError> {
        read_pieces(&mut Tokens::new(output), self.pieces.len())
    }
}

impl Instance for Puzzle {
    fn parse(input: &str) -> Result<Self, FormatError> {
        let mut tokens = Tokens::new(input);
        let rows = tokens.number("the number of rows", 1..=MAX_SIDE as u64)? as usize;
        let cols = tokens.number("the number of columns", 1..=MAX_SIDE as u64)? as usize;
        let mut after_header = tokens.clone();
        let pieces = read_pieces(&mut tokens, rows * cols)?;

        let numbered = pieces.iter().map(|piece| piece.serial).zip(0..);
        let mut serials = Vec::new();
        if (numbered.clone()).any(|(serial, place)| serial != place as u64 + 1) {
            serials.extend(numbered);
            serials.sort_unstable();
        }
        let repeats = serials.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        if let Some(place) = repeats.map(|pair| pair[1].1).min() {
            const TOKENS_IN_A_PIECE: usize = 5;
            after_header.nth(place * TOKENS_IN_A_PIECE);
            return Err(after_header.unexpected("a serial number that is not repeated"));
        }
        Ok(Self {
            rows,
            cols,
            pieces,
            serials,
        })
    }

    fn to_text(&self) -> String {
        write_input(self.rows, self.cols, &self.pieces)
    }

    fn within_contest_bounds(&self) -> Result<(), OutOfBounds> {
        if self.rows.max(self.cols) <= CONTEST_SIDE {
            return Ok(());
        }
        Err(OutOfBounds(format!(
            "the board is {} x {}, and the contest's are at most {CONTEST_SIDE} x {CONTEST_SIDE}",
            self.rows, self.cols
        )))
    }

    fn check(&self, output: &str) -> Judgement {
        match self.read_answer(output) {
            Ok(answer) => check::check(self, &answer)
                .map_or_else(Judgement::wrong, |()| Judgement::accepted(1.0)),
            Err(error) => error.into(),
        }
    }
}

/// Reads `count` pieces, which must end the text.
fn read_pieces(tokens: &mut Tokens<'_>, count: usize) -> Result<Vec<Piece>, FormatError> {
    let mut pieces = Vec::with_capacity(count);
    for _ in 0..count {
        pieces.push(Piece::read(tokens)?);
    }
    tokens.finish()?;
    Ok(pieces)
}
