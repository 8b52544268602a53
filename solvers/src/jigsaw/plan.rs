//! Chooses the tree that the complete search goes through, and the order of its branches.

use super::backtrack::Backtracker;
use super::census::{Census, Role};
use super::meter::{Meter, Stopped};
use super::order::{Order, Step, Zone};
use super::sweep::sweep;
use super::tiles::{BOTTOM, FRAME, RIGHT, TileId, Tiles};

/// Samples at each step in the first round of choosing a tree, and at most.
const FIRST_SAMPLES: usize = 256;
const MOST_SAMPLES: usize = 4096;
/// Choosing may take about one part in this many of the search itself.
const PLANNING_SHARE: f64 = 24.0;
/// The placements in a branch that is worth ranking.
const BRANCH_SIZE: f64 = 2000.0;
const FEWEST_BRANCHES: f64 = 64.0;
const UNMEASURED_BRANCHES: f64 = 1000.0;
/// The most tiles that all branches together may list.
const MOST_LISTED: usize = 2 << 20;

/// A tree that holds every solution or a turn of it, cut into branches.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    /// On a square board, the first corner: every solution has a turn that starts with it.
    pub(super) corner: Option<TileId>,
    /// An estimate of the placements in the tree; infinite if it is too large to sample.
    pub(super) size: f64,
}

impl Plan {
    /// Races the trees: each round samples those that are left more closely, and keeps the smaller half.
    pub(super) fn smallest(tiles: &Tiles, meter: &mut Meter) -> Result<Self, Stopped> {
        let mut plans = Self::candidates(tiles);
        let mut samples = FIRST_SAMPLES;
        plans[0].measure(tiles, samples, meter)?;
        while plans.len() > 1
            && samples <= MOST_SAMPLES
            && plans[0].size
                > PLANNING_SHARE * (plans.len() * samples * plans[0].steps.len()) as f64
        {
            for plan in &mut plans {
                plan.measure(tiles, samples, meter)?;
            }
            plans.sort_by(|one, other| one.size.total_cmp(&other.size));
            plans.truncate(plans.len().div_ceil(2));
            samples *= 4;
        }
        Ok(plans.swap_remove(0))
    }

    /// Lines both ways, from each corner piece.
    fn candidates(tiles: &Tiles) -> Vec<Self> {
        let mut plans = Vec::new();
        for crosswise in [false, true] {
            let steps = Order {
                crosswise,
                ..Order::LINES
            }
            .steps(tiles.size());
            let corners: Vec<_> = if tiles.size().is_square() {
                tiles
                    .shelf(&steps[0])
                    .fitting(FRAME, FRAME)
                    .map(Some)
                    .collect()
            } else {
                vec![None]
            };
            plans.extend(corners.into_iter().map(|corner| Self {
                steps: steps.clone(),
                corner,
                size: f64::INFINITY,
            }));
        }
        plans
    }

    fn measure(&mut self, tiles: &Tiles, samples: usize, meter: &mut Meter) -> Result<(), Stopped> {
        if let Some(mut sweep) = sweep(tiles, &self.steps) {
            self.size = sweep.tree_size(self.corner.as_slice(), samples, meter)?;
        }
        Ok(())
    }

    /// Every way to fill the first few cells, the likeliest first.
    pub(super) fn branches(&self, tiles: &Tiles, meter: &mut Meter) -> Result<Branches, Stopped> {
        let root = self.corner.as_slice();
        let wanted = if self.size.is_finite() {
            (self.size / BRANCH_SIZE).max(FEWEST_BRANCHES)
        } else {
            UNMEASURED_BRANCHES
        };
        let mut branches = Branches {
            depth: root.len(),
            tiles: root.to_vec(),
            ranking: vec![0],
        };
        'deepen: while (branches.len() as f64) < wanted && branches.depth + 1 < self.steps.len() {
            let depth = (branches.depth + 1 + branches.depth / 32).min(self.steps.len() - 1);
            let mut backtracker = Backtracker::new(tiles, &self.steps[..depth], root);
            let mut listed = Vec::new();
            while let Some(prefix) = backtracker.next(meter)? {
                if listed.len() + depth > MOST_LISTED {
                    break 'deepen;
                }
                listed.extend(prefix);
            }
            branches = Branches {
                depth,
                ranking: (0..(listed.len() / depth) as u32).collect(),
                tiles: listed,
            };
        }
        let census = Census::of(tiles);
        let mut ranking = std::mem::take(&mut branches.ranking);
        // The bits of a positive float sort as it does.
        ranking.sort_by_cached_key(|&branch| {
            (self.rivals(tiles, &census, branches.prefix(branch)) as f32).to_bits()
        });
        Ok(Branches {
            ranking,
            ..branches
        })
    }

    /// The product, over the seams of `prefix`, of how many edges could have
    /// met it. A match of a rare letter is less often an accident, so a
    /// solution is likelier where this is small, and there is less to search.
    fn rivals(&self, tiles: &Tiles, census: &Census, prefix: &[TileId]) -> f64 {
        let mut ring = census.seams[Zone::Ring as usize];
        let mut inner = census.edges[Role::Inner as usize];
        let mut rivals = 1.0;
        for (step, &tile) in self.steps.iter().zip(prefix) {
            for side in [RIGHT, BOTTOM] {
                let letter = usize::from(tiles.get(tile).edges[side]);
                let (left, used) = match step.seams[side] {
                    None => continue,
                    Some(Zone::Ring) => (&mut ring[letter], 1),
                    Some(Zone::Spoke) => (&mut inner[letter], 1),
                    Some(Zone::Inner) => (&mut inner[letter], 2),
                };
                rivals *= f64::from((*left).max(1));
                *left = left.saturating_sub(used);
            }
        }
        rivals
    }
}

/// Equally long prefixes that together cover a tree.
pub(super) struct Branches {
    depth: usize,
    tiles: Vec<TileId>,
    ranking: Vec<u32>,
}

impl Branches {
    pub(super) fn len(&self) -> usize {
        self.ranking.len()
    }

    /// So many branches from the one of rank `first`, or as many as there are.
    pub(super) fn ranked(&self, first: usize, count: usize) -> Vec<&[TileId]> {
        self.ranking
            .iter()
            .skip(first)
            .take(count)
            .map(|&branch| self.prefix(branch))
            .collect()
    }

    fn prefix(&self, branch: u32) -> &[TileId] {
        &self.tiles[branch as usize * self.depth..][..self.depth]
    }
}
