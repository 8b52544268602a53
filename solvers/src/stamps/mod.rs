//! Colorful Stamps.
//!
//! Whatever presses are given, if they can be completed then they can be in a
//! very plain way: choose a top row for each height and a left column for each
//! width, so that the intervals nest, and press the unused stamps there, tallest
//! and then widest first. So an answer is a few numbers for each size, and the
//! two methods differ only in how they find them. `docs/stamps.md` has the proof.

mod linear;
mod memo;
mod painting;
mod satisfy;
mod two_sat;

use std::io::{self, Write};

use gradebench_checkers::Impossible;
use gradebench_checkers::stamps::{Board, Boards, Lines, Press};

use crate::{Control, Unsolved};
use linear::Frontier;
use memo::Memo;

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
    let Plans { sizes, memo, nodes } = match plan(boards, method, &mut pace) {
        Ok(plans) => plans,
        Err(unsolved) => return Ok(Err(unsolved)),
    };
    let (mut sizes, mut nodes) = (sizes.as_slice(), nodes.iter());
    let (mut lines, mut pending) = (Lines::default(), 0);
    let mut flush = |lines: &mut Lines, added: usize| {
        pending += added;
        if pending < BATCH {
            return Ok(Ok(()));
        }
        lines.drain_into(out)?;
        io::Result::Ok(pace.advance(std::mem::take(&mut pending)))
    };
    for board in boards.iter() {
        if Memo::serves(board, method)
            && let Some(&node) = nodes.next()
        {
            lines.append(memo.answer(node));
            if let Err(stopped) = flush(&mut lines, board.side.into())? {
                return Ok(Err(stopped));
            }
            continue;
        }
        let plan;
        (plan, sizes) = sizes.split_at(board.side.into());
        for height in (1..=board.side).rev() {
            let added = press_unused(plan, height, &mut lines);
            if let Err(stopped) = flush(&mut lines, added)? {
                return Ok(Err(stopped));
            }
        }
    }
    lines.drain_into(out).map(Ok)
}

/// Presses the unused stamps of one height, widest first, and says how many they were.
#[inline]
fn press_unused(plan: &[Size], height: u16, lines: &mut Lines) -> usize {
    let Size { top, unused, .. } = plan[usize::from(height) - 1];
    for (index, &Size { left, .. }) in plan[..unused.into()].iter().enumerate().rev() {
        lines.press(Press {
            height,
            width: index as u16 + 1,
            top,
            left,
        });
    }
    unused.into()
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

/// How to complete every board of a file.
#[derive(Default)]
struct Plans {
    /// The plans of the boards that `memo` does not serve, end to end.
    sizes: Vec<Size>,
    memo: Memo,
    /// For each board that it serves, where it holds the answer.
    nodes: Vec<memo::Node>,
}

fn plan(boards: &Boards, method: Method, pace: &mut Pace<'_>) -> Result<Plans, Unsolved> {
    let mut plans = Plans::default();
    let mut frontier = Frontier::default();
    for (index, board) in boards.iter().enumerate() {
        pace.advance(board.side.into())?;
        let found = if Memo::serves(board, method) {
            let node = plans.memo.find(board, pace)?;
            node.map(|node| plans.nodes.push(node)).is_some()
        } else {
            match method {
                Method::Linear => frontier.plan(board, pace, &mut plans.sizes)?,
                Method::TwoSat => two_sat::plan(board, pace, &mut plans.sizes)?,
            }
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
