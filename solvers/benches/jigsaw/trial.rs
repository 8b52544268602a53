//! One solver on one board, and the sum of several.

use std::fmt;
use std::time::{Duration, Instant};

use gradebench_checkers::jigsaw::{Piece, Puzzle, write_answer};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::Generator;
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_solvers::{Control, Unsolved, jigsaw};

use crate::Result;

/// Gives an answer, or nothing once the time is up.
pub type Solver<'a> = dyn Fn(&Puzzle, Duration) -> Result<Option<Vec<Piece>>> + 'a;

/// A generator's parameters.
#[derive(Clone, Copy)]
pub struct Board {
    pub rows: usize,
    pub cols: usize,
    pub letters: usize,
    pub frame_letters: usize,
}

impl Board {
    pub fn square(side: usize, letters: usize) -> Self {
        Self {
            rows: side,
            cols: side,
            letters,
            frame_letters: 0,
        }
    }

    pub fn puzzle(self, seed: u64) -> Result<Puzzle> {
        let params = [
            ("rows", self.rows),
            ("cols", self.cols),
            ("letters", self.letters),
            ("frame_letters", self.frame_letters),
        ];
        let generator = JigsawGenerator::new(
            &params
                .map(|(name, value)| (name.into(), value.to_string()))
                .into(),
        )?;
        Ok(Puzzle::parse(&generator.generate(seed))?)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} × {}", self.rows, self.cols)
    }
}

/// Runs `search` under a control that stops it after `limit`.
pub fn with_limit<T>(limit: Duration, threads: usize, search: impl FnOnce(&Control) -> T) -> T {
    let start = Instant::now();
    let stop = || start.elapsed() > limit;
    let mut control = Control::default();
    (control.stop, control.threads) = (&stop, threads);
    search(&control)
}

pub fn ours(threads: usize) -> impl Fn(&Puzzle, Duration) -> Result<Option<Vec<Piece>>> {
    move |puzzle, limit| match with_limit(limit, threads, |control| jigsaw::solve(puzzle, control))
    {
        Err(Unsolved::Stopped) => Ok(None),
        result => Ok(Some(result?)),
    }
}

/// How long a right answer took, if it came within `limit`. A wrong one is an error.
pub fn timed(solver: &Solver, puzzle: &Puzzle, limit: Duration) -> Result<Option<Duration>> {
    let start = Instant::now();
    let Some(answer) = solver(puzzle, limit)? else {
        return Ok(None);
    };
    let time = start.elapsed();
    let judgement = puzzle.check(&write_answer(&answer));
    if judgement.verdict != Verdict::Accepted {
        return Err(judgement.message.into());
    }
    Ok((time <= limit).then_some(time))
}

#[derive(Default)]
pub struct Tally {
    /// Sorted.
    pub solved: Vec<Duration>,
    pub failed: usize,
}

impl Tally {
    pub fn add(&mut self, time: Option<Duration>) {
        self.failed += usize::from(time.is_none());
        self.solved.extend(time);
        self.solved.sort();
    }

    pub fn badness(&self) -> (usize, Duration) {
        (self.failed, self.solved.iter().sum())
    }

    /// Two cells: the median and the slowest of all boards, with a dash for one that was not solved.
    pub fn times(&self) -> String {
        let tried = self.solved.len() + self.failed;
        let cell = |rank: usize| {
            self.solved.get(rank).map_or("–".into(), |time| {
                format!("{:.2}", time.as_secs_f64() * 1e3)
            })
        };
        format!("{} | {}", cell(tried / 2), cell(tried.saturating_sub(1)))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}/{}",
            self.solved.len(),
            self.solved.len() + self.failed
        )
    }
}
