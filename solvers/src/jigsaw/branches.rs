//! Cuts a tree into branches, the likeliest to hold a solution first.

use super::backtrack::Backtracker;
use super::census::{Census, Role};
use super::meter::{Meter, Stopped};
use super::order::{Step, Zone};
use super::tiles::{BOTTOM, RIGHT, TileId, Tiles};

/// The most tiles that a tree's branches may list.
const MOST_LISTED: usize = 1 << 20;

/// Every way to fill the first few cells.
pub(super) struct Branches {
    /// How many cells those are.
    pub(super) depth: usize,
    tiles: Vec<TileId>,
    /// Their places in `tiles`, the likeliest first.
    ranking: Vec<u32>,
}

impl Branches {
    /// Goes deeper from `root` until there are as many as `wanted`, or too many to list.
    pub(super) fn new(
        tiles: &Tiles,
        steps: &[Step],
        root: &[TileId],
        wanted: usize,
        meter: &mut Meter,
    ) -> Result<Self, Stopped> {
        let (mut depth, mut count, mut listed) = (root.len(), 1, root.to_vec());
        'deepen: while (1..wanted).contains(&count) && depth + 1 < steps.len() {
            let deeper = (depth + 1 + depth / 32).min(steps.len() - 1);
            let mut backtracker = Backtracker::new(tiles, &steps[..deeper], root);
            let mut longer = Vec::new();
            while let Some(prefix) = backtracker.next(meter)? {
                if longer.len() + deeper > MOST_LISTED {
                    break 'deepen;
                }
                longer.extend(prefix);
            }
            (depth, count, listed) = (deeper, longer.len() / deeper, longer);
        }

        let census = Census::of(tiles);
        let mut ranking = Vec::from_iter(0..count as u32);
        // The bits of a positive float sort as it does.
        ranking.sort_by_cached_key(|&branch| {
            let prefix = &listed[branch as usize * depth..][..depth];
            (rivals(tiles, steps, &census, prefix) as f32).to_bits()
        });
        Ok(Self {
            depth,
            tiles: listed,
            ranking,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.ranking.len()
    }

    /// The tiles of the branch with this rank.
    pub(super) fn get(&self, rank: usize) -> &[TileId] {
        &self.tiles[self.ranking[rank] as usize * self.depth..][..self.depth]
    }
}

/// The product, over the seams of `prefix`, of how many edges could have
/// met it. A match of a rare letter is less often an accident, so a
/// solution is likelier where this is small, and there is less to search.
fn rivals(tiles: &Tiles, steps: &[Step], census: &Census, prefix: &[TileId]) -> f64 {
    let mut ring = census.seams[Zone::Ring as usize];
    let mut inner = census.edges[Role::Inner as usize];
    let mut rivals = 1.0;
    for (step, &tile) in steps.iter().zip(prefix) {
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
