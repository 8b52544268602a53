//! Framed edge-matching jigsaws.
//!
//! No one search suits every board. With few letters there are countless
//! solutions, but backtracking wastes the easy pieces early and never recovers;
//! a beam that keeps the leftover pieces compatible finds one. With many letters
//! there is only the planted solution: a sieve, which is a coarser and faster beam,
//! tries the likeliest part of the tree, and then the smallest tree is exhausted.
//! The pieces' letter counts tell which case is at hand. Between the two lies a
//! band that nothing reaches.
//!
//! "No solution" always comes from counting or from a search that was complete.

mod backtrack;
mod beam;
mod branches;
mod census;
mod exhaust;
mod merge;
mod meter;
mod odds;
mod order;
mod packed;
mod plan;
mod reach;
mod ring;
mod sieve;
mod strategy;
mod strip;
mod sweep;
mod team;
#[cfg(test)]
mod tests;
mod tiles;
mod tiny;
mod trail;
mod watch;

pub use reach::Hardness;

use std::fmt;

use gradebench_checkers::Impossible;
use gradebench_checkers::jigsaw::{Piece, Puzzle};

use self::meter::{Meter, Stopped};
use self::order::Order;
use self::plan::Tree;
use self::tiles::Tiles;
use crate::{Control, Unsolved};

/// A number of assemblies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Count(u128);

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<Stopped> for Unsolved {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

/// Assembles the puzzle: its pieces, turned, in row-major order.
///
/// On one thread the answer depends on the puzzle alone.
pub fn solve(puzzle: &Puzzle, control: &Control) -> Result<Vec<Piece>, Unsolved> {
    if let Some(answer) = tiny::solve(puzzle) {
        return Ok(answer);
    }
    puzzle.count_edges()?;
    if puzzle.rows().min(puzzle.cols()) == 1 {
        return Ok(strip::solve(puzzle)?);
    }
    let answer = strategy::solve(&Tiles::new(puzzle), control)?;
    answer
        .ok_or_else(|| Impossible("a complete search found no way to fit the pieces".into()).into())
}

/// Counts the assemblies. Two are the same when they show the same letters
/// everywhere, so equal pieces are taken as one and turns of the board are not.
pub fn count(puzzle: &Puzzle, control: &Control) -> Result<Count, Unsolved> {
    if puzzle.count_edges().is_err() {
        return Ok(Count(0));
    }
    let tiles = Tiles::new(puzzle);
    let meter = &mut Meter::new(control.stop);
    match merge::count(&tiles, meter)? {
        Some(u128::MAX) => {
            return Err(Unsolved::TooLarge(
                "there are too many assemblies for a 128-bit count".into(),
            ));
        }
        Some(assemblies) => return Ok(Count(assemblies)),
        None => {}
    }
    let tree = Tree::any(&tiles, meter)?.or_smallest(&tiles, meter)?;
    Ok(Count(exhaust::count(&tiles, &tree, control)?))
}

/// How many pieces the complete search places, line by line, before it ends or is stopped: the
/// measure of work that other solvers report. None if the puzzle is impossible or too large.
pub fn placements(puzzle: &Puzzle, control: &Control) -> Option<u64> {
    puzzle.count_edges().ok()?;
    let tiles = Tiles::new(puzzle);
    let steps = Order::LINES.steps(tiles.size());
    let mut sweep = sweep::sweep(&tiles, &steps)?;
    let (Ok(_) | Err(Stopped)) = sweep.solutions(&[&[]], u64::MAX, &mut Meter::new(control.stop));
    Some(sweep.placements())
}
