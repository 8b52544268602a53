//! Choosing the next attempt.

use std::ops::Range;

use super::Grading;
use crate::results::{Manifest, Row, Shard};

/// Chooses attempts, and sees their results. One that it never chooses has no row.
pub(crate) trait Policy: Send {
    /// It may name attempts that the run already has, and has then seen their rows.
    fn next(&mut self) -> Next;

    /// Takes in a row, by the place of its case in the plan and of its solver in the run. The rows
    /// of a resumed run come first, in any order.
    fn see(&mut self, _position: u64, _solver: usize, _row: &Row<'_>) {}

    /// Notes in `run.json` what it has decided, once it is done.
    fn conclude(&self, _manifest: &mut Manifest) {}
}

pub(crate) enum Next {
    /// These solvers on the case at this position.
    Case(u64, Vec<usize>),
    /// Nothing, until another result is in. If none is on its way, that is the end.
    Wait,
    Done,
}

/// Every solver on one case before the next, so that a slow minute falls on all alike.
pub(super) struct InOrder {
    shard: Shard,
    left: Range<u64>,
    solvers: usize,
}

impl InOrder {
    pub(super) fn new(grading: &Grading, shard: Shard) -> Self {
        Self {
            shard,
            left: 0..shard.share(grading.plan.len()),
            solvers: grading.solvers.len(),
        }
    }
}

impl Policy for InOrder {
    fn next(&mut self) -> Next {
        self.left.next().map_or(Next::Done, |nth| {
            Next::Case(self.shard.position(nth), (0..self.solvers).collect())
        })
    }
}
