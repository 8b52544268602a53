//! Pairs: a corner and an edge that lie side by side as they do in the solved cube.
//!
//! A turn parts 4 of the 24 corners and edges that touch, so pairs fade slowly as a cube
//! is scrambled. A random cube has one, and a cube that the tables can finish has nearly
//! three. Each pair makes that two or three times as likely, which is all that the search
//! needs to know. The turns of H part the slice edges from their corners most, so those
//! pairs say least.

use crate::cube::group::{Cubies, SYMMETRIES, Turns, Vectors};

/// What a pair is worth, by its edge. Spare places are worth nothing.
const WORTH: Cubies = in_both_halves([3, 3, 3, 3, 3, 3, 3, 3, 2, 2, 2, 2, 0, 0, 0, 0]);

// A *seam* is where a corner place and an edge place touch. A vector has a byte for each,
// and the four seams that a face's turns part are side by side, in the order of the turn.
const NEXT_SEAM: Cubies = in_both_halves([1, 2, 3, 0, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12]);
const PREVIOUS_SEAM: Cubies =
    in_both_halves([3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14]);
const OPPOSITE_SEAM: Cubies =
    in_both_halves([2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13]);
const FIRST_TWO_SEAMS: Cubies = in_both_halves([
    255, 255, 0, 0, 255, 255, 0, 0, 255, 255, 0, 0, 255, 255, 0, 0,
]);
/// Every other byte, from the first and from the second.
const EVENS: Cubies = in_both_halves([0, 2, 4, 6, 8, 10, 12, 14, 0, 2, 4, 6, 8, 10, 12, 14]);
const ODDS: Cubies = in_both_halves([1, 3, 5, 7, 9, 11, 13, 15, 1, 3, 5, 7, 9, 11, 13, 15]);

const fn in_both_halves(half: [u8; 16]) -> Cubies {
    let mut bytes = [0; 32];
    let mut place = 0;
    while place < 32 {
        bytes[place] = half[place % 16];
        place += 1;
    }
    Cubies(bytes)
}

/// Where to look for pairs.
#[derive(Clone, Copy)]
pub struct Seams {
    /// Each seam's corner place and edge place, with the orientation in which it sees their pieces.
    corners: Cubies,
    edges: Cubies,
    /// By flip and edge, the corner that makes a pair with it.
    partners: [Cubies; 2],
}

impl Seams {
    pub fn new() -> Self {
        // Each of the 24 rotations brings a different seam to where URF touches UR.
        let seam = |cube: Cubies| (cube.0[16], cube.0[0]);
        let rotations = SYMMETRIES.as_flattened().iter().step_by(2);
        let rotations: Vec<Cubies> = rotations.map(|rotation| rotation.cube()).collect();
        let mut seams = Self {
            corners: Cubies([0; 32]),
            edges: Cubies([15; 32]),
            partners: [Cubies([0; 32]); 2],
        };
        for turn in Turns::ALL.step_by(2) {
            let moved = |rotation: Cubies| seam(turn.cube().then(rotation));
            let parted = rotations.iter().filter(|&&rotation| {
                moved(rotation).0 != seam(rotation).0 && moved(rotation).1 == seam(rotation).1
            });
            let parted: Vec<Cubies> = parted.copied().collect();
            let mut rotation = parted[0];
            for place in 4 * turn.face()..4 * turn.face() + 4 {
                let (corner, edge) = seam(rotation);
                (seams.corners.0[place], seams.edges.0[place]) = (corner, edge);
                for half in [0, 16] {
                    seams.partners[usize::from(edge >> 4)].0[half + usize::from(edge & 15)] =
                        corner;
                }
                let next = parted
                    .iter()
                    .find(|&&next| seam(next).0 == moved(rotation).0);
                rotation = *next.expect("a turn carries its corners round the seams that it parts");
            }
        }
        seams
    }

    #[inline(always)]
    pub fn pairs(&self, vectors: impl Vectors, cube: &Cubies) -> Pairs {
        let [edges, corners] = vectors.spread(cube);
        let edges = vectors.permute(edges, self.edges);
        let corners = vectors.permute(corners, self.corners);
        let flip = Cubies([0x10; 32]);
        let flipped = vectors.equal(
            vectors.and(vectors.add(edges, vectors.and(self.edges, flip)), flip),
            flip,
        );
        let [plain, other] = self.partners;
        let (plain, other) = (vectors.permute(plain, edges), vectors.permute(other, edges));
        Pairs {
            found: vectors.orient(corners, self.corners, Cubies([0x30; 32])),
            wanted: select(vectors, flipped, other, plain),
            worth: vectors.permute(WORTH, edges),
        }
    }
}

/// The bytes of `chosen` where `mask` is set, and of `other` elsewhere.
#[inline(always)]
fn select(vectors: impl Vectors, mask: Cubies, chosen: Cubies, other: Cubies) -> Cubies {
    vectors.add(other, vectors.and(mask, vectors.subtract(chosen, other)))
}

/// For each seam of a cube: its corner, the corner that its edge belongs with, and what that pair is worth.
#[derive(Clone, Copy)]
pub struct Pairs {
    found: Cubies,
    wanted: Cubies,
    worth: Cubies,
}

impl Pairs {
    /// What each seam would be worth with these `corners`.
    #[inline(always)]
    fn with(&self, vectors: impl Vectors, corners: Cubies) -> Cubies {
        vectors.and(self.worth, vectors.equal(corners, self.wanted))
    }

    /// What all the cube's pairs are worth.
    #[inline(always)]
    pub fn worth(&self, vectors: impl Vectors) -> i32 {
        let worth = self.with(vectors, self.found);
        (vectors.plane::<0>(worth).count_ones() + 2 * vectors.plane::<1>(worth).count_ones()) as i32
    }

    /// The turns that add at least `gain` to the worth, where a loss is negative.
    #[inline(always)]
    pub fn turns_that_gain(&self, vectors: impl Vectors, gain: i8) -> Turns {
        let clockwise = self.half_summed_gains(vectors, NEXT_SEAM);
        let anticlockwise = self.half_summed_gains(vectors, PREVIOUS_SEAM);
        let both = select(vectors, FIRST_TWO_SEAMS, clockwise, anticlockwise);
        let gains = vectors.add(vectors.permute(both, EVENS), vectors.permute(both, ODDS));
        let surplus = vectors.subtract(gains, Cubies([gain as u8; 32]));
        // Each half has its turns twice over, so the middle has them all in order.
        Turns(!(vectors.plane::<7>(surplus) >> 8) as u16 & Turns::ALL.0)
    }

    /// What each seam and its opposite gain if they take the corners of their `neighbours`.
    #[inline(always)]
    fn half_summed_gains(&self, vectors: impl Vectors, neighbours: Cubies) -> Cubies {
        let after = self.with(vectors, vectors.permute(self.found, neighbours));
        let gains = vectors.subtract(after, self.with(vectors, self.found));
        vectors.add(gains, vectors.permute(gains, OPPOSITE_SEAM))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cube::group::{Portable, Words};

    /// A corner and an edge are a pair if one rotation of the solved cube puts both where they are.
    fn worth_by_rotations(cube: Cubies) -> i32 {
        // The edges that touch each corner.
        const TOUCHING: [[usize; 3]; 8] = [
            [0, 1, 8],
            [1, 2, 9],
            [2, 3, 10],
            [3, 0, 11],
            [4, 5, 8],
            [5, 6, 9],
            [6, 7, 10],
            [7, 4, 11],
        ];
        let mut worth = 0;
        for rotation in SYMMETRIES.as_flattened().iter().step_by(2) {
            let agrees = |place: usize| rotation.cube().0[place] == cube.0[place];
            for corner in (0..8).filter(|corner| agrees(16 + corner)) {
                for edge in TOUCHING[corner].into_iter().filter(|&edge| agrees(edge)) {
                    worth += if cube.0[edge] & 15 < 8 { 3 } else { 2 };
                }
            }
        }
        worth
    }

    #[test]
    fn pairs_and_what_turns_do_to_them_agree_with_their_definition() {
        let seams = Seams::new();
        assert_eq!(
            seams.pairs(Portable, &Cubies::SOLVED).worth(Portable),
            16 * 3 + 8 * 2
        );
        for (_, half) in Words::Canonical.list(4).into_iter().step_by(13) {
            let cube = half.then(half);
            let (pairs, worth) = (seams.pairs(Portable, &cube), worth_by_rotations(cube));
            assert_eq!(pairs.worth(Portable), worth);
            for turn in Turns::ALL {
                let gain = (worth_by_rotations(cube.then(turn.cube())) - worth) as i8;
                assert!(pairs.turns_that_gain(Portable, gain).contains(turn));
                assert!(!pairs.turns_that_gain(Portable, gain + 1).contains(turn));
            }
        }
    }
}
