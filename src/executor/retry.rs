//! Trying a solver again when the other workers may have cost it its verdict, or other work on
//! the machine its time.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

/// Shared by the attempts that run side by side, and taken whole by one that runs alone.
static MACHINE: RwLock<()> = RwLock::new(());

thread_local! {
    /// A solver in this process that uses rayon may be handed another attempt while it waits.
    /// Locking [`MACHINE`] a second time on its thread could then deadlock.
    static IS_TIMING: Cell<bool> = const { Cell::new(false) };
}

/// Makes an `attempt` beside the others. If it `missed_narrowly`, it is made again with none
/// beside it: workers share caches and cores, which costs each of them CPU time.
pub(crate) fn timed<T>(attempt: impl Fn() -> T, missed_narrowly: impl Fn(&T) -> bool) -> T {
    if IS_TIMING.replace(true) {
        return attempt();
    }
    let shared = MACHINE.read().unwrap_or_else(PoisonError::into_inner);
    let mut result = attempt();
    drop(shared);
    if missed_narrowly(&result) && rayon::current_num_threads() > 1 {
        let _alone = MACHINE.write().unwrap_or_else(PoisonError::into_inner);
        result = attempt();
    }
    IS_TIMING.set(false);
    result
}

/// Makes disturbed attempts again, for as long as that helps.
#[derive(Default)]
pub(crate) struct Retries {
    /// How many attempts came out undisturbed, and how many stayed disturbed.
    quiet: AtomicU64,
    disturbed: AtomicU64,
    redone: AtomicU64,
}

impl Retries {
    const MOST_FOR_ONE: usize = 2;
    /// On a machine that is always busy, retries would only triple the run's time. They stop while
    /// the attempts that stayed disturbed outnumber the quiet ones by this many.
    const PATIENCE: u64 = 8;

    /// The least disturbed of a few tries at `attempt`. `disturbance` gives None for a result that
    /// must stand: a quiet one, and a failure, which another try must not hide.
    pub(crate) fn quietly<T>(
        &self,
        attempt: impl Fn() -> T,
        disturbance: impl Fn(&T) -> Option<Duration>,
    ) -> T {
        let mut best = attempt();
        for _ in 0..Self::MOST_FOR_ONE {
            let is_hopeless =
                self.disturbed.load(Relaxed) > self.quiet.load(Relaxed) + Self::PATIENCE;
            if disturbance(&best).is_none() || is_hopeless {
                break;
            }
            self.redone.fetch_add(1, Relaxed);
            best = std::cmp::min_by_key(best, attempt(), &disturbance);
        }
        disturbance(&best)
            .map_or(&self.quiet, |_| &self.disturbed)
            .fetch_add(1, Relaxed);
        best
    }

    pub(crate) fn redone(&self) -> u64 {
        self.redone.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is kept of tries that wait for `waits` milliseconds in turn, and how many are made.
    fn tried(retries: &Retries, waits: &[u64]) -> (u64, usize) {
        let made = Cell::new(0);
        let attempt = || waits[made.replace(made.get() + 1)];
        let kept = retries.quietly(attempt, |&wait| {
            (wait > 0).then(|| Duration::from_millis(wait))
        });
        (kept, made.get())
    }

    #[test]
    fn a_disturbed_attempt_is_made_again_while_that_helps() {
        let retries = Retries::default();
        assert_eq!(tried(&retries, &[0]), (0, 1));
        assert_eq!(tried(&retries, &[5, 0]), (0, 2));
        assert_eq!(tried(&retries, &[5, 3, 4]), (3, 3));
        assert_eq!(retries.redone(), 3);
        let busy = (0..30).map(|_| tried(&retries, &[5, 5, 5]).1);
        assert_eq!(Vec::from_iter(busy)[20..], [1; 10]);
    }
}
