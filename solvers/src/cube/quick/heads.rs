//! Heads: for each coset of H, the three-turn words that take it to where a tail starts.
//!
//! Cosets are reduced by symmetry to a class of edges and a twist. A cache line
//! holds the heads of one twist in [`SLOTS`] classes, each entry being
//! `slot * HEADS + head`. So a coset costs one read, and three quarters of a head.

use std::collections::HashMap;

use super::coset::FlipSlice;
use super::tails::Starts;
use crate::cube::group::{
    Cubies, Kernel, Member, SYMMETRIES, TWIST_IMAGES, Turn, Vectors, Word, Words,
};
use crate::prefetch::prefetch;

pub const LENGTH: usize = 3;
/// How many canonical words there are of that length.
pub const HEADS: usize = 1068;
/// More slots make a smaller table, which leaves out more of the heads.
const SLOTS: usize = 42;
/// Each group of classes has a line for each twist.
pub const GROUPS: usize = FlipSlice::CLASSES.div_ceil(SLOTS);
pub const LINES: usize = GROUPS * Cubies::TWISTS;

/// One cache line of entries. Heads that do not fit are left out.
pub type Line = [u16; 32];

const NO_ENTRY: u16 = u16::MAX;

/// A head as the search applies it.
#[derive(Clone, Copy)]
pub struct Head {
    /// Its place in [`Words::triples`].
    pub triple: u16,
    pub first: Turn,
}

/// Where to find a coset's heads.
#[derive(Clone, Copy, Default)]
pub struct Address {
    pub line: u32,
    /// Its entries are the [`HEADS`] numbers from this one.
    pub first_entry: u16,
    symmetry: u8,
}

/// Translates between a cube and its class's representative.
pub struct Frames {
    twist_images: &'static [[u16; 16]],
    heads: Vec<[Head; 16]>,
}

impl Frames {
    pub fn new() -> Self {
        let triples = Words::triples();
        let places: HashMap<_, _> = (0..)
            .zip(triples)
            .map(|(place, &(_, cube))| (cube, place))
            .collect();
        let undo: Vec<u16> = triples
            .iter()
            .map(|(_, cube)| places[&cube.inverse()])
            .collect();
        let mut heads = vec![
            [Head {
                triple: 0,
                first: first_turn(triples[0].0)
            }; 16];
            HEADS
        ];
        for (triple, &(word, cube)) in (0..).zip(triples) {
            for (index, symmetry) in SYMMETRIES[0].iter().enumerate() {
                // The table stores the way out from H, which the head undoes.
                let stored = undo[usize::from(places[&symmetry.apply(cube)])];
                heads[usize::from(stored)][index] = Head {
                    triple,
                    first: first_turn(word),
                };
            }
        }
        Self {
            twist_images: &TWIST_IMAGES,
            heads,
        }
    }

    #[inline(always)]
    pub fn address(&self, edges: Member, twist: usize) -> Address {
        let twist = usize::from(self.twist_images[twist][edges.symmetry()]);
        Address {
            line: (edges.class() % GROUPS * Cubies::TWISTS + twist) as u32,
            first_entry: (edges.class() / GROUPS * HEADS) as u16,
            symmetry: edges.symmetry() as u8,
        }
    }

    /// The head in `entry`, which must be one of those at `address`.
    #[inline(always)]
    pub fn head(&self, address: Address, entry: u16) -> Head {
        let stored = usize::from(entry.wrapping_sub(address.first_entry));
        self.heads[stored.min(HEADS - 1)][usize::from(address.symmetry) % 16]
    }
}

fn first_turn(word: Word) -> Turn {
    word.turns().next().expect("a triple has turns")
}

/// What the table is made from.
pub struct Builder<'a> {
    representatives: &'a [Cubies],
    starts: &'a Starts,
    twisted: Vec<Cubies>,
    /// For each way out: its first turn, what it does, and what undoes it.
    ways_out: Vec<(Turn, Cubies, Cubies)>,
}

impl<'a> Builder<'a> {
    pub fn new(representatives: &'a [Cubies], starts: &'a Starts) -> Self {
        let ways_out = Words::triples()
            .iter()
            .map(|&(word, cube)| (first_turn(word), cube, cube.inverse()));
        Self {
            representatives,
            starts,
            twisted: (0..Cubies::TWISTS)
                .map(|twist| Cubies::SOLVED.with_twist(twist))
                .collect(),
            ways_out: ways_out.collect(),
        }
    }
}

/// Fills the lines of one group.
pub struct FillGroup<'a> {
    pub builder: &'a Builder<'a>,
    pub group: usize,
    pub lines: &'a mut [Line],
}

impl Kernel for FillGroup<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let Builder {
            representatives,
            starts,
            twisted,
            ways_out,
        } = self.builder;
        // A spare column takes the entries that are not kept, so that keeping needs no branch.
        let mut lines = vec![[NO_ENTRY; 33]; Cubies::TWISTS];
        let mut lengths = [0u8; Cubies::TWISTS];
        let mut sources = Vec::with_capacity(HEADS);
        for (slot, &edges) in representatives
            .iter()
            .skip(self.group)
            .step_by(GROUPS)
            .enumerate()
        {
            sources.clear();
            for &(_, _, head) in ways_out {
                let source =
                    starts.with_edges(FlipSlice::of(vectors, vectors.compose(edges, head)));
                prefetch(source.as_ptr());
                sources.push(source);
            }
            for (index, (&source, &(first, way_out, _))) in sources.iter().zip(ways_out).enumerate()
            {
                for start in source {
                    let twist =
                        vectors.twist(vectors.compose(twisted[usize::from(start.twist)], way_out));
                    let column = if start.can_leave_by(first) {
                        lengths[twist]
                    } else {
                        32
                    };
                    lines[twist][usize::from(column)] = (slot * HEADS + index) as u16;
                    lengths[twist] += u8::from(column < 32);
                }
            }
        }
        for (line, filled) in self.lines.iter_mut().zip(&lines) {
            line.copy_from_slice(&filled[..32]);
        }
    }
}
