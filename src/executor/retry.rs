//! Trying a solver again when the other workers may have cost it its verdict.

use std::cell::Cell;
use std::sync::{PoisonError, RwLock};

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
