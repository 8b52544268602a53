//! Spreads a search over threads, once it has proved long enough to be worth them.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::meter::{Meter, Stopped};
use crate::{Control, Progress};

/// How many of its meter's questions the calling thread answers before others join it.
const QUESTIONS_ALONE: u64 = 32;
/// How many pass between two reports.
const QUESTIONS_PER_REPORT: u64 = 32;

/// Runs `worker` on each thread until one finds something or all run out of work.
pub(super) fn spread<T: Send + Sync>(
    control: &Control,
    progress: impl Fn() -> Progress<'static>,
    worker: impl Fn(&mut Meter) -> Result<Option<T>, Stopped> + Sync,
) -> Result<Option<T>, Stopped> {
    let found = OnceLock::new();
    let stopped = AtomicBool::new(false);
    let is_over = || found.get().is_some() || stopped.load(Ordering::Relaxed) || (control.stop)();
    let work = |stop: &dyn Fn() -> bool| match worker(&mut Meter::new(stop)) {
        Ok(Some(result)) => _ = found.get_or_init(|| result),
        Ok(None) => {}
        Err(Stopped) => stopped.store(true, Ordering::Relaxed),
    };
    std::thread::scope(|scope| {
        let questions = Cell::new(0u64);
        work(&|| {
            questions.update(|asked| asked + 1);
            if questions.get() == QUESTIONS_ALONE {
                for _ in 1..control.threads {
                    scope.spawn(|| work(&is_over));
                }
            }
            if questions.get().is_multiple_of(QUESTIONS_PER_REPORT) {
                (control.progress)(progress());
            }
            is_over()
        });
    });
    match found.into_inner() {
        None if stopped.into_inner() => Err(Stopped),
        result => Ok(result),
    }
}
