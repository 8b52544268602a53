//! Planted jigsaws.
//!
//! A solved board is drawn seam by seam. Its pieces are shuffled and turned,
//! and numbered only then, so that the serials say nothing of the answer.

use gradebench_checkers::jigsaw::{Edge, MAX_SIDE, Piece, write_answer, write_input};

use crate::params::Reader;
use crate::random::Random;
use crate::{Generator, ParamError, Parameter, Params};

/// Makes jigsaws that have a solution.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JigsawGenerator {
    rows: usize,
    cols: usize,
    letters: usize,
    frame_letters: usize,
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

    /// The solved board in row-major order, and the same pieces as the input lists them.
    fn plant(&self, seed: u64) -> (Vec<Piece>, Vec<Piece>) {
        let mut random = Random::new(seed);
        let mut board = self.solved_board(&mut random);
        let mut order: Vec<usize> = (0..board.len()).collect();
        random.shuffle(&mut order);
        let deal = |(cell, serial): (usize, u64)| {
            board[cell].serial = serial;
            board[cell].turned(random.below(4) as usize)
        };
        let listed = order.into_iter().zip(1..).map(deal).collect();
        (board, listed)
    }

    fn solved_board(&self, random: &mut Random) -> Vec<Piece> {
        let Self { rows, cols, .. } = *self;
        let on_frame = |row, col| row == 0 || col == 0 || row == rows - 1 || col == cols - 1;
        let mut board: Vec<Piece> = Vec::with_capacity(rows * cols);
        for cell in 0..rows * cols {
            let (row, col) = (cell / cols, cell % cols);
            let mut edges = [Edge::FRAME; 4];
            let [top, right, bottom, left] = &mut edges;
            if row > 0 {
                [_, _, *top, _] = board[cell - cols].edges;
            }
            if col > 0 {
                [_, *left, _, _] = board[cell - 1].edges;
            }
            if col + 1 < cols {
                *right = self.seam(random, on_frame(row, col) && on_frame(row, col + 1));
            }
            if row + 1 < rows {
                *bottom = self.seam(random, on_frame(row, col) && on_frame(row + 1, col));
            }
            board.push(Piece { serial: 0, edges });
        }
        board
    }

    /// The frame's own letters follow the others in the alphabet.
    fn seam(&self, random: &mut Random, joins_frame_pieces: bool) -> Edge {
        let (skipped, choices) = if joins_frame_pieces && self.frame_letters > 0 {
            (self.letters, self.frame_letters)
        } else {
            (0, self.letters)
        };
        Edge::from_index(1 + skipped + random.below(choices as u32) as usize)
            .expect("`new` keeps the letters within the alphabet")
    }
}

impl Generator for JigsawGenerator {
    const PARAMETERS: &'static [Parameter] = &[
        Parameter {
            name: "rows",
            default: Some("10"),
            meaning: "the board's height, 1 to 64",
        },
        Parameter {
            name: "cols",
            default: Some("10"),
            meaning: "the board's width, 1 to 64",
        },
        Parameter {
            name: "letters",
            default: Some("16"),
            meaning: "how many letters the seams are drawn from, 1 to 26",
        },
        Parameter {
            name: "frame_letters",
            default: Some("0"),
            meaning: "if above 0, the seams between frame pieces take this many letters of their own",
        },
    ];

    fn new(params: &Params) -> Result<Self, ParamError> {
        let reader = Reader::new(Self::PARAMETERS, params)?;
        let number = |name, least, most: usize| {
            reader
                .number(name, least..=most as u32)
                .map(|value| value as usize)
        };
        let generator = Self {
            rows: number("rows", 1, MAX_SIDE)?,
            cols: number("cols", 1, MAX_SIDE)?,
            letters: number("letters", 1, Edge::LETTERS)?,
            frame_letters: number("frame_letters", 0, Edge::LETTERS - 1)?,
        };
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
