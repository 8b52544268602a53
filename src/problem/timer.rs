//! Timing a solver that runs on this thread.
//!
//! Reading a thread's CPU clock is a system call, which costs as much as solving a tiny case. The
//! wall clock is cheap and never behind it, so it stands in wherever it is off by less than [`SLACK`].

use std::cell::Cell;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

const SLACK: Duration = Duration::from_micros(50);

thread_local! {
    /// The latest reading of this thread's CPU clock, and when it was taken.
    static LATEST: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) };
}

pub(super) struct ThreadTimer {
    wall: Instant,
    /// The CPU clock at the start, or at most [`SLACK`] earlier.
    cpu: Duration,
}

impl ThreadTimer {
    pub(super) fn start() -> Self {
        let wall = Instant::now();
        if let Some((_, cpu)) = LATEST.get().filter(|&(taken, _)| wall - taken < SLACK) {
            return Self { wall, cpu };
        }
        let cpu = thread_cpu();
        LATEST.set(Some((wall, cpu)));
        Self {
            wall: Instant::now(),
            cpu,
        }
    }

    pub(super) fn has_used(&self, limit: Duration) -> bool {
        self.wall.elapsed() >= limit && thread_cpu() - self.cpu >= limit
    }

    /// The CPU time and the wall-clock time since the start.
    pub(super) fn read(&self) -> (Duration, Duration) {
        match self.wall.elapsed() {
            wall if wall < SLACK => (wall, wall),
            wall => (wall.min(thread_cpu() - self.cpu), wall),
        }
    }
}

fn thread_cpu() -> Duration {
    let now = clock_gettime(ClockId::ThreadCPUTime);
    now.try_into().unwrap_or_default()
}

#[test]
fn sleep_is_wall_clock_time_only() {
    let (timer, nap) = (ThreadTimer::start(), Duration::from_millis(50));
    std::thread::sleep(nap);
    let (cpu, wall) = timer.read();
    assert!(cpu < nap && wall >= nap && !timer.has_used(nap));
}
