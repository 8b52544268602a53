//! The complete search: every job of a [`Schedule`], on as many threads as are allowed.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use gradebench_checkers::jigsaw::Piece;

use super::backtrack::Backtracker;
use super::meter::{Meter, Stopped};
use super::order::Step;
use super::plan::Plan;
use super::schedule::Schedule;
use super::sweep::{Sweep, sweep};
use super::team::spread;
use super::tiles::{TileId, Tiles};
use crate::{Control, Progress};

/// A tree of fewer placements is gone through before a cache of the ring's gaps would pay.
const LARGE_TREE: f64 = 1e7;

/// An answer, or else the proof that there is none.
pub(super) fn solve(
    tiles: &Tiles,
    plan: &Plan,
    control: &Control,
) -> Result<Option<Vec<Piece>>, Stopped> {
    each_job(
        tiles,
        plan,
        control,
        "trying every arrangement",
        |steps, mut prefixes, sweep, meter| {
            if let Some(sweep) = sweep {
                if sweep.solutions(prefixes, 1, meter)? == 0 {
                    return Ok(None);
                }
                while prefixes.len() > 1 {
                    let (first, second) = prefixes.split_at(prefixes.len() / 2);
                    prefixes = if sweep.solutions(first, 1, meter)? > 0 {
                        first
                    } else {
                        second
                    };
                }
            }
            for prefix in prefixes {
                if let Some(path) = Backtracker::new(tiles, steps, prefix).next(meter)? {
                    return Ok(Some(tiles.assemble(steps, path)));
                }
            }
            Ok(None)
        },
    )
}

/// Solutions are met one by one, so no search lives to overflow the count.
pub(super) fn count(tiles: &Tiles, mut plan: Plan, control: &Control) -> Result<u128, Stopped> {
    plan.trees.truncate(1);
    let total = AtomicU64::new(0);
    each_job(
        tiles,
        &plan,
        control,
        "counting assemblies",
        |steps, prefixes, sweep, meter| {
            let solutions = match sweep {
                Some(sweep) => sweep.solutions(prefixes, u64::MAX, meter),
                None => (prefixes.iter())
                    .map(|prefix| Backtracker::new(tiles, steps, prefix).count(meter))
                    .sum(),
            };
            total.fetch_add(solutions?, Ordering::Relaxed);
            Ok(None::<()>)
        },
    )?;
    let total = u128::from(total.into_inner());
    // By symmetry, a corner piece with n copies starts n quarters of all solutions.
    Ok(plan.trees[0].corner.map_or(total, |corner| {
        4 * total / u128::from(tiles.kinds[usize::from(tiles.get(corner).kind)].copies)
    }))
}

fn each_job<T: Send + Sync>(
    tiles: &Tiles,
    plan: &Plan,
    control: &Control,
    task: &'static str,
    run: impl Fn(
        &[Step],
        &[&[TileId]],
        &mut Option<Box<dyn Sweep + '_>>,
        &mut Meter,
    ) -> Result<Option<T>, Stopped>
    + Sync,
) -> Result<Option<T>, Stopped> {
    let schedule = Schedule::new(tiles, plan, &mut Meter::new(control.stop))?;
    let taken = AtomicUsize::new(0);
    let finished = AtomicUsize::new(0);
    let progress = || Progress::Working {
        task,
        done: Some(finished.load(Ordering::Relaxed) as f64 / schedule.len().max(1) as f64),
    };
    spread(control, progress, |meter| {
        let mut sweeps = [None, None];
        while let Some((tree, prefixes)) = schedule.job(taken.fetch_add(1, Ordering::Relaxed)) {
            let tree = &plan.trees[tree];
            let steps = plan.steps(tree);
            let sweep = sweeps[tree.order].get_or_insert_with(|| {
                let mut sweep = sweep(tiles, steps)?;
                if tree.size >= LARGE_TREE {
                    sweep.watch_ring();
                }
                Some(sweep)
            });
            if let Some(result) = run(steps, &prefixes, sweep, meter)? {
                return Ok(Some(result));
            }
            finished.fetch_add(1, Ordering::Relaxed);
        }
        Ok(None)
    })
}
