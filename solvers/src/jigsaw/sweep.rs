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

use super::meter::{Meter, Stopped};
use super::odds::scramble;
use super::order::Step;
use super::packed::{BATCH, Index, Queue, Word};
use super::tiles::{TileId, Tiles};
use super::watch::Watch;

/// How many placements cost about one unit of work.
const PLACEMENTS_PER_UNIT: u64 = 4;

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
    Batches::<u64>::boxed(tiles, steps).or_else(|| Batches::<u128>::boxed(tiles, steps))
}

struct Batches<'a, W> {
    index: Index<'a, W>,
    tiles: &'a Tiles<'a>,
    steps: &'a [Step],
    watch: Option<Watch>,
    /// One for each step, once solutions are sought.
    queues: Vec<Queue<W>>,
    placements: u64,
    solutions: u64,
}

impl<'a, W: Word> Batches<'a, W> {
    fn boxed(tiles: &'a Tiles<'a>, steps: &'a [Step]) -> Option<Box<dyn Sweep + 'a>> {
        Some(Box::new(Self {
            index: Index::new(tiles, steps)?,
            tiles,
            steps,
            watch: None,
            queues: Vec::new(),
            placements: 0,
            solutions: 0,
        }))
    }

    /// Moves boards on from `depth` while at `least` so many wait, and then any full batch that they make.
    fn drain(
        &mut self,
        depth: usize,
        least: usize,
        enough: u64,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        if depth + 1 == self.queues.len() {
            // One piece is left, and it fits.
            let solutions = std::mem::take(&mut self.queues[depth].len) as u64;
            self.solutions += solutions;
            self.placements += solutions;
        }
        while self.queues[depth].len >= least && self.solutions < enough {
            let (earlier, later) = self.queues.split_at_mut(depth + 1);
            let (parents, children) = (&mut earlier[depth], &mut later[0]);
            let first_new = children.len;
            let placements = self.index.advance(depth, parents, children);
            if let Some(watch) = &mut self.watch {
                watch.prune(&self.index, depth + 1, children, first_new);
            }
            self.charge(placements, meter)?;
            self.drain(depth + 1, BATCH, enough, meter)?;
        }
        Ok(())
    }

    fn charge(&mut self, placements: u64, meter: &mut Meter) -> Result<(), Stopped> {
        self.placements += placements;
        meter.tick(1 + placements / PLACEMENTS_PER_UNIT)
    }
}

impl<W: Word> Sweep for Batches<'_, W> {
    fn solutions(
        &mut self,
        prefixes: &[&[TileId]],
        enough: u64,
        meter: &mut Meter,
    ) -> Result<u64, Stopped> {
        self.queues.resize_with(self.steps.len(), Queue::new);
        self.queues.iter_mut().for_each(|queue| queue.len = 0);
        self.solutions = 0;
        let first = prefixes.first().map_or(0, |prefix| prefix.len());
        for prefix in prefixes {
            if let Some(board) = self.index.board(prefix).filter(|_| self.solutions < enough) {
                self.queues[first].push(board);
                self.drain(first, BATCH, enough, meter)?;
            }
        }
        for depth in first..self.steps.len() {
            self.drain(depth, 1, enough, meter)?;
        }
        Ok(self.solutions)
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
