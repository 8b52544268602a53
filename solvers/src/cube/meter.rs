//! Counting work, so that an effort means the same search on every machine.

/// The table lookups in one unit of effort, which takes a current core one to three
/// milliseconds. Changing it changes the solver's answers.
pub const LOOKUPS_PER_EFFORT: u64 = 50_000;

/// The lookups that a search has made, and may still make.
pub struct Meter<'a> {
    spent: u64,
    budget: u64,
    next_poll: u64,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(effort: u64, stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            spent: 0,
            budget: effort.saturating_mul(LOOKUPS_PER_EFFORT),
            next_poll: 0,
            stop,
        }
    }

    pub fn spend(&mut self, lookups: usize) {
        self.spent += lookups as u64;
        if self.spent >= self.next_poll {
            self.next_poll = self.spent + LOOKUPS_PER_EFFORT / 2;
            if (self.stop)() {
                self.budget = 0;
            }
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether the effort is used up, or the caller has said to stop.
    pub fn is_over(&self) -> bool {
        self.spent >= self.budget
    }
}
