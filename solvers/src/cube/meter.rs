//! Counting work, so that an effort means the same search on every machine.
//!
//! Work is counted in table lookups. An effort is an average over cubes: each gets
//! lookups for as long as they are likely to shorten its solution.

/// A unit of effort gives this many lookups to a solution of the usual length.
const LOOKUPS_PER_EFFORT: u64 = 22_000;
/// The longest scramble whose length the search tries to match, though uniform cubes seldom allow it.
const SCRAMBLE: usize = 18;
/// Matching it gets no more lookups than this, unless the effort gives them anyway.
const MOST_FOR_SCRAMBLE: u64 = 1_000_000;
/// The lookups between two questions to the caller, which take about a millisecond.
const POLL: u64 = 25_000;

/// How long a search may go on.
#[derive(Debug, Clone, Copy)]
pub enum Budget {
    Lookups(u64),
    Effort(u64),
}

/// The lookups that `effort` allows while the best solution has `length` turns.
/// They never fall as the effort grows. Changing them changes the solver's answers.
fn allowance(effort: u64, length: usize, promise: u64) -> u64 {
    if length <= SCRAMBLE {
        return effort.saturating_mul(LOOKUPS_PER_EFFORT);
    }
    // A longer solution is easier to improve on, so each turn doubles the lookups,
    // from three turns under the length that is usual for the effort to two over it.
    let usual = 25 - effort.max(1).ilog(4).min(5) as usize;
    let doublings = (length + 3).saturating_sub(usual).min(5);
    let for_length = (LOOKUPS_PER_EFFORT / 8) << doublings;
    // Parity leaves an odd cube only shorter scrambles, which are found sooner.
    let twentieths = if length % 2 == SCRAMBLE % 2 { 12 } else { 5 };
    let for_scramble = effort.saturating_mul(promise * twentieths / 20);
    effort
        .saturating_mul(for_length)
        .max(for_scramble.min(MOST_FOR_SCRAMBLE))
}

/// The lookups that a search has made, and may still make.
pub struct Meter<'a> {
    budget: Budget,
    spent: u64,
    limit: u64,
    next_poll: u64,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(budget: Budget, stop: &'a dyn Fn() -> bool) -> Self {
        let limit = match budget {
            Budget::Lookups(lookups) => lookups,
            Budget::Effort(_) => u64::MAX,
        };
        Self {
            budget,
            spent: 0,
            limit,
            next_poll: 0,
            stop,
        }
    }

    /// A meter that only `stop` ends.
    pub fn unlimited(stop: &'a dyn Fn() -> bool) -> Self {
        Self::new(Budget::Lookups(u64::MAX), stop)
    }

    pub fn spend(&mut self, lookups: usize) {
        self.spent += lookups as u64;
        if self.spent >= self.next_poll {
            self.next_poll = self.spent + POLL;
            if (self.stop)() {
                self.limit = 0;
            }
        }
    }

    /// Fits an effort's limit to the `length` of the best solution, and to the cube's `promise`,
    /// which grows with the odds that it is near solved. A meter that is over stays so.
    pub fn reassess(&mut self, length: usize, promise: u64) {
        if let (Budget::Effort(effort), false) = (self.budget, self.is_over()) {
            self.limit = allowance(effort, length, promise);
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether the budget is used up, or the caller has said to stop.
    pub fn is_over(&self) -> bool {
        self.spent >= self.limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_effort_never_allows_less() {
        for (length, promise) in
            (9..40).flat_map(|length| [0, 30_000, 1 << 40].map(|promise| (length, promise)))
        {
            let efforts = (0..5000).chain([1 << 50, u64::MAX]);
            assert!(
                efforts
                    .map(|effort| allowance(effort, length, promise))
                    .is_sorted()
            );
        }
    }
}
