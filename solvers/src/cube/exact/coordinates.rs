//! What a table of bounds sees of a cube: something of its corners, and its slice edges.

use std::collections::HashMap;

use crate::cube::group::{
    Classes, Cubies, Member, Portable, SYMMETRIES, TWIST_IMAGES, Turns, Vectors,
};

/// What is known of the corners' places, besides their twists.
#[derive(Debug, Clone, Copy)]
pub struct CornerDetail {
    /// Which corners share a layer.
    pub layers: bool,
    /// Which share a diagonal of their layer.
    pub diagonals: bool,
    /// Which of the two layers is the upper.
    pub ordered: bool,
}

impl CornerDetail {
    /// What is left of a `pattern` when only this much is known, as sets of places.
    fn blur(self, pattern: usize) -> [[u8; 2]; 2] {
        let (lower, odd) = ((pattern >> 8) as u8, pattern as u8);
        let split = |layer: u8| match (self.layers, self.diagonals) {
            (false, _) => [0, 0],
            (true, false) => [0, layer],
            (true, true) => [
                (layer & odd).min(layer & !odd),
                (layer & odd).max(layer & !odd),
            ],
        };
        let mut layers = [split(!lower), split(lower)];
        if !self.ordered {
            layers.sort_unstable();
        }
        layers
    }
}

/// The places of the lower corners, and of the odd ones. Corners of a layer and a parity share a diagonal.
#[inline(always)]
fn pattern(vectors: impl Vectors, cube: Cubies) -> usize {
    (vectors.plane::<2>(cube) >> 8 & 0xff00 | vectors.plane::<0>(cube) >> 16 & 0xff) as usize
}

/// What is read from a cube to find its corners' class.
#[derive(Clone, Copy, Default)]
pub struct CornerState {
    pattern: u16,
    twist: u16,
}

impl CornerState {
    #[inline(always)]
    pub fn of(vectors: impl Vectors, cube: Cubies) -> Self {
        Self {
            pattern: pattern(vectors, cube) as u16,
            twist: vectors.twist(cube) as u16,
        }
    }
}

/// The corners' coordinate: an arrangement and a twist.
///
/// A table of every value's class would crowd the processor's cache. So one symmetry takes the
/// arrangement to the least of its images, and only those few arrangements' classes are read.
pub struct Corners {
    /// For each pattern: sixteen times that least arrangement, and the symmetry that leads to it.
    least_images: Box<[u16; 1 << 16]>,
    twist_images: &'static [[u16; 16]],
    /// The upright symmetry that does what two do in turn.
    products: [[u8; 16]; 16],
    pub classes: Classes,
}

impl Corners {
    pub fn new(detail: CornerDetail) -> Self {
        let mut arrangements: Box<[u16; 1 << 16]> = bytemuck::zeroed_box();
        let mut seen = vec![false; 1 << 16];
        let (mut numbers, mut examples) = (HashMap::new(), Vec::new());
        let mut pending = vec![Cubies::SOLVED];
        while let Some(cube) = pending.pop() {
            let pattern = pattern(Portable, cube);
            if !std::mem::replace(&mut seen[pattern], true) {
                arrangements[pattern] = *numbers.entry(detail.blur(pattern)).or_insert_with(|| {
                    examples.push(cube);
                    examples.len() as u16 - 1
                });
                pending.extend(Turns::ALL.step_by(2).map(|turn| cube.then(turn.cube())));
            }
        }
        let arrangement = |cube| arrangements[pattern(Portable, cube)];
        let classes = Classes::new(
            examples.len() * Cubies::TWISTS,
            |value| examples[value / Cubies::TWISTS].with_twist(value % Cubies::TWISTS),
            |cube| usize::from(arrangement(cube)) * Cubies::TWISTS + Portable.twist(cube),
        );
        let upright = &SYMMETRIES[0];
        let least_image = |&cube: &Cubies| {
            let images = (0..).zip(upright);
            let images =
                images.map(|(index, symmetry)| arrangement(symmetry.apply(cube)) * 16 + index);
            images.fold(u16::MAX, u16::min)
        };
        let least_images: Vec<u16> = examples.iter().map(least_image).collect();
        for arrangement in arrangements.iter_mut() {
            *arrangement = least_images[usize::from(*arrangement)];
        }
        let product = |first: usize, second: usize| {
            let edges = |cube: Cubies| cube.quarters()[0];
            let both = edges(upright[first].cube().then(upright[second].cube()));
            let product = upright
                .iter()
                .position(|symmetry| edges(symmetry.cube()) == both);
            product.expect("the upright symmetries are a group") as u8
        };
        Self {
            least_images: arrangements,
            twist_images: &TWIST_IMAGES,
            products: std::array::from_fn(|first| {
                std::array::from_fn(|second| product(first, second))
            }),
            classes,
        }
    }

    pub fn member(&self, cube: Cubies) -> Member {
        self.class(CornerState::of(Portable, cube))
    }

    #[inline(always)]
    pub fn class(&self, state: CornerState) -> Member {
        let least = usize::from(self.least_images[usize::from(state.pattern)]);
        let (arrangement, first) = (least / 16, least % 16);
        let twist = usize::from(self.twist_images[usize::from(state.twist)][first]);
        let member = self.classes.members[arrangement * Cubies::TWISTS + twist];
        Member::new(
            member.class(),
            usize::from(self.products[first][member.symmetry()]),
        )
    }
}

/// The rank of each choice of four different places, by their digits in base 12.
static PLACEMENTS: [u16; 12 * 12 * 12 * 12] = {
    let mut ranks = [0; 12 * 12 * 12 * 12];
    let (mut digits, mut rank) = (0, 0);
    while digits < ranks.len() {
        let places: u16 = 1 << (digits % 12)
            | 1 << (digits / 12 % 12)
            | 1 << (digits / 144 % 12)
            | 1 << (digits / 1728);
        if places.count_ones() == 4 {
            ranks[digits] = rank;
            rank += 1;
        }
        digits += 1;
    }
    ranks
};

/// Where the four slice edges are, and how they are flipped: `placement * 16 + flips`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SliceEdges(pub usize);

impl SliceEdges {
    pub const PLACEMENTS: usize = 12 * 11 * 10 * 9;
    pub const COUNT: usize = Self::PLACEMENTS * 16;

    /// Reads it from a cube's *inverse*, whose slice says where the cube's slice edges are.
    #[inline(always)]
    pub fn of_inverse(inverse: Cubies) -> Self {
        let bytes = inverse.quarters()[1] as u32;
        let pairs = (bytes & 0x000f_000f) + (bytes >> 8 & 0x000f_000f) * 12;
        let placement = PLACEMENTS[((pairs & 0xffff) + (pairs >> 16) * 144) as usize];
        let flips = (bytes & 0x1010_1010).wrapping_mul(0x0102_0408) >> 28;
        Self(usize::from(placement) * 16 + flips as usize)
    }

    /// For each placement, an inverse that has it with no flips. Only their slices mean anything.
    pub fn unflipped_inverses() -> Vec<Cubies> {
        let inverses = (0..PLACEMENTS.len())
            .filter(|&digits| PLACEMENTS[digits] != 0 || digits == FIRST_PLACEMENT);
        let with_places = |digits: usize| {
            let mut inverse = Cubies::SOLVED;
            inverse.0[8..12]
                .copy_from_slice(&[1, 12, 144, 1728].map(|weight| (digits / weight % 12) as u8));
            inverse
        };
        inverses.map(with_places).collect()
    }

    pub fn placement(self) -> usize {
        self.0 / 16
    }

    pub fn flips(self) -> usize {
        self.0 % 16
    }
}

/// The digits of the placement of rank 0.
const FIRST_PLACEMENT: usize = 3 + 2 * 12 + 144;
