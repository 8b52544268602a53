//! Reading a table of bounds.

use super::coordinates::{Corners, SliceEdges};
use super::{Tier, build};
use crate::Control;
use crate::cube::group::{Cubies, Member, Symmetry, Vectors};
use crate::cube::store::{Cache, Check, Table, TableError};
use crate::prefetch::prefetch;

/// Where an entry is.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    byte: usize,
    digit: u8,
}

/// Lower bounds on the length of a solution.
pub struct Bounds {
    table: Table,
    pub(super) corners: Corners,
    /// The greatest bound that it gives.
    pub(super) ceiling: usize,
    row_bytes: usize,
    entries_per_byte: u64,
    /// Multiplying by this and dropping 32 bits divides by `entries_per_byte`.
    reciprocal: u64,
    /// The bound for each digit of each byte.
    meanings: [[u8; 256]; 8],
}

impl Bounds {
    /// Opens or builds the table. Proofs rest on it, so `check` must include the checksum.
    pub fn open(
        cache: &Cache,
        tier: &Tier,
        check: Check,
        control: &Control<'_>,
    ) -> Result<Self, TableError> {
        let corners = Corners::new(tier.corners);
        let table = cache.obtain(&tier.spec(), check, control, |body| {
            build::fill(tier, &corners, body, control)
        })?;
        table.warm();
        Ok(Self::new(tier, corners, table))
    }

    fn new(tier: &Tier, corners: Corners, table: Table) -> Self {
        let meaning = |digit: usize, byte: usize| match byte / tier.radix().pow(digit as u32)
            % tier.radix()
        {
            0 => 0,
            above_floor => (tier.floor + above_floor) as u8,
        };
        let entries_per_byte = tier.entries_per_byte() as u64;
        Self {
            table,
            corners,
            ceiling: tier.ceiling,
            row_bytes: tier.row_bytes(),
            entries_per_byte,
            reciprocal: (1u64 << 32).div_ceil(entries_per_byte),
            meanings: std::array::from_fn(|digit| std::array::from_fn(|byte| meaning(digit, byte))),
        }
    }

    /// Finds the entry of a cube, given its `inverse`, the `symmetries`
    /// of an axis, and its `corners` with that axis upright.
    #[inline(always)]
    pub(super) fn locate(
        &self,
        vectors: impl Vectors,
        symmetries: &[Symmetry; 16],
        corners: Member,
        inverse: Cubies,
    ) -> Entry {
        let SliceEdges(edges) =
            SliceEdges::of_inverse(symmetries[corners.symmetry()].rotate(vectors, inverse));
        let column = (edges as u64 * self.reciprocal) >> 32;
        let byte = corners.class() * self.row_bytes + column as usize;
        Entry {
            byte,
            digit: (edges as u64 - column * self.entries_per_byte) as u8,
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, entry: Entry) {
        prefetch(self.table.body().as_ptr().wrapping_add(entry.byte));
    }

    #[inline(always)]
    pub(super) fn read(&self, entry: Entry) -> usize {
        usize::from(
            self.meanings[usize::from(entry.digit) % 8][usize::from(self.table.body()[entry.byte])],
        )
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::cube::exact::SMALL;
    use crate::cube::group::{Portable, SYMMETRIES, Turns};

    /// The cubes at each distance from the small tier's subgroup, one for each coset.
    fn layers(depth: usize) -> Vec<Vec<Cubies>> {
        let coset = |cube: Cubies| {
            let slice_edges = cube.0[..12]
                .iter()
                .map(|&edge| if edge & 8 == 0 { 0 } else { edge });
            slice_edges
                .chain(cube.0[16..24].iter().map(|corner| corner >> 4))
                .collect::<Vec<_>>()
        };
        let mut seen = HashSet::from([coset(Cubies::SOLVED)]);
        let mut layers = vec![vec![Cubies::SOLVED]];
        for distance in 0..depth {
            let children = layers[distance]
                .iter()
                .flat_map(|cube| Turns::ALL.map(|turn| cube.then(turn.cube())));
            layers.push(children.filter(|&cube| seen.insert(coset(cube))).collect());
        }
        layers
    }

    #[test]
    fn bounds_agree_with_a_plain_breadth_first_search() {
        let layers = layers(6);
        for (floor, ceiling) in [(0, 11), (3, 5)] {
            let mut tier = SMALL;
            (tier.floor, tier.ceiling) = (floor, ceiling);
            let corners = Corners::new(tier.corners);
            let table = Table::build(&tier.spec(), |body| {
                build::fill(&tier, &corners, body, &Control::default())
            });
            let bounds = Bounds::new(&tier, corners, table.unwrap());
            for (distance, layer) in layers.iter().enumerate() {
                let expected = if distance <= floor {
                    0
                } else {
                    distance.min(ceiling)
                };
                for &cube in layer {
                    let corners = bounds.corners.member(cube);
                    let entry = bounds.locate(Portable, &SYMMETRIES[0], corners, cube.inverse());
                    assert_eq!(bounds.read(entry), expected);
                }
            }
        }
    }
}
