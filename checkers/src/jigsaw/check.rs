//! The rules, applied to an answer that has been read.

use std::fmt;

use super::{Edge, MAX_SIDE, Piece, Puzzle};

const TOP: usize = 0;
const RIGHT: usize = 1;
const BOTTOM: usize = 2;
const LEFT: usize = 3;
const SIDE_NAMES: [&str; 4] = ["top", "right", "bottom", "left"];

/// A place on the board: from 0 here, and from 1 in a message.
#[derive(Clone, Copy)]
struct Cell {
    row: usize,
    col: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "row {}, column {}", self.row + 1, self.col + 1)
    }
}

/// Names the first cell that breaks a rule, and the rule.
pub(super) fn check(puzzle: &Puzzle, answer: &[Piece]) -> Result<(), String> {
    let mut is_used = [0u64; MAX_SIDE * MAX_SIDE / 64];
    let mut cell = Cell { row: 0, col: 0 };
    for &piece in answer {
        let blame = |rule| format!("{cell}: piece {} {rule}", piece.serial);
        let place = identify(puzzle, piece).map_err(blame)?;
        let (word, bit) = (&mut is_used[place / 64], 1 << (place % 64));
        if *word & bit != 0 {
            let others = answer.iter().take_while(|it| it.serial != piece.serial);
            let earlier = others.count();
            let (row, col) = (earlier / puzzle.cols, earlier % puzzle.cols);
            return Err(blame(format!("is already used at {}", Cell { row, col })));
        }
        *word |= bit;
        check_frame(puzzle, cell, piece).map_err(blame)?;
        check_seams(puzzle, answer, cell).map_err(blame)?;
        cell.col += 1;
        if cell.col == puzzle.cols {
            (cell.row, cell.col) = (cell.row + 1, 0);
        }
    }
    Ok(())
}

/// The place in the input of the piece that `shown` is a turn of.
fn identify(puzzle: &Puzzle, shown: Piece) -> Result<usize, String> {
    let place = (puzzle.place_of(shown.serial)).ok_or("is not in the input")?;
    let given = puzzle.pieces[place];
    if given.can_show(shown.edges) {
        return Ok(place);
    }
    let mut mirrored = shown.edges;
    mirrored.reverse();
    let relation = if given.can_show(mirrored) {
        "a mirror image, not a turn,"
    } else {
        "not a turn"
    };
    Err(format!(
        "shows {}, which is {relation} of its edges {}",
        shown.quoted(),
        given.quoted()
    ))
}

fn check_frame(puzzle: &Puzzle, cell: Cell, piece: Piece) -> Result<(), String> {
    let mut outside = [false; 4];
    outside[TOP] = cell.row == 0;
    outside[RIGHT] = cell.col + 1 == puzzle.cols;
    outside[BOTTOM] = cell.row + 1 == puzzle.rows;
    outside[LEFT] = cell.col == 0;
    for ((edge, outside), side) in piece.edges.into_iter().zip(outside).zip(SIDE_NAMES) {
        if (edge == Edge::FRAME) != outside {
            return Err(if outside {
                format!("has `{edge}` at its {side}, where the frame `0` belongs")
            } else {
                format!("has the frame `0` at its {side}, inside the board")
            });
        }
    }
    Ok(())
}

/// Compares a cell with its neighbours above and to the left.
fn check_seams(puzzle: &Puzzle, answer: &[Piece], cell: Cell) -> Result<(), String> {
    let place = cell.row * puzzle.cols + cell.col;
    let compare = |neighbour: Piece, side: usize, facing: usize| {
        let (ours, theirs) = (answer[place].edges[side], neighbour.edges[facing]);
        if ours == theirs {
            return Ok(());
        }
        Err(format!(
            "has `{ours}` at its {}, against `{theirs}` at the {} of piece {}",
            SIDE_NAMES[side], SIDE_NAMES[facing], neighbour.serial
        ))
    };
    if cell.row > 0 {
        compare(answer[place - puzzle.cols], TOP, BOTTOM)?;
    }
    if cell.col > 0 {
        compare(answer[place - 1], LEFT, RIGHT)?;
    }
    Ok(())
}
