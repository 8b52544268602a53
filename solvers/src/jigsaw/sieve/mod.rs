//! A beam at the sweep's speed, for boards with few solutions.
//!
//! The sweep fills one line at a time, and the boards that it makes wait in a pool at the start of
//! the next. In each round every stage gets a little more work, which it spends on its best boards.
//! So the beam grows ever wider, and does nothing twice. It starts from every corner and in both
//! directions, since a solution that looks unlikely from one of them seldom does from all.
//!
//! It proves nothing, as it forgets the worst boards. Memory bounds the pools. A pass that is wider than they allow deals the first few cells'
//! branches out to many shards, which are alike, and sieves each on its own.

mod grade;
mod pool;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use gradebench_checkers::jigsaw::Piece;

use self::grade::Grader;
use self::pool::Pool;
use super::backtrack::Backtracker;
use super::branches::Branches;
use super::exhaust::LARGE_TREE;
use super::meter::{Meter, Stopped};
use super::order::{Order, Step};
use super::packed::{BATCH, Board, Index, Queue, Word};
use super::sweep::{Batches, Sweep, first_fruitful};
use super::team::spread;
use super::tiles::{TileId, Tiles};
use crate::{Control, Progress};

/// How many bytes the pools' boards may take, so that the whole process fits the contest's 32 MB.
const MEMORY: usize = 4 << 20;
/// A tree of fewer placements is gone through before a sieve would pay.
const SMALLEST_TREE: f64 = 2e6;
/// The sieve's placements, as a share of the tree's. This bounds what it adds to a proof.
const TREE_SHARE: f64 = 0.2;
/// The first stage's placements in the first round.
const FIRST_ROUND: f64 = 4e3;
/// Each stage may make so many times the placements of the one before, as grades say more the later they are.
const SLOPE: f64 = 2.0;
/// A round adds this share to the work so far, but no more placements than would empty the pools.
const ROUND_GROWTH: f64 = 0.3;
const LONGEST_ROUND: f64 = 7e5;
/// The placements for which a shard's pools have good boards enough.
const SHARD_SIZE: u64 = 50_000_000;
/// Each pass has so many times the shards of the one before.
const PASS_GROWTH: usize = 6;
const BRANCHES_PER_SHARD: usize = 64;
/// Pools are at least so many cells apart, as grading a board costs as much as several placements.
const LEAST_STRIDE: usize = 6;

/// An answer, if one is found in a part of the time that a tree of `tree_size` placements takes.
pub(super) fn solve(
    tiles: &Tiles,
    tree_size: f64,
    control: &Control,
) -> Result<Option<Vec<Piece>>, Stopped> {
    if !(SMALLEST_TREE..f64::INFINITY).contains(&tree_size) {
        return Ok(None);
    }
    // On an oblong board, the longer lines make a far larger tree.
    let directions = if tiles.size().is_square() { 2 } else { 1 };
    let orders = Order::BOTH_LINES[..directions].iter();
    let orders = Vec::from_iter(orders.map(|order| order.steps(tiles.size())));
    match Index::<u64>::new(tiles, &orders[0]) {
        Some(_) => widen::<u64, 16>(tiles, &orders, tree_size, control),
        None => widen::<u128, 32>(tiles, &orders, tree_size, control),
    }
}

/// Passes of ever more shards.
fn widen<W: Word, const LANES: usize>(
    tiles: &Tiles,
    orders: &[Vec<Step>],
    tree_size: f64,
    control: &Control,
) -> Result<Option<Vec<Piece>>, Stopped> {
    let progress = || Progress::Working {
        task: "trying the likeliest arrangements",
        done: None,
    };
    let (mut shards, mut budget) = (1, (tree_size * TREE_SHARE) as u64);
    loop {
        let (wanted, meter) = (shards * BRANCHES_PER_SHARD, &mut Meter::new(control.stop));
        let list = |steps: &Vec<Step>| Branches::new(tiles, steps, &[], wanted, meter);
        let branches: Vec<_> = orders.iter().map(list).collect::<Result<_, _>>()?;
        let shard_size = SHARD_SIZE.min(budget / shards as u64);
        let (taken, spent) = (AtomicUsize::new(0), AtomicU64::new(0));
        let answer = spread(control, progress, |meter| {
            let mut sieves: Vec<Sieve<W, LANES>> = Vec::new();
            while let shard = taken.fetch_add(1, Ordering::Relaxed)
                && shard < shards
            {
                if sieves.is_empty() {
                    sieves.extend(
                        orders
                            .iter()
                            .flat_map(|steps| Sieve::new(tiles, steps, tree_size)),
                    );
                }
                for (sieve, branches) in sieves.iter_mut().zip(&branches) {
                    let ranks = (shard..branches.len()).step_by(shards);
                    sieve.restart(branches, ranks, MEMORY / orders.len());
                }
                if let Some(answer) = rounds(&mut sieves, shard_size, meter)? {
                    return Ok(Some(answer));
                }
                spent.fetch_add(placements(&sieves), Ordering::Relaxed);
            }
            Ok(None)
        })?;
        let spent = spent.into_inner();
        budget = budget.saturating_sub(spent);
        // A pass that cannot be twice as wide, or has too few branches to deal, would mostly retrace this one.
        let is_last = budget <= 2 * spent || branches[0].len() < wanted / 8;
        if answer.is_some() || is_last || spent == 0 {
            return Ok(answer);
        }
        shards *= PASS_GROWTH;
    }
}

/// Gives the `sieves` of one shard ever longer rounds, until they have made so many placements or run dry.
fn rounds<W: Word, const LANES: usize>(
    sieves: &mut [Sieve<W, LANES>],
    shard_size: u64,
    meter: &mut Meter,
) -> Result<Option<Vec<Piece>>, Stopped> {
    let mut allowed = FIRST_ROUND;
    while placements(sieves) < shard_size && !sieves.iter().all(Sieve::is_dry) {
        for sieve in &mut *sieves {
            if let Some(answer) = sieve.round(allowed, meter)? {
                return Ok(Some(answer));
            }
        }
        allowed *= 1.0 + ROUND_GROWTH.min(LONGEST_ROUND / placements(sieves) as f64);
    }
    Ok(None)
}

/// How many the `sieves` have made in their shard.
fn placements<W, const LANES: usize>(sieves: &[Sieve<W, LANES>]) -> u64 {
    let stages = sieves.iter().flat_map(|sieve| &sieve.stages);
    stages.map(|stage| stage.spent).sum()
}

/// The sieve in one direction.
struct Sieve<'a, W, const LANES: usize> {
    tiles: &'a Tiles<'a>,
    steps: &'a [Step],
    sweep: Batches<'a, W>,
    grader: Grader<LANES>,
    /// The first starts from the shard's branches, and the last ends in solutions.
    stages: Vec<Stage<W>>,
}

/// The cells from one pool to the next.
struct Stage<W> {
    depth: usize,
    pool: Pool<Board<W>>,
    /// Its placements so far.
    spent: u64,
}

impl<'a, W: Word, const LANES: usize> Sieve<'a, W, LANES> {
    /// Nothing if the board is too large for the sweep.
    fn new(tiles: &'a Tiles<'a>, steps: &'a [Step], tree_size: f64) -> Option<Self> {
        let mut sweep = Batches::new(tiles, steps)?;
        if tree_size >= LARGE_TREE {
            sweep.watch_ring();
        }
        Some(Self {
            tiles,
            steps,
            grader: Grader::new(tiles, &sweep.index),
            sweep,
            stages: Vec::new(),
        })
    }

    /// Starts afresh from the branches of these `ranks`, with so many bytes for the pools.
    /// It is dry at once if they leave no line for a pool.
    fn restart(
        &mut self,
        branches: &Branches,
        ranks: impl DoubleEndedIterator<Item = usize>,
        memory: usize,
    ) {
        // Without a third of the board after the last pool, `retrace` could take long.
        let stride = LEAST_STRIDE.next_multiple_of(self.sweep.index.line as usize);
        let depths = (0..=2 * self.steps.len() / 3).step_by(stride);
        let depths = Vec::from_iter(depths.filter(|&depth| depth > branches.depth));
        self.stages.clear();
        let Some(capacity) = (memory / size_of::<Board<W>>()).checked_div(depths.len()) else {
            return;
        };
        let stage = |depth, capacity| Stage {
            depth,
            pool: Pool::new(capacity),
            spent: 0,
        };
        let mut first = stage(branches.depth, usize::MAX);
        // Of boards with one grade, the last in is the first out.
        let boards = (ranks.rev()).flat_map(|rank| self.sweep.index.board(branches.get(rank)));
        boards.for_each(|board| first.pool.push(0, board));
        self.stages.push(first);
        (self.stages).extend(depths.into_iter().map(|depth| stage(depth, capacity)));
    }

    fn is_dry(&self) -> bool {
        self.stages.iter().all(|stage| stage.pool.is_empty())
    }

    /// Lets each stage in turn catch up with what it is allowed. The first is `allowed` so many placements.
    fn round(
        &mut self,
        mut allowed: f64,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Piece>>, Stopped> {
        let mut stages = &mut self.stages[..];
        while let [stage, later @ ..] = stages {
            let (depth, start) = (stage.depth, self.sweep.placements());
            let quota = (allowed as u64).saturating_sub(stage.spent);
            let mut next = |placements| (placements - start < quota).then(|| stage.pool.pop())?;
            if let Some(Stage {
                depth: end, pool, ..
            }) = later.first_mut()
            {
                let mut keep = |boards: &mut Queue<W>| {
                    keep_promising(boards, &self.grader, pool);
                    true
                };
                self.sweep.carry(depth..*end, next, &mut keep, meter)?;
            } else {
                let mut taken = Vec::new();
                let next = |placements| next(placements).inspect(|&board| taken.push(board));
                if self.sweep.completions(depth, next, 1, meter)? > 0 {
                    return self.retrace(depth, &taken, meter);
                }
            }
            stage.spent += self.sweep.placements() - start;
            (stages, allowed) = (later, allowed * SLOPE);
        }
        Ok(None)
    }

    /// An answer, given that one of `boards` can be completed. They do not remember how they
    /// were filled, but after a half turn the completion is a prefix with little below it.
    fn retrace(
        &mut self,
        depth: usize,
        boards: &[Board<W>],
        meter: &mut Meter,
    ) -> Result<Option<Vec<Piece>>, Stopped> {
        let board = first_fruitful(boards, |some| {
            let mut some = some.iter().copied();
            Ok(self.sweep.completions(depth, |_| some.next(), 1, meter)? > 0)
        })?;
        let mut completions = self.sweep.index.resume(*board, depth);
        let completion = completions.next(meter)?.expect("the sweep has found one");
        let half_turned = completion.iter().map(|&tile| self.tiles.half_turned(tile));
        let prefix: Vec<TileId> = half_turned.rev().collect();
        let mut solutions = Backtracker::new(self.tiles, self.steps, &prefix);
        Ok((solutions.next(meter)?).map(|path| self.tiles.assemble(self.steps, path)))
    }
}

/// Empties `boards` into `pool`. Grading all before adding any keeps mispredictions out of the long loop.
fn keep_promising<W: Word, const LANES: usize>(
    boards: &mut Queue<W>,
    grader: &Grader<LANES>,
    pool: &mut Pool<Board<W>>,
) {
    let (mut chosen, mut count) = ([(0, 0); 2 * BATCH], 0);
    let floor = pool.floor();
    for place in 0..std::mem::take(&mut boards.len) {
        let grade = grader.grade(boards.get(place));
        chosen[count % (2 * BATCH)] = (grade, place as u32);
        count += usize::from(grade > floor);
    }
    for &(grade, place) in &chosen[..count] {
        pool.push(grade, boards.get(place as usize));
    }
}
