//! The operations in NEON, where the edges are one register and the corners another.

use std::arch::aarch64::*;

use bytemuck::{Pod, cast};

use super::{Cubies, Vectors};

/// Proof that this processor has NEON.
#[derive(Clone, Copy)]
pub struct Neon(());

impl Neon {
    /// NEON is part of every AArch64 target that has an operating system, so the compiler knows.
    pub fn detect() -> Option<Self> {
        cfg!(target_feature = "neon").then_some(Self(()))
    }

    /// A bit for each of 32 bytes, which must each be all ones or all zeros.
    #[inline(always)]
    fn bits(self, [low, high]: [uint8x16_t; 2]) -> u32 {
        let weights = cast([0x8040_2010_0804_0201u64; 2]);
        // SAFETY: `self` proves that NEON is present.
        unsafe {
            let twos = vpaddq_u8(vandq_u8(low, weights), vandq_u8(high, weights));
            let fours = vpaddq_u8(twos, twos);
            vgetq_lane_u32::<0>(cast(vpaddq_u8(fours, fours)))
        }
    }

    /// Every other byte of two registers, which halves the width of their lanes.
    #[inline(always)]
    fn narrow<Lanes: Pod>(self, low: Lanes, high: Lanes) -> uint8x16_t {
        // SAFETY: `self` proves that NEON is present.
        unsafe { vuzp1q_u8(cast(low), cast(high)) }
    }
}

#[inline(always)]
fn halves(cube: Cubies) -> [uint8x16_t; 2] {
    cast(cube)
}

macro_rules! instructions {
    ($($name:ident: $instruction:ident),*) => {$(
        #[inline(always)]
        fn $name(self, first: Cubies, second: Cubies) -> Cubies {
            let [first, second] = [first, second].map(halves);
            // SAFETY: `self` proves that NEON is present.
            cast([0, 1].map(|half| unsafe { $instruction(first[half], second[half]) }))
        }
    )*};
}

impl Vectors for Neon {
    instructions! {
        add: vaddq_u8,
        subtract: vsubq_u8,
        and: vandq_u8,
        min: vminq_u8,
        equal: vceqq_u8
    }

    #[inline(always)]
    fn permute(self, first: Cubies, second: Cubies) -> Cubies {
        let [first, second] = [first, second].map(halves);
        // SAFETY: `self` proves that NEON is present.
        cast([0, 1].map(|half| unsafe {
            // An index past the register would give zero, so the orientations have to go.
            vqtbl1q_u8(first[half], vandq_u8(second[half], vdupq_n_u8(15)))
        }))
    }

    #[inline(always)]
    fn plane<const BIT: i32>(self, cube: Cubies) -> u32 {
        // SAFETY: `self` proves that NEON is present.
        self.bits(halves(cube).map(|half| unsafe { vtstq_u8(half, vdupq_n_u8(1 << BIT)) }))
    }

    #[inline(always)]
    fn within(self, values: &[u16; 32], low: u16, span: u16) -> u32 {
        let values: [uint16x8_t; 4] = cast(*values);
        // SAFETY: `self` proves that NEON is present.
        let [first, second, third, fourth] = values.map(|values| unsafe {
            vcltq_u16(vsubq_u16(values, vdupq_n_u16(low)), vdupq_n_u16(span))
        });
        self.bits([self.narrow(first, second), self.narrow(third, fourth)])
    }

    #[inline(always)]
    fn tagged(self, values: &[u32; 16], mask: u32, tag: u32) -> u32 {
        let values: [uint32x4_t; 4] = cast(*values);
        // SAFETY: `self` proves that NEON is present.
        let [first, second, third, fourth] = values.map(|values| unsafe {
            vceqq_u32(vandq_u32(values, vdupq_n_u32(mask)), vdupq_n_u32(tag))
        });
        let bytes = self.narrow(self.narrow(first, second), self.narrow(third, fourth));
        self.bits([bytes, cast(0u128)])
    }
}
