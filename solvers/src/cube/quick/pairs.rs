//! Pairs: a corner and an edge that lie side by side as they do in the solved cube.
//!
//! A turn parts 4 of the 24 corners and edges that touch, so pairs fade slowly as a cube
//! is scrambled. A random cube has one, and a cube that the tables can finish has about
//! three. Each pair makes that about three times as likely. A *split* pair, which one turn
//! would join, is worth nearly half as much.

use crate::cube::group::{Cubies, Portable, SYMMETRIES, Turns, Vectors};

// A *seam* is where a corner place and an edge place touch. A vector has a byte for each,
// and the four seams that a face's turns part are side by side, in the order of the turn.
const NEXT_SEAM: Cubies = in_both_halves([1, 2, 3, 0, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12]);
const PREVIOUS_SEAM: Cubies =
    in_both_halves([3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14]);
const OPPOSITE_SEAM: Cubies =
    in_both_halves([2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13]);
const FLIP: Cubies = Cubies([0x10; 32]);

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
    /// The flip bit of an edge that each seam sees as flipped.
    flipped: Cubies,
    /// By edge: the corner that makes a pair with it, and what to add to that if the edge is flipped.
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
            flipped: FLIP,
            // A spare seam wants a corner that does not exist.
            partners: [Cubies([15; 32]); 2],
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
        seams.flipped = Portable.subtract(FLIP, Portable.and(seams.edges, FLIP));
        seams.partners[1] = Portable.subtract(seams.partners[1], seams.partners[0]);
        seams
    }

    #[inline(always)]
    pub fn pairs(&self, vectors: impl Vectors, cube: &Cubies) -> Pairs {
        let [edges, corners] = vectors.spread(cube);
        let edges = vectors.permute(edges, self.edges);
        let corners = vectors.permute(corners, self.corners);
        let found = vectors.orient(corners, self.corners, Cubies([0x30; 32]));
        let flipped = vectors.equal(vectors.and(edges, FLIP), self.flipped);
        let change = vectors.and(flipped, vectors.permute(self.partners[1], edges));
        let wanted = vectors.add(vectors.permute(self.partners[0], edges), change);
        Pairs {
            joined: SeamSet::equal(vectors, wanted, found),
            clockwise: SeamSet::equal(vectors, wanted, vectors.permute(found, NEXT_SEAM)),
            anticlockwise: SeamSet::equal(vectors, wanted, vectors.permute(found, PREVIOUS_SEAM)),
            half_turn: SeamSet::equal(vectors, wanted, vectors.permute(found, OPPOSITE_SEAM)),
        }
    }
}

/// A set of seams: four bits for each face, and so a byte for each axis.
///
/// It counts by shifts and masks, which vector instructions can do for many sets at once.
#[derive(Clone, Copy)]
pub struct SeamSet(pub u32);

/// The lowest bit of each face's four.
const FACES: u32 = 0x11_1111;

impl SeamSet {
    #[inline(always)]
    fn equal(vectors: impl Vectors, one: Cubies, other: Cubies) -> Self {
        Self(vectors.plane::<7>(vectors.equal(one, other)))
    }

    /// How many seams each face has, in that face's four bits.
    #[inline(always)]
    fn face_counts(self) -> u32 {
        let twos = self.0 - (self.0 >> 1 & (FACES * 5));
        (twos & (FACES * 3)) + (twos >> 2 & (FACES * 3))
    }

    #[inline(always)]
    pub fn count_on(self, axis: usize) -> i32 {
        let counts = self.face_counts();
        ((counts + (counts >> 4)) >> (8 * axis) & 15) as i32
    }

    #[inline(always)]
    pub fn count(self) -> i32 {
        self.count_on(0) + self.count_on(1) + self.count_on(2)
    }

    #[inline(always)]
    fn count_on_face(self, face: u32) -> i32 {
        (self.face_counts() >> (4 * face) & 15) as i32
    }

    #[inline(always)]
    pub fn off_face(self, face: u32) -> Self {
        Self(self.0 & !(15 << (4 * face)))
    }
}

/// The seams of a cube that have a pair: now, and after each turn of the face that parts them.
#[derive(Clone, Copy)]
pub struct Pairs {
    pub joined: SeamSet,
    pub clockwise: SeamSet,
    pub anticlockwise: SeamSet,
    pub half_turn: SeamSet,
}

impl Pairs {
    #[inline(always)]
    pub fn split(self) -> SeamSet {
        SeamSet(self.clockwise.0 | self.anticlockwise.0)
    }

    /// How many pairs the cube gains by a half turn of `face`.
    #[inline(always)]
    pub fn half_turn_gain(self, face: u32) -> i32 {
        self.half_turn.count_on_face(face) - self.joined.count_on_face(face)
    }

    /// A bit for each turn that gains at least this many pairs, where a loss is negative.
    #[inline(always)]
    pub fn turns_that_gain(self, gain: i32) -> u32 {
        // A face's four bits come to eight more than its surplus, so the top one says if there is any.
        let start = FACES * (8 - gain.clamp(-3, 4)) as u32 - self.joined.face_counts();
        let enough = |after: SeamSet| (start + after.face_counts()) >> 3 & FACES;
        let by_face = enough(self.clockwise) | enough(self.anticlockwise) << 1;
        let by_axis = (by_face | by_face >> 2) & 0x0f_0f0f;
        let turns = (by_axis | by_axis >> 4) & 0xff | by_axis >> 8 & 0xf00;
        match gain {
            ..-3 => Turns::ALL.0.into(),
            5.. => 0,
            _ => turns,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cube::group::Words;

    /// A corner and an edge are a pair if one rotation of the solved cube puts both where they are.
    fn count_by_rotations(cube: Cubies) -> i32 {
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
        let mut count = 0;
        for rotation in SYMMETRIES.as_flattened().iter().step_by(2) {
            let agrees = |place: usize| rotation.cube().0[place] == cube.0[place];
            for corner in (0..8).filter(|corner| agrees(16 + corner)) {
                count += TOUCHING[corner]
                    .iter()
                    .filter(|&&edge| agrees(edge))
                    .count();
            }
        }
        count as i32
    }

    #[test]
    fn pairs_and_what_turns_do_to_them_agree_with_their_definition() {
        let seams = Seams::new();
        assert_eq!(count_by_rotations(Cubies::SOLVED), 24);
        for (_, half) in Words::Canonical.list(4).into_iter().step_by(13) {
            let cube = half.then(half);
            let (pairs, count) = (seams.pairs(Portable, &cube), count_by_rotations(cube));
            assert_eq!(pairs.joined.count(), count);
            let mut split = 0;
            for turn in Turns::ALL {
                let (turned, face) = (cube.then(turn.cube()), turn.face() as u32);
                let gain = count_by_rotations(turned) - count;
                for least in -6..=6 {
                    let turns = Turns(pairs.turns_that_gain(least) as u16);
                    assert_eq!(turns.contains(turn), gain >= least);
                }
                assert_eq!(
                    pairs.half_turn_gain(face),
                    count_by_rotations(turned.then(turn.cube())) - count
                );
                split += gain + pairs.joined.count_on_face(face);
            }
            assert_eq!(pairs.split().count(), split);
        }
    }
}
