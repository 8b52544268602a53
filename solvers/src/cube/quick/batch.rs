//! From a batch of cubes to the candidates among them, one table at a time.
//!
//! Each pass asks for the cache lines that the next will read, so that waits for
//! memory overlap. What a lookup yields is unpredictable, so lists grow by
//! writing always and counting only sometimes, with no branch.

use super::coset::FlipSlice;
use super::finishes::{Filter, Key};
use super::heads::{self, Address};
use super::tables::{Sections, Tables};
use super::tails;
use crate::cube::group::{Cubies, Vectors, Word, Words};
use crate::prefetch::prefetch;

const NODES: usize = 256;
/// Room for the heads or the tails of a batch, which average fewer than one a node.
const FOUND: usize = 512;
/// How many nodes are made while one waits for its class.
const LAG: usize = 32;

/// How a node came about.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub pre_moves: Word,
    pub lead: Word,
    /// Which view of the cube stands between them.
    pub view: u8,
    /// The face of the first pre-move; see [`Batch::half_turns`].
    pub pre_face: u8,
}

/// A cube that is ten turns from the end of the first phase, if it has a head.
#[derive(Clone, Copy, Default)]
struct Node {
    origin: Origin,
    edges: u32,
    twist: u16,
    address: Address,
}

/// A node after one of its heads.
#[derive(Clone, Copy, Default)]
struct Middle {
    bucket: u32,
    tag: u32,
    node: u16,
    head: u16,
}

/// A middle after one of its tails.
#[derive(Clone, Copy, Default)]
struct Landing {
    keys: [Key; 4],
    middle: u32,
    tail: u32,
}

/// A way into H that passed the filter.
pub struct Candidate {
    pub origin: Origin,
    pub head: Word,
    pub tail: u32,
    /// In the second and fourth the tail stands for its twin, and in the last two the pre-moves do.
    pub keys: [Key; 4],
}

/// Yields each set bit of each item's matches. An item with more goes to the back of the queue.
struct Matches<'a> {
    queue: &'a mut [(u32, u32); FOUND],
    front: usize,
    back: usize,
}

impl Matches<'_> {
    #[inline(always)]
    fn push(&mut self, item: usize, bits: u32) {
        self.queue[self.back % FOUND] = (item as u32, bits);
        self.back += usize::from(bits != 0);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(usize, usize)> {
        if self.front == self.back {
            return None;
        }
        let (item, bits) = self.queue[self.front % FOUND];
        self.front += 1;
        self.push(item as usize, bits & (bits - 1));
        Some((item as usize, bits.trailing_zeros() as usize))
    }
}

pub struct Batch<'a> {
    tables: &'a Tables,
    sections: Sections<'a>,
    /// What turns each face's pre-moves into their twin. UP, which starts none, stands for no pre-moves.
    half_turns: [Cubies; 8],
    length: usize,
    nodes: [Node; NODES],
    node_cubes: [Cubies; NODES],
    middles: [Middle; FOUND],
    middle_cubes: [Cubies; FOUND],
    landings: [Landing; FOUND],
    queue: [(u32, u32); FOUND],
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn new(tables: &'a Tables) -> Self {
        let mut half_turns = [Cubies::SOLVED; 8];
        for turn in Word::EMPTY.exit_followers() {
            half_turns[turn.face()] = turn.cube().then(turn.cube());
        }
        Self {
            tables,
            sections: tables.sections(),
            half_turns,
            length: 0,
            nodes: [Node::default(); NODES],
            node_cubes: [Cubies::SOLVED; NODES],
            middles: [Middle::default(); FOUND],
            middle_cubes: [Cubies::SOLVED; FOUND],
            landings: [Landing::default(); FOUND],
            queue: [(0, 0); FOUND],
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.length == NODES
    }

    #[inline(always)]
    pub fn push(&mut self, vectors: impl Vectors, cube: Cubies, origin: Origin) {
        let FlipSlice(edges) = FlipSlice::of(vectors, cube);
        prefetch(self.sections.classes.as_ptr().wrapping_add(edges));
        let node = &mut self.nodes[self.length % NODES];
        (node.origin, node.edges, node.twist) = (origin, edges as u32, vectors.twist(cube) as u16);
        self.node_cubes[self.length % NODES] = cube;
        if let Some(earlier) = self.length.checked_sub(LAG) {
            self.locate(earlier);
        }
        self.length += 1;
    }

    /// Asks for the line that holds a node's heads.
    #[inline(always)]
    fn locate(&mut self, index: usize) {
        let node = &mut self.nodes[index % NODES];
        let edges = self.sections.classes[node.edges as usize];
        node.address = self.tables.frames.address(edges, usize::from(node.twist));
        prefetch(&self.sections.heads[node.address.line as usize]);
    }

    /// Empties the batch into `candidates`, and returns the number of lookups made.
    #[inline(always)]
    pub fn drain(
        &mut self,
        vectors: impl Vectors,
        filter: Filter<'_>,
        candidates: &mut Vec<Candidate>,
    ) -> usize {
        let nodes = std::mem::take(&mut self.length);
        let middles = self.apply_heads(vectors, nodes);
        let landings = self.apply_tails(vectors, middles, filter);
        for &Landing { keys, middle, tail } in &self.landings[..landings] {
            let [first, second, third, fourth] = keys;
            if filter.may_hold(first)
                | filter.may_hold(second)
                | filter.may_hold(third)
                | filter.may_hold(fourth)
            {
                let Middle { node, head, .. } = self.middles[middle as usize];
                let (origin, head) = (
                    self.nodes[usize::from(node)].origin,
                    Words::triples()[usize::from(head)].0,
                );
                candidates.push(Candidate {
                    origin,
                    head,
                    tail,
                    keys,
                });
            }
        }
        nodes + landings
    }

    /// Makes the middles of that many nodes, and counts them.
    #[inline(always)]
    fn apply_heads(&mut self, vectors: impl Vectors, nodes: usize) -> usize {
        for index in nodes.saturating_sub(LAG)..nodes {
            self.locate(index);
        }
        let (sections, frames) = (self.sections, &self.tables.frames);
        let mut matches = Matches {
            queue: &mut self.queue,
            front: 0,
            back: 0,
        };
        for (index, Node { address, .. }) in self.nodes[..nodes].iter().enumerate() {
            let line = &sections.heads[address.line as usize];
            matches.push(
                index,
                vectors.within(line, address.first_entry, heads::HEADS as u16),
            );
        }
        let mut count = 0;
        while let Some((index, column)) = matches.pop() {
            let Node {
                origin, address, ..
            } = &self.nodes[index % NODES];
            let head = frames.head(*address, sections.heads[address.line as usize][column % 32]);
            (self.middles[count].node, self.middles[count].head) = (index as u16, head.triple);
            count =
                (count + usize::from(origin.lead.followers().contains(head.first))).min(FOUND - 1);
        }
        let triples = Words::triples();
        for (middle, cube) in self.middles[..count].iter_mut().zip(&mut self.middle_cubes) {
            *cube = vectors.compose(
                self.node_cubes[usize::from(middle.node) % NODES],
                triples[usize::from(middle.head)].1,
            );
            let (bucket, tag) = tails::address(vectors, *cube);
            prefetch(&sections.tails[bucket]);
            (middle.bucket, middle.tag) = (bucket as u32, tag);
        }
        count
    }

    /// Makes the landings of that many middles, and counts them.
    #[inline(always)]
    fn apply_tails(&mut self, vectors: impl Vectors, middles: usize, filter: Filter<'_>) -> usize {
        let (buckets, spelling) = (self.sections.tails, &self.tables.spelling);
        let mut matches = Matches {
            queue: &mut self.queue,
            front: 0,
            back: 0,
        };
        for (index, middle) in self.middles[..middles].iter().enumerate() {
            let bucket = &buckets[middle.bucket as usize];
            matches.push(index, vectors.tagged(bucket, tails::TAG_MASK, middle.tag));
        }
        for (count, landing) in self.landings.iter_mut().enumerate() {
            let Some((index, column)) = matches.pop() else {
                return count;
            };
            let middle = &self.middles[index % FOUND];
            let tail = buckets[middle.bucket as usize][column % 16];
            let landed = spelling.land(vectors, self.middle_cubes[index % FOUND], tail);
            let pre_face = self.nodes[usize::from(middle.node) % NODES].origin.pre_face;
            let [first, second] = keys(vectors.permute(Cubies::SOLVED, landed));
            let [third, fourth] =
                keys(vectors.permute(self.half_turns[usize::from(pre_face) % 8], landed));
            *landing = Landing {
                keys: [first, second, third, fourth],
                middle: index as u32,
                tail,
            };
            for key in landing.keys {
                filter.prefetch(key);
            }
        }
        FOUND
    }
}

/// The keys of the two elements that [`tails::Spelling::land`] leaves side by side.
#[inline(always)]
fn keys(pair: Cubies) -> [Key; 2] {
    let [edges, twin_edges, corners, twin_corners] = pair.quarters();
    [Key::new(edges, corners), Key::new(twin_edges, twin_corners)]
}
