//! The sizes that a table of bounds comes in.

use super::coordinates::{CornerDetail, SliceEdges};
use crate::cube::store::Spec;

/// The shape of a table of bounds: a row for each class of corners, with an
/// entry for each state of the slice edges.
#[derive(Debug, Clone, Copy)]
pub struct Tier {
    name: &'static str,
    purpose: &'static str,
    cost: &'static str,
    pub(super) corners: CornerDetail,
    pub(super) rows: usize,
    /// Distances up to this one are not told apart.
    pub(super) floor: usize,
    /// Nor are those from this one on.
    pub(super) ceiling: usize,
}

/// The solver's table, which tells all short distances apart.
pub const SMALL: Tier = Tier {
    name: "bounds",
    purpose: "proofs near solved",
    cost: "a second",
    corners: CornerDetail {
        layers: false,
        diagonals: false,
        ordered: false,
    },
    rows: 168,
    floor: 0,
    ceiling: 11,
};

/// The prover's tables, smallest first. Each tells apart only the three distances that prune most.
pub const LARGE: [Tier; 4] = [
    large("optimal-1", "some seconds", false, false, 5112, 10),
    large("optimal-2", "some seconds", false, true, 9930, 10),
    large("optimal-3", "a minute or two", true, false, 44_547, 11),
    large("optimal-4", "a few minutes", true, true, 87_609, 11),
];

const fn large(
    name: &'static str,
    cost: &'static str,
    diagonals: bool,
    ordered: bool,
    rows: usize,
    floor: usize,
) -> Tier {
    let corners = CornerDetail {
        layers: true,
        diagonals,
        ordered,
    };
    Tier {
        name,
        purpose: "proofs of the optimum",
        cost,
        corners,
        rows,
        floor,
        ceiling: floor + 2,
    }
}

impl Tier {
    /// How many values an entry takes. A byte holds several as the digits of a number in this base.
    pub(super) fn radix(&self) -> usize {
        self.ceiling - self.floor + 1
    }

    pub(super) fn entries_per_byte(&self) -> usize {
        256usize.ilog(self.radix()) as usize
    }

    pub(super) fn row_bytes(&self) -> usize {
        SliceEdges::COUNT / self.entries_per_byte()
    }

    pub(super) fn plane_bytes(&self) -> usize {
        self.rows * SliceEdges::COUNT / 8
    }

    pub fn spec(&self) -> Spec {
        // A table of three values is written in the last pass alone, when one of the two planes is gone.
        let planes = if self.radix() == 3 { 1 } else { 2 };
        Spec {
            name: self.name,
            version: 2,
            purpose: self.purpose,
            body_bytes: self.rows * self.row_bytes(),
            scratch_bytes: planes * self.plane_bytes() + 30_000_000,
            cost: self.cost,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::coordinates::Corners;
    use super::*;

    #[test]
    fn each_tier_has_a_row_for_each_class() {
        let tiers = || std::iter::once(&SMALL).chain(&LARGE);
        let classes = tiers().map(|tier| Corners::new(tier.corners).classes.representatives.len());
        assert_eq!(
            classes.collect::<Vec<_>>(),
            tiers().map(|tier| tier.rows).collect::<Vec<_>>()
        );
        assert!(tiers().all(|tier| SliceEdges::COUNT.is_multiple_of(16 * tier.entries_per_byte())));
    }
}
