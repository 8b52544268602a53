//! Counts a thread's work, and asks now and then whether to go on.

/// Units of work between two questions. A unit is about one placement by the backtracker or the beam.
const PERIOD: u64 = 1 << 15;

/// The search was told to end.
#[derive(Debug)]
pub(super) struct Stopped;

pub(super) struct Meter<'a> {
    work: u64,
    next_question: u64,
    /// The work at which the task in hand is given up.
    limit: u64,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub(super) fn new(stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            work: 0,
            next_question: PERIOD,
            limit: u64::MAX,
            stop,
        }
    }

    pub(super) fn work(&self) -> u64 {
        self.work
    }

    #[inline]
    pub(super) fn tick(&mut self, work: u64) -> Result<(), Stopped> {
        self.work += work;
        if self.work >= self.limit {
            return Err(Stopped);
        }
        if self.work >= self.next_question {
            self.next_question = self.work + PERIOD;
            if (self.stop)() {
                return Err(Stopped);
            }
        }
        Ok(())
    }

    /// What `task` gives, or nothing if it needs more work than `budget`.
    pub(super) fn within<T>(
        &mut self,
        budget: u64,
        task: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        self.limit = self.work + budget;
        let result = task(self);
        let is_spent = self.work >= std::mem::replace(&mut self.limit, u64::MAX);
        match result {
            Err(Stopped) if is_spent => Ok(None),
            result => result.map(Some),
        }
    }
}
