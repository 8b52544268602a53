//! A cube in 32 bytes.

use bytemuck::{Pod, Zeroable};
use gradebench_checkers::Impossible;
use gradebench_checkers::cube::Pieces;

use super::{Portable, Turn, Vectors};

/// Where the corners' half of a [`Cubies`] starts.
const CORNERS: usize = 16;

/// An element of the cube's group: 16 bytes for the edges, then 16 for the corners.
///
/// A byte names the piece in its place in bits 0 to 3, and its flip or twist in
/// bits 4 and 5. Spare places hold themselves. The slice edges are 8 to 11, so
/// bit 3 marks them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Cubies(pub [u8; 32]);

impl Cubies {
    /// How many ways there are to twist the corners.
    pub const TWISTS: usize = 2187;

    pub const SOLVED: Self = Self::new(&Pieces::SOLVED);

    pub const fn new(pieces: &Pieces) -> Self {
        let mut bytes = [0; 32];
        let mut place = 0;
        while place < 16 {
            bytes[place] = match place {
                0..12 => pieces.edges[place] | pieces.flips[place] << 4,
                _ => place as u8,
            };
            bytes[CORNERS + place] = match place {
                0..8 => pieces.corners[place] | pieces.twists[place] << 4,
                _ => place as u8,
            };
            place += 1;
        }
        Self(bytes)
    }

    /// The cube that `pieces` describes, if turns can solve it.
    pub fn legal(pieces: &Pieces) -> Result<Self, Impossible> {
        let fault = if !is_permutation(&pieces.corners) {
            "a corner is missing"
        } else if !is_permutation(&pieces.edges) {
            "an edge is missing"
        } else if !cancels(&pieces.twists, 3) {
            "a corner is twisted"
        } else if !cancels(&pieces.flips, 2) {
            "an edge is flipped"
        } else if parity(&pieces.corners) != parity(&pieces.edges) {
            "two pieces are swapped"
        } else {
            return Ok(Self::new(pieces));
        };
        Err(Impossible(fault.to_owned()))
    }

    /// This cube, then `other`. Hot loops use [`Vectors::compose`] instead.
    pub fn then(self, other: Self) -> Self {
        Portable.compose(self, other)
    }

    pub fn is_solved_by(self, turns: &[Turn]) -> bool {
        turns.iter().fold(self, |cube, turn| cube.then(turn.cube())) == Self::SOLVED
    }

    pub fn inverse(self) -> Self {
        let mut inverse = Self::SOLVED.0;
        for (start, count, undone) in [(0, 12, [0, 0x10, 0, 0]), (CORNERS, 8, [0, 0x20, 0x10, 0])] {
            for (place, &byte) in (0..).zip(&self.0[start..start + count]) {
                inverse[start + usize::from(byte & 15)] =
                    place | undone[usize::from(byte >> 4) % 4];
            }
        }
        Self(inverse)
    }

    /// The parity of every solution's length: each quarter turn is an odd permutation of the corners.
    pub fn parity(self) -> usize {
        parity(&self.0[CORNERS..CORNERS + 8])
    }

    /// This cube with its corners twisted as [`Vectors::twist`] counts them.
    pub fn with_twist(mut self, twist: usize) -> Self {
        let mut twists: [usize; 8] =
            std::array::from_fn(|place| twist / 3usize.pow(place as u32) % 3);
        twists[7] = (3 - twists.iter().sum::<usize>() % 3) % 3;
        for (byte, twist) in self.0[CORNERS..].iter_mut().zip(twists) {
            *byte = *byte & 15 | (twist as u8) << 4;
        }
        self
    }

    /// The bytes as four numbers: edges 0 to 7, edges from 8, corners 0 to 7, and the rest.
    #[inline(always)]
    pub fn quarters(self) -> [u64; 4] {
        let [first, second, third, fourth]: [u64; 4] = bytemuck::cast(self);
        [first.to_le(), second.to_le(), third.to_le(), fourth.to_le()]
    }
}

fn is_permutation(pieces: &[u8]) -> bool {
    (0..pieces.len() as u8).all(|piece| pieces.contains(&piece))
}

fn cancels(orientations: &[u8], sides: u8) -> bool {
    orientations.iter().all(|&side| side < sides) && orientations.iter().sum::<u8>() % sides == 0
}

fn parity(pieces: &[u8]) -> usize {
    let inversions = pieces.iter().enumerate().map(|(place, piece)| {
        let earlier = pieces[..place].iter();
        earlier.filter(|&other| other & 15 > piece & 15).count()
    });
    inversions.sum::<usize>() % 2
}
