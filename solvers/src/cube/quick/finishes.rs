//! Finishes: a shortest word for each element of H that is within [`DEPTH`] turns of solved.
//!
//! The words may leave H on the way, which reaches about twice as many elements as
//! H's own moves would. A Bloom filter for each bound stands before the hash table, so
//! that the usual answer, no, comes from the processor's cache.

use super::coset;
use crate::cube::group::{Cubies, Portable, Word, Words, tidy};

pub const DEPTH: usize = 11;
pub const SLOTS: usize = 1 << 21;
/// No chain of slots is longer in a sound table.
const LONGEST_CHAIN: usize = 1024;

/// A slot holds a word, and above it some bits of its key's hash.
const WORD_BITS: usize = 4 * DEPTH;

/// The logarithm of the number of words in each bound's filter.
const FILTER_SIZES: [u32; DEPTH + 1] = [9, 9, 9, 9, 10, 10, 11, 12, 13, 15, 17, 19];
pub const FILTER_WORDS: usize = filter_start(DEPTH + 1);

const fn filter_start(bound: usize) -> usize {
    match bound {
        0 => 0,
        _ => filter_start(bound - 1) + (1 << FILTER_SIZES[bound - 1]),
    }
}

/// The hash of an element of H. It ignores the order of the slice edges.
#[derive(Debug, Clone, Copy, Default)]
pub struct Key(u64);

impl Key {
    /// From the first eight edges and the corners, a byte each.
    #[inline(always)]
    pub fn new(edges: u64, corners: u64) -> Self {
        Self(coset::hash(edges | corners << 4))
    }

    pub fn of(cube: Cubies) -> Self {
        let [edges, _, corners, _] = cube.quarters();
        Self::new(edges, corners)
    }

    fn chain(self) -> impl Iterator<Item = usize> {
        let home = (self.0 >> (64 - SLOTS.ilog2())) as usize;
        (home..home + LONGEST_CHAIN).map(|slot| slot % SLOTS)
    }

    fn tag(self) -> u64 {
        (self.0 | 1) << WORD_BITS
    }

    /// Its word in a filter of `2^size` words, and its bits in that word.
    #[inline(always)]
    fn in_filter(self, size: u32) -> (usize, [u32; 3]) {
        let low = self.0 as u32;
        ((self.0 >> (64 - size)) as usize, [low, low >> 6, low >> 12])
    }
}

/// The elements within some bound, and of its parity, with a few false friends.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    words: &'a [u64],
    size: u32,
}

impl<'a> Filter<'a> {
    pub fn new(filters: &'a [u64], bound: usize) -> Self {
        Self {
            words: &filters[filter_start(bound)..filter_start(bound + 1)],
            size: FILTER_SIZES[bound],
        }
    }

    #[inline(always)]
    pub fn may_hold(self, key: Key) -> bool {
        let (index, [first, second, third]) = key.in_filter(self.size);
        let word = self.words[index];
        word.wrapping_shr(first) & word.wrapping_shr(second) & word.wrapping_shr(third) & 1 == 1
    }
}

/// The words that may solve an element with this key.
pub fn find(slots: &[u64], key: Key) -> impl Iterator<Item = Word> {
    let chain = key
        .chain()
        .map(|slot| slots[slot])
        .take_while(|&slot| slot != 0);
    chain
        .map(move |slot| Word(slot ^ key.tag()))
        .filter(|word| word.len() <= DEPTH)
}

pub fn fill(slots: &mut [u64], filters: &mut [u64]) {
    for (element, word) in elements() {
        let key = Key::of(element);
        let free = key.chain().find(|&slot| slots[slot] == 0);
        slots[free.expect("the table is less than half full")] = key.tag() | word.0;
        for bound in (word.len()..=DEPTH).step_by(2) {
            let (index, bits) = key.in_filter(FILTER_SIZES[bound]);
            filters[filter_start(bound) + index] |=
                bits.iter().fold(0, |word, bit| word | 1 << (bit % 64));
        }
    }
}

/// Each element with a shortest word that solves it, nearest first.
///
/// U·V⁻¹ lies in H exactly when U and V are in the same coset, so they meet in the middle.
fn elements() -> impl Iterator<Item = (Cubies, Word)> {
    let by_coset = |length| {
        let words = Words::Canonical.list(length).into_iter();
        let mut words: Vec<_> = words
            .map(|(word, cube)| (coset::key(Portable, cube), word))
            .collect();
        words.sort_unstable();
        words
    };
    let halves: Vec<_> = (0..=DEPTH.div_ceil(2)).map(by_coset).collect();
    let mut seen = std::collections::HashSet::new();
    (0..=DEPTH).flat_map(move |length| {
        let (longer, shorter) = (&halves[length.div_ceil(2)], &halves[length / 2]);
        let mut found = Vec::new();
        for alike in shorter.chunk_by(|one, other| one.0 == other.0) {
            let coset = alike[0].0;
            let partners = longer[longer.partition_point(|&(key, _)| key < coset)..].iter();
            let partners = partners.take_while(|&&(key, _)| key == coset);
            let undoers: Vec<_> = alike.iter().map(|(_, word)| undoer(*word)).collect();
            for &(_, start) in partners {
                let start_cube = start.cube();
                for &(end, end_cube) in &undoers {
                    if let Some(word) = start.join(end) {
                        let element = start_cube.then(end_cube).inverse();
                        if seen.insert(packed(element)) {
                            found.push((packed(element), word));
                        }
                    }
                }
            }
        }
        found
            .into_iter()
            .map(|(element, word)| (unpacked(element), word))
    })
}

/// The canonical word that undoes `word`, and what it does.
fn undoer(word: Word) -> (Word, Cubies) {
    let undoer: Word = tidy(word.undone()).into_iter().collect();
    (undoer, undoer.cube())
}

/// An element of H in half the room: it has no orientations.
fn packed(element: Cubies) -> u128 {
    let [edges, corners]: [u128; 2] = bytemuck::cast(element);
    edges | corners << 4
}

fn unpacked(element: u128) -> Cubies {
    const LOW_HALVES: u128 = u128::MAX / 17;
    bytemuck::cast([element & LOW_HALVES, element >> 4 & LOW_HALVES])
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::cube::group::Turns;

    #[test]
    fn the_table_holds_what_breadth_first_search_finds_in_h() {
        let (mut slots, mut filters) = (vec![0; SLOTS], vec![0; FILTER_WORDS]);
        fill(&mut slots, &mut filters);
        let shortest = |element: Cubies| {
            let solving = find(&slots, Key::of(element))
                .filter(|word| element.then(word.cube()) == Cubies::SOLVED);
            solving.map(Word::len).min()
        };

        // By H's own moves, of which the half turns cost two.
        let moves = Turns::ALL.map(|turn| match turn.axis() {
            0 => (1, turn.cube()),
            _ => (2, turn.cube().then(turn.cube())),
        });
        let moves: Vec<_> = moves.collect();
        let mut distances = HashMap::from([(Cubies::SOLVED, 0)]);
        let mut layers = vec![vec![Cubies::SOLVED]];
        for depth in 1..=DEPTH {
            let mut layer = Vec::new();
            for &(cost, step) in moves.iter().filter(|(cost, _)| *cost <= depth) {
                for element in layers[depth - cost]
                    .iter()
                    .map(|element| element.then(step))
                {
                    distances.entry(element).or_insert_with(|| {
                        layer.push(element);
                        depth
                    });
                }
            }
            layers.push(layer);
        }
        let counts: Vec<_> = layers.iter().map(Vec::len).collect();
        assert_eq!(
            counts,
            [
                1, 4, 10, 36, 123, 368, 1192, 3792, 11_263, 34_352, 102_638, 287_320
            ]
        );
        for (element, distance) in distances {
            assert!(shortest(element).unwrap() <= distance);
            assert!(Filter::new(&filters, distance).may_hold(Key::of(element)));
        }

        // By any turns: six is the first length at which leaving H helps.
        for (_, cube) in Words::Canonical
            .list(6)
            .into_iter()
            .filter(|&(_, cube)| coset::is_in_h(cube))
        {
            assert!(shortest(cube).unwrap() <= 6);
        }
    }
}
