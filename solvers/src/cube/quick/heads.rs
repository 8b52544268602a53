//! Heads: for each coset of H, the three-turn words that take it to where a tail starts.
//!
//! A symmetry takes the cube's twist to the representative of its class, and each class has
//! a row of cache lines. A line holds the heads of a few dozen cosets, each entry being
//! `slot * HEADS + head`. So a coset costs one read, and yields about one head.

use super::coset::FlipSlice;
use super::tails::Starts;
use crate::cube::group::{Classes, Cubies, Member, Portable, Turn, Vectors, Word, Words};

pub const LENGTH: usize = 3;
/// How many canonical words there are of that length.
pub const HEADS: usize = 1068;
/// How many classes the upright symmetries sort the twists into.
pub const ROWS: usize = 168;
/// Fewer lines make a smaller table, which leaves out more of the heads.
pub const LINES: usize = 17 << 18;
/// A shorter row would have more slots to a line than an entry can tell apart.
const SHORTEST_ROW: usize = FlipSlice::COUNT.div_ceil(NO_ENTRY as usize / HEADS);

/// One cache line of entries. Heads that do not fit are left out.
pub type Line = [u16; 32];

const NO_ENTRY: u16 = u16::MAX;

/// Where to find a coset's heads.
#[derive(Clone, Copy, Default)]
pub struct Address {
    pub line: u32,
    /// Its entries are the [`HEADS`] numbers from this one.
    pub first_entry: u16,
}

/// The lines of one class of twists.
#[derive(Clone, Copy)]
struct Row {
    start: u32,
    lines: u32,
    /// Multiplying by this and dropping 40 bits divides by `lines`.
    reciprocal: u32,
}

impl Row {
    fn new(start: usize, lines: usize) -> Self {
        Self {
            start: start as u32,
            lines: lines as u32,
            reciprocal: (1u64 << 40).div_ceil(lines as u64) as u32,
        }
    }

    #[inline(always)]
    fn address(self, FlipSlice(edges): FlipSlice) -> Address {
        let slot = ((edges as u64 * u64::from(self.reciprocal)) >> 40) as u32;
        Address {
            line: self.start + edges as u32 - slot * self.lines,
            first_entry: (slot * HEADS as u32) as u16,
        }
    }
}

/// What entries and rows stand for.
pub struct Index {
    pub twists: Classes,
    rows: Vec<Row>,
    /// What each head does: it undoes the word in the same place of [`Words::triples`].
    cubes: Box<[Cubies; HEADS]>,
}

impl Index {
    /// For rows of these `lengths`. Even those of a damaged table give rows that lie within it.
    pub fn new(lengths: &[u32]) -> Self {
        let rows = lengths.iter().scan(0, |end, &lines| {
            let lines = (lines as usize).clamp(SHORTEST_ROW, FlipSlice::COUNT);
            *end = LINES.min(*end + lines);
            Some(Row::new(*end - lines, lines))
        });
        let with_twist = |twist| Cubies::SOLVED.with_twist(twist);
        Self {
            twists: Classes::new(Cubies::TWISTS, with_twist, |cube| Portable.twist(cube)),
            rows: rows.collect(),
            cubes: Box::new(std::array::from_fn(|head| {
                Words::triples()[head].1.inverse()
            })),
        }
    }

    /// For a cube whose twist is the representative of `twist`.
    #[inline(always)]
    pub fn address(&self, twist: Member, edges: FlipSlice) -> Address {
        self.rows[twist.class()].address(edges)
    }

    /// The twist that `head` leads to from that of a class.
    fn twist_after(&self, class: usize, head: u16) -> usize {
        Portable.twist(self.twists.representatives[class].then(self.cube(head)))
    }

    /// Shares out the lines. Some twists have several times as many heads as others.
    pub fn row_lengths(&self, starts: &Starts) -> [u32; ROWS] {
        let demands: [usize; ROWS] = std::array::from_fn(|class| {
            let heads = (0..HEADS as u16)
                .map(|head| starts.with_twist(self.twist_after(class, head)).len());
            // A class of fewer than sixteen twists is looked up less often, and gets less room.
            let twists = self
                .twists
                .members
                .iter()
                .filter(|twist| twist.class() == class);
            heads.sum::<usize>() * (16 + twists.count())
        });
        // An odd length gives a line cosets that differ in both flips and slice, which evens out the loads.
        let lengths = |load: usize| {
            demands.map(|demand| (demand / load).clamp(SHORTEST_ROW, 4 * SHORTEST_ROW) as u32 | 1)
        };
        let mut trials = (1..).map(lengths);
        trials
            .find(|lengths| lengths.iter().sum::<u32>() <= LINES as u32)
            .expect("the shortest rows fit")
    }

    #[inline(always)]
    pub fn cube(&self, head: u16) -> Cubies {
        self.cubes[usize::from(head).min(HEADS - 1)]
    }

    pub fn turns(head: u16) -> impl Iterator<Item = Turn> {
        Words::triples()[usize::from(head).min(HEADS - 1)]
            .0
            .undone()
    }
}

/// A word that leads on from a tail's start, and what it makes of each slice and each set of flips.
struct WayOut {
    first: Turn,
    slices: [u16; FlipSlice::SLICES.next_power_of_two()],
    flips: [u16; FlipSlice::FLIPS],
}

/// Every [`WayOut`], in the order of the heads that undo them.
pub struct WaysOut(Vec<WayOut>);

impl WaysOut {
    pub fn new() -> Self {
        let single = |turn: Turn| {
            let after = |slice, flips| {
                let cube = FlipSlice::new(slice, flips).example().then(turn.cube());
                FlipSlice::of(Portable, cube)
            };
            WayOut {
                first: turn,
                slices: std::array::from_fn(|slice| after(slice % FlipSlice::SLICES, 0).slice()),
                flips: std::array::from_fn(|flips| after(0, flips).flips()),
            }
        };
        let singles: Vec<_> = (0..12).map(Turn::from_index).map(single).collect();
        let triple = |&(word, _): &(Word, Cubies)| {
            let mut steps = word.turns().map(|turn| &singles[turn.index()]);
            let mut way = WayOut {
                ..*steps.next().expect("a triple has turns")
            };
            for step in steps {
                way.slices = way.slices.map(|slice| step.slices[usize::from(slice)]);
                way.flips = way.flips.map(|flips| step.flips[usize::from(flips)]);
            }
            way
        };
        Self(Words::triples().iter().map(triple).collect())
    }
}

/// Fills the `lines` of one class of twists.
pub fn fill_row(
    index: &Index,
    ways_out: &WaysOut,
    starts: &Starts,
    class: usize,
    lines: &mut [Line],
) {
    let row = Row::new(0, lines.len());
    lines.fill([NO_ENTRY; 32]);
    let mut lengths = vec![0u8; lines.len()];
    let entries = lines.as_flattened_mut();
    // Entries that do not fit go to `spare`, so that keeping one needs no branch.
    let (mut addresses, mut spare) = (Vec::new(), 0);
    for (head, way) in (0..).zip(&ways_out.0) {
        let starts = starts.with_twist(index.twist_after(class, head));
        addresses.resize(addresses.len().max(starts.len()), Address::default());
        let mut count = 0;
        for start in starts {
            let slice = way.slices[usize::from(start.slice) % way.slices.len()];
            let flips = way.flips[usize::from(start.flips) % way.flips.len()];
            let edges = FlipSlice::new(slice.into(), flips.into());
            addresses[count] = row.address(edges);
            count += usize::from(start.followers.contains(way.first));
        }
        for address in &addresses[..count] {
            let (line, length) = (address.line as usize, &mut lengths[address.line as usize]);
            let (fits, entry) = (
                *length < 32,
                &mut entries[line * 32 + usize::from(*length) % 32],
            );
            *std::hint::select_unpredictable(fits, entry, &mut spare) = address.first_entry + head;
            *length += u8::from(fits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_a_row_for_each_class_of_twists() {
        assert_eq!(Index::new(&[]).twists.representatives.len(), ROWS);
    }
}
