//! A solution with its middle missing, and the roots from which such nodes grow.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::cube::group::{
    Cubies, Portable, SYMMETRIES, Symmetry, Turn, Turns, Vectors, Word, Words, tidy,
};

/// The most turns that a shortest word makes in a row on one axis. With no more
/// left, its two ends may be in one run, where their canonical orders would clash.
const LONGEST_RUN: usize = 4;
/// Shorter lengths are exhausted too soon to be worth splitting the root.
const SPLIT_FROM: usize = 13;

/// A word with its middle missing. In each pair, the end that grew last comes first.
#[derive(Clone, Copy)]
pub struct Node {
    /// What each end has still to solve: a cube, and its inverse.
    pub(super) cubes: [Cubies; 2],
    words: [Word; 2],
    /// The turns that each end may take next.
    pub(super) allowed: [Turns; 2],
    /// For each end and axis, a bound that no turn on that axis at that end can lower.
    pub(super) bounds: [[u8; 4]; 2],
    /// Whether the first of each pair is the back of the word.
    reversed: bool,
    pub(super) last_axis: u8,
}

impl Node {
    /// The root of all solutions of `cube`.
    fn whole(cube: Cubies) -> Self {
        Self {
            cubes: [cube, cube.inverse()],
            words: [Word::EMPTY; 2],
            allowed: [Turns::ALL; 2],
            bounds: [[0; 4]; 2],
            reversed: false,
            last_axis: 0,
        }
    }

    /// How many turns it has.
    pub(super) fn depth(&self) -> usize {
        self.words[0].len() + self.words[1].len()
    }

    pub(super) fn solution(&self) -> Vec<Turn> {
        let [front, back] = [self.reversed, !self.reversed].map(|end| self.words[usize::from(end)]);
        tidy(front.turns().chain(back.undone()))
    }

    /// The node with one more turn at an end.
    #[inline(always)]
    fn child(&self, vectors: impl Vectors, end: usize, turn: Turn) -> Self {
        let (other, word) = (1 - end, self.words[end].then(turn));
        let kept = u32::from_le_bytes(self.bounds[end]) & 0xff << (8 * turn.axis());
        Self {
            cubes: [
                vectors.compose(self.cubes[end], turn.cube()),
                vectors.compose(turn.inverse().cube(), self.cubes[other]),
            ],
            words: [word, self.words[other]],
            allowed: [word.followers(), self.allowed[other]],
            bounds: [kept.to_le_bytes(), [0; 4]],
            reversed: self.reversed ^ (end == 1),
            last_axis: turn.axis() as u8,
        }
    }

    /// Adds the children at the end with less choice.
    #[inline(always)]
    pub(super) fn expand(&self, vectors: impl Vectors, left: usize, children: &mut Vec<Self>) {
        let has_room = |end: usize| self.words[end].len() < Word::CAPACITY - LONGEST_RUN;
        let narrower = self.allowed[1].0.count_ones() < self.allowed[0].0.count_ones();
        let end = usize::from((left > LONGEST_RUN) & has_room(1) & (narrower | !has_room(0)));
        for turn in self.allowed[end] {
            let mut child = self.child(vectors, end, turn);
            child.narrow(
                0,
                turn.axis(),
                self.bounds[end][turn.axis() % 4].into(),
                left - 1,
            );
            if left - 1 <= LONGEST_RUN {
                child.allowed[1] = Turns::ALL;
            }
            children.push(child);
        }
    }

    /// Rules out an axis at an end, if the `bound` that its turns cannot lower takes all the turns `left`.
    #[inline(always)]
    pub(super) fn narrow(&mut self, end: usize, axis: usize, bound: usize, left: usize) {
        let allowed = self.allowed[end];
        self.allowed[end] =
            std::hint::select_unpredictable(bound >= left, allowed.without_axis(axis), allowed);
    }
}

/// The symmetries that take a cube to itself, or to its inverse. Each takes a solution to another.
pub struct Stabiliser {
    whole: Node,
    roots: OnceCell<Vec<Node>>,
    /// Each with the place in [`Node::cubes`] that it applies to.
    members: Vec<(&'static Symmetry, usize)>,
}

impl Stabiliser {
    pub fn of(cube: Cubies) -> Self {
        let whole = Node::whole(cube);
        let all = SYMMETRIES
            .as_flattened()
            .iter()
            .flat_map(|symmetry| [(symmetry, 0), (symmetry, 1)]);
        let members = all
            .filter(|&(symmetry, side)| symmetry.apply(whole.cubes[side]) == cube)
            .collect();
        Self {
            whole,
            roots: OnceCell::new(),
            members,
        }
    }

    /// From 1 to 96: about how many times less work its roots leave.
    pub fn order(&self) -> u64 {
        self.members.len() as u64
    }

    /// Nodes of one depth, which between them lead to a solution of `length` turns if that is the shortest.
    pub fn roots(&self, length: usize) -> &[Node] {
        match length {
            ..SPLIT_FROM => std::slice::from_ref(&self.whole),
            _ => self.roots.get_or_init(|| self.split()),
        }
    }

    fn split(&self) -> Vec<Node> {
        let whole = self.whole;
        if self.order() == 1 {
            let after = |&(word, _): &(Word, Cubies)| {
                word.turns()
                    .fold(whole, |node, turn| node.child(Portable, 0, turn))
            };
            return Words::triples().iter().map(after).collect();
        }
        // Both ends grow alike, since inverting swaps them. A node goes if an image of it came
        // earlier: one of its depth will do as well, and one nearer would give a shorter solution.
        let mut seen = HashSet::from([whole.cubes[0]]);
        let mut nodes = vec![whole];
        for _ in 0..4 {
            let children = nodes.iter().flat_map(|node| {
                node.allowed[1].map(|turn| {
                    let mut child = node.child(Portable, 1, turn);
                    // The images have canonical orders of their own, so only undoing is ruled out.
                    child.allowed[0] = Turns(Turns::ALL.0 & !(1 << turn.inverse().index()));
                    child
                })
            });
            nodes = children
                .filter(|child| seen.insert(self.least_image(child)))
                .collect();
        }
        nodes
    }

    fn least_image(&self, node: &Node) -> Cubies {
        let front = usize::from(node.reversed);
        let images = self
            .members
            .iter()
            .map(|&(symmetry, side)| symmetry.apply(node.cubes[front ^ side]));
        images.fold(node.cubes[front], Cubies::min)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// Distances come from meeting in the middle, with no symmetry.
    #[test]
    fn some_root_lies_on_a_shortest_solution() {
        let near: HashMap<Cubies, usize> = (0..=4)
            .flat_map(|length| Words::Canonical.list(length))
            .map(|(word, cube)| (cube, word.len()))
            .collect();
        let distance = |cube: Cubies| {
            let through = |(&half, length)| Some(length + near.get(&cube.then(half))?);
            near.iter().filter_map(through).min().unwrap()
        };
        let halves = Words::Canonical.list(4).into_iter().step_by(37);
        let mut tried = 0;
        for ((_, half), symmetry) in halves.zip(SYMMETRIES.as_flattened().iter().cycle()) {
            for other in [half, half.inverse()] {
                let cube = half.then(symmetry.apply(other));
                let stabiliser = Stabiliser::of(cube);
                if stabiliser.order() == 1 || near.contains_key(&cube) {
                    continue;
                }
                let roots = stabiliser.roots(SPLIT_FROM);
                let left = roots.iter().filter_map(|root| near.get(&root.cubes[0]));
                assert_eq!(left.min().map(|left| left + 4), Some(distance(cube)));
                tried += 1;
            }
        }
        assert!(tried > 100, "{tried}");
    }

    #[test]
    fn symmetry_leaves_fewer_roots() {
        let mut flipped = Cubies::SOLVED;
        flipped.0[..4].iter_mut().for_each(|edge| *edge |= 0x10);
        let stabiliser = Stabiliser::of(flipped);
        // Eight rotations and mirrors keep a face's edges, and the cube is its own inverse.
        assert_eq!(stabiliser.order(), 16);
        assert!(stabiliser.roots(SPLIT_FROM).len() < 2 * 114 * 114 / 16);
    }
}
