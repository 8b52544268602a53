//! Colorful Stamps.
//!
//! Whatever presses are given, if they can be completed then they can be in a
//! very plain way: choose a top row for each height and a left column for each
//! width, so that the intervals nest, and press the unused stamps there, tallest
//! and then widest first. So an answer is a few numbers for each size, and the
//! two methods differ only in how they find them. `docs/stamps.md` has the proof.

mod linear;
mod painting;
mod satisfy;
mod two_sat;

use std::io::{self, Write};

use gradebench_checkers::Impossible;
use gradebench_checkers::stamps::{Board, Boards, Lines, Press};

use crate::{Control, Unsolved};
use linear::Frontier;

/// How many presses, or steps of a like cost, go between two looks at the [`Control`].
const BATCH: usize = 1 << 13;

/// How to find a completion. Both methods are exact.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// One pass over the given presses.
    #[default]
    Linear,
    /// The contest editorial's reduction to 2-SAT, for sides up to 2000.
    TwoSat,
}

/// The answer's text: the missing presses of every board.
pub fn solve(boards: &Boards, method: Method, control: &Control<'_>) -> Result<String, Unsolved> {
    let mut text = Vec::new();
    write_completion(boards, method, control, &mut text).expect("a vector takes any write")?;
    Ok(String::from_utf8(text).expect("an answer is ASCII"))
}

/// As [`solve`], but writes the text as it is made. Nothing is written unless every board has a completion.
pub fn write_completion(
    boards: &Boards,
    method: Method,
    control: &Control<'_>,
    out: &mut dyn Write,
) -> io::Result<Result<(), Unsolved>> {
    let mut pace = Pace { control, steps: 0 };
    let plans = match plan(boards, method, &mut pace) {
        Ok(plans) => plans,
        Err(unsolved) => return Ok(Err(unsolved)),
    };
    let mut plans = plans.as_slice();
    let (mut lines, mut pending) = (Lines::default(), 0);
    for board in boards.iter() {
        let plan;
        (plan, plans) = plans.split_at(board.side.into());
        for (index, &Size { top, unused, .. }) in plan.iter().enumerate().rev() {
            let height = index as u16 + 1;
            for (index, &Size { left, .. }) in plan[..unused.into()].iter().enumerate().rev() {
                let width = index as u16 + 1;
                lines.press(Press {
                    height,
                    width,
                    top,
                    left,
                });
            }
            pending += usize::from(unused);
            if pending >= BATCH {
                lines.drain_into(out)?;
                if let Err(stopped) = pace.advance(std::mem::take(&mut pending)) {
                    return Ok(Err(stopped));
                }
            }
        }
    }
    lines.drain_into(out).map(Ok)
}

/// Whether every board has a completion; if not, the first press that rules one out, and why.
pub fn completable(boards: &Boards) -> Result<(), Impossible> {
    let mut frontier = Frontier::default();
    for (index, board) in boards.iter().enumerate() {
        frontier.restart(board.side);
        if !(frontier.follow(board.given) && frontier.settle()) {
            return Err(impossible(index, board));
        }
    }
    Ok(())
}

/// What a completion needs to know of one size. A board's plan has one for each size from 1 up.
#[derive(Debug, Clone, Copy)]
struct Size {
    /// Where the stamps of this height go.
    top: u16,
    /// Where the stamps of this width go.
    left: u16,
    /// How many stamps of this height are unused: always the narrowest.
    unused: u16,
}

/// The plans of all boards, end to end.
fn plan(boards: &Boards, method: Method, pace: &mut Pace<'_>) -> Result<Vec<Size>, Unsolved> {
    let mut plans = Vec::new();
    let mut frontier = Frontier::default();
    for (index, board) in boards.iter().enumerate() {
        pace.advance(board.side.into())?;
        let found = match method {
            Method::Linear => frontier.plan(board, pace, &mut plans)?,
            Method::TwoSat => two_sat::plan(board, pace, &mut plans)?,
        };
        if !found {
            return Err(impossible(index, board).into());
        }
    }
    Ok(plans)
}

#[cold]
fn impossible(index: usize, board: Board<'_>) -> Impossible {
    let reason = linear::explain(board).unwrap_or_else(|| "no completion exists".to_owned());
    Impossible(format!("board {}: {reason}", index + 1))
}

/// Asks the caller whether to stop, once in a batch of steps.
struct Pace<'a> {
    control: &'a Control<'a>,
    steps: usize,
}

impl Pace<'_> {
    #[inline]
    fn advance(&mut self, steps: usize) -> Result<(), Unsolved> {
        self.steps += steps;
        if self.steps >= BATCH {
            self.steps = 0;
            if (self.control.stop)() {
                return Err(Unsolved::Stopped);
            }
        }
        Ok(())
    }
}
