//! The cosets of H. One is fixed by the twists, the flips, and the places of the slice edges.

use crate::cube::group::{Cubies, Portable, Vectors};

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
    /// The ways to choose the slice's four places among twelve.
    pub const SLICES: usize = 495;
    pub const FLIPS: usize = 2048;
    pub const COUNT: usize = Self::SLICES * Self::FLIPS;

    #[inline(always)]
    pub fn new(slice: usize, flips: usize) -> Self {
        Self(slice * Self::FLIPS + flips)
    }

    #[inline(always)]
    pub fn of(vectors: impl Vectors, cube: Cubies) -> Self {
        let slice = SLICE_RANKS[vectors.plane::<3>(cube) as usize % 4096];
        Self::new(
            slice.into(),
            vectors.plane::<4>(cube) as usize % Self::FLIPS,
        )
    }

    #[inline(always)]
    pub fn slice(self) -> u16 {
        (self.0 / Self::FLIPS) as u16
    }

    #[inline(always)]
    pub fn flips(self) -> u16 {
        (self.0 % Self::FLIPS) as u16
    }

    /// A cube with these flips, and the slice in these places.
    pub fn example(self) -> Cubies {
        let mut slices = (0..4096u16).filter(|places| places.count_ones() == 4);
        let places = slices
            .nth(self.slice().into())
            .expect("a slice's rank is below SLICES");
        let flips = self.flips() | (self.flips().count_ones() as u16 % 2) << 11;
        let mut next_edge = [0, 8];
        let mut cube = Cubies::SOLVED;
        for place in 0..12 {
            let edge = &mut next_edge[usize::from(places >> place & 1)];
            cube.0[place] = *edge | ((flips >> place & 1) as u8) << 4;
            *edge += 1;
        }
        cube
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
    fn each_value_is_read_back_from_its_example() {
        for edges in (0..FlipSlice::COUNT).step_by(1009).map(FlipSlice) {
            assert_eq!(FlipSlice::of(Portable, edges.example()), edges);
        }
    }
}
