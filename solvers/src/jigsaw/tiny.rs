//! Backtracking for boards so small that sorting their pieces would cost more than the search.
//!
//! Every turn of every piece is a bit of one word, so a few ANDs give a cell's options.

use gradebench_checkers::jigsaw::{Piece, Puzzle};

use super::tiles::{ALPHABET, BOTTOM, LEFT, RIGHT, TOP};

/// A bit for each piece in each of its four turns.
type Turns = u64;

const MOST_PIECES: usize = Turns::BITS as usize / 4;
/// Equal pieces are not merged here, so a longer search is left to those that do merge them.
const MOST_PLACEMENTS: usize = 500;

/// An answer, if the board is tiny and one is soon found.
pub(super) fn solve(puzzle: &Puzzle) -> Option<Vec<Piece>> {
    let (pieces, cols) = (puzzle.pieces(), puzzle.cols());
    if pieces.len() > MOST_PIECES {
        return None;
    }
    // By letter, the turns that have it at the top.
    let mut at_top: [Turns; ALPHABET] = [0; _];
    for (place, piece) in pieces.iter().enumerate() {
        for (side, edge) in piece.edges.into_iter().enumerate() {
            at_top[edge.index()] |= 1 << (4 * place + (4 - side) % 4);
        }
    }
    // A quarter turn further takes a letter from one side to the next.
    let turned = |turns: Turns| {
        const LAST_TURNS: Turns = 0x8888_8888_8888_8888;
        (turns & !LAST_TURNS) << 1 | (turns & LAST_TURNS) >> 3
    };
    let showing = |letter: usize, side: usize| (0..side).fold(at_top[letter], |it, _| turned(it));
    let framed = |side: usize, is_outside: bool| {
        let frame = showing(0, side);
        if is_outside { frame } else { !frame }
    };
    let mut shapes: [Turns; MOST_PIECES] = [0; _];
    for (row, line) in shapes[..pieces.len()].chunks_mut(cols).enumerate() {
        for (col, shape) in line.iter_mut().enumerate() {
            *shape = framed(RIGHT, col + 1 == cols) & framed(BOTTOM, row + 1 == puzzle.rows());
        }
    }

    let mut board = pieces.to_vec();
    // For each cell, the turns of the pieces that earlier cells leave, and those yet to try there.
    let (mut unused, mut untried) = ([Turns::MAX; MOST_PIECES], [0; MOST_PIECES]);
    untried[0] = shapes[0] & showing(0, TOP) & showing(0, LEFT);
    let mut cell = 0;
    for _ in 0..MOST_PLACEMENTS {
        while untried[cell] == 0 {
            cell = cell.checked_sub(1)?;
        }
        let turn = untried[cell].trailing_zeros() as usize;
        untried[cell] &= untried[cell] - 1;
        board[cell] = pieces[turn / 4].turned(turn % 4);
        cell += 1;
        if cell == pieces.len() {
            return Some(board);
        }
        unused[cell] = unused[cell - 1] & !(0b1111 << (turn / 4 * 4));
        let above = cell.checked_sub(cols);
        let top = above.map_or(0, |above| board[above].edges[BOTTOM].index());
        // The end of one row shows the frame to the start of the next.
        let left = board[cell - 1].edges[RIGHT].index();
        untried[cell] = unused[cell] & shapes[cell] & showing(top, TOP) & showing(left, LEFT);
    }
    None
}
