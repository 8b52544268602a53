//! Keeps the sweep from boards whose [`Ring`] cannot close.
//!
//! It asks once a line, just after the two frame cells that end one and start the next. That
//! can leave a third of the tree. But a long gap is dear to try, and one of few letters nearly
//! always closes. So each line keeps an account, and asks only while it is in credit.

use super::order::Step;
use super::packed::{Index, Queue, Word};
use super::ring::{MOST_CACHED_GAPS, Ring};
use super::tiles::Tiles;

// An account's unit is what each board brings in, so that a line that stopped asking tries again.
/// What a question costs.
const ASKED: i64 = 32;
/// What a gap costs that was not in the cache.
const TRIED: i64 = 256;
/// What a dropped board saves.
const DROPPED: i64 = 512;

pub(super) struct Watch {
    ring: Ring,
    /// For each step that asks.
    accounts: Vec<Option<Account>>,
}

struct Account {
    /// The frame cells that are left.
    empty: usize,
    credit: i64,
}

impl Watch {
    /// For `steps` that go line by line.
    pub(super) fn new(tiles: &Tiles, steps: &[Step]) -> Option<Self> {
        let account = |depth: usize| {
            let (done, left) = steps.split_at(depth);
            let follows_frame = done.last().is_some_and(|step| !step.is_inner());
            (follows_frame && left[0].is_inner()).then(|| Account {
                empty: left.iter().filter(|step| !step.is_inner()).count(),
                credit: 0,
            })
        };
        Some(Self {
            ring: Ring::new(tiles, steps, MOST_CACHED_GAPS)?,
            accounts: (0..steps.len()).map(account).collect(),
        })
    }

    /// Drops hopeless `boards` from the `first` on. They wait at `depth`.
    #[inline]
    pub(super) fn prune<W: Word>(
        &mut self,
        index: &Index<W>,
        depth: usize,
        boards: &mut Queue<W>,
        first: usize,
    ) {
        let Some(Account { empty, credit }) = &mut self.accounts[depth] else {
            return;
        };
        let (ring, before) = (&mut self.ring, boards.len);
        let arrived = (before - first) as i64;
        *credit += arrived;
        if *credit > 0 {
            let tried = ring.tried();
            boards.retain_from(first, |board| ring.may_close(index.gap(board), *empty));
            *credit += DROPPED * (before - boards.len) as i64
                - ASKED * arrived
                - TRIED * (ring.tried() - tried) as i64;
        }
    }
}
