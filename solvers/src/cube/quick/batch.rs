//! From a chunk of nodes to the candidates among them, one table at a time.
//!
//! Each pass asks for the cache lines that the next will read, so that waits for memory
//! overlap. The passes are short, since misses of a page's address overlap only if few
//! instructions lie between them, and none reads what it writes, which would chain its steps.

use super::coset::FlipSlice;
use super::finishes::{Filter, Key};
use super::heads::{self, Address};
use super::picks::{Picks, ROOM};
use super::tables::{Sections, Tables};
use super::tails;
use super::tree::{Chunk, PAIR, SPLIT};
use crate::cube::group::{Cubies, Member, SYMMETRIES, Symmetry, Turns, Vectors, Word};
use crate::prefetch::prefetch;

/// A view of a node, which is ten turns from the end of the first phase if it has a head.
#[derive(Clone, Copy)]
struct Lookup {
    node: u16,
    end: u8,
    axis: u8,
    twist: Member,
}

impl Lookup {
    /// What takes the node's cube to the one that is looked up.
    #[inline(always)]
    fn symmetry(self, symmetries: &[[Symmetry; 16]; 3]) -> &Symmetry {
        &symmetries[usize::from(self.axis)][self.twist.symmetry()]
    }
}

/// A lookup after one of its heads.
#[derive(Clone, Copy, Default)]
struct Middle {
    lookup: u16,
    head: u16,
}

/// A middle that is worth a look at its tails.
#[derive(Clone, Copy, Default)]
struct Probe {
    bucket: u32,
    tag: u32,
    middle: u16,
    /// The face of the pre-move that is next to the finish.
    twin_face: u8,
}

/// A middle after one of its tails.
#[derive(Clone, Copy, Default)]
struct Landing {
    keys: [Key; 4],
    tail: u32,
    middle: u16,
}

/// A way into H that passed the filter.
pub struct Candidate {
    /// Those of its node.
    pub words: [Word; 2],
    /// The end of the node that it continues.
    pub end: usize,
    /// What takes that end's cube to the one that the head and the tail apply to.
    pub symmetry: &'static Symmetry,
    pub head: u16,
    pub tail: u32,
    /// In the second and fourth the tail stands for its twin, and in the last two the pre-moves do.
    pub keys: [Key; 4],
}

/// The lists that a chunk passes through.
pub struct Batch<'a> {
    tables: &'a Tables,
    sections: Sections<'a>,
    /// By face. The last stands for no pre-moves, and does nothing.
    half_turns: [Cubies; 8],
    masks: [u32; ROOM],
    picks: Picks,
    lookups: [Lookup; ROOM],
    cubes: [Cubies; ROOM],
    addresses: [Address; ROOM],
    middles: [Middle; ROOM],
    middle_cubes: [Cubies; ROOM],
    probes: [Probe; ROOM],
    landings: [Landing; ROOM],
}

impl<'a> Batch<'a> {
    pub fn new(tables: &'a Tables) -> Box<Self> {
        let mut half_turns = [Cubies::SOLVED; 8];
        for turn in Turns::ALL {
            half_turns[turn.face()] = turn.cube().then(turn.cube());
        }
        let lookup = Lookup {
            node: 0,
            end: 0,
            axis: 0,
            twist: Member::new(0, 0),
        };
        Box::new(Self {
            tables,
            sections: tables.sections(),
            half_turns,
            masks: [0; ROOM],
            picks: Picks::new(),
            lookups: [lookup; ROOM],
            cubes: [Cubies([0; 32]); ROOM],
            addresses: [Address::default(); ROOM],
            middles: [Middle::default(); ROOM],
            middle_cubes: [Cubies([0; 32]); ROOM],
            probes: [Probe::default(); ROOM],
            landings: [Landing::default(); ROOM],
        })
    }

    /// Adds the `candidates` of a chunk, among the middles that have `least_worth`. Returns
    /// the work done, in lookups: a node counts as half of one, and a landing as a little more.
    #[inline(always)]
    pub fn sift(
        &mut self,
        vectors: impl Vectors,
        chunk: &Chunk<'_>,
        least_worth: i32,
        filter: Filter<'_>,
        candidates: &mut Vec<Candidate>,
    ) -> usize {
        let lookups = self.take_views(vectors, chunk);
        let middles = self.apply_heads(vectors, lookups);
        let probes = self.choose_middles(vectors, chunk, middles, least_worth);
        let landings = self.apply_tails(vectors, probes);
        for landing in &self.landings[..landings] {
            let [first, second, third, fourth] = landing.keys;
            if filter.may_hold(first)
                | filter.may_hold(second)
                | filter.may_hold(third)
                | filter.may_hold(fourth)
            {
                let middle = self.middles[usize::from(landing.middle)];
                let lookup = self.lookups[usize::from(middle.lookup)];
                candidates.push(Candidate {
                    words: chunk.nodes[usize::from(lookup.node)].words,
                    end: lookup.end.into(),
                    symmetry: lookup.symmetry(&SYMMETRIES),
                    head: middle.head,
                    tail: landing.tail,
                    keys: landing.keys,
                });
            }
        }
        lookups + (4 * chunk.nodes.len() + 5 * landings) / 8
    }

    /// Makes the lookups that are due, and counts them.
    #[inline(always)]
    fn take_views(&mut self, vectors: impl Vectors, chunk: &Chunk<'_>) -> usize {
        let (symmetries, twists) = (&*SYMMETRIES, &self.tables.heads.twists.members[..]);
        let views = self.picks.list::<1>(chunk.views);
        let count = views.len();
        for ((node, view), (lookup, cube)) in
            views.zip(self.lookups.iter_mut().zip(&mut self.cubes))
        {
            let (end, axis) = (view / 4 % 2, view % 4);
            *cube = symmetries[axis][0].rotate(vectors, chunk.nodes[node].cubes[end]);
            *lookup = Lookup {
                node: node as u16,
                end: end as u8,
                axis: axis as u8,
                twist: twists[vectors.twist(*cube)],
            };
        }
        count
    }

    /// Makes the middles of that many lookups, and counts them.
    #[inline(always)]
    fn apply_heads(&mut self, vectors: impl Vectors, lookups: usize) -> usize {
        let (lines, upright) = (self.sections.heads, &SYMMETRIES[0]);
        let cubes = self.lookups[..lookups].iter().zip(&mut self.cubes);
        for ((lookup, cube), address) in cubes.zip(&mut self.addresses) {
            *cube = upright[lookup.twist.symmetry()].image(vectors, *cube);
            *address = self
                .tables
                .heads
                .address(lookup.twist, FlipSlice::of(vectors, *cube));
        }
        for address in &self.addresses[..lookups] {
            prefetch(lines.as_ptr().wrapping_add(address.line as usize));
        }
        for (address, mask) in self.addresses[..lookups].iter().zip(&mut self.masks) {
            let line = &lines[address.line as usize];
            *mask = vectors.within(line, address.first_entry, heads::HEADS as u16);
        }
        let entries = self.picks.list::<4>(&self.masks[..lookups]);
        let count = entries.len();
        let middles = self.middles.iter_mut().zip(&mut self.middle_cubes);
        for ((lookup, column), (middle, cube)) in entries.zip(middles) {
            let address = self.addresses[lookup];
            let head = lines[address.line as usize][column].wrapping_sub(address.first_entry);
            *middle = Middle {
                lookup: lookup as u16,
                head,
            };
            *cube = vectors.compose(self.cubes[lookup], self.tables.heads.cube(head));
        }
        count
    }

    /// Makes probes of those of that many middles that have `least_worth`, and counts them.
    #[inline(always)]
    fn choose_middles(
        &mut self,
        vectors: impl Vectors,
        chunk: &Chunk<'_>,
        middles: usize,
        least_worth: i32,
    ) -> usize {
        let (seams, symmetries) = (self.tables.seams, &*SYMMETRIES);
        for (cube, mask) in self.middle_cubes[..middles].iter().zip(&mut self.masks) {
            let pairs = seams.pairs(vectors, cube);
            let worth = PAIR * pairs.joined.0.count_ones() as i32
                + SPLIT * pairs.split().0.count_ones() as i32;
            *mask = u32::from(worth >= least_worth);
        }
        let chosen = self.picks.list::<1>(&self.masks[..middles]);
        let count = chosen.len();
        for ((middle, _), probe) in chosen.zip(&mut self.probes) {
            let (bucket, tag) = tails::address(vectors, self.middle_cubes[middle]);
            let lookup = self.lookups[usize::from(self.middles[middle].lookup) % ROOM];
            let far_word =
                chunk.nodes[usize::from(lookup.node)].words[usize::from(lookup.end == 0)];
            *probe = Probe {
                bucket: bucket as u32,
                tag,
                middle: middle as u16,
                twin_face: lookup.symmetry(symmetries).turn(far_word.last()).face() as u8,
            };
        }
        count
    }

    /// Makes the landings of that many probes, and counts them.
    #[inline(always)]
    fn apply_tails(&mut self, vectors: impl Vectors, probes: usize) -> usize {
        let (buckets, spelling) = (self.sections.tails, &self.tables.spelling);
        for probe in &self.probes[..probes] {
            prefetch(buckets.as_ptr().wrapping_add(probe.bucket as usize));
        }
        for (probe, mask) in self.probes[..probes].iter().zip(&mut self.masks) {
            *mask = vectors.tagged(&buckets[probe.bucket as usize], tails::TAG_MASK, probe.tag);
        }
        let entries = self.picks.list::<2>(&self.masks[..probes]);
        let count = entries.len();
        for ((probe, column), landing) in entries.zip(&mut self.landings) {
            let Probe {
                bucket,
                middle,
                twin_face,
                ..
            } = self.probes[probe];
            let tail = buckets[bucket as usize][column % 16];
            let landed =
                spelling.land(vectors, self.middle_cubes[usize::from(middle) % ROOM], tail);
            let [first, second] = keys(vectors.permute(Cubies::SOLVED, landed));
            let [third, fourth] =
                keys(vectors.permute(self.half_turns[usize::from(twin_face) % 8], landed));
            *landing = Landing {
                keys: [first, second, third, fourth],
                tail,
                middle,
            };
        }
        count
    }
}

/// The keys of the two elements that [`tails::Spelling::land`] leaves side by side.
#[inline(always)]
fn keys(pair: Cubies) -> [Key; 2] {
    let [edges, twin_edges, corners, twin_corners] = pair.quarters();
    [Key::new(edges, corners), Key::new(twin_edges, twin_corners)]
}
