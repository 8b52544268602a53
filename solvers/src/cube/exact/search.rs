//! Exhausting one length, a batch of nodes at a time so that waits for memory overlap.

use std::collections::HashSet;

use super::Bounds;
use super::bounds::Entry;
use crate::cube::group::{
    Cubies, Kernel, Member, Processor, SYMMETRIES, Symmetry, Turn, Turns, Vectors, Word, Words,
    tidy,
};
use crate::cube::meter::Meter;
use crate::prefetch::prefetch;

const BATCH: usize = 256;
/// How many nodes pass while one waits for its corners' class, and then for its entry.
const CLASS_LAG: usize = 24;
const ENTRY_LAG: usize = 48;

/// The most turns that a shortest word makes in a row on one axis. With no more
/// left, its two ends may be in one run, where their canonical orders would clash.
const LONGEST_RUN: usize = 4;

/// The lookups for a node, likeliest to prune first: an end, and an axis counted from
/// the last turn's. The sixth would repeat the parent's, since that turn is in the subgroup.
const PROBES: [(usize, usize); 5] = [(1, 1), (1, 2), (0, 1), (0, 2), (0, 0)];

/// A word with its middle missing. In each pair, the end that grew last comes first.
#[derive(Clone, Copy)]
struct Node {
    /// What each end has still to solve: a cube, and its inverse.
    cubes: [Cubies; 2],
    words: [Word; 2],
    /// The turns that each end may take next.
    allowed: [Turns; 2],
    /// Whether the first of each pair is the back of the word.
    reversed: bool,
    last_axis: u8,
}

impl Node {
    fn solution(&self) -> Vec<Turn> {
        let [front, back] = [self.reversed, !self.reversed].map(|end| self.words[usize::from(end)]);
        tidy(front.turns().chain(back.undone()))
    }

    /// Adds the children at the end with less choice.
    #[inline(always)]
    fn expand(&self, vectors: impl Vectors, left: usize, children: &mut Vec<Self>) {
        let has_room = |end: usize| self.words[end].len() < Word::CAPACITY - LONGEST_RUN;
        let narrower = self.allowed[1].0.count_ones() < self.allowed[0].0.count_ones();
        let switch = (left > LONGEST_RUN) & has_room(1) & (narrower | !has_room(0));
        let (end, other) = (usize::from(switch), usize::from(!switch));
        let other_allowed = if left - 1 > LONGEST_RUN {
            self.allowed[other]
        } else {
            Turns::ALL
        };
        for turn in self.allowed[end] {
            let word = self.words[end].then(turn);
            children.push(Self {
                cubes: [
                    vectors.compose(self.cubes[end], turn.cube()),
                    vectors.compose(turn.inverse().cube(), self.cubes[other]),
                ],
                words: [word, self.words[other]],
                allowed: [word.followers(), other_allowed],
                reversed: self.reversed ^ switch,
                last_axis: turn.axis() as u8,
            });
        }
    }
}

/// The first turns of a solution, from which a search goes on.
#[derive(Clone, Copy)]
pub struct Root(Node);

impl Root {
    /// The root of all solutions of `cube`.
    pub fn whole(cube: Cubies) -> Self {
        Self::after(cube, Word::EMPTY, Turns::ALL)
    }

    /// Roots of three turns, which between them lead to a shortest solution of any cube that needs more.
    pub fn parts(cube: Cubies) -> Vec<Self> {
        let symmetric = SYMMETRIES.as_flattened()[1..]
            .iter()
            .any(|symmetry| symmetry.apply(cube) == cube);
        let mut seen = HashSet::new();
        let part = |&(word, turned): &(Word, Cubies)| {
            let cube = cube.then(turned);
            if !symmetric {
                return Some(Self::after(cube, word, word.followers()));
            }
            // One root stands for all its images, whose canonical orders differ from its own.
            seen.insert(Symmetry::least_image(cube))
                .then(|| Self::after(cube, word, Turns::ALL))
        };
        Words::triples().iter().filter_map(part).collect()
    }

    fn after(cube: Cubies, word: Word, allowed: Turns) -> Self {
        Self(Node {
            cubes: [cube, cube.inverse()],
            words: [word, Word::EMPTY],
            allowed: [allowed, Turns::ALL],
            reversed: false,
            last_axis: 0,
        })
    }
}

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
    pub root: Root,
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
        let Root(root) = self.root;
        // The nodes that wait, by the number of turns that they have left.
        let mut queues = vec![Vec::new(); self.length - root.words[0].len()];
        queues.push(vec![root]);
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
                self.meter.spend(lookups + batch.len());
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
struct Sieve<'a> {
    live: [u8; BATCH],
    count: usize,
    corners: [&'a Member; BATCH],
    entries: [Entry; BATCH],
}

impl<'a> Sieve<'a> {
    fn new() -> Self {
        Self {
            live: [0; BATCH],
            count: 0,
            corners: [&Member::FIRST; BATCH],
            entries: [Entry::default(); BATCH],
        }
    }

    #[inline(always)]
    fn survivors(&self) -> &[u8] {
        &self.live[..self.count]
    }

    /// Drops the nodes that need more than `left` turns, and narrows the choices
    /// of the others. Returns the number of lookups made.
    #[inline(always)]
    fn run(
        &mut self,
        vectors: impl Vectors,
        tables: &[&'a Bounds],
        batch: &mut [Node],
        left: usize,
    ) -> usize {
        (self.live, self.count) = (std::array::from_fn(|index| index as u8), batch.len());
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
        table: &'a Bounds,
        batch: &mut [Node],
        left: usize,
        (end, offset): (usize, usize),
    ) {
        let axes: [usize; 4] = std::array::from_fn(|last_axis| (last_axis + offset) % 3);
        let symmetries = &*SYMMETRIES;
        let symmetries = axes.map(|axis| &symmetries[axis]);
        let (count, mut kept) = (self.count, 0);
        // Three stages run side by side, each on nodes whose cache lines have had time to come.
        for lead in 0..count + CLASS_LAG + ENTRY_LAG {
            if lead < count {
                let node = &batch[usize::from(self.live[lead % BATCH])];
                let upright =
                    symmetries[usize::from(node.last_axis) % 4][0].rotate(vectors, node.cubes[end]);
                self.corners[lead % BATCH] = table.corners.member(vectors, upright);
                prefetch(self.corners[lead % BATCH]);
            }
            let place = lead.wrapping_sub(CLASS_LAG);
            if place < count {
                let node = &batch[usize::from(self.live[place % BATCH])];
                let (symmetries, corners) = (
                    symmetries[usize::from(node.last_axis) % 4],
                    *self.corners[place % BATCH],
                );
                self.entries[place % BATCH] =
                    table.locate(vectors, symmetries, corners, node.cubes[1 - end]);
            }
            let place = place.wrapping_sub(ENTRY_LAG);
            if place >= count {
                continue;
            }
            let index = self.live[place % BATCH];
            let node = &mut batch[usize::from(index)];
            let bound = table.read(self.entries[place % BATCH]);
            let allowed = &mut node.allowed[1 - end];
            let narrowed = allowed.without_axis(axes[usize::from(node.last_axis) % 4]);
            *allowed = std::hint::select_unpredictable(bound == left, narrowed, *allowed);
            self.live[kept % BATCH] = index;
            kept += usize::from((bound <= left) & (allowed.0 != 0));
        }
        self.count = kept;
    }
}
