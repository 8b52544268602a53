//! 2-SAT, by the strongly connected components of the implication graph.
//!
//! A formula is satisfiable unless a variable shares a component with its
//! negation. Components are finished in reverse topological order, so making each
//! one true as it is finished, unless its mirror image already is, satisfies it.

use std::ops::Not;

use super::Pace;
use crate::Unsolved;

/// A variable with one of its two values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Literal(u32);

impl Literal {
    pub(super) fn new(variable: usize, value: bool) -> Self {
        Self(2 * variable as u32 + u32::from(value))
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A conjunction of implications. Each is a link in the list of its premise.
pub(super) struct Formula {
    /// For each literal, its newest link.
    heads: Vec<u32>,
    /// A consequence, and the premise's next older link. Link 0 ends every list.
    links: Vec<(Literal, u32)>,
    /// The literals that are known to be false.
    forbidden: Vec<bool>,
}

/// A literal whose consequences are being searched.
struct Visit {
    literal: Literal,
    /// Its own place in the order of discovery.
    rank: u32,
}

/// The rank of a literal not yet met. Finished ones count down from `u32::MAX`, by component.
const UNSEEN: u32 = 0;

impl Formula {
    pub(super) fn new(variables: usize) -> Self {
        Self {
            heads: vec![0; 2 * variables],
            links: vec![(Literal(0), 0)],
            forbidden: vec![false; 2 * variables],
        }
    }

    /// Most variables are forced early, so what is known already keeps the graph small.
    pub(super) fn imply(&mut self, premise: Literal, consequence: Literal) {
        let is_false = |literal: Literal| self.forbidden[literal.index()];
        if is_false(premise) || is_false(!consequence) {
            return;
        }
        if is_false(consequence) {
            self.forbid(premise);
        } else if is_false(!premise) {
            self.forbid(!consequence);
        } else {
            self.link(premise, consequence);
            self.link(!consequence, !premise);
        }
    }

    pub(super) fn forbid(&mut self, literal: Literal) {
        if !std::mem::replace(&mut self.forbidden[literal.index()], true) {
            self.link(literal, !literal);
        }
    }

    fn link(&mut self, from: Literal, to: Literal) {
        let older = std::mem::replace(&mut self.heads[from.index()], self.links.len() as u32);
        self.links.push((to, older));
    }

    /// A value for each variable, if any satisfy the formula. This is Tarjan's search, without recursion.
    pub(super) fn satisfy(mut self, pace: &mut Pace<'_>) -> Result<Option<Vec<bool>>, Unsolved> {
        // While a literal is open, the least rank that it is known to reach.
        let mut ranks = vec![UNSEEN; self.heads.len()];
        let (mut path, mut open) = (Vec::<Visit>::new(), Vec::new());
        let (mut discovered, mut component) = (UNSEEN, u32::MAX);
        for root in (0..self.heads.len() as u32).map(Literal) {
            let mut next = root;
            loop {
                if ranks[next.index()] == UNSEEN {
                    pace.advance(1)?;
                    discovered += 1;
                    ranks[next.index()] = discovered;
                    path.push(Visit {
                        literal: next,
                        rank: discovered,
                    });
                    open.push(next);
                }
                let Some(&Visit { literal, rank }) = path.last() else {
                    break;
                };
                let own = literal.index();
                ranks[own] = ranks[own].min(ranks[next.index()]);
                if self.heads[own] != 0 {
                    (next, self.heads[own]) = self.links[self.heads[own] as usize];
                    continue;
                }
                if ranks[own] == rank {
                    while let Some(member) = open.pop() {
                        ranks[member.index()] = component;
                        if member == literal {
                            break;
                        }
                    }
                    component -= 1;
                }
                path.pop();
                next = literal;
            }
        }
        let value = |&[no, yes]: &[u32; 2]| (no != yes).then_some(yes > no);
        Ok(ranks.as_chunks().0.iter().map(value).collect())
    }
}
