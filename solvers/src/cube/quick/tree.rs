//! The tree of a solution's two ends, walked in rounds from its likeliest nodes outwards.
//!
//! A node has six *views*: either end may go on into the H of any axis. A view's *worth*,
//! which comes from the node's [pairs](super::pairs), says how likely the tables are to finish
//! it, and each turn makes that less likely. So a round asks for more worth the deeper it goes,
//! and each round asks for less than the one before. It looks up only the views that are new.
//!
//! A node grows at its second end first, and then at its first, so that each is reached once.

use super::pairs::{Pairs, SeamSet, Seams};
use super::picks::{self, Picks};
use crate::cube::group::{Cubies, Ending, Turn, Turns, Vectors, Word};

/// What a pair is worth, and a split pair.
pub const PAIR: i32 = 8;
pub const SPLIT: i32 = 4;
/// What a far word's twin adds if it has as many pairs, and what it costs to have no twin.
const EQUAL_TWIN: i32 = 2;
const NO_TWIN: i32 = 3;
/// How much more worth each turn asks for.
const TURN: i32 = 14;
/// How much less each round asks for, which about trebles the nodes.
const STEP: i32 = 6;
/// By end, how far short a child's promise may fall. Nodes that grow at the second lead to the most others.
const LEEWAY: [i32; 2] = [2, 8];
/// No round asks for this worth. A cube with so many pairs has to part some before it can be solved.
const FULL_WORTH: i32 = 104;
/// More than any view is worth.
const UNREACHABLE: i32 = 1000;
/// The most turns at both ends together.
pub const DEPTH: usize = 14;
/// How many rounds it takes to reach every node.
pub const ROUNDS: i32 = (TURN * DEPTH as i32 + FULL_WORTH + NO_TWIN) / STEP + 1;
/// How many nodes are visited at a time.
const CHUNK: usize = 256;

/// A solution with its middle missing.
#[derive(Clone, Copy)]
pub struct Node {
    /// What each end has still to solve: a cube, and its inverse.
    pub cubes: [Cubies; 2],
    /// The turns so far of the cube's solution, and of its inverse's.
    pub words: [Word; 2],
    /// Whether this round is the first to reach it.
    is_new: bool,
}

/// Nodes of one depth, and the lookups that they are due in this round.
pub struct Chunk<'a> {
    pub nodes: &'a [Node],
    /// For each node, bit `4 * end + axis` for each view to look up.
    pub views: &'a [u32],
    pub depth: usize,
    /// The least worth of those views.
    pub need: i32,
}

/// The worth that a depth asks for, in this round and in the one before.
#[derive(Clone, Copy)]
struct Needs {
    now: i32,
    before: i32,
}

/// What is known of one end of a node.
#[derive(Clone, Copy)]
struct End {
    pairs: Pairs,
    ending: Ending,
}

impl End {
    /// The split pairs, less those that its last turn may have parted, which it will not undo.
    #[inline(always)]
    fn split(self) -> SeamSet {
        self.pairs.split().off_face(self.ending.face())
    }

    /// A bit for each axis on which the view from `self` to the `far` end has a worth in `low..high`.
    #[inline(always)]
    fn axes_worth(self, far: Self, low: i32, high: i32) -> u32 {
        // One lookup serves the far word and its twin, so only the one with more pairs makes it.
        let gain = far.pairs.half_turn_gain(far.ending.face());
        let is_bare = far.ending.0 == 0;
        let is_better = (gain < i32::from(far.ending.is_clockwise())) | is_bare;
        let twin = if is_bare {
            -NO_TWIN
        } else {
            EQUAL_TWIN * i32::from(gain == 0)
        };
        let worth = PAIR * self.pairs.joined.count() + SPLIT * self.split().count() + twin;
        let mut axes = 0;
        for axis in 0..3 {
            // The finish most often ends with a turn of the axis.
            let worth = worth + SPLIT * far.split().count_on(axis);
            axes |= u32::from((low <= worth) & (worth < high) & is_better) << axis;
        }
        axes & far.ending.exit_axes()
    }

    /// The turns at this end that promise a child of this `worth`.
    #[inline(always)]
    fn turns_worth(self, far: Self, worth: i32) -> u32 {
        // Few split pairs last a turn, so they count for little.
        let kept = PAIR * self.pairs.joined.count() + self.split().count() + far.split().count();
        self.pairs
            .turns_that_gain((worth - kept + PAIR - 1) >> PAIR.ilog2())
    }
}

/// The [`End`]s of a chunk, a column for each field, so that the compiler can weigh many at once.
struct Ends {
    joined: [u32; CHUNK],
    clockwise: [u32; CHUNK],
    anticlockwise: [u32; CHUNK],
    half_turn: [u32; CHUNK],
    endings: [u32; CHUNK],
}

impl Ends {
    const EMPTY: Self = Self {
        joined: [0; CHUNK],
        clockwise: [0; CHUNK],
        anticlockwise: [0; CHUNK],
        half_turn: [0; CHUNK],
        endings: [0; CHUNK],
    };

    #[inline(always)]
    fn set(&mut self, index: usize, pairs: Pairs, word: Word) {
        self.joined[index] = pairs.joined.0;
        self.clockwise[index] = pairs.clockwise.0;
        self.anticlockwise[index] = pairs.anticlockwise.0;
        self.half_turn[index] = pairs.half_turn.0;
        self.endings[index] = word.ending().0;
    }

    #[inline(always)]
    fn get(&self, index: usize) -> End {
        End {
            pairs: Pairs {
                joined: SeamSet(self.joined[index]),
                clockwise: SeamSet(self.clockwise[index]),
                anticlockwise: SeamSet(self.anticlockwise[index]),
                half_turn: SeamSet(self.half_turn[index]),
            },
            ending: Ending(self.endings[index]),
        }
    }
}

pub struct Tree {
    seams: Seams,
    root: Node,
    /// The views that are searched, as in [`Chunk::views`].
    views: u32,
    round: i32,
    /// The nodes that wait, by depth and by whether their second end can still grow.
    queues: [[Vec<Node>; 2]; DEPTH + 2],
    /// The queue that the last chunk still lies in, and where the chunk starts.
    visited: (usize, usize),
    ends: [Ends; 2],
    /// For each node of the chunk: the worth from which its views were looked up in earlier rounds.
    ceilings: [i32; CHUNK],
    /// As [`Chunk::views`]. The compiler vectorises a loop only if what it writes lies apart, in a box.
    due: Box<[u32; CHUNK]>,
    /// By end and node: the turns to its children, and from bit 16 those that an earlier round took.
    children: Box<[[u32; CHUNK]; 2]>,
    picks: Picks,
}

impl Tree {
    pub fn new(seams: Seams, cube: Cubies, views: u32) -> Self {
        Self {
            seams,
            root: Node {
                cubes: [cube, cube.inverse()],
                words: [Word::EMPTY; 2],
                is_new: true,
            },
            views,
            round: 0,
            queues: Default::default(),
            visited: (0, 0),
            ends: [Ends::EMPTY; 2],
            ceilings: [0; CHUNK],
            due: Box::new([0; CHUNK]),
            children: Box::new([[0; CHUNK]; 2]),
            picks: Picks::new(),
        }
    }

    /// How many rounds have begun.
    pub fn round(&self) -> i32 {
        self.round
    }

    pub fn start_round(&mut self) {
        self.queues
            .as_flattened_mut()
            .iter_mut()
            .for_each(Vec::clear);
        self.visited = (0, 0);
        self.queues[0][1].push(Node {
            is_new: self.round == 0,
            ..self.root
        });
        self.round += 1;
    }

    fn needs(&self, depth: usize) -> Needs {
        let need = |round: i32| match FULL_WORTH + TURN * depth as i32 - round * STEP {
            FULL_WORTH.. => UNREACHABLE,
            need => need,
        };
        Needs {
            now: need(self.round),
            before: need(self.round - 1),
        }
    }

    /// Visits the round's next nodes, and queues their children down to the depth `deepest`.
    #[inline(always)]
    pub fn next(&mut self, vectors: impl Vectors, deepest: usize) -> Option<Chunk<'_>> {
        let queues = self.queues.as_flattened_mut();
        queues[self.visited.0].truncate(self.visited.1);
        // Deep and full chunks first keeps the queues short.
        let full = queues.iter().rposition(|queue| queue.len() >= CHUNK);
        let place = full.or_else(|| queues.iter().position(|queue| !queue.is_empty()))?;
        let start = queues[place].len().saturating_sub(CHUNK);
        self.visited = (place, start);

        let (depth, both_grow) = (place / 2, place % 2 == 1);
        let count = self.weigh(vectors, depth, both_grow);
        if depth < deepest {
            self.grow::<0>(vectors, count);
            if both_grow {
                self.grow::<1>(vectors, count);
            }
        }
        Some(Chunk {
            nodes: &self.queues.as_flattened()[place][start..],
            views: &self.due[..count],
            depth,
            need: self.needs(depth).now,
        })
    }

    /// Finds the views that are due in the chunk, and counts its nodes.
    #[inline(always)]
    fn weigh(&mut self, vectors: impl Vectors, depth: usize, both_grow: bool) -> usize {
        let needs = self.needs(depth);
        let nodes = &self.queues[depth][usize::from(both_grow)][self.visited.1..];
        let (count, seams) = (nodes.len().min(CHUNK), self.seams);
        for (index, node) in nodes[..count].iter().enumerate() {
            for (end, ends) in self.ends.iter_mut().enumerate() {
                ends.set(
                    index,
                    seams.pairs(vectors, &node.cubes[end]),
                    node.words[end],
                );
            }
            self.ceilings[index] =
                std::hint::select_unpredictable(node.is_new, UNREACHABLE, needs.before);
        }
        let (due, views) = (&mut *self.due, self.views);
        for (index, due) in due[..count].iter_mut().enumerate() {
            let (first, second) = (self.ends[0].get(index), self.ends[1].get(index));
            let (low, high) = (needs.now, self.ceilings[index]);
            *due = views
                & (first.axes_worth(second, low, high) | second.axes_worth(first, low, high) << 4);
        }
        count
    }

    /// Queues the children at one end of the chunk's `count` nodes.
    #[inline(always)]
    fn grow<const END: usize>(&mut self, vectors: impl Vectors, count: usize) {
        let (place, start) = self.visited;
        let (depth, count) = (place / 2, count.min(CHUNK));
        let needs = self.needs(depth + 1);
        for (index, children) in self.children[END][..count].iter_mut().enumerate() {
            let (near, far) = (self.ends[END].get(index), self.ends[1 - END].get(index));
            let was_visited = self.ceilings[index] < UNREACHABLE;
            let taken = near.turns_worth(far, needs.before - LEEWAY[END]) * u32::from(was_visited);
            *children = near.turns_worth(far, needs.now - LEEWAY[END]) | taken << 16;
        }
        for (children, &ending) in self.children[END][..count]
            .iter_mut()
            .zip(&self.ends[END].endings)
        {
            let Turns(followers) = Word(ending.into()).followers();
            *children &= 0xffff_0000 | u32::from(followers);
        }
        let (shallower, deeper) = self.queues.split_at_mut(depth + 1);
        let (nodes, queue) = (&shallower[depth][place % 2][start..], &mut deeper[0][END]);
        // So few nodes at a time that a list of picks has room for all their children.
        let parts = nodes
            .chunks(picks::ROOM / 16)
            .zip(self.children[END][..count].chunks(picks::ROOM / 16));
        for (nodes, children) in parts {
            for (index, turn) in self.picks.list::<2>(children) {
                let (node, turn) = (&nodes[index], Turn::from_index(turn));
                let near = vectors.compose(node.cubes[END], turn.cube());
                let far = vectors.compose(turn.inverse().cube(), node.cubes[1 - END]);
                let mut words = node.words;
                words[END] = words[END].then(turn);
                queue.push(Node {
                    cubes: if END == 0 { [near, far] } else { [far, near] },
                    words,
                    is_new: children[index] >> 16 >> turn.index() & 1 == 0,
                });
            }
        }
    }
}
