//! The operations in AVX2, where a cube is one register.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Cubies, Kernel, Vectors};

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

macro_rules! instructions {
    ($($name:ident: $instruction:ident),*) => {$(
        #[inline(always)]
        fn $name(self, first: Cubies, second: Cubies) -> Cubies {
            // SAFETY: `self` proves that AVX2 is present.
            unsafe { cast($instruction(cast(first), cast(second))) }
        }
    )*};
}

impl Vectors for Avx2 {
    instructions! {
        permute: _mm256_shuffle_epi8,
        add: _mm256_add_epi8,
        subtract: _mm256_sub_epi8,
        and: _mm256_and_si256,
        min: _mm256_min_epu8,
        equal: _mm256_cmpeq_epi8
    }

    #[inline(always)]
    fn spread(self, cube: &Cubies) -> [Cubies; 2] {
        let [edges, corners]: [__m128i; 2] = cast(*cube);
        // SAFETY: `self` proves that AVX2 is present.
        unsafe {
            cast([
                _mm256_broadcastsi128_si256(edges),
                _mm256_broadcastsi128_si256(corners),
            ])
        }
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
}
