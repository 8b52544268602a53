//! The cosets of H. One is fixed by the twists, the flips, and the places of the slice edges.

use crate::cube::group::{Classes, Cubies, Portable, Vectors};

/// The 495 ways to choose the slice's four places among twelve.
const SLICES: usize = 495;
const FLIPS: usize = 2048;

/// The rank of each set of four places.
static SLICE_RANKS: [u16; 4096] = {
    let mut ranks = [0; 4096];
    let (mut places, mut rank) = (0usize, 0);
    while places < 4096 {
        if places.count_ones() == 4 {
            ranks[places] = rank;
            rank += 1;
        }
        places += 1;
    }
    ranks
};

/// The edges' share of a coset: their flips, and the slice's places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FlipSlice(pub usize);

impl FlipSlice {
    pub const COUNT: usize = SLICES * FLIPS;
    /// How many are left by the upright symmetries.
    pub const CLASSES: usize = 64_430;

    #[inline(always)]
    pub fn of(vectors: impl Vectors, cube: Cubies) -> Self {
        let slice = SLICE_RANKS[vectors.plane::<3>(cube) as usize % 4096];
        Self(usize::from(slice) * FLIPS + vectors.plane::<4>(cube) as usize % FLIPS)
    }

    pub fn classes() -> Classes {
        let slices: Vec<usize> = (0..4096usize)
            .filter(|places| places.count_ones() == 4)
            .collect();
        let cube_with = |value: usize| {
            let (places, flips) = (slices[value / FLIPS], value % FLIPS);
            let flips = flips | (flips.count_ones() as usize % 2) << 11;
            let mut next_edge = [0, 8];
            let mut cube = Cubies::SOLVED;
            for place in 0..12 {
                let edge = &mut next_edge[places >> place & 1];
                cube.0[place] = *edge | ((flips >> place & 1) as u8) << 4;
                *edge += 1;
            }
            cube
        };
        Classes::new(Self::COUNT, cube_with, |cube| Self::of(Portable, cube).0)
    }
}

/// A number that is equal for two cubes exactly when they are in the same coset.
#[inline(always)]
pub fn key(vectors: impl Vectors, cube: Cubies) -> u64 {
    let slice_and_twos = vectors.plane::<3>(cube) | vectors.plane::<5>(cube);
    u64::from(slice_and_twos) << 32 | u64::from(vectors.plane::<4>(cube))
}

pub fn is_in_h(cube: Cubies) -> bool {
    key(Portable, cube) == key(Portable, Cubies::SOLVED)
}

/// Spreads every bit of `key` over the whole result.
#[inline(always)]
pub fn hash(key: u64) -> u64 {
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_as_many_classes_as_kociemba_counts() {
        assert_eq!(FlipSlice::classes().representatives.len(), 64_430);
    }
}
