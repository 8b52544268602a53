//! Line-by-line backtracking over a hundred boards at once.
//!
//! A backtracker spends most of its time on mispredicted branches: whether a
//! piece is left, and whether a list has ended, are coin tosses. Here a partly
//! filled board is four words, with a bit for each piece that is left, so one
//! AND gives the options for its next cell. Every board of a batch takes its
//! first option, and boards with none are dropped without a branch on each.
//! Batches go depth first, so memory stays small, and the tree is the
//! backtracker's own.
//!
//! A board does not remember how it was filled. The sweep says only how many
//! solutions lie below a prefix, and the backtracker fetches one.

use super::meter::{Meter, Stopped};
use super::odds::scramble;
use super::order::Step;
use super::packed::{BATCH, Board, Index, Word};
use super::tiles::{TileId, Tiles};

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

    /// How many placements it has made.
    fn placements(&self) -> u64;
}

/// A sweep along `steps`, which go line by line, unless the puzzle is too large for one.
pub(super) fn sweep<'a>(tiles: &'a Tiles<'a>, steps: &'a [Step]) -> Option<Box<dyn Sweep + 'a>> {
    Batches::<u64>::boxed(tiles, steps).or_else(|| Batches::<u128>::boxed(tiles, steps))
}

/// The boards that wait at one step, each with an option.
#[derive(Clone, Default)]
struct Queue<W> {
    /// Longer than `len`, so that children can be written before they are known to count.
    boards: Vec<Board<W>>,
    len: usize,
}

struct Batches<'a, W> {
    index: Index<'a, W>,
    queues: Vec<Queue<W>>,
    placements: u64,
    solutions: u64,
}

impl<'a, W: Word> Batches<'a, W> {
    fn boxed(tiles: &'a Tiles<'a>, steps: &'a [Step]) -> Option<Box<dyn Sweep + 'a>> {
        Some(Box::new(Self {
            index: Index::new(tiles, steps)?,
            queues: vec![Queue::default(); steps.len()],
            placements: 0,
            solutions: 0,
        }))
    }

    /// Leaves the boards of `prefixes` as the only ones waiting, and says at which step.
    fn start(&mut self, prefixes: &[&[TileId]]) -> usize {
        let depth = prefixes.first().map_or(0, |prefix| prefix.len());
        self.queues.iter_mut().for_each(|queue| queue.len = 0);
        let boards = Vec::from_iter(
            prefixes
                .iter()
                .filter_map(|prefix| self.index.board(prefix)),
        );
        self.queues[depth] = Queue {
            len: boards.len(),
            boards,
        };
        self.solutions = 0;
        depth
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
            self.advance(depth, meter)?;
            self.drain(depth + 1, BATCH, enough, meter)?;
        }
        Ok(())
    }

    fn advance(&mut self, depth: usize, meter: &mut Meter) -> Result<(), Stopped> {
        let (earlier, later) = self.queues.split_at_mut(depth + 1);
        let (parents, children) = (&mut earlier[depth], &mut later[0]);
        if children.boards.len() < children.len + 2 * BATCH {
            children
                .boards
                .resize(children.len + 3 * BATCH, Board::default());
        }
        let first = parents.len.saturating_sub(BATCH);
        let advanced = self.index.advance(
            depth,
            &mut parents.boards[first..parents.len],
            children.boards[children.len..]
                .first_chunk_mut()
                .expect("room was just made"),
        );
        parents.len = first + advanced.parents_left;
        children.len += advanced.children;
        self.placements += advanced.placements;
        meter.tick(1 + advanced.placements / PLACEMENTS_PER_UNIT)
    }
}

impl<W: Word> Sweep for Batches<'_, W> {
    fn solutions(
        &mut self,
        prefixes: &[&[TileId]],
        enough: u64,
        meter: &mut Meter,
    ) -> Result<u64, Stopped> {
        for depth in self.start(prefixes)..self.queues.len() {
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
        self.start(&[prefix]);
        // Each waiting board stands for `weight` boards of the real tree.
        let (mut size, mut weight) = (0.0, 1.0);
        for depth in prefix.len()..self.queues.len() - 1 {
            let before = self.placements;
            while self.queues[depth].len > 0 {
                self.advance(depth, meter)?;
            }
            size += weight * (self.placements - before) as f64;
            if depth + 2 < self.queues.len() {
                // Hands the emptied queue's memory on.
                self.queues.swap(depth, depth + 2);
            }
            let Queue { boards, len } = &mut self.queues[depth + 1];
            if *len > samples {
                for place in 0..samples {
                    let draw = scramble((depth * samples + place) as u64) as usize % *len;
                    boards[place] = boards[(place * *len + draw) / samples];
                }
                weight *= *len as f64 / samples as f64;
                *len = samples;
            }
        }
        Ok(size)
    }

    fn placements(&self) -> u64 {
        self.placements
    }
}
