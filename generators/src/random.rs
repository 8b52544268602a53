//! Random choices that never change.
//!
//! A seed keeps its instance, so a draw keeps the method that it was released
//! with. `rand` has other methods for ranges and shuffles, which give other values.

use rand::SeedableRng;
use rand::distr::{Distribution, Uniform};
use rand_chacha::ChaCha8Rng;

pub(crate) type Random = ChaCha8Rng;

pub(crate) fn seeded(seed: u64) -> Random {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    Random::from_seed(key)
}

/// Uniform over `0..bound`. `Rng::random_range` would now and then take another word of the stream.
#[inline]
pub(crate) fn below(bound: u32, random: &mut Random) -> u32 {
    let range = Uniform::new(0, bound).expect("there is something to choose from");
    range.sample(random)
}

/// A shuffle from the back. `SliceRandom::shuffle` goes from the front, with several swaps to a draw.
pub(crate) fn shuffle<T>(items: &mut [T], random: &mut Random) {
    for last in (1..items.len()).rev() {
        items.swap(last, below(last as u32 + 1, random) as usize);
    }
}
