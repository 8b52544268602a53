//! The cube's 48 symmetries, and the classes that they sort a coordinate into.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use gradebench_checkers::cube::Pieces;

use super::{Cubies, Portable, Turn, Turns, Vectors};

/// A third of a turn about the diagonal through the corner URF.
const THIRD: Cubies = Cubies::new(&Pieces {
    corners: [0, 4, 5, 1, 3, 7, 6, 2],
    twists: [1, 2, 1, 2, 2, 1, 2, 1],
    edges: [1, 8, 5, 9, 3, 11, 7, 10, 0, 4, 6, 2],
    flips: [1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1],
});

/// Half a turn about the axis through FRONT.
const HALF: Cubies = Cubies::new(&Pieces {
    corners: [5, 4, 7, 6, 1, 0, 3, 2],
    edges: [6, 5, 4, 7, 2, 1, 0, 3, 9, 8, 11, 10],
    ..Pieces::SOLVED
});

/// A quarter turn about the axis through UP.
const QUARTER: Cubies = Cubies::new(&Pieces {
    corners: [3, 0, 1, 2, 7, 4, 5, 6],
    edges: [3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10],
    flips: [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1],
    ..Pieces::SOLVED
});

/// The mirror between LEFT and RIGHT, but for its reversing of twists.
const MIRROR: Cubies = Cubies::new(&Pieces {
    corners: [1, 0, 3, 2, 5, 4, 7, 6],
    edges: [2, 1, 0, 3, 6, 5, 4, 7, 9, 8, 11, 10],
    ..Pieces::SOLVED
});

/// `SYMMETRIES[axis][index]` stands `axis` upright, then applies `SYMMETRIES[0][index]`,
/// one of the 16 that keep it so.
pub static SYMMETRIES: LazyLock<[[Symmetry; 16]; 3]> = LazyLock::new(|| {
    std::array::from_fn(|axis| {
        std::array::from_fn(|index| {
            let powers = [
                (THIRD, 2 * axis),
                (HALF, index / 8),
                (QUARTER, index / 2 % 4),
                (MIRROR, index % 2),
            ];
            let factors = powers
                .into_iter()
                .flat_map(|(cube, power)| std::iter::repeat_n(cube, power));
            let cube = factors.fold(Cubies::SOLVED, Cubies::then);
            Symmetry::new(cube, index % 2 == 1)
        })
    })
});

/// The twist of each image of each twist under the upright symmetries.
pub static TWIST_IMAGES: LazyLock<Vec<[u16; 16]>> = LazyLock::new(|| {
    let images = |twist| {
        let cube = Cubies::SOLVED.with_twist(twist);
        SYMMETRIES[0]
            .each_ref()
            .map(|symmetry| Portable.twist(symmetry.apply(cube)) as u16)
    };
    (0..Cubies::TWISTS).map(images).collect()
});

/// A way to turn or mirror the whole cube, which keeps its distance from solved.
#[derive(Debug, Clone, Copy)]
pub struct Symmetry {
    cube: Cubies,
    inverse: Cubies,
    /// For a mirror, the bits of the corners' twists.
    reversed: Cubies,
    /// What it makes of each turn. The spare indices stay as they are.
    turns: [Turn; 16],
}

impl Symmetry {
    fn new(cube: Cubies, mirrored: bool) -> Self {
        let reversed = |place| if mirrored && place >= 16 { 0x30 } else { 0 };
        let mut symmetry = Self {
            cube,
            inverse: cube.inverse(),
            reversed: Cubies(std::array::from_fn(reversed)),
            turns: std::array::from_fn(Turn::from_index),
        };
        for turn in Turns::ALL {
            let image = symmetry.apply(turn.cube());
            let image = { Turns::ALL }.find(|turn| turn.cube() == image);
            symmetry.turns[turn.index()] = image.expect("a symmetry permutes the turns");
        }
        symmetry
    }

    /// What it does to the pieces.
    pub fn cube(&self) -> Cubies {
        self.cube
    }

    pub fn apply(&self, cube: Cubies) -> Cubies {
        self.image(Portable, cube)
    }

    /// As [`Self::apply`], for hot loops.
    #[inline(always)]
    pub fn image(&self, vectors: impl Vectors, cube: Cubies) -> Cubies {
        let image = self.rotate(vectors, cube);
        // Doubling a twist reverses it.
        vectors.orient(image, vectors.and(image, self.reversed), Cubies([0x30; 32]))
    }

    /// As [`Self::apply`], except that a mirror leaves the twists reversed.
    #[inline(always)]
    pub fn rotate(&self, vectors: impl Vectors, cube: Cubies) -> Cubies {
        vectors.compose(vectors.compose(self.inverse, cube), self.cube)
    }

    /// What it makes of `turn`.
    #[inline(always)]
    pub fn turn(&self, turn: Turn) -> Turn {
        self.turns[turn.index() % 16]
    }

    /// The turn that this symmetry takes to `turn`.
    pub fn source(&self, turn: Turn) -> Turn {
        let source = { Turns::ALL }.find(|&source| self.turn(source) == turn);
        source.expect("a symmetry permutes the turns")
    }
}

/// A coordinate's class, and which upright symmetry takes it to the class's representative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Member(u32);

impl Member {
    #[inline(always)]
    pub fn new(class: usize, symmetry: usize) -> Self {
        Self((class * 16 + symmetry) as u32)
    }

    #[inline(always)]
    pub fn class(self) -> usize {
        self.0 as usize / 16
    }

    #[inline(always)]
    pub fn symmetry(self) -> usize {
        self.0 as usize % 16
    }
}

/// The values of a coordinate, sorted into classes under the 16 upright symmetries.
pub struct Classes {
    /// For each value.
    pub members: Vec<Member>,
    /// A cube for each class.
    pub representatives: Vec<Cubies>,
}

impl Classes {
    /// `cube_with` gives a cube for each of the `count` values, and `coordinate` reads it back.
    pub fn new(
        count: usize,
        cube_with: impl Fn(usize) -> Cubies,
        coordinate: impl Fn(Cubies) -> usize,
    ) -> Self {
        const UNSEEN: Member = Member(u32::MAX);
        let inverses = SYMMETRIES[0].map(|symmetry| Symmetry {
            cube: symmetry.inverse,
            inverse: symmetry.cube,
            ..symmetry
        });
        let mut members = vec![UNSEEN; count];
        let mut representatives = Vec::new();
        for value in 0..count {
            if members[value] == UNSEEN {
                let cube = cube_with(value);
                for (index, inverse) in inverses.iter().enumerate() {
                    members[coordinate(inverse.apply(cube))] =
                        Member::new(representatives.len(), index);
                }
                representatives.push(cube);
            }
        }
        Self {
            members,
            representatives,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_symmetries_differ_and_stand_their_axis_upright() {
        let mut seen = HashSet::new();
        for (axis, symmetries) in SYMMETRIES.iter().enumerate() {
            for symmetry in symmetries {
                let sources: Vec<_> = Turns::ALL.map(|turn| symmetry.source(turn)).collect();
                assert_eq!(sources[0].axis(), axis);
                assert!(seen.insert(format!("{sources:?}")));
            }
        }
    }
}
