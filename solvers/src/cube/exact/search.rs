//! Exhausting one length, a batch of nodes at a time so that waits for memory overlap.

use super::bounds::Entry;
use super::coordinates::CornerState;
use super::{Bounds, Node};
use crate::cube::group::{Cubies, Kernel, Member, Processor, SYMMETRIES, Turn, Vectors};
use crate::cube::meter::Meter;

const BATCH: usize = 512;

/// The lookups for a node, likeliest to prune first: an end, and an axis counted from
/// the last turn's. The sixth is inherited from the parent, since that turn is in the subgroup.
const PROBES: [(usize, usize); 5] = [(1, 1), (1, 2), (0, 1), (0, 2), (0, 0)];

/// How the search of one length ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Found(Vec<Turn>),
    /// There is no solution of that length, unless there is a shorter one.
    Exhausted,
    /// The meter was over first.
    Unfinished,
}

/// A search for a solution of exactly `length` turns, for a cube that has none shorter.
pub struct Search<'a, 'stop> {
    /// Strongest first.
    pub tables: &'a [&'a Bounds],
    /// At least one, and all of one depth.
    pub roots: &'a [Node],
    pub length: usize,
    pub meter: &'a mut Meter<'stop>,
}

impl Search<'_, '_> {
    pub fn finish(self, processor: Processor) -> Outcome {
        processor.run(self)
    }
}

impl Kernel for Search<'_, '_> {
    type Output = Outcome;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Outcome {
        // The nodes that wait, by the number of turns that they have left.
        let mut queues = vec![Vec::new(); self.length - self.roots[0].depth()];
        queues.push(self.roots.to_vec());
        let mut sieve = Sieve::new();
        loop {
            // Deep and full batches first keeps the queues short.
            let full = queues.iter().position(|queue| queue.len() >= BATCH);
            let Some(left) = full.or_else(|| queues.iter().rposition(|queue| !queue.is_empty()))
            else {
                return Outcome::Exhausted;
            };
            if self.meter.is_over() {
                return Outcome::Unfinished;
            }
            let (deeper, rest) = queues.split_at_mut(left);
            let queue = &mut rest[0];
            let start = queue.len().saturating_sub(BATCH);
            let batch = &mut queue[start..];
            if let Some(children) = deeper.last_mut() {
                let lookups = sieve.run(vectors, self.tables, batch, left);
                self.meter.spend(lookups.max(batch.len()));
                for &index in sieve.survivors() {
                    batch[usize::from(index)].expand(vectors, left, children);
                }
            } else if let Some(node) = batch.iter().find(|node| node.cubes[0] == Cubies::SOLVED) {
                return Outcome::Found(node.solution());
            }
            queue.truncate(start);
        }
    }
}

/// Puts a batch through the tables.
struct Sieve {
    live: [u16; BATCH],
    count: usize,
    /// For each live node, what the probe at hand has found so far.
    axes: [u8; BATCH],
    states: [CornerState; BATCH],
    corners: [Member; BATCH],
    entries: [Entry; BATCH],
    bounds: [u8; BATCH],
}

impl Sieve {
    fn new() -> Self {
        Self {
            live: [0; BATCH],
            count: 0,
            axes: [0; BATCH],
            states: [CornerState::default(); BATCH],
            corners: [Member::new(0, 0); BATCH],
            entries: [Entry::default(); BATCH],
            bounds: [0; BATCH],
        }
    }

    #[inline(always)]
    fn survivors(&self) -> &[u16] {
        &self.live[..self.count]
    }

    /// Drops the nodes that need more than `left` turns, and narrows the choices
    /// of the others. Returns the number of lookups made.
    #[inline(always)]
    fn run(
        &mut self,
        vectors: impl Vectors,
        tables: &[&Bounds],
        batch: &mut [Node],
        left: usize,
    ) -> usize {
        (self.live, self.count) = (std::array::from_fn(|index| index as u16), batch.len());
        let mut lookups = 0;
        for (rank, table) in tables.iter().enumerate() {
            // A weaker table helps only where the stronger one cannot tell distances apart.
            if left + rank <= table.ceiling {
                for probe in PROBES {
                    if self.count == 0 {
                        return lookups;
                    }
                    lookups += self.count;
                    self.probe(vectors, table, batch, left, probe);
                }
            }
        }
        lookups
    }

    #[inline(always)]
    fn probe(
        &mut self,
        vectors: impl Vectors,
        table: &Bounds,
        batch: &mut [Node],
        left: usize,
        (end, offset): (usize, usize),
    ) {
        let axes: [usize; 4] = std::array::from_fn(|last_axis| (last_axis + offset) % 3);
        let symmetries = &*SYMMETRIES;
        let (count, mut kept) = (self.count.min(BATCH), 0);
        // Each pass is short and waits for one table, so that the waits of many nodes overlap.
        for place in 0..count {
            let node = &batch[usize::from(self.live[place])];
            let axis = axes[usize::from(node.last_axis) % 4];
            self.axes[place] = axis as u8;
            self.states[place] = CornerState::of(
                vectors,
                symmetries[axis][0].rotate(vectors, node.cubes[end]),
            );
        }
        for (&state, corners) in self.states[..count].iter().zip(&mut self.corners) {
            *corners = table.corners.class(state);
        }
        for place in 0..count {
            let inverse = batch[usize::from(self.live[place])].cubes[1 - end];
            let symmetries = &symmetries[usize::from(self.axes[place])];
            self.entries[place] = table.locate(vectors, symmetries, self.corners[place], inverse);
        }
        // Misses of a page's address overlap only if few instructions lie between them.
        self.entries[..count]
            .iter()
            .for_each(|&entry| table.prefetch(entry));
        for (&entry, bound) in self.entries[..count].iter().zip(&mut self.bounds) {
            *bound = table.read(entry) as u8;
        }
        // Drop the nodes that are too far, and then those that have no turn left.
        for place in 0..count {
            let (index, axis, bound) = (self.live[place], self.axes[place], self.bounds[place]);
            (
                self.live[kept % BATCH],
                self.axes[kept % BATCH],
                self.bounds[kept % BATCH],
            ) = (index, axis, bound);
            kept += usize::from(usize::from(bound) <= left);
        }
        self.count = 0;
        for place in 0..kept.min(BATCH) {
            let (index, axis, bound) = (
                self.live[place],
                usize::from(self.axes[place]),
                self.bounds[place],
            );
            let node = &mut batch[usize::from(index)];
            node.narrow(1 - end, axis, bound.into(), left);
            node.bounds[1 - end][axis % 4] = bound;
            self.live[self.count % BATCH] = index;
            self.count += usize::from(node.allowed[1 - end].0 != 0);
        }
    }
}
