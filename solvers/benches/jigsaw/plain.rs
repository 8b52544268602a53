//! The usual contest solution: row by row, scanning every piece in every turn.

use std::time::{Duration, Instant};

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};

use crate::Result;

const PLACEMENTS_PER_CLOCK_READ: u64 = 1024;

pub fn solve(puzzle: &Puzzle, limit: Duration) -> Result<Option<Vec<Piece>>> {
    let start = Instant::now();
    let cols = puzzle.cols();
    let turned: Vec<Piece> = (puzzle.pieces().iter())
        .flat_map(|piece| (0..4).map(|turns| piece.turned(turns)))
        .collect();
    let mut used = vec![false; puzzle.pieces().len()];
    let mut path: Vec<usize> = Vec::new();
    let (mut from, mut placements) = (0, 0);
    while path.len() < used.len() {
        let cell = path.len();
        let top = cell
            .checked_sub(cols)
            .map_or(Edge::FRAME, |above| turned[path[above]].edges[2]);
        let left = path
            .last()
            .map_or(Edge::FRAME, |&before| turned[before].edges[1]);
        let frame = [cell % cols + 1 == cols, cell / cols + 1 == puzzle.rows()];
        let fits = |&choice: &usize| {
            let edges = turned[choice].edges;
            edges[0] == top
                && edges[3] == left
                && !used[choice / 4]
                && [edges[1] == Edge::FRAME, edges[2] == Edge::FRAME] == frame
        };
        if let Some(choice) = (from..turned.len()).find(fits) {
            used[choice / 4] = true;
            path.push(choice);
            from = 0;
            placements += 1;
            if placements % PLACEMENTS_PER_CLOCK_READ == 0 && start.elapsed() > limit {
                return Ok(None);
            }
        } else {
            let choice = path.pop().ok_or("the plain search found no solution")?;
            used[choice / 4] = false;
            from = choice + 1;
        }
    }
    Ok(Some(
        path.into_iter().map(|choice| turned[choice]).collect(),
    ))
}
