//! Caching work that is a function of its inputs: a generated input, a validation, an answer.
//!
//! The key covers a tool's own files, but it may read others, such as an installed library. So
//! some hits are checked by running the tool after all, the first of every command among them. One
//! that differs discards all that the tool has in the cache.

use std::sync::Mutex;
use std::time::SystemTime;

use serde::Serialize;

use crate::cache::{Key, OUTPUTS};
use crate::model::Digest;

/// The cached results of one tool.
pub(crate) struct Memo {
    tool: Key,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Part of every entry's key, so that a new one discards them all. Read on first use.
    generation: Option<Vec<u8>>,
    hits: u64,
}

impl Memo {
    /// `tool` changes with the tool's files.
    pub(crate) fn new(tool: Digest) -> Self {
        Self {
            tool: Key::of(&tool),
            state: Mutex::default(),
        }
    }

    /// What `work` gives for this `call`, or gave before. An error is never kept.
    pub(crate) fn get<E>(
        &self,
        call: &impl Serialize,
        work: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let generation = self.generation();
        let key = Key::of(&(&generation, call));
        let Some(cached) = OUTPUTS.load(key) else {
            return work().inspect(|made| OUTPUTS.store(key, made));
        };
        let mut state = crate::lock(&self.state);
        if state.generation.as_ref() != Some(&generation) {
            drop(state);
            return work();
        }
        state.hits += 1;
        // The 1st, 4th, 16th... Other hits wait for the check, since they rest on it.
        if !state.hits.is_power_of_two() || !state.hits.ilog2().is_multiple_of(2) {
            return Ok(cached);
        }
        let made = work();
        if made.as_ref().ok() != Some(&cached) {
            state.generation = Some(self.new_generation());
        }
        made
    }

    /// Discards all that the tool has in the cache.
    pub(crate) fn forget(&self) {
        crate::lock(&self.state).generation = Some(self.new_generation());
    }

    fn generation(&self) -> Vec<u8> {
        let read = || (OUTPUTS.load(self.tool)).unwrap_or_else(|| self.new_generation());
        let mut state = crate::lock(&self.state);
        state.generation.get_or_insert_with(read).clone()
    }

    fn new_generation(&self) -> Vec<u8> {
        let unique = format!("{:?}", (self.tool, SystemTime::now(), std::process::id()));
        OUTPUTS.store(self.tool, unique.as_bytes());
        unique.into_bytes()
    }
}
