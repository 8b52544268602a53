//! Spreading a long job over threads, with progress reports and a way to stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::{Control, Progress};

/// The caller stopped a job before it was done.
#[derive(Debug, Clone, Copy)]
pub struct Stopped;

/// A job of a known number of steps.
pub struct Job<'a> {
    control: &'a Control<'a>,
    task: &'a str,
    steps: usize,
    done: AtomicUsize,
}

impl<'a> Job<'a> {
    pub fn new(control: &'a Control<'a>, task: &'a str, steps: usize) -> Self {
        Self {
            control,
            task,
            steps,
            done: AtomicUsize::new(0),
        }
    }

    /// Calls `step` with each item, on all the caller's threads.
    pub fn for_each<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        step: impl Fn(T) + Sync,
    ) -> Result<(), Stopped> {
        let items = Mutex::new(items);
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        let stopped = AtomicBool::new(false);
        let work = || {
            while let Some(item) = next() {
                if (self.control.stop)() {
                    return stopped.store(true, Relaxed);
                }
                step(item);
                self.advance();
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.control.threads {
                // A thread that cannot be started leaves its share to the others.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        if stopped.into_inner() {
            Err(Stopped)
        } else {
            Ok(())
        }
    }

    fn advance(&self) {
        let done = self.done.fetch_add(1, Relaxed) + 1;
        if done.is_multiple_of(self.steps.div_ceil(500)) || done == self.steps {
            let share = done as f64 / self.steps as f64;
            (self.control.progress)(Progress::Working {
                task: self.task,
                done: Some(share),
            });
        }
    }
}
