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

const NODES: usize = 256;
/// Room for the heads of a batch, which average fewer than one a node.
const MIDDLES: usize = 512;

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
#[derive(Clone, Copy)]
struct Node {
    cube: Cubies,
    origin: Origin,
    address: Address,
}

/// A node after one of its heads.
#[derive(Clone, Copy)]
struct Middle {
    cube: Cubies,
    bucket: u32,
    tag: u32,
    node: u16,
    head: u16,
}

/// A way into H that passed the filter.
pub struct Candidate {
    pub origin: Origin,
    pub head: Word,
    pub tail: u32,
    /// Indexed by whether the pre-moves, and then whether the tail, stand for their twin.
    pub keys: [[Key; 2]; 2],
}

/// Yields each set bit of each item's matches. An item with more goes to the back of the queue.
struct Matches {
    queue: [(u32, u32); MIDDLES],
    front: usize,
    back: usize,
}

impl Matches {
    #[inline(always)]
    fn push(&mut self, item: usize, bits: u32) {
        self.queue[self.back % MIDDLES] = (item as u32, bits);
        self.back += usize::from(bits != 0);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(usize, usize)> {
        if self.front == self.back {
            return None;
        }
        let (item, bits) = self.queue[self.front % MIDDLES];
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
    nodes: [Node; NODES],
    length: usize,
    middles: [Middle; MIDDLES],
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn new(tables: &'a Tables) -> Self {
        let mut half_turns = [Cubies::SOLVED; 8];
        for turn in Word::EMPTY.exit_followers() {
            half_turns[turn.face()] = turn.cube().then(turn.cube());
        }
        let cube = Cubies::SOLVED;
        Self {
            tables,
            sections: tables.sections(),
            half_turns,
            nodes: [Node {
                cube,
                origin: Origin::default(),
                address: Address::default(),
            }; NODES],
            length: 0,
            middles: [Middle {
                cube,
                bucket: 0,
                tag: 0,
                node: 0,
                head: 0,
            }; MIDDLES],
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.length == NODES
    }

    #[inline(always)]
    pub fn push(&mut self, vectors: impl Vectors, cube: Cubies, origin: Origin) {
        let edges = self.sections.classes[FlipSlice::of(vectors, cube).0];
        let address = self.tables.frames.address(edges, vectors.twist(cube));
        vectors.prefetch(&self.sections.heads[address.line as usize]);
        self.nodes[self.length % NODES] = Node {
            cube,
            origin,
            address,
        };
        self.length += 1;
    }

    /// Empties the batch into `candidates`, and returns the number of lookups made.
    #[inline(always)]
    pub fn drain(
        &mut self,
        vectors: impl Vectors,
        filter: Filter<'_>,
        candidates: &mut Vec<Candidate>,
    ) -> usize {
        let Sections {
            heads: lines,
            tails: buckets,
            ..
        } = self.sections;
        let Tables {
            frames, spelling, ..
        } = self.tables;
        let triples = Words::triples();
        let mut matches = Matches {
            queue: [(0, 0); MIDDLES],
            front: 0,
            back: 0,
        };
        let nodes = std::mem::take(&mut self.length);

        for (index, Node { address, .. }) in self.nodes[..nodes].iter().enumerate() {
            let line = &lines[address.line as usize];
            matches.push(
                index,
                vectors.within(line, address.first_entry, heads::HEADS as u16),
            );
        }

        let mut middles = 0;
        while let Some((index, column)) = matches.pop() {
            let Node {
                cube,
                origin,
                address,
            } = &self.nodes[index % NODES];
            let head = frames.head(*address, lines[address.line as usize][column % 32]);
            let cube = vectors.compose(*cube, triples[usize::from(head.triple)].1);
            let (bucket, tag) = tails::address(vectors, cube);
            let canonical = origin.lead.followers().contains(head.first);
            vectors.prefetch(&buckets[bucket * usize::from(canonical)]);
            self.middles[middles] = Middle {
                cube,
                bucket: bucket as u32,
                tag,
                node: index as u16,
                head: head.triple,
            };
            middles = (middles + usize::from(canonical)).min(MIDDLES - 1);
        }

        for (index, middle) in self.middles[..middles].iter().enumerate() {
            let bucket = &buckets[middle.bucket as usize];
            matches.push(index, vectors.tagged(bucket, tails::TAG_MASK, middle.tag));
        }

        while let Some((index, column)) = matches.pop() {
            let middle = &self.middles[index % MIDDLES];
            let origin = &self.nodes[usize::from(middle.node) % NODES].origin;
            let tail = buckets[middle.bucket as usize][column % 16];
            let landed = spelling.land(vectors, middle.cube, tail);
            let keys = [
                keys(vectors.permute(Cubies::SOLVED, landed)),
                keys(vectors.permute(self.half_turns[usize::from(origin.pre_face) % 8], landed)),
            ];
            let [[first, second], [third, fourth]] = keys;
            if filter.may_hold(first)
                | filter.may_hold(second)
                | filter.may_hold(third)
                | filter.may_hold(fourth)
            {
                let head = triples[usize::from(middle.head)].0;
                candidates.push(Candidate {
                    origin: *origin,
                    head,
                    tail,
                    keys,
                });
            }
        }
        nodes + matches.back / 2
    }
}

/// The keys of the two elements that [`tails::Spelling::land`] leaves side by side.
#[inline(always)]
fn keys(pair: Cubies) -> [Key; 2] {
    let [edges, twin_edges, corners, twin_corners] = pair.quarters();
    [Key::new(edges, corners), Key::new(twin_edges, twin_corners)]
}
