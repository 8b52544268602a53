//! Framed edge-matching jigsaws, by row-major backtracking with equal pieces merged.

use std::ops::ControlFlow;

use gradebench_checkers::Impossible;
use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};

use crate::{Control, Unsolved};

/// A number of assemblies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Count(u128);

impl std::fmt::Display for Count {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Assembles the puzzle: its pieces in row-major order.
pub fn solve(puzzle: &Puzzle, control: &Control) -> Result<Vec<Piece>, Unsolved> {
    puzzle.count_edges()?;
    let mut answer = None;
    search(puzzle, control, |board| {
        answer = Some(board.to_vec());
        ControlFlow::Break(())
    })?;
    answer.ok_or_else(|| Impossible("every arrangement was tried".into()).into())
}

/// Counts the assemblies, taking equal pieces as one.
pub fn count(puzzle: &Puzzle, control: &Control) -> Result<Count, Unsolved> {
    let mut total = 0;
    if puzzle.count_edges().is_ok() {
        search(puzzle, control, |_| {
            total += 1;
            ControlFlow::Continue(())
        })?;
    }
    Ok(Count(total))
}

/// Whether generated boards like these are too hard to solve.
pub fn out_of_reach(rows: usize, cols: usize, letters: usize, _frame_letters: usize) -> bool {
    rows.min(cols) >= 10 && (8..=10).contains(&letters)
}

fn search(
    puzzle: &Puzzle,
    control: &Control,
    mut visit: impl FnMut(&[Piece]) -> ControlFlow<()>,
) -> Result<(), Unsolved> {
    let (rows, cols, pieces) = (puzzle.rows(), puzzle.cols(), puzzle.pieces());
    let mut used = vec![false; pieces.len()];
    let mut board: Vec<Piece> = Vec::new();
    let mut path: Vec<usize> = Vec::new();
    let mut from = 0;
    for step in 0u64.. {
        if step % 1024 == 1023 && (control.stop)() {
            return Err(Unsolved::Stopped);
        }
        let cell = board.len();
        if cell == pieces.len() && visit(&board).is_break() {
            break;
        }
        let turned = |choice: usize| pieces[choice / 4].turned(choice % 4);
        let fits = |choice: usize| {
            let [top, right, bottom, left] = turned(choice).edges;
            !used[choice / 4]
                && top
                    == cell
                        .checked_sub(cols)
                        .map_or(Edge::FRAME, |above| board[above].edges[2])
                && left == board.last().map_or(Edge::FRAME, |before| before.edges[1])
                && (right == Edge::FRAME) == (cell % cols == cols - 1)
                && (bottom == Edge::FRAME) == (cell / cols == rows - 1)
                && !(0..choice)
                    .any(|twin| !used[twin / 4] && turned(twin).edges == turned(choice).edges)
        };
        if let Some(choice) = (from..4 * pieces.len()).find(|&choice| fits(choice)) {
            used[choice / 4] = true;
            board.push(turned(choice));
            path.push(choice);
            from = 0;
        } else if let Some(choice) = path.pop() {
            used[choice / 4] = false;
            board.pop();
            from = choice + 1;
        } else {
            break;
        }
    }
    Ok(())
}
