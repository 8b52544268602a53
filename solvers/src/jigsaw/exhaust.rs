//! The complete search: every branch of a [`Tree`], on as many threads as are allowed.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use gradebench_checkers::jigsaw::Piece;

use super::backtrack::Backtracker;
use super::branches::Branches;
use super::meter::{Meter, Stopped};
use super::plan::Tree;
use super::sweep::{Sweep, first_fruitful, sweep};
use super::team::spread;
use super::tiles::{TileId, Tiles};
use crate::{Control, Progress};

/// A tree of fewer placements is gone through before a cache of the ring's gaps would pay.
pub(super) const LARGE_TREE: f64 = 1e7;
/// The placements for each branch that is listed.
const BRANCH_SIZE: f64 = 4000.0;
const FEWEST_BRANCHES: usize = 64;
const UNMEASURED_BRANCHES: usize = 1000;
/// The placements in a job that keeps the sweep's batches full.
const JOB_SIZE: f64 = 1e5;

/// An answer, or else the proof that there is none.
pub(super) fn solve(
    tiles: &Tiles,
    tree: &Tree,
    control: &Control,
) -> Result<Option<Vec<Piece>>, Stopped> {
    let task = "trying every arrangement";
    each_job(tiles, tree, control, task, |mut prefixes, sweep, meter| {
        if let Some(sweep) = sweep {
            let mut holds_one = |some: &[&[TileId]]| Ok(sweep.solutions(some, 1, meter)? > 0);
            if !holds_one(prefixes)? {
                return Ok(None);
            }
            prefixes = std::slice::from_ref(first_fruitful(prefixes, holds_one)?);
        }
        for prefix in prefixes {
            if let Some(path) = Backtracker::new(tiles, &tree.steps, prefix).next(meter)? {
                return Ok(Some(tiles.assemble(&tree.steps, path)));
            }
        }
        Ok(None)
    })
}

/// Solutions are met one by one, so no search lives to overflow the count.
pub(super) fn count(tiles: &Tiles, tree: &Tree, control: &Control) -> Result<u128, Stopped> {
    let total = AtomicU64::new(0);
    let task = "counting assemblies";
    each_job(tiles, tree, control, task, |prefixes, sweep, meter| {
        let solutions = match sweep {
            Some(sweep) => sweep.solutions(prefixes, u64::MAX, meter),
            None => (prefixes.iter())
                .map(|prefix| Backtracker::new(tiles, &tree.steps, prefix).count(meter))
                .sum(),
        };
        total.fetch_add(solutions?, Ordering::Relaxed);
        Ok(None::<()>)
    })?;
    let total = u128::from(total.into_inner());
    // By symmetry, a corner piece with n copies starts n quarters of all solutions.
    Ok(tree.corner.map_or(total, |corner| {
        4 * total / u128::from(tiles.kinds[usize::from(tiles.get(corner).kind)].copies)
    }))
}

/// Gives `run` the tree's branches a few at a time, until it finds something.
fn each_job<T: Send + Sync>(
    tiles: &Tiles,
    tree: &Tree,
    control: &Control,
    task: &'static str,
    run: impl Fn(
        &[&[TileId]],
        &mut Option<Box<dyn Sweep + '_>>,
        &mut Meter,
    ) -> Result<Option<T>, Stopped>
    + Sync,
) -> Result<Option<T>, Stopped> {
    let wanted = if tree.size.is_finite() {
        ((tree.size / BRANCH_SIZE) as usize).max(FEWEST_BRANCHES)
    } else {
        UNMEASURED_BRANCHES
    };
    let (root, meter) = (tree.corner.as_slice(), &mut Meter::new(control.stop));
    let branches = Branches::new(tiles, &tree.steps, root, wanted, meter)?;
    let count = branches.len();
    let in_a_job = ((count as f64 * JOB_SIZE / tree.size) as usize)
        .min(count)
        .max(1);
    let (taken, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let progress = || Progress::Working {
        task,
        done: Some(finished.load(Ordering::Relaxed) as f64 / count.max(1) as f64),
    };
    spread(control, progress, |meter| {
        let mut sweep = sweep(tiles, &tree.steps);
        if let Some(sweep) = sweep.as_mut().filter(|_| tree.size >= LARGE_TREE) {
            sweep.watch_ring();
        }
        while let first = taken.fetch_add(in_a_job, Ordering::Relaxed)
            && first < count
        {
            let ranks = first..count.min(first + in_a_job);
            let prefixes = Vec::from_iter(ranks.map(|rank| branches.get(rank)));
            if let Some(result) = run(&prefixes, &mut sweep, meter)? {
                return Ok(Some(result));
            }
            finished.fetch_add(prefixes.len(), Ordering::Relaxed);
        }
        Ok(None)
    })
}
