//! The few operations that the searches are made of, in portable code and in AVX2.
//!
//! Both give the same bits for any bytes, even those of a damaged table.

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
    /// `first`, then `second`.
    fn compose(self, first: Cubies, second: Cubies) -> Cubies;
    /// As [`Self::compose`], but without the orientations of `second`.
    fn permute(self, first: Cubies, second: Cubies) -> Cubies;
    /// Bit `BIT` of every byte: edges from bit 0 of the result, corners from bit 16.
    fn plane<const BIT: i32>(self, cube: Cubies) -> u32;
    /// Which of `values` lie in the `span` numbers from `low`.
    fn within(self, values: &[u16; 32], low: u16, span: u16) -> u32;
    /// Which of `values` have `tag` in the bits of `mask`.
    fn tagged(self, values: &[u32; 16], mask: u32, tag: u32) -> u32;
    /// Starts bringing `value` into the processor's cache.
    fn prefetch<T>(self, _value: *const T) {}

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
    Portable,
}

impl Processor {
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if let (Self::Native, Some(avx2)) = (self, avx2::Avx2::detect()) {
            return avx2.run(kernel);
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

impl Vectors for Portable {
    #[inline(always)]
    fn compose(self, first: Cubies, second: Cubies) -> Cubies {
        let moved = self.permute(first, second);
        Cubies(std::array::from_fn(|place| {
            let sum = moved.0[place].wrapping_add(second.0[place] & 0x30);
            sum.min(sum.wrapping_sub(MODULI.0[place]))
        }))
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

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Cubies, Kernel, MODULI, Vectors};

    /// Proof that this processor has AVX2 and the bit instructions that came with it.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let present = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            present.then_some(Self(()))
        }

        pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn extended<K: Kernel>(avx2: Avx2, kernel: K) -> K::Output {
                kernel.run(avx2)
            }
            // SAFETY: `self` exists only once these features have been detected.
            unsafe { extended(self, kernel) }
        }
    }

    impl Vectors for Avx2 {
        #[inline(always)]
        fn compose(self, first: Cubies, second: Cubies) -> Cubies {
            let moved = cast(self.permute(first, second));
            // SAFETY: `self` proves that AVX2 is present.
            unsafe {
                let orientations = _mm256_and_si256(cast(second), _mm256_set1_epi8(0x30));
                let sum = _mm256_add_epi8(moved, orientations);
                cast(_mm256_min_epu8(sum, _mm256_sub_epi8(sum, cast(MODULI))))
            }
        }

        #[inline(always)]
        fn permute(self, first: Cubies, second: Cubies) -> Cubies {
            // SAFETY: `self` proves that AVX2 is present.
            unsafe { cast(_mm256_shuffle_epi8(cast(first), cast(second))) }
        }

        #[inline(always)]
        fn plane<const BIT: i32>(self, cube: Cubies) -> u32 {
            // SAFETY: `self` proves that AVX2 is present.
            unsafe {
                let on_top = _mm256_sll_epi16(cast(cube), _mm_cvtsi32_si128(7 - BIT));
                _mm256_movemask_epi8(on_top) as u32
            }
        }

        #[inline(always)]
        fn within(self, values: &[u16; 32], low: u16, span: u16) -> u32 {
            let [first, second]: [__m256i; 2] = cast(*values);
            // SAFETY: `self` proves that AVX2 is present.
            unsafe {
                // Flipping the sign bits makes the signed comparison an unsigned one.
                let low = _mm256_set1_epi16((low ^ 0x8000) as i16);
                let span = _mm256_set1_epi16((span ^ 0x8000) as i16);
                let first = _mm256_cmpgt_epi16(span, _mm256_sub_epi16(first, low));
                let second = _mm256_cmpgt_epi16(span, _mm256_sub_epi16(second, low));
                let interleaved = _mm256_packs_epi16(first, second);
                _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(interleaved)) as u32
            }
        }

        #[inline(always)]
        fn tagged(self, values: &[u32; 16], mask: u32, tag: u32) -> u32 {
            let [first, second]: [__m256i; 2] = cast(*values);
            // SAFETY: `self` proves that AVX2 is present.
            unsafe {
                let (mask, tag) = (
                    _mm256_set1_epi32(mask as i32),
                    _mm256_set1_epi32(tag as i32),
                );
                let first = _mm256_cmpeq_epi32(_mm256_and_si256(first, mask), tag);
                let second = _mm256_cmpeq_epi32(_mm256_and_si256(second, mask), tag);
                (_mm256_movemask_ps(cast(first)) | _mm256_movemask_ps(cast(second)) << 8) as u32
            }
        }

        #[inline(always)]
        fn prefetch<T>(self, value: *const T) {
            // SAFETY: every x86-64 processor has the instruction, and it reads nothing.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast()) }
        }
    }
}
