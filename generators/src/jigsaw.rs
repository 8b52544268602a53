//! Planted jigsaws.
//!
//! A solved board is drawn seam by seam. Its pieces are shuffled and turned,
//! and numbered only then, so that the serials say nothing of the answer.

use std::collections::HashMap;

use gradebench_checkers::jigsaw::{Edge, MAX_SIDE, Piece, write_answer, write_input};
use rand::seq::index;

use crate::params::Reader;
use crate::random::{Random, below, seeded, shuffle};
use crate::{Generator, ParamError, Parameter, Params};

const RIGHT: usize = 1;
const BOTTOM: usize = 2;

/// A row and a column, from 0.
type Cell = (usize, usize);

/// Makes jigsaws that have a solution.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JigsawGenerator {
    rows: usize,
    cols: usize,
    letters: usize,
    frame_letters: usize,
    period: Option<usize>,
    defects: usize,
    max_serial: Option<usize>,
}

impl JigsawGenerator {
    /// The board's height.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The board's width.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// How many letters the seams are drawn from.
    pub fn letters(&self) -> usize {
        self.letters
    }

    /// How many letters of their own the seams between frame pieces take; 0 for none.
    pub fn frame_letters(&self) -> usize {
        self.frame_letters
    }

    /// After how many rows and columns the seams repeat, if they do.
    pub fn period(&self) -> Option<usize> {
        self.period
    }

    /// The solved board in row-major order, and the same pieces as the input lists them.
    fn plant(&self, seed: u64) -> (Vec<Piece>, Vec<Piece>) {
        let random = &mut seeded(seed);
        let mut board = self.solved_board(random);
        let mut order: Vec<usize> = (0..board.len()).collect();
        shuffle(&mut order, random);
        let drawn = (self.max_serial).map(|most| index::sample(random, most, board.len()));
        let deal = |(place, cell): (usize, usize)| {
            let serial = drawn.as_ref().map_or(place, |drawn| drawn.index(place));
            board[cell].serial = serial as u64 + 1;
            board[cell].turned(below(4, random) as usize)
        };
        let listed = order.into_iter().enumerate().map(deal).collect();
        (board, listed)
    }

    fn solved_board(&self, random: &mut Random) -> Vec<Piece> {
        let Self { rows, cols, .. } = *self;
        let on_frame = |row, col| row == 0 || col == 0 || row == rows - 1 || col == cols - 1;
        let mut defective = Vec::new();
        if self.defects > 0 {
            defective.resize(self.seams(), false);
            for seam in index::sample(random, self.seams(), self.defects) {
                defective[seam] = true;
            }
        }
        let mut defective = defective.into_iter();

        let blank = Piece {
            serial: 0,
            edges: [Edge::FRAME; 4],
        };
        let mut board = vec![blank; rows * cols];
        let mut pattern = HashMap::new();
        let mut join = |(row, col): Cell, side: usize, (next_row, next_col): Cell| {
            let own_letters =
                self.frame_letters > 0 && on_frame(row, col) && on_frame(next_row, next_col);
            let letter = match self.period {
                Some(period) if defective.next() != Some(true) => *pattern
                    .entry((row % period, col % period, side, own_letters))
                    .or_insert_with(|| self.seam(random, own_letters)),
                _ => self.seam(random, own_letters),
            };
            board[row * cols + col].edges[side] = letter;
            board[next_row * cols + next_col].edges[(side + 2) % 4] = letter;
        };
        for row in 0..rows {
            for col in 0..cols {
                if col + 1 < cols {
                    join((row, col), RIGHT, (row, col + 1));
                }
                if row + 1 < rows {
                    join((row, col), BOTTOM, (row + 1, col));
                }
            }
        }
        board
    }

    fn seams(&self) -> usize {
        2 * self.rows * self.cols - self.rows - self.cols
    }

    /// The frame's own letters follow the others in the alphabet.
    #[inline]
    fn seam(&self, random: &mut Random, own_letters: bool) -> Edge {
        let (skipped, choices) = if own_letters {
            (self.letters, self.frame_letters)
        } else {
            (0, self.letters)
        };
        Edge::from_index(1 + skipped + below(choices as u32, random) as usize)
            .expect("`new` keeps the letters within the alphabet")
    }
}

impl Generator for JigsawGenerator {
    const PARAMETERS: &'static [Parameter] = &[
        Parameter {
            name: "rows",
            default: Some("10"),
            always_recorded: true,
            meaning: "the board's height, 1 to 64",
        },
        Parameter {
            name: "cols",
            default: Some("10"),
            always_recorded: true,
            meaning: "the board's width, 1 to 64",
        },
        Parameter {
            name: "letters",
            default: Some("16"),
            always_recorded: true,
            meaning: "how many letters the seams are drawn from, 1 to 26",
        },
        Parameter {
            name: "frame_letters",
            default: Some("0"),
            always_recorded: true,
            meaning: "if above 0, the seams between frame pieces take this many letters of their own",
        },
        Parameter {
            name: "period",
            default: None,
            always_recorded: false,
            meaning: "if set, the seams repeat every so many rows and columns, so that many pieces are equal",
        },
        Parameter {
            name: "defects",
            default: None,
            always_recorded: false,
            meaning: "with period, this many seams are drawn afresh, so that pieces nearly fit in many places",
        },
        Parameter {
            name: "max_serial",
            default: None,
            always_recorded: false,
            meaning: "if set, serial numbers are drawn from 1 to this, in no order",
        },
    ];

    fn new(params: &Params) -> Result<Self, ParamError> {
        let reader = Reader::new(Self::PARAMETERS, params)?;
        let number = |name, least, most: usize| {
            reader
                .number(name, least..=most as u32)
                .map(|value| value as usize)
        };
        let optional = |name, least: usize, most: usize| {
            let value = reader.optional_number(name, least as u32..=most as u32)?;
            Ok(value.map(|value| value as usize))
        };
        let mut generator = Self {
            rows: number("rows", 1, MAX_SIDE)?,
            cols: number("cols", 1, MAX_SIDE)?,
            letters: number("letters", 1, Edge::LETTERS)?,
            frame_letters: number("frame_letters", 0, Edge::LETTERS - 1)?,
            period: optional("period", 1, MAX_SIDE)?,
            defects: 0,
            max_serial: None,
        };
        let pieces = generator.rows * generator.cols;
        generator.defects = optional("defects", 0, generator.seams())?.unwrap_or(0);
        generator.max_serial = optional("max_serial", pieces, i32::MAX as usize)?;
        if generator.defects > 0 && generator.period.is_none() {
            return Err(ParamError::Conflict(
                "`defects` needs a `period`".to_owned(),
            ));
        }
        if generator.letters + generator.frame_letters > Edge::LETTERS {
            return Err(ParamError::Conflict(format!(
                "`letters` ({}) and `frame_letters` ({}) must add up to at most {}",
                generator.letters,
                generator.frame_letters,
                Edge::LETTERS
            )));
        }
        Ok(generator)
    }

    fn generate(&self, seed: u64) -> String {
        write_input(self.rows, self.cols, &self.plant(seed).1)
    }

    fn planted_answer(&self, seed: u64) -> Option<String> {
        Some(write_answer(&self.plant(seed).0))
    }
}
