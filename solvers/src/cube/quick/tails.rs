//! Tails: every way into H in seven turns, filed under the coset that it starts from.
//!
//! A tail is an exit from H, read backwards. An entry spells that exit as two
//! indices, of its first three turns and of its last four.

use super::coset::{self, FlipSlice};
use crate::cube::group::{Cubies, Portable, Turn, Turns, Vectors, Word, Words};

pub const LENGTH: usize = 7;
pub const BUCKETS: usize = 1 << 18;

/// One cache line of entries. Tails that do not fit are left out.
pub type Bucket = [u32; 16];

const OUTER_BITS: u32 = 14;
const INNER_BITS: u32 = 9;
/// An entry's other bits tell the cosets of a bucket apart. They are zero only where there is no entry.
pub const TAG_MASK: u32 = !0 << (OUTER_BITS + INNER_BITS);

/// The bucket and tag of the tails from `cube`.
#[inline(always)]
pub fn address(vectors: impl Vectors, cube: Cubies) -> (usize, u32) {
    let hash = coset::hash(coset::key(vectors, cube));
    let tag = (hash as u32 & TAG_MASK).max(TAG_MASK.wrapping_neg());
    ((hash >> (64 - BUCKETS.ilog2())) as usize, tag)
}

/// The words that entries refer to.
pub struct Spelling {
    inner_words: Vec<(Word, Cubies)>,
    outer_words: Vec<(Word, Cubies)>,
    /// What undoes each inner word. Each half holds its first eight places, and then those of its twin.
    undo_inner: Box<[Cubies; 1 << INNER_BITS]>,
    undo_outer: Box<[Cubies; 1 << OUTER_BITS]>,
}

impl Spelling {
    pub fn new() -> Self {
        let (inner_words, outer_words) = (Words::Exits.list(3), Words::Canonical.list(4));
        let with_twin = |&(word, cube): &(Word, Cubies)| {
            let [plain, twin] = [cube, word.twin().cube()]
                .map(|cube| bytemuck::cast::<_, [u64; 4]>(cube.inverse()));
            bytemuck::cast([plain[0], twin[0], plain[2], twin[2]])
        };
        Self {
            undo_inner: padded(inner_words.iter().map(with_twin)),
            undo_outer: padded(outer_words.iter().map(|(_, cube)| cube.inverse())),
            inner_words,
            outer_words,
        }
    }

    /// The corners and the non-slice edges of `cube` after the tail in `entry`, and after its twin.
    #[inline(always)]
    pub fn land(&self, vectors: impl Vectors, cube: Cubies, entry: u32) -> Cubies {
        let (inner, outer) = indices(entry);
        vectors.permute(
            vectors.permute(cube, self.undo_outer[outer]),
            self.undo_inner[inner],
        )
    }

    /// The exit that the tail in `entry` undoes.
    pub fn exit(&self, entry: u32) -> Option<Word> {
        let (inner, outer) = indices(entry);
        self.inner_words
            .get(inner)?
            .0
            .join(self.outer_words.get(outer)?.0)
    }

    /// Files every tail, and returns the cosets that they start from.
    pub fn fill(&self, buckets: &mut [Bucket]) -> Starts {
        let mut starts = Vec::new();
        for (inner, &(inner_word, inner_cube)) in (0..).zip(&self.inner_words) {
            for (outer, &(outer_word, outer_cube)) in (0..).zip(&self.outer_words) {
                let Some(exit) = inner_word.join(outer_word) else {
                    continue;
                };
                let cube = inner_cube.then(outer_cube);
                let (bucket, tag) = address(Portable, cube);
                if let Some(free) = buckets[bucket].iter_mut().find(|entry| **entry == 0) {
                    *free = tag | inner << OUTER_BITS | outer;
                    let start = Start {
                        twist: Portable.twist(cube) as u16,
                        followers: exit.followers(),
                    };
                    starts.push((FlipSlice::of(Portable, cube).0 as u32, start));
                }
            }
        }
        Starts::new(starts)
    }
}

#[inline(always)]
fn indices(entry: u32) -> (usize, usize) {
    (
        (entry as usize >> OUTER_BITS) % (1 << INNER_BITS),
        entry as usize % (1 << OUTER_BITS),
    )
}

/// An array that any index of its width may read, even one from a damaged table.
fn padded<const LENGTH: usize>(cubes: impl Iterator<Item = Cubies>) -> Box<[Cubies; LENGTH]> {
    let cubes: Box<[_]> = cubes
        .chain(std::iter::repeat(Cubies::SOLVED))
        .take(LENGTH)
        .collect();
    cubes.try_into().expect("the length was just taken")
}

/// A coset that has a tail.
#[derive(Clone, Copy)]
pub struct Start {
    pub twist: u16,
    /// The turns that can lengthen one of its exits.
    followers: Turns,
}

impl Start {
    #[inline(always)]
    pub fn can_leave_by(self, turn: Turn) -> bool {
        self.followers.contains(turn)
    }
}

/// The cosets that have a tail, by their edges.
pub struct Starts {
    offsets: Vec<u32>,
    starts: Vec<Start>,
}

impl Starts {
    fn new(mut found: Vec<(u32, Start)>) -> Self {
        found.sort_unstable_by_key(|&(edges, start)| {
            u64::from(edges) << 16 | u64::from(start.twist)
        });
        found.dedup_by(|(edges, start), (kept_edges, kept)| {
            let same = edges == kept_edges && start.twist == kept.twist;
            if same {
                kept.followers.0 |= start.followers.0;
            }
            same
        });
        let mut offsets = vec![0; FlipSlice::COUNT + 1];
        for &(edges, _) in &found {
            offsets[edges as usize + 1] += 1;
        }
        for edges in 0..FlipSlice::COUNT {
            offsets[edges + 1] += offsets[edges];
        }
        Self {
            offsets,
            starts: found.into_iter().map(|(_, start)| start).collect(),
        }
    }

    #[inline(always)]
    pub fn with_edges(&self, FlipSlice(edges): FlipSlice) -> &[Start] {
        &self.starts[self.offsets[edges] as usize..self.offsets[edges + 1] as usize]
    }
}
