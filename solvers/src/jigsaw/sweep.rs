//! Line-by-line backtracking over a hundred boards at once.
//!
//! A backtracker spends most of its time on mispredicted branches: whether a
//! piece is left, and whether a list has ended, are coin tosses. Here a partly
//! filled board is four words, with a bit for each piece that is left, so one
//! AND gives the options for its next cell. Every board of a batch takes its
//! first option, and boards with none are dropped without a branch on each.
//! Batches go depth first, so memory stays small, and the tree is the
//! backtracker's own, less what a [`Watch`] cuts off.
//!
//! A board does not remember how it was filled. The sweep says only how many
//! solutions lie below a prefix, and the backtracker fetches one.

use std::ops::Range;

use super::meter::{Meter, Stopped};
use super::odds::scramble;
use super::order::Step;
use super::packed::{BATCH, Board, Index, Queue, Word};
use super::tiles::{TileId, Tiles};
use super::watch::Watch;

/// How many placements cost about one unit of work.
pub(super) const PLACEMENTS_PER_UNIT: u64 = 4;

/// The sweep, whatever the width of its words.
pub(super) trait Sweep {
    /// How many solutions begin with one of `prefixes`, which are equally long; it may stop counting at `enough`.
    fn solutions(
        &mut self,
        prefixes: &[&[TileId]],
        enough: u64,
        meter: &mut Meter,
    ) -> Result<u64, Stopped>;

    /// Estimates the placements below `prefix` by following so many `samples` from each step.
    fn tree_size(
        &mut self,
        prefix: &[TileId],
        samples: usize,
        meter: &mut Meter,
    ) -> Result<f64, Stopped>;

    /// From now on, drops boards whose ring cannot close, where that pays.
    fn watch_ring(&mut self);

    /// How many placements it has made.
    fn placements(&self) -> u64;
}

/// A sweep along `steps`, which go line by line, unless the puzzle is too large for one.
pub(super) fn sweep<'a>(tiles: &'a Tiles<'a>, steps: &'a [Step]) -> Option<Box<dyn Sweep + 'a>> {
    match Batches::<u64>::new(tiles, steps) {
        Some(batches) => Some(Box::new(batches)),
        None => Some(Box::new(Batches::<u128>::new(tiles, steps)?)),
    }
}

/// Takes the boards that have come to the end of their way, and says whether to go on.
type Arrive<'a, W> = dyn FnMut(&mut Queue<W>) -> bool + 'a;

/// The sweep in words of one width.
pub(super) struct Batches<'a, W> {
    pub(super) index: Index<'a, W>,
    tiles: &'a Tiles<'a>,
    steps: &'a [Step],
    watch: Option<Watch>,
    /// One for each step, once boards are carried.
    queues: Vec<Queue<W>>,
    placements: u64,
}

impl<'a, W: Word> Batches<'a, W> {
    pub(super) fn new(tiles: &'a Tiles<'a>, steps: &'a [Step]) -> Option<Self> {
        Some(Self {
            index: Index::new(tiles, steps)?,
            tiles,
            steps,
            watch: None,
            queues: Vec::new(),
            placements: 0,
        })
    }

    /// Fills the cells of `depths` in every way, on each board that `next` gives.
    /// `next` is told the placements so far.
    pub(super) fn carry(
        &mut self,
        depths: Range<usize>,
        mut next: impl FnMut(u64) -> Option<Board<W>>,
        arrive: &mut Arrive<W>,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        self.queues.resize_with(self.steps.len(), Queue::new);
        self.queues.iter_mut().for_each(|queue| queue.len = 0);
        while let Some(board) = next(self.placements) {
            let queue = &mut self.queues[depths.start];
            queue.push(board);
            if queue.len == BATCH && !self.drain(depths.clone(), BATCH, arrive, meter)? {
                return Ok(());
            }
        }
        for depth in depths.start..=depths.end {
            if !self.drain(depth..depths.end, 1, arrive, meter)? {
                break;
            }
        }
        Ok(())
    }

    /// How many solutions the boards that `next` gives at `depth` have; it may stop counting at `enough`.
    pub(super) fn completions(
        &mut self,
        depth: usize,
        next: impl FnMut(u64) -> Option<Board<W>>,
        enough: u64,
        meter: &mut Meter,
    ) -> Result<u64, Stopped> {
        let mut solutions = 0;
        // At the last cell one piece is left, and a board waits only if it fits.
        let mut count = |boards: &mut Queue<W>| {
            solutions += std::mem::take(&mut boards.len) as u64;
            solutions < enough
        };
        self.carry(depth..self.steps.len() - 1, next, &mut count, meter)?;
        self.placements += solutions;
        Ok(solutions)
    }

    /// Moves boards on while at `least` so many wait, and then any full batch that they make.
    /// False if `arrive` has had enough.
    fn drain(
        &mut self,
        depths: Range<usize>,
        least: usize,
        arrive: &mut Arrive<W>,
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let depth = depths.start;
        if depths.is_empty() {
            return Ok(arrive(&mut self.queues[depth]));
        }
        while self.queues[depth].len >= least {
            let (earlier, later) = self.queues.split_at_mut(depth + 1);
            let (parents, children) = (&mut earlier[depth], &mut later[0]);
            let first_new = children.len;
            let placements = self.index.advance(depth, parents, children);
            if let Some(watch) = &mut self.watch {
                watch.prune(&self.index, depth + 1, children, first_new);
            }
            let is_due = children.len >= BATCH;
            self.charge(placements, meter)?;
            if is_due && !self.drain(depth + 1..depths.end, BATCH, arrive, meter)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn charge(&mut self, placements: u64, meter: &mut Meter) -> Result<(), Stopped> {
        self.placements += placements;
        meter.tick(1 + placements / PLACEMENTS_PER_UNIT)
    }
}

/// The first of `roots` below which a solution lies, given that `holds_one` is true of them all together.
pub(super) fn first_fruitful<T>(
    mut roots: &[T],
    mut holds_one: impl FnMut(&[T]) -> Result<bool, Stopped>,
) -> Result<&T, Stopped> {
    while roots.len() > 1 {
        let (first, second) = roots.split_at(roots.len() / 2);
        roots = if holds_one(first)? { first } else { second };
    }
    Ok(&roots[0])
}

impl<W: Word> Sweep for Batches<'_, W> {
    fn solutions(
        &mut self,
        prefixes: &[&[TileId]],
        enough: u64,
        meter: &mut Meter,
    ) -> Result<u64, Stopped> {
        let depth = prefixes.first().map_or(0, |prefix| prefix.len());
        let boards = prefixes.iter().flat_map(|prefix| self.index.board(prefix));
        let mut boards = Vec::from_iter(boards).into_iter();
        self.completions(depth, |_| boards.next(), enough, meter)
    }

    fn tree_size(
        &mut self,
        prefix: &[TileId],
        samples: usize,
        meter: &mut Meter,
    ) -> Result<f64, Stopped> {
        let (mut parents, mut children) = (Queue::new(), Queue::new());
        let (mut boards, mut next) = (Vec::from_iter(self.index.board(prefix)), Vec::new());
        // Each of `boards` stands for `weight` boards of the real tree.
        let (mut size, mut weight) = (0.0, 1.0);
        for depth in prefix.len()..self.steps.len() - 1 {
            while parents.len + boards.len() > 0 {
                let rest = boards.len().saturating_sub(BATCH - parents.len);
                boards.drain(rest..).for_each(|board| parents.push(board));
                let placements = self.index.advance(depth, &mut parents, &mut children);
                self.charge(placements, meter)?;
                size += weight * placements as f64;
                next.extend(children.take());
            }
            std::mem::swap(&mut boards, &mut next);
            let len = boards.len();
            if len > samples {
                for place in 0..samples {
                    let draw = scramble((depth * samples + place) as u64) as usize % len;
                    boards[place] = boards[(place * len + draw) / samples];
                }
                weight *= len as f64 / samples as f64;
                boards.truncate(samples);
            }
        }
        Ok(size)
    }

    fn watch_ring(&mut self) {
        self.watch = Watch::new(self.tiles, self.steps);
    }

    fn placements(&self) -> u64 {
        self.placements
    }
}
