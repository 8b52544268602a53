//! Chooses the tree that the complete search goes through.
//!
//! Lines can run along rows or columns and, on a square board, start from any
//! corner piece. Each of these trees holds every solution or a turn of it, but
//! they differ in size.

use super::meter::{Meter, Stopped};
use super::order::{Order, Step};
use super::sweep::sweep;
use super::tiles::{FRAME, TileId, Tiles};

/// Samples at each step when a tree is measured, at least and at most.
const FEWEST_SAMPLES: usize = 128;
const MOST_SAMPLES: usize = 4096;
/// Sampling may take about one part in this many of a whole tree.
const PLANNING_SHARE: f64 = 200.0;
/// A tree of fewer placements is gone through before the others would be measured.
const SMALL_TREE: f64 = 5e5;

/// The ways to fill a board line by line.
pub(super) struct Tree {
    pub(super) steps: Vec<Step>,
    /// On a square board, the first corner: every solution has a turn that starts with it.
    pub(super) corner: Option<TileId>,
    /// An estimate of its placements; infinite if the board is too large to sample.
    pub(super) size: f64,
}

impl Tree {
    /// One with lines along the shorter side, roughly measured.
    pub(super) fn any(tiles: &Tiles, meter: &mut Meter) -> Result<Self, Stopped> {
        let steps = Order::LINES.steps(tiles.size());
        let corner = corners(tiles, &steps)[0];
        let size = match sweep(tiles, &steps) {
            Some(mut sweep) => sweep.tree_size(corner.as_slice(), FEWEST_SAMPLES, meter)?,
            None => f64::INFINITY,
        };
        Ok(Self {
            steps,
            corner,
            size,
        })
    }

    /// The smallest of the board's trees, unless this one is too small for the choice to pay.
    pub(super) fn or_smallest(mut self, tiles: &Tiles, meter: &mut Meter) -> Result<Self, Stopped> {
        if self.size < SMALL_TREE {
            return Ok(self);
        }
        let corners = corners(tiles, &self.steps);
        let affordable = self.size / PLANNING_SHARE / (2 * corners.len() * self.steps.len()) as f64;
        let samples = (affordable as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        self.size = f64::INFINITY;
        for order in Order::BOTH_LINES {
            let steps = order.steps(tiles.size());
            let Some(mut sweep) = sweep(tiles, &steps) else {
                continue;
            };
            for &corner in &corners {
                let size = sweep.tree_size(corner.as_slice(), samples, meter)?;
                if size < self.size {
                    (self.corner, self.size) = (corner, size);
                    self.steps.clone_from(&steps);
                }
            }
        }
        Ok(self)
    }
}

fn corners(tiles: &Tiles, steps: &[Step]) -> Vec<Option<TileId>> {
    if tiles.size().is_square() {
        Vec::from_iter(tiles.shelf(&steps[0]).fitting(FRAME, FRAME).map(Some))
    } else {
        vec![None]
    }
}
