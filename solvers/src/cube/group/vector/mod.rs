//! The few operations that the searches are made of, in portable code, AVX2 and NEON.
//!
//! All give the same bits, even for the bytes of a damaged table.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;

use super::Cubies;

/// What an orientation wraps at: two flips for an edge, three twists for a corner.
const MODULI: Cubies = {
    let mut bytes = [0x30; 32];
    let mut place = 0;
    while place < 16 {
        bytes[place] = 0x20;
        place += 1;
    }
    Cubies(bytes)
};

/// Seven bits read as digits in base 3.
const TERNARY: [u16; 128] = {
    let mut values = [0; 128];
    let mut bits = 1;
    while bits < 128 {
        values[bits] = values[bits / 2] * 3 + bits as u16 % 2;
        bits += 1;
    }
    values
};

/// One way to do the operations on 32 bytes.
pub trait Vectors: Copy + Sync {
    /// As [`Self::compose`], but without the orientations of `second`.
    fn permute(self, first: Cubies, second: Cubies) -> Cubies;
    // These five work byte by byte. Sums and differences wrap, and a byte that is equal gives 255.
    fn add(self, first: Cubies, second: Cubies) -> Cubies;
    fn subtract(self, first: Cubies, second: Cubies) -> Cubies;
    fn and(self, first: Cubies, second: Cubies) -> Cubies;
    fn min(self, first: Cubies, second: Cubies) -> Cubies;
    fn equal(self, first: Cubies, second: Cubies) -> Cubies;
    /// Bit `BIT` of every byte: edges from bit 0 of the result, corners from bit 16.
    fn plane<const BIT: i32>(self, cube: Cubies) -> u32;
    /// Which of `values` lie in the `span` numbers from `low`.
    fn within(self, values: &[u16; 32], low: u16, span: u16) -> u32;
    /// Which of `values` have `tag` in the bits of `mask`.
    fn tagged(self, values: &[u32; 16], mask: u32, tag: u32) -> u32;

    /// `first`, then `second`.
    #[inline(always)]
    fn compose(self, first: Cubies, second: Cubies) -> Cubies {
        self.orient(self.permute(first, second), second, MODULI)
    }

    /// Adds the orientations of `turned` to those of `pieces`, and wraps them at `moduli`.
    #[inline(always)]
    fn orient(self, pieces: Cubies, turned: Cubies, moduli: Cubies) -> Cubies {
        let sum = self.add(pieces, self.and(turned, Cubies([0x30; 32])));
        self.min(sum, self.subtract(sum, moduli))
    }

    /// The edges in both halves, and the corners in both halves.
    #[inline(always)]
    fn spread(self, cube: &Cubies) -> [Cubies; 2] {
        let [edges, corners]: [[u8; 16]; 2] = bytemuck::cast(*cube);
        bytemuck::cast([edges, edges, corners, corners])
    }

    /// The twists of the first seven corner places, as a number below [`Cubies::TWISTS`].
    #[inline(always)]
    fn twist(self, cube: Cubies) -> usize {
        let ones = TERNARY[(self.plane::<4>(cube) >> 16) as usize % 128];
        let twos = TERNARY[(self.plane::<5>(cube) >> 16) as usize % 128];
        usize::from(ones + 2 * twos)
    }
}

/// A loop to be compiled once for each kind of [`Vectors`].
pub trait Kernel {
    type Output;

    /// This, and all that it calls in its hot loops, must be `#[inline(always)]`:
    /// only inlined code is compiled with the processor's extensions.
    fn run(self, vectors: impl Vectors) -> Self::Output;
}

/// Which [`Vectors`] to use.
#[derive(Debug, Clone, Copy)]
pub enum Processor {
    /// The fastest that this machine has.
    Native,
    #[cfg(test)]
    Portable,
}

impl Processor {
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if let (Self::Native, Some(avx2)) = (self, avx2::Avx2::detect()) {
            return avx2.run(kernel);
        }
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        if let (Self::Native, Some(neon)) = (self, neon::Neon::detect()) {
            return kernel.run(neon);
        }
        kernel.run(Portable)
    }
}

/// Plain Rust, for any processor.
#[derive(Clone, Copy)]
pub struct Portable;

#[inline(always)]
fn bits<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> u32 {
    let from_last = values.iter().rev();
    from_last.fold(0, |bits, &value| bits << 1 | u32::from(test(value)))
}

macro_rules! bytewise {
    ($($name:ident: $operation:expr),*) => {$(
        #[inline(always)]
        fn $name(self, first: Cubies, second: Cubies) -> Cubies {
            Cubies(std::array::from_fn(|place| $operation(first.0[place], second.0[place])))
        }
    )*};
}

impl Vectors for Portable {
    bytewise! {
        add: u8::wrapping_add,
        subtract: u8::wrapping_sub,
        and: std::ops::BitAnd::bitand,
        min: u8::min,
        equal: |first, second| u8::from(first == second) * 255
    }

    #[inline(always)]
    fn permute(self, first: Cubies, second: Cubies) -> Cubies {
        Cubies(std::array::from_fn(|place| {
            first.0[place & 16 | usize::from(second.0[place] & 15)]
        }))
    }

    #[inline(always)]
    fn plane<const BIT: i32>(self, cube: Cubies) -> u32 {
        // The product gathers the low bits of eight bytes in its top byte.
        let gather = |bytes: u64| {
            let low_bits = bytes >> BIT & 0x0101_0101_0101_0101;
            (low_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
        };
        u32::from_le_bytes(cube.quarters().map(gather))
    }

    #[inline(always)]
    fn within(self, values: &[u16; 32], low: u16, span: u16) -> u32 {
        bits(values, |value| value.wrapping_sub(low) < span)
    }

    #[inline(always)]
    fn tagged(self, values: &[u32; 16], mask: u32, tag: u32) -> u32 {
        bits(values, |value| value & mask == tag)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Puts random operands through every operation, and names the path that it checked.
    struct Compare;

    impl Kernel for Compare {
        type Output = &'static str;

        fn run(self, vectors: impl Vectors) -> &'static str {
            let mut random = ChaCha8Rng::seed_from_u64(1);
            for _ in 0..20_000 {
                let first = Cubies(random.random());
                // No cube has a byte above 63, and a second operand is never read from a table.
                let second = Cubies(random.random::<[u8; 32]>().map(|byte| byte % 64));
                assert_eq!(
                    vectors.compose(first, second),
                    Portable.compose(first, second)
                );
                assert_eq!(
                    vectors.permute(first, second),
                    Portable.permute(first, second)
                );
                assert_eq!(
                    bytewise(vectors, first, second),
                    bytewise(Portable, first, second)
                );
                assert_eq!(vectors.spread(&first), Portable.spread(&first));
                assert_eq!(planes(vectors, first), planes(Portable, first));
                assert_eq!(vectors.twist(first), Portable.twist(first));

                // Each bound is one of the values, so that the edges of the range are met.
                let values: [u16; 32] = random.random();
                let low = values[random.random_range(0..32)];
                let span = values[random.random_range(0..32)].wrapping_sub(low);
                assert_eq!(
                    vectors.within(&values, low, span),
                    Portable.within(&values, low, span)
                );

                let values: [u32; 16] = random.random();
                let mask = 3u32.rotate_left(random.random());
                let tag = random.random::<u32>() & mask;
                assert_eq!(
                    vectors.tagged(&values, mask, tag),
                    Portable.tagged(&values, mask, tag)
                );
            }
            std::any::type_name_of_val(&vectors)
        }
    }

    fn bytewise(vectors: impl Vectors, first: Cubies, second: Cubies) -> [Cubies; 5] {
        [
            vectors.add(first, second),
            vectors.subtract(first, second),
            vectors.and(first, second),
            vectors.min(first, second),
            vectors.equal(first, second),
        ]
    }

    fn planes(vectors: impl Vectors, cube: Cubies) -> [u32; 6] {
        [
            vectors.plane::<0>(cube),
            vectors.plane::<1>(cube),
            vectors.plane::<2>(cube),
            vectors.plane::<3>(cube),
            vectors.plane::<4>(cube),
            vectors.plane::<5>(cube),
        ]
    }

    #[test]
    fn the_vector_path_equals_the_portable_one() {
        let path = Processor::Native.run(Compare);
        #[cfg(target_arch = "x86_64")]
        assert_eq!(path.ends_with("Avx2"), avx2::Avx2::detect().is_some());
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        assert!(path.ends_with("Neon"));
        assert!(Processor::Portable.run(Compare).ends_with("Portable"));
    }
}
