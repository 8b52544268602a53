//! What the pieces alone say about the letters of any solution.

use super::order::Zone;
use super::tiles::{ALPHABET, FRAME, Letter, Tiles};

/// A count for each letter.
pub(super) type ByLetter = [u16; ALPHABET];

/// What an edge can be joined to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Any edge of an inner piece.
    Inner,
    /// A side piece's edge opposite the frame.
    Inward,
    Clockwise,
    Anticlockwise,
}

impl Role {
    pub(super) fn of(edges: [Letter; 4], side: usize) -> Self {
        match [1, 2, 3].map(|further| edges[(side + further) % 4] == FRAME) {
            [_, _, true] => Self::Clockwise,
            [true, _, _] => Self::Anticlockwise,
            [_, true, _] => Self::Inward,
            _ => Self::Inner,
        }
    }
}

/// The letters of a puzzle that has passed the counts and is at least two cells wide.
pub(super) struct Census {
    /// By [`Role`].
    pub(super) edges: [ByLetter; 4],
    /// By [`Zone`].
    pub(super) seams: [ByLetter; 3],
}

impl Census {
    pub(super) fn of(tiles: &Tiles) -> Self {
        let mut edges = [ByLetter::default(); 4];
        for kind in &tiles.kinds {
            for side in (0..4).filter(|&side| kind.edges[side] != FRAME) {
                edges[Role::of(kind.edges, side) as usize][usize::from(kind.edges[side])] +=
                    kind.copies;
            }
        }
        let [inner, inward, clockwise, _] = edges;
        let mut seams = [ByLetter::default(); 3];
        seams[Zone::Ring as usize] = clockwise;
        if inner == ByLetter::default() {
            // On a board two cells wide, side pieces face each other.
            seams[Zone::Spoke as usize] = inward.map(|edges| edges / 2);
        } else {
            seams[Zone::Spoke as usize] = inward;
            seams[Zone::Inner as usize] =
                std::array::from_fn(|letter| inner[letter].saturating_sub(inward[letter]) / 2);
        }
        Self { edges, seams }
    }

    /// The chance that two edges of inner pieces are equal.
    pub(super) fn inner_match(&self) -> f64 {
        let counts = self.edges[Role::Inner as usize].map(f64::from);
        let total: f64 = counts.iter().sum();
        counts.iter().map(|count| count * count).sum::<f64>() / (total * total).max(1.0)
    }

    /// The logarithm of how many solutions the pieces should have by chance:
    /// the ways to lay them out, times the share of all ways to join their
    /// edges that join only equal letters.
    pub(super) fn log_solutions(&self, tiles: &Tiles) -> f64 {
        let mut by_frame_edges = [0; 5];
        let mut layouts = 0.0;
        for kind in &tiles.kinds {
            by_frame_edges[kind.frame_edges()] += kind.copies;
            layouts -= log_factorial(kind.copies);
            if kind.frame_edges() == 0 {
                layouts += f64::from(kind.copies) * (kind.distinct_turns() as f64).ln();
            }
        }
        layouts += by_frame_edges.into_iter().map(log_factorial).sum::<f64>();
        layouts + self.seams.iter().map(log_orders).sum::<f64>()
            - self.edges.iter().map(log_orders).sum::<f64>()
    }
}

/// The logarithm of the number of different rows that these letters can form.
pub(super) fn log_orders(counts: &ByLetter) -> f64 {
    log_factorial(counts.iter().sum()) - counts.iter().copied().map(log_factorial).sum::<f64>()
}

fn log_factorial(count: u16) -> f64 {
    (2..=count).map(|factor| f64::from(factor).ln()).sum()
}
