//! A row sums up the attempts of one solver at one case.

use serde::{Deserialize, Serialize};

use super::Row;

/// How much other work on the machine got in the way of a run's solvers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Noise {
    /// The attempts that were timed, and their wall-clock time.
    pub(crate) attempts: u64,
    pub(crate) wall_ms: f64,
    /// The part of `wall_ms` in which they waited for a processor.
    pub(crate) waited_ms: f64,
    /// How many of the attempts waited long enough to spoil their time.
    pub(crate) disturbed: u64,
    /// How many others were disturbed, and were therefore made again and do not count.
    pub(crate) redone: u64,
}

impl Noise {
    /// Whether a tenth of the attempts or more were disturbed.
    pub(crate) fn is_noisy(&self) -> bool {
        self.disturbed > 0 && self.disturbed * 10 >= self.attempts
    }
}

impl std::ops::AddAssign for Noise {
    fn add_assign(&mut self, other: Self) {
        self.attempts += other.attempts;
        self.wall_ms += other.wall_ms;
        self.waited_ms += other.waited_ms;
        self.disturbed += other.disturbed;
        self.redone += other.redone;
    }
}

impl<'a> Row<'a> {
    /// Which attempt this is, from 1.
    pub(crate) fn attempt_number(&self) -> u32 {
        self.attempt.unwrap_or(1)
    }

    /// The worst verdict, the mean score, the median times and the most memory of `attempts`, with
    /// the message of the first that has that verdict. None if there are no attempts.
    pub(crate) fn summing_up(attempts: &[Self]) -> Option<Self> {
        let worst = attempts.iter().rev().max_by_key(|row| row.verdict)?;
        // A running mean, so that equal scores give exactly that score.
        let score = (attempts.iter().zip(1..)).try_fold(0.0, |mean, (row, count)| {
            Some(mean + (row.score? - mean) / f64::from(count))
        });
        Some(Self {
            attempt: None,
            score,
            cpu_micros: median(attempts.iter().filter_map(|row| row.cpu_micros)),
            wall_micros: median(attempts.iter().filter_map(|row| row.wall_micros)),
            memory_kib: attempts.iter().filter_map(|row| row.memory_kib).max(),
            ..worst.clone()
        })
    }
}

fn median(values: impl Iterator<Item = u64>) -> Option<u64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}
