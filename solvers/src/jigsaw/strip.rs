//! Boards one cell wide, with no search.
//!
//! Take the letters and the frame as vertices, and each piece as an arc between
//! its two ends. A half turn reverses a piece, so an answer is a closed walk
//! from the frame that takes every arc once: an Euler circuit. Counting has
//! shown that all degrees are even, so one exists unless the graph is in parts.

use gradebench_checkers::Impossible;
use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};

use super::tiles::{BOTTOM, LEFT, RIGHT, TOP};

/// Hierholzer's algorithm, for a puzzle that has passed the counts.
pub(super) fn solve(puzzle: &Puzzle) -> Result<Vec<Piece>, Impossible> {
    let (entry, exit, flanks) = match puzzle.rows() {
        1 => (LEFT, RIGHT, [TOP, BOTTOM]),
        _ => (TOP, BOTTOM, [LEFT, RIGHT]),
    };
    let mut unused = puzzle.pieces().to_vec();
    let mut take = |letter: Edge| {
        let fits = |piece: &Piece| {
            piece.edges[entry] == letter
                && flanks.iter().all(|&side| piece.edges[side] == Edge::FRAME)
        };
        let fitting_turn = |piece: &Piece| (0..4).map(|turns| piece.turned(turns)).find(fits);
        let (place, piece) = (unused.iter().enumerate())
            .find_map(|(place, piece)| Some((place, fitting_turn(piece)?)))?;
        unused.swap_remove(place);
        Some(piece)
    };

    let mut walk: Vec<Piece> = Vec::new();
    let mut answer = Vec::with_capacity(puzzle.pieces().len());
    loop {
        if let Some(piece) = take(walk.last().map_or(Edge::FRAME, |piece| piece.edges[exit])) {
            walk.push(piece);
        } else if let Some(piece) = walk.pop() {
            answer.push(piece);
        } else {
            break;
        }
    }
    if let Some(stray) = unused.first() {
        return Err(Impossible(format!(
            "no chain of letters leads from the ends of the strip to piece {}",
            stray.serial
        )));
    }
    answer.reverse();
    Ok(answer)
}
