//! Colorful Stamps: press every size of stamp once, so that all cells differ.

mod check;
mod line;
mod numbers;

use std::fmt;
use std::io::{self, Read};

pub use check::Fault;
pub use line::Lines;
use numbers::{BadPress, Numbers};

use crate::{FormatError, Instance, Judgement, OutOfBounds};

/// The longest side of a board. A file's boards together have no more cells than one such board.
pub const MAX_SIDE: u16 = 4000;
const MAX_CELLS: u64 = (MAX_SIDE as u64).pow(2);
const CONTEST_MAX_SIDE: usize = 400;

/// One stamp, pressed at one place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Press {
    /// The rows that it covers.
    pub height: u16,
    /// The columns that it covers.
    pub width: u16,
    /// Its first row, from 1.
    pub top: u16,
    /// Its first column, from 1.
    pub left: u16,
}

impl Press {
    #[inline]
    fn fits(self, side: u16) -> bool {
        let fits = |start: u16, length: u16| {
            u32::from(start.wrapping_sub(1)) + u32::from(length.wrapping_sub(1)) < u32::from(side)
        };
        fits(self.top, self.height) & fits(self.left, self.width)
    }
}

impl fmt::Display for Press {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            height,
            width,
            top,
            left,
        } = self;
        write!(f, "{height} x {width} at row {top}, column {left}")
    }
}

/// One board of an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board<'a> {
    /// How many rows it has, and columns.
    pub side: u16,
    /// The presses already made. Each lies on the board.
    pub given: &'a [Press],
}

impl Board<'_> {
    /// How many presses an answer adds.
    fn missing(self) -> usize {
        usize::from(self.side).pow(2) - self.given.len()
    }
}

/// An input: boards with their first presses, which need not have a completion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Boards {
    /// Each board's side, and how many of `presses` are its own.
    headers: Vec<(u16, u32)>,
    presses: Vec<Press>,
}

impl Boards {
    /// The boards, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Board<'_>> {
        let mut rest = self.presses.as_slice();
        self.headers.iter().map(move |&(side, count)| {
            let given;
            (given, rest) = rest.split_at(count as usize);
            Board { side, given }
        })
    }

    /// How many presses are given, over all boards.
    pub fn given_presses(&self) -> usize {
        self.presses.len()
    }

    /// Where `output` goes wrong, if it does.
    pub fn find_fault(&self, output: &str) -> Option<Fault> {
        check::check(self, &mut Numbers::new(output)).err()
    }

    /// The presses of `output` for each board, up to the first that is unreadable or off its board.
    pub fn answers(&self, output: &str) -> impl Iterator<Item = Vec<Press>> {
        let mut numbers = Numbers::new(output);
        let mut readable = true;
        self.iter().map(move |board| {
            let mut answer = Vec::new();
            readable = readable
                && numbers
                    .presses(board.missing(), board.side, &mut answer)
                    .is_ok();
            answer
        })
    }

    /// Memory grows with the presses that are there, never with what a header claims.
    fn from_numbers(numbers: &mut Numbers<'_>) -> Result<Self, FormatError> {
        let (mut headers, mut presses) = (Vec::new(), Vec::new());
        let mut cells = 0;
        for _ in 0..numbers.number("the number of boards", 1..=MAX_CELLS)? {
            let side = numbers.number("a board's side", 1..=MAX_SIDE.into())?;
            cells += side * side;
            if cells > MAX_CELLS {
                let expected = format!("at most {MAX_CELLS} cells over all boards");
                return Err(numbers.error(expected, format!("{cells} so far")));
            }
            let count = numbers.number("the number of given presses", 0..=side * side)?;
            match numbers.presses(count as usize, side as u16, &mut presses) {
                Ok(()) => headers.push((side as u16, count as u32)),
                Err(BadPress::Format(error)) => return Err(error),
                Err(BadPress::OffBoard([height, width, top, left])) => {
                    return Err(numbers.error(
                        format!("a press that lies on the {side} x {side} board"),
                        format!("`{height} {width} {top} {left}`"),
                    ));
                }
            }
        }
        numbers.finish()?;
        Ok(Self { headers, presses })
    }
}

fn judgement(fault: Option<Fault>) -> Judgement {
    fault.map_or_else(|| Judgement::accepted(1.0), |fault| *fault.judgement)
}

impl Instance for Boards {
    fn parse(input: &str) -> Result<Self, FormatError> {
        Self::from_numbers(&mut Numbers::new(input))
    }

    fn read(input: &mut dyn Read) -> io::Result<Result<Self, FormatError>> {
        Numbers::streaming(input, Self::from_numbers)
    }

    fn check_stream(&self, output: &mut dyn Read) -> io::Result<Judgement> {
        Numbers::streaming(output, |numbers| {
            judgement(check::check(self, numbers).err())
        })
    }

    fn to_text(&self) -> String {
        let mut lines = Lines::for_input(self.headers.len());
        for board in self.iter() {
            lines.header(board.side, board.given.len());
            board.given.iter().for_each(|&press| lines.press(press));
        }
        lines.into_string()
    }

    fn within_contest_bounds(&self) -> Result<(), OutOfBounds> {
        let mut cells = 0;
        for (board, number) in self.iter().zip(1..) {
            let side = usize::from(board.side);
            cells += side * side;
            let broken = if !(2..=CONTEST_MAX_SIDE).contains(&side) {
                format!("its side is {side}, and the contest has 2 to {CONTEST_MAX_SIDE}")
            } else if board.missing() == 0 {
                "every press is given, and the contest leaves at least one".to_owned()
            } else if cells > CONTEST_MAX_SIDE.pow(2) {
                format!(
                    "it brings the cells to {cells}, and the contest has at most {}",
                    CONTEST_MAX_SIDE.pow(2)
                )
            } else {
                continue;
            };
            return Err(OutOfBounds(format!("board {number}: {broken}")));
        }
        Ok(())
    }

    fn check(&self, output: &str) -> Judgement {
        judgement(self.find_fault(output))
    }
}
