//! The tree of pre-moves and leads, walked in rounds from its likeliest nodes outwards.
//!
//! A node's *cost* says how unlikely the tables are to finish it: each turn adds to it, and
//! each of its [pairs](super::pairs) takes from it. A round walks the nodes up to some cost,
//! and looks up those that no earlier round reached. So the search goes deep where turns
//! build pairs, and stays shallow where they break them.
//!
//! Pre-moves grow outwards from the cube, which makes them a lead of its inverse, undone. So the
//! *bare* nodes, which have none, also give the inverse's view its roots.

use super::batch::{Batch, Matches, Node};
use super::pairs::Seams;
use crate::cube::group::{Cubies, Turn, Vectors, Word};

/// What a turn adds to the cost. It cuts the odds of a short enough finish to a third.
const TURN: i32 = 4;
/// Pairs count up to this worth. A cube with more has to part some before it can be solved.
const FULL_WORTH: i32 = 33;
/// What it costs to have no pre-moves, and so no twin to try.
const BARE: i32 = 2;
/// How much further each round goes, which about quadruples the nodes.
const STEP: i32 = 2;
/// The most turns of pre-moves and lead together.
pub const DEPTH: usize = 14;
/// How many rounds it takes to reach every node.
pub const ROUNDS: i32 = (TURN * DEPTH as i32 + FULL_WORTH + BARE) / STEP + 1;
/// How many nodes are visited at a time.
const CHUNK: usize = 64;
/// A batch is passed on after this many visits even if it has room, so that the meter is read.
const MOST_VISITS: usize = 4096;

/// The tree, as far as one round goes.
pub struct Tree {
    seams: Seams,
    /// The greatest cost in this round.
    limit: i32,
    pending: Vec<Node>,
    parents: [Node; CHUNK],
    queue: [(u32, u32); CHUNK],
}

impl Tree {
    pub fn new(seams: Seams, roots: impl Iterator<Item = Node>, round: i32) -> Self {
        Self {
            seams,
            limit: (round + 1) * STEP - 1,
            pending: roots.collect(),
            parents: [Node::root(Cubies::SOLVED, 0); CHUNK],
            queue: [(0, 0); CHUNK],
        }
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    /// Puts in `batch` the next nodes that are new in this round, going no deeper than
    /// `deepest`. Returns how many nodes it visited, new or not.
    #[inline(always)]
    pub fn fill(&mut self, vectors: impl Vectors, batch: &mut Batch<'_>, deepest: usize) -> usize {
        let deepest = (deepest as i32).min(self.limit / TURN);
        let mut visits = 0;
        while !self.is_done() && batch.room() >= CHUNK && visits < MOST_VISITS {
            visits += self.visit(vectors, batch, deepest);
        }
        visits
    }

    /// Replaces the last few pending nodes with their children, and counts them.
    #[inline(always)]
    fn visit(&mut self, vectors: impl Vectors, batch: &mut Batch<'_>, deepest: i32) -> usize {
        let limit = self.limit;
        let start = self.pending.len().saturating_sub(CHUNK);
        let count = self.pending.len() - start;
        self.parents[..count].copy_from_slice(&self.pending[start..]);
        self.pending.truncate(start);

        let mut children = Matches::new(&mut self.queue);
        let (mut bare, mut bares) = ([(0, 0); CHUNK], 0);
        for (index, node) in self.parents[..count].iter_mut().enumerate() {
            let pairs = self.seams.pairs(vectors, &node.cube);
            let (worth, depth) = (pairs.worth(vectors), i32::from(node.depth));
            let own = TURN * depth + (FULL_WORTH - worth).max(0);
            let toll = i32::from(node.toll).max(own);
            let is_bare = node.pre_face == 0;
            let cost = toll.max(own + BARE * i32::from(is_bare));
            batch.offer(node, (limit - STEP < cost) & (cost <= limit));

            // What a turn has to add to the pairs' worth, for the child to be within the limit.
            let gain = (TURN * (depth + 1) + FULL_WORTH - worth - limit).max(-FULL_WORTH);
            let turns = pairs.turns_that_gain(vectors, gain as i8).0 & node.lead.followers().0;
            children.push(
                index,
                u32::from(turns) * u32::from((toll <= limit) & (depth < deepest)),
            );
            node.toll = toll as u8;
            bare[bares % CHUNK] = (index as u8, worth as u8);
            bares += usize::from(is_bare);
        }
        while let Some((index, turn)) = children.pop() {
            let (node, turn) = (&self.parents[index % CHUNK], Turn::from_index(turn));
            self.pending.push(Node {
                cube: vectors.compose(node.cube, turn.cube()),
                lead: node.lead.then(turn),
                depth: node.depth + 1,
                ..*node
            });
        }
        self.invert(vectors, &mut bare[..bares]);
        count
    }

    /// Makes roots for the inverse's view from the `bare` parents, each given by its index and worth.
    #[inline(always)]
    fn invert(&mut self, vectors: impl Vectors, bare: &mut [(u8, u8)]) {
        let mut roots = 0;
        for place in 0..bare.len() {
            let (index, worth) = bare[place];
            bare[roots].0 = index;
            roots += usize::from(self.gives_a_root(
                vectors,
                &self.parents[usize::from(index) % CHUNK],
                worth,
            ));
        }
        for &(index, _) in &bare[..roots] {
            let node = &self.parents[usize::from(index) % CHUNK];
            self.pending.push(Node {
                cube: node.cube.inverse(),
                undone_pre_moves: node.lead,
                lead: Word::EMPTY,
                // Each view is the inverse of the one three places on.
                view: (node.view + 3) % 6,
                pre_face: node.lead.last().face() as u8,
                ..*node
            });
        }
    }

    /// Whether a bare node's lead makes pre-moves. Twins are looked up together, so the one with better pairs does.
    #[inline(always)]
    fn gives_a_root(&self, vectors: impl Vectors, node: &Node, worth: u8) -> bool {
        let last = node.lead.last();
        let twin = vectors.compose(vectors.compose(node.cube, last.cube()), last.cube());
        let other = self.seams.pairs(vectors, &twin).worth(vectors);
        node.lead.undoes_an_exit() & (i32::from(worth) + i32::from(last.is_clockwise()) > other)
    }
}
