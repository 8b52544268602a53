//! Cuts a [`Plan`]'s trees into jobs, the likeliest to meet a solution first.

use std::ops::Range;

use super::backtrack::Backtracker;
use super::census::{Census, Role};
use super::meter::{Meter, Stopped};
use super::order::{Step, Zone};
use super::plan::{Plan, Tree};
use super::tiles::{BOTTOM, RIGHT, TileId, Tiles};

/// The placements of the smallest tree for each branch that is listed.
const BRANCH_SIZE: f64 = 4000.0;
const FEWEST_BRANCHES: f64 = 64.0;
const UNMEASURED_BRANCHES: f64 = 1000.0;
/// The most tiles that all branches together may list.
const MOST_LISTED: usize = 3 << 20;
/// The placements in a job that keeps the sweep's batches full.
const JOB_SIZE: f64 = 1e5;
/// The other trees together get at most this share of the smallest, which bounds the cost of a proof.
const OTHERS_SHARE: f64 = 0.5;

/// Jobs that between them cover one whole tree.
pub(super) struct Schedule {
    /// For each tree.
    branches: Vec<Branches>,
    /// A tree, and the ranks of some of its branches.
    jobs: Vec<(u8, Range<u32>)>,
}

impl Schedule {
    /// Always takes the job with the best chance for its cost, given that its tree's earlier ones
    /// have failed. Where ranks say little that chance only grows, so the search keeps to one tree.
    pub(super) fn new(tiles: &Tiles, plan: &Plan, meter: &mut Meter) -> Result<Self, Stopped> {
        let smallest = plan.trees[0].size;
        let wanted = if smallest.is_finite() {
            (smallest / BRANCH_SIZE / plan.trees.len() as f64).max(FEWEST_BRANCHES)
        } else {
            UNMEASURED_BRANCHES
        };
        let room = MOST_LISTED / plan.trees.len();
        let list = |tree| Branches::new(tiles, plan.steps(tree), tree, wanted, room, meter);
        let branches: Vec<_> = plan.trees.iter().map(list).collect::<Result<_, _>>()?;

        let cost = |tree: usize| plan.trees[tree].size / branches[tree].ranking.len() as f64;
        let mut next = vec![0; branches.len()];
        let (mut jobs, mut spent_on_others) = (Vec::new(), 0.0);
        while next
            .iter()
            .zip(&branches)
            .all(|(&next, all)| next < all.ranking.len())
        {
            let promise =
                |tree: usize| f64::from(branches[tree].ranking[next[tree]].0) / cost(tree);
            let open = if spent_on_others < OTHERS_SHARE * smallest {
                branches.len()
            } else {
                1
            };
            let tree = (1..open).fold(0, |best, tree| {
                if promise(tree) > promise(best) {
                    tree
                } else {
                    best
                }
            });
            let length = ((JOB_SIZE / cost(tree)) as usize)
                .clamp(1, branches[tree].ranking.len() - next[tree]);
            jobs.push((tree as u8, next[tree] as u32..(next[tree] + length) as u32));
            next[tree] += length;
            if tree > 0 {
                spent_on_others += length as f64 * cost(tree);
            }
        }
        Ok(Self { branches, jobs })
    }

    pub(super) fn len(&self) -> usize {
        self.jobs.len()
    }

    /// A job's tree, and its prefixes.
    pub(super) fn job(&self, job: usize) -> Option<(usize, Vec<&[TileId]>)> {
        let (tree, ranks) = self.jobs.get(job)?.clone();
        let Branches {
            depth,
            tiles,
            ranking,
        } = &self.branches[usize::from(tree)];
        let prefix = |rank: u32| &tiles[ranking[rank as usize].1 as usize * depth..][..*depth];
        Some((tree.into(), ranks.map(prefix).collect()))
    }
}

/// Every way to fill the first few cells of a tree.
struct Branches {
    depth: usize,
    tiles: Vec<TileId>,
    /// The likeliest first: the chance that it holds a solution if no earlier one does, and its place in `tiles`.
    ranking: Vec<(f32, u32)>,
}

impl Branches {
    /// Goes deeper until there are as many as `wanted`, or their tiles would not fit in `room`.
    fn new(
        tiles: &Tiles,
        steps: &[Step],
        tree: &Tree,
        wanted: f64,
        room: usize,
        meter: &mut Meter,
    ) -> Result<Self, Stopped> {
        let root = tree.corner.as_slice();
        let (mut depth, mut count, mut listed) = (root.len(), 1, root.to_vec());
        'deepen: while count > 0 && (count as f64) < wanted && depth + 1 < steps.len() {
            let deeper = (depth + 1 + depth / 32).min(steps.len() - 1);
            let mut backtracker = Backtracker::new(tiles, &steps[..deeper], root);
            let mut longer = Vec::new();
            while let Some(prefix) = backtracker.next(meter)? {
                if longer.len() + deeper > room {
                    break 'deepen;
                }
                longer.extend(prefix);
            }
            (depth, count, listed) = (deeper, longer.len() / deeper, longer);
        }

        let census = Census::of(tiles);
        let mut ranking = Vec::from_iter((0..count).map(|branch| {
            let rivals = rivals(tiles, steps, &census, &listed[branch * depth..][..depth]);
            (rivals.min(f32::MAX.into()) as f32, branch as u32)
        }));
        // The bits of a positive float sort as it does.
        ranking.sort_unstable_by_key(|&(rivals, branch)| {
            u64::from(rivals.to_bits()) << 32 | u64::from(branch)
        });
        let mut later = 0.0;
        for (entry, _) in ranking.iter_mut().rev() {
            let weight = f64::from(*entry).recip();
            later += weight;
            *entry = (weight / later) as f32;
        }
        Ok(Self {
            depth,
            tiles: listed,
            ranking,
        })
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
