//! Tails: every way into H in seven turns, filed under the coset that it starts from.
//!
//! A tail is an exit from H, read backwards. An entry spells that exit as three
//! indices: of its first three turns, and of two pairs.

use super::coset::{self, FlipSlice};
use crate::cube::group::{Cubies, Portable, Turn, Turns, Vectors, Word, Words};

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

    /// Files every tail, and returns the cosets that they start from.
    pub fn fill(&self, buckets: &mut [Bucket]) -> Starts {
        let lengthened = |(spelt, word, cube): (u32, Word, Cubies)| {
            (0..)
                .zip(&self.pairs)
                .filter_map(move |(index, &(pair, turned))| {
                    Some((
                        spelt << PAIR_BITS | index,
                        word.join(pair)?,
                        cube.then(turned),
                    ))
                })
        };
        let inner = (0..)
            .zip(&self.inner_words)
            .map(|(index, &(word, cube))| (index, word, cube));
        let mut starts = Vec::new();
        for (spelt, exit, cube) in inner.flat_map(lengthened).flat_map(lengthened) {
            let (bucket, tag) = address(Portable, cube);
            if let Some(free) = buckets[bucket].iter_mut().find(|entry| **entry == 0) {
                *free = tag | spelt;
                let start = Start {
                    twist: Portable.twist(cube) as u16,
                    followers: exit.followers(),
                };
                starts.push((FlipSlice::of(Portable, cube).0 as u32, start));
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
