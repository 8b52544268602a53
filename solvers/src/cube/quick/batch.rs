//! From a batch of cubes to the candidates among them, one table at a time.
//!
//! Each pass asks for the cache lines that the next will read, so that waits for
//! memory overlap. For the large tables it does so in a loop of its own, since misses
//! of a page's address overlap only if few instructions lie between them. What a lookup
//! yields is unpredictable, so lists grow by writing always and counting only sometimes.

use super::coset::FlipSlice;
use super::finishes::{Filter, Key};
use super::heads::{self, Address};
use super::tables::{Sections, Tables};
use super::tails;
use crate::cube::group::{Cubies, Member, Vectors, Word, Words};
use crate::prefetch::prefetch;

const NODES: usize = 256;
/// Room for the heads or the tails of a batch, which average about one a node.
const FOUND: usize = 1024;

/// The filter for each depth of node.
pub type Filters<'a> = [Filter<'a>; 16];

/// A cube that is ten turns from the end of the first phase, if it has a head.
#[derive(Clone, Copy)]
pub struct Node {
    /// The pre-moves, then a view of the cube, then the lead.
    pub cube: Cubies,
    pub undone_pre_moves: Word,
    pub lead: Word,
    pub view: u8,
    /// The face of the first pre-move; see [`Batch::half_turns`].
    pub pre_face: u8,
    /// How many turns the two words have.
    pub depth: u8,
    /// The greatest cost of a node on the way to it.
    pub toll: u8,
}

impl Node {
    pub fn root(cube: Cubies, view: u8) -> Self {
        Self {
            cube,
            undone_pre_moves: Word::EMPTY,
            lead: Word::EMPTY,
            view,
            pre_face: 0,
            depth: 0,
            toll: 0,
        }
    }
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
    tail: u32,
    middle: u16,
    depth: u8,
}

/// A way into H that passed the filter.
pub struct Candidate {
    pub node: Node,
    pub head: Word,
    pub tail: u32,
    /// In the second and fourth the tail stands for its twin, and in the last two the pre-moves do.
    pub keys: [Key; 4],
}

/// Yields each set bit of each item's matches. An item with more goes to the back of the queue.
pub struct Matches<'a, const ITEMS: usize> {
    queue: &'a mut [(u32, u32); ITEMS],
    front: usize,
    back: usize,
}

impl<'a, const ITEMS: usize> Matches<'a, ITEMS> {
    #[inline(always)]
    pub fn new(queue: &'a mut [(u32, u32); ITEMS]) -> Self {
        Self {
            queue,
            front: 0,
            back: 0,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: usize, bits: u32) {
        self.queue[self.back % ITEMS] = (item as u32, bits);
        self.back += usize::from(bits != 0);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(usize, usize)> {
        if self.front == self.back {
            return None;
        }
        let (item, bits) = self.queue[self.front % ITEMS];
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
    /// Each node's edges and twist.
    cosets: [(u32, u32); NODES],
    members: [Member; NODES],
    addresses: [Address; NODES],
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
            nodes: [Node::root(Cubies::SOLVED, 0); NODES],
            cosets: [(0, 0); NODES],
            members: [Member::new(0, 0); NODES],
            addresses: [Address::default(); NODES],
            middles: [Middle::default(); FOUND],
            middle_cubes: [Cubies::SOLVED; FOUND],
            landings: [Landing::default(); FOUND],
            queue: [(0, 0); FOUND],
        }
    }

    /// How many more nodes it can take.
    #[inline(always)]
    pub fn room(&self) -> usize {
        NODES - self.length
    }

    /// Takes `node` if it is `wanted`. There must be room for it either way.
    #[inline(always)]
    pub fn offer(&mut self, node: &Node, wanted: bool) {
        self.nodes[self.length % NODES] = *node;
        self.length += usize::from(wanted);
    }

    /// Empties the batch into `candidates`, and returns the number of lookups made.
    #[inline(always)]
    pub fn drain(
        &mut self,
        vectors: impl Vectors,
        filters: &Filters<'_>,
        candidates: &mut Vec<Candidate>,
    ) -> usize {
        let nodes = std::mem::take(&mut self.length);
        let middles = self.apply_heads(vectors, nodes);
        let landings = self.apply_tails(vectors, middles, filters);
        for &Landing {
            keys,
            tail,
            middle,
            depth,
        } in &self.landings[..landings]
        {
            let (filter, [first, second, third, fourth]) = (filters[usize::from(depth) % 16], keys);
            if filter.may_hold(first)
                | filter.may_hold(second)
                | filter.may_hold(third)
                | filter.may_hold(fourth)
            {
                let Middle { node, head, .. } = self.middles[usize::from(middle)];
                candidates.push(Candidate {
                    node: self.nodes[usize::from(node)],
                    head: Words::triples()[usize::from(head)].0,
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
        let (sections, frames) = (self.sections, &self.tables.frames);
        for (node, coset) in self.nodes[..nodes].iter().zip(&mut self.cosets) {
            let FlipSlice(edges) = FlipSlice::of(vectors, node.cube);
            *coset = (edges as u32, vectors.twist(node.cube) as u32);
            prefetch(sections.classes.as_ptr().wrapping_add(edges));
        }
        // A processor may drop a prefetch, so the reads too go in a loop of their own.
        for (&(edges, _), member) in self.cosets[..nodes].iter().zip(&mut self.members) {
            *member = sections.classes[edges as usize];
        }
        let cosets = self.members[..nodes].iter().zip(&self.cosets);
        for ((&member, &(_, twist)), address) in cosets.zip(&mut self.addresses) {
            *address = frames.address(member, twist as usize);
        }
        for address in &self.addresses[..nodes] {
            prefetch(sections.heads.as_ptr().wrapping_add(address.line as usize));
        }
        let mut matches = Matches::new(&mut self.queue);
        for (index, address) in self.addresses[..nodes].iter().enumerate() {
            let line = &sections.heads[address.line as usize];
            matches.push(
                index,
                vectors.within(line, address.first_entry, heads::HEADS as u16),
            );
        }
        let mut count = 0;
        while let Some((index, column)) = matches.pop() {
            let address = self.addresses[index % NODES];
            let head = frames.head(address, sections.heads[address.line as usize][column % 32]);
            let middle = &mut self.middles[count % FOUND];
            (middle.node, middle.head) = (index as u16, head.triple);
            let follows = self.nodes[index % NODES]
                .lead
                .followers()
                .contains(head.first);
            count = (count + usize::from(follows)).min(FOUND - 1);
        }
        let triples = Words::triples();
        for (middle, cube) in self.middles[..count].iter_mut().zip(&mut self.middle_cubes) {
            *cube = vectors.compose(
                self.nodes[usize::from(middle.node) % NODES].cube,
                triples[usize::from(middle.head)].1,
            );
            let (bucket, tag) = tails::address(vectors, *cube);
            (middle.bucket, middle.tag) = (bucket as u32, tag);
        }
        count
    }

    /// Makes the landings of that many middles, and counts them.
    #[inline(always)]
    fn apply_tails(
        &mut self,
        vectors: impl Vectors,
        middles: usize,
        filters: &Filters<'_>,
    ) -> usize {
        let (buckets, spelling) = (self.sections.tails, &self.tables.spelling);
        for middle in &self.middles[..middles] {
            prefetch(buckets.as_ptr().wrapping_add(middle.bucket as usize));
        }
        let mut matches = Matches::new(&mut self.queue);
        for (index, middle) in self.middles[..middles].iter().enumerate() {
            let bucket = &buckets[middle.bucket as usize];
            matches.push(index, vectors.tagged(bucket, tails::TAG_MASK, middle.tag));
        }
        for (count, landing) in self.landings.iter_mut().enumerate() {
            let Some((index, column)) = matches.pop() else {
                return count;
            };
            let middle = &self.middles[index % FOUND];
            let node = &self.nodes[usize::from(middle.node) % NODES];
            let tail = buckets[middle.bucket as usize][column % 16];
            let landed = spelling.land(vectors, self.middle_cubes[index % FOUND], tail);
            let [first, second] = keys(vectors.permute(Cubies::SOLVED, landed));
            let [third, fourth] =
                keys(vectors.permute(self.half_turns[usize::from(node.pre_face) % 8], landed));
            *landing = Landing {
                keys: [first, second, third, fourth],
                tail,
                middle: index as u16,
                depth: node.depth,
            };
            let filter = filters[usize::from(node.depth) % 16];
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
