//! Choosing the next attempt.

use std::ops::Range;

use super::Grading;
use crate::results::{Manifest, Row, Shard};

/// Chooses attempts, and sees their results. One that it never chooses has no row.
pub(crate) trait Policy: Send {
    /// It may name attempts that the run already has, and has then seen their rows.
    fn next(&mut self) -> Next;

    /// Takes in a row once it has all its attempts, by the place of its case in the plan and of its solver in the run. The rows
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
    /// The nth case to be run is case `n * stride` of the shard, modulo their number.
    stride: u64,
}

impl InOrder {
    pub(super) fn new(grading: &Grading, shard: Shard) -> Self {
        let cases = shard.share(grading.plan.len());
        // Cases mostly come in order of size. Were they timed so, a machine that slows down during
        // the run would pass for growth. Steps of the golden ratio spread each size over the run.
        let golden = (cases as f64 * 0.618_034) as u64;
        let stride = (golden..cases).find(|&stride| gcd(stride, cases) == 1);
        let is_spread = grading.clock().is_some() && !grading.config.lazy;
        Self {
            shard,
            left: 0..cases,
            solvers: grading.solvers.len(),
            stride: stride.filter(|_| is_spread).unwrap_or(1),
        }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Policy for InOrder {
    fn next(&mut self) -> Next {
        self.left.next().map_or(Next::Done, |nth| {
            let nth = nth * self.stride % self.left.end;
            Next::Case(self.shard.position(nth), (0..self.solvers).collect())
        })
    }
}
