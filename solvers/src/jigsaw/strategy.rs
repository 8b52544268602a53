//! Which search a board gets.

use std::sync::atomic::{AtomicU64, Ordering};

use gradebench_checkers::jigsaw::Piece;

use super::backtrack::Backtracker;
use super::census::Census;
use super::meter::{Meter, Stopped};
use super::order::{Order, Pattern};
use super::plan::Tree;
use super::team::spread;
use super::tiles::Tiles;
use super::{beam, exhaust, sieve};
use crate::{Control, Progress};

/// The work that plain backtracking gets before anything is estimated, beside a few tries at each cell.
const FIRST_TRY: u64 = 4000;
/// The logarithm of the number of solutions from which beams alone are best.
const PLENTY: f64 = 12.0;
/// With fewer, beams go first: a unit of work for so many of the placements that exhaustion should take.
const PLACEMENTS_PER_BEAM_UNIT: f64 = 16.0;
/// Past this much work, beams mostly retrace each other when solutions are few.
const MOST_BEAM_WORK: f64 = 8e6;
const FIRST_WIDTH: f64 = 16.0;
/// Each beam is so much wider than the one before, until memory holds even the start of one back.
const GROWTH: f64 = 1.6;
const GROWING_BEAMS: u64 = 24;
/// After so many beams, backtracking gets a part of the work so far.
const BEAMS_PER_PROOF: u64 = 4;
const PROOF_SHARE: u64 = 32;

/// An answer, or nothing if it is proved that there is none.
type Outcome = Option<Vec<Piece>>;

/// Solves a board at least two cells wide that has passed the counts.
pub(super) fn solve(tiles: &Tiles, control: &Control) -> Result<Outcome, Stopped> {
    if let Some(outcome) = backtrack(
        tiles,
        FIRST_TRY + 4 * tiles.puzzle.pieces().len() as u64,
        &mut Meter::new(control.stop),
    )? {
        return Ok(outcome);
    }
    let census = Census::of(tiles);
    let log_solutions = census.log_solutions(tiles);
    if log_solutions >= PLENTY
        && let Some(outcome) = widen_beams(tiles, &census, u64::MAX, control)?
    {
        return Ok(outcome);
    }
    let meter = &mut Meter::new(control.stop);
    let tree = Tree::any(tiles, meter)?;
    if log_solutions > 0.0 {
        let budget = tree.size / log_solutions.exp() / PLACEMENTS_PER_BEAM_UNIT;
        if let Some(outcome) =
            widen_beams(tiles, &census, budget.min(MOST_BEAM_WORK) as u64, control)?
        {
            return Ok(outcome);
        }
    }
    if let Some(answer) = sieve::solve(tiles, tree.size, control)? {
        return Ok(Some(answer));
    }
    exhaust::solve(tiles, &tree.or_smallest(tiles, meter)?, control)
}

/// Plain backtracking, if it comes to an end within `budget`.
fn backtrack(tiles: &Tiles, budget: u64, meter: &mut Meter) -> Result<Option<Outcome>, Stopped> {
    let steps = Order::LINES.steps(tiles.size());
    let mut backtracker = Backtracker::new(tiles, &steps, &[]);
    meter.within(budget, |meter| {
        Ok(backtracker
            .next(meter)?
            .map(|path| tiles.assemble(&steps, path)))
    })
}

/// Ever wider beams, each with fresh noise, until `budget` is spent. A beam
/// proves nothing, so ever longer spells of backtracking lie between them.
fn widen_beams(
    tiles: &Tiles,
    census: &Census,
    budget: u64,
    control: &Control,
) -> Result<Option<Outcome>, Stopped> {
    let attempts = AtomicU64::new(0);
    let progress = || Progress::Working {
        task: "trying wider beams",
        done: None,
    };
    spread(control, progress, |meter| {
        let mut next_proof = 0;
        while meter.work() < budget {
            let attempt = attempts.fetch_add(1, Ordering::Relaxed);
            let order = Order {
                pattern: [Pattern::Hooks, Pattern::Turn][attempt as usize % 2],
                crosswise: tiles.size().is_square() && attempt % 4 >= 2,
            };
            let steps = order.steps(tiles.size());
            let width =
                (0..attempt.min(GROWING_BEAMS)).fold(FIRST_WIDTH, |width, _| width * GROWTH);
            if let Some(path) = beam::search(tiles, census, &steps, width, attempt, meter)? {
                return Ok(Some(Some(tiles.assemble(&steps, &path))));
            }
            if attempt >= BEAMS_PER_PROOF && meter.work() >= next_proof {
                next_proof = 2 * meter.work();
                if let Some(outcome) = backtrack(tiles, meter.work() / PROOF_SHARE, meter)? {
                    return Ok(Some(outcome));
                }
            }
        }
        Ok(None)
    })
}
