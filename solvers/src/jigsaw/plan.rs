//! Chooses the trees that the complete search goes through.
//!
//! Lines can run along rows or columns and, on a square board, start from any
//! corner piece. Each of these trees holds every solution or a turn of it, but
//! they differ in size, and in how early their ranking of branches meets it.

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
const MOST_TREES: usize = 4;
/// A tree so many times the size of the smallest is seldom worth a visit.
const LARGEST_RATIO: f64 = 8.0;

/// The ways to fill a board line by line.
#[derive(Clone, Copy)]
pub(super) struct Tree {
    /// Its place in [`Plan::orders`].
    pub(super) order: usize,
    /// On a square board, the first corner: every solution has a turn that starts with it.
    pub(super) corner: Option<TileId>,
    /// An estimate of its placements; infinite if it is too large to sample.
    pub(super) size: f64,
}

/// The trees worth searching.
pub(super) struct Plan {
    /// Along the shorter side, and across it.
    pub(super) orders: [Vec<Step>; 2],
    /// One or more, the smallest first.
    pub(super) trees: Vec<Tree>,
}

impl Plan {
    pub(super) fn new(tiles: &Tiles, meter: &mut Meter) -> Result<Self, Stopped> {
        let orders = [false, true].map(|crosswise| {
            Order {
                crosswise,
                ..Order::LINES
            }
            .steps(tiles.size())
        });
        let corners = if tiles.size().is_square() {
            Vec::from_iter(tiles.shelf(&orders[0][0]).fitting(FRAME, FRAME).map(Some))
        } else {
            vec![None]
        };
        let mut trees = Vec::new();
        let mut samples = FEWEST_SAMPLES;
        for (order, steps) in orders.iter().enumerate() {
            let Some(mut sweep) = sweep(tiles, steps) else {
                continue;
            };
            let mut measure = |corner: Option<TileId>, samples| {
                let size = sweep.tree_size(corner.as_slice(), samples, meter)?;
                Ok(Tree {
                    order,
                    corner,
                    size,
                })
            };
            if trees.is_empty() {
                let first = measure(corners[0], samples)?;
                if first.size < SMALL_TREE {
                    trees.push(first);
                    break;
                }
                let affordable =
                    first.size / PLANNING_SHARE / (2 * corners.len() * steps.len()) as f64;
                samples = (affordable as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
            }
            for &corner in &corners {
                trees.push(measure(corner, samples)?);
            }
        }
        trees.sort_by(|one, other| one.size.total_cmp(&other.size));
        trees.truncate(MOST_TREES);
        match trees.first().copied() {
            Some(smallest) => trees.retain(|tree| tree.size <= LARGEST_RATIO * smallest.size),
            None => trees.push(Tree {
                order: 0,
                corner: corners[0],
                size: f64::INFINITY,
            }),
        }
        Ok(Self { orders, trees })
    }

    pub(super) fn steps(&self, tree: &Tree) -> &[Step] {
        &self.orders[tree.order]
    }
}
