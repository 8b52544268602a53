//! Tails: every way into H in seven turns, filed under the coset that it starts from.
//!
//! A tail is an exit from H, read backwards. An entry spells that exit as three
//! indices: of its first three turns, and of two pairs.

use super::coset::{self, FlipSlice};
use crate::cube::group::{Cubies, Kernel, Turns, Vectors, Word, Words};

pub const LENGTH: usize = 7;
pub const BUCKETS: usize = 1 << 18;

/// One cache line of entries. Tails that do not fit are left out.
pub type Bucket = [u32; 16];

const PAIR_BITS: u32 = 7;
const INNER_BITS: u32 = 9;
/// An entry's other bits tell the cosets of a bucket apart. They are zero only where there is no entry.
pub const TAG_MASK: u32 = !0 << (INNER_BITS + 2 * PAIR_BITS);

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
    pairs: Vec<(Word, Cubies)>,
    /// What undoes each inner word. Each half holds its first eight places, and then those of its twin.
    undo_inner: [Cubies; 1 << INNER_BITS],
    undo_pair: [Cubies; 1 << PAIR_BITS],
}

impl Spelling {
    pub fn new() -> Self {
        let (inner_words, pairs) = (Words::Exits.list(3), Words::Canonical.list(2));
        let with_twin = |&(word, cube): &(Word, Cubies)| {
            let [plain, twin] = [cube, word.twin().cube()]
                .map(|cube| bytemuck::cast::<_, [u64; 4]>(cube.inverse()));
            bytemuck::cast([plain[0], twin[0], plain[2], twin[2]])
        };
        Self {
            undo_inner: padded(inner_words.iter().map(with_twin)),
            undo_pair: padded(pairs.iter().map(|(_, cube)| cube.inverse())),
            inner_words,
            pairs,
        }
    }

    /// The corners and the non-slice edges of `cube` after the tail in `entry`, and after its twin.
    #[inline(always)]
    pub fn land(&self, vectors: impl Vectors, cube: Cubies, entry: u32) -> Cubies {
        let [inner, middle, outer] = indices(entry);
        let cube = vectors.permute(cube, self.undo_pair[outer]);
        let cube = vectors.permute(cube, self.undo_pair[middle]);
        vectors.permute(cube, self.undo_inner[inner])
    }

    /// The exit that the tail in `entry` undoes.
    pub fn exit(&self, entry: u32) -> Option<Word> {
        let [inner, middle, outer] = indices(entry);
        let start = self
            .inner_words
            .get(inner)?
            .0
            .join(self.pairs.get(middle)?.0)?;
        start.join(self.pairs.get(outer)?.0)
    }
}

/// Files every tail, and returns the cosets that they start from.
pub struct Fill<'a> {
    pub buckets: &'a mut [Bucket],
}

impl Kernel for Fill<'_> {
    type Output = Starts;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Starts {
        let Spelling {
            inner_words, pairs, ..
        } = Spelling::new();
        let mut lengths = vec![0u8; BUCKETS];
        let mut starts = vec![Vec::new(); Cubies::TWISTS];
        for (inner, &(word, cube)) in (0..).zip(&inner_words) {
            for (middle, &(pair, turned)) in (0..).zip(&pairs) {
                let Some(word) = word.join(pair) else {
                    continue;
                };
                let cube = vectors.compose(cube, turned);
                for (outer, &(pair, turned)) in (0..).zip(&pairs) {
                    let Some(exit) = word.join(pair) else {
                        continue;
                    };
                    let cube = vectors.compose(cube, turned);
                    let (bucket, tag) = address(vectors, cube);
                    if let Some(free) = self.buckets[bucket].get_mut(usize::from(lengths[bucket])) {
                        *free = tag | (inner << PAIR_BITS | middle) << PAIR_BITS | outer;
                        lengths[bucket] += 1;
                        let edges = FlipSlice::of(vectors, cube);
                        starts[vectors.twist(cube)].push(Start {
                            slice: edges.slice(),
                            flips: edges.flips(),
                            followers: exit.followers(),
                        });
                    }
                }
            }
        }
        Starts::new(starts)
    }
}

#[inline(always)]
fn indices(entry: u32) -> [usize; 3] {
    let entry = entry as usize;
    [
        (entry >> (2 * PAIR_BITS)) % (1 << INNER_BITS),
        (entry >> PAIR_BITS) % (1 << PAIR_BITS),
        entry % (1 << PAIR_BITS),
    ]
}

/// An array that any index of its width may read, even one from a damaged table.
fn padded<const LENGTH: usize>(mut cubes: impl Iterator<Item = Cubies>) -> [Cubies; LENGTH] {
    std::array::from_fn(|_| cubes.next().unwrap_or(Cubies::SOLVED))
}

/// The edges of a coset that has a tail.
#[derive(Clone, Copy)]
pub struct Start {
    pub slice: u16,
    pub flips: u16,
    /// The turns that can lengthen one of its exits.
    pub followers: Turns,
}

/// The cosets that have a tail, by their twist.
pub struct Starts(Vec<Vec<Start>>);

impl Starts {
    /// Merges the `starts` that are of one coset.
    fn new(mut starts: Vec<Vec<Start>>) -> Self {
        let edges = |start: &Start| FlipSlice::new(start.slice.into(), start.flips.into()).0;
        // Where each coset's first start is, if that is of the twist at hand.
        let mut places = vec![0u32; FlipSlice::COUNT];
        for starts in &mut starts {
            let mut merged: Vec<Start> = Vec::with_capacity(starts.len());
            for start in &*starts {
                let place = &mut places[edges(start)];
                match merged.get_mut(*place as usize) {
                    Some(first) if edges(first) == edges(start) => {
                        first.followers.0 |= start.followers.0
                    }
                    _ => {
                        *place = merged.len() as u32;
                        merged.push(*start);
                    }
                }
            }
            *starts = merged;
        }
        Self(starts)
    }

    pub fn with_twist(&self, twist: usize) -> &[Start] {
        &self.0[twist]
    }
}
