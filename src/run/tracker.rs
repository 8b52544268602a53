//! Which attempts a run has, and summing up a row's once the last is in.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::results::{Row, Shard};

/// A bit for each case of the shard, each solver and each attempt.
pub(super) struct StoredAttempts {
    shard: Shard,
    repeat: u32,
    bits: Vec<u64>,
    /// How many attempts each solver has.
    pub(super) counts: Vec<u64>,
}

impl StoredAttempts {
    pub(super) fn new(shard: Shard, rows: u64, solvers: usize, repeat: u32) -> Self {
        let bits = vec![0; (rows * u64::from(repeat)).div_ceil(64) as usize];
        Self {
            shard,
            repeat,
            bits,
            counts: vec![0; solvers],
        }
    }

    #[inline]
    fn slot(&self, position: u64, solver: usize, number: u32) -> Option<(usize, u64)> {
        let row = self.shard.nth(position)? * self.counts.len() as u64 + solver as u64;
        let nth = number.checked_sub(1).filter(|&nth| nth < self.repeat)?;
        let slot = row * u64::from(self.repeat) + u64::from(nth);
        Some(((slot / 64) as usize, 1 << (slot % 64)))
    }

    #[inline]
    pub(super) fn lacks(&self, position: u64, solver: usize, number: u32) -> bool {
        (self.slot(position, solver, number)).is_some_and(|(word, bit)| self.bits[word] & bit == 0)
    }

    pub(super) fn lacks_any(&self, position: u64, solver: usize) -> bool {
        (1..=self.repeat).any(|number| self.lacks(position, solver, number))
    }

    /// False for a second record of one attempt, and for a case that has moved to another shard as
    /// its dataset grew.
    pub(super) fn insert(&mut self, position: u64, solver: usize, number: u32) -> bool {
        let slot = self
            .slot(position, solver, number)
            .filter(|_| self.lacks(position, solver, number));
        let Some((word, bit)) = slot else {
            return false;
        };
        self.bits[word] |= bit;
        self.counts[solver] += 1;
        true
    }
}

/// The rows that have some of their attempts, by position and solver. Attempts are held encoded,
/// since a [`Row`] only borrows its text.
#[derive(Default)]
pub(super) struct OpenRows(Mutex<HashMap<(u64, usize), Vec<Encoded>>>);

type Encoded = Vec<u8>;

impl OpenRows {
    /// Takes in an attempt. `then` gets the row's sum if that was the last of `repeat`.
    pub(super) fn add(
        &self,
        row: (u64, usize),
        attempt: &Row<'_>,
        repeat: u32,
        then: impl FnOnce(Option<&Row<'_>>),
    ) {
        if repeat == 1 {
            return then(Some(attempt));
        }
        let mut open = crate::lock(&self.0);
        let attempts = open.entry(row).or_default();
        attempts.extend(minicbor::to_vec(attempt));
        let is_last = attempts.len() == repeat as usize;
        let encoded = is_last.then(|| open.remove(&row)).flatten();
        drop(open);
        let decoded = encoded.iter().flatten().flat_map(|it| Row::decode(it));
        let mut attempts: Vec<Row<'_>> = decoded.collect();
        attempts.sort_by_key(Row::attempt_number);
        then(Row::summing_up(&attempts).as_ref());
    }
}
