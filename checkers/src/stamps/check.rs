//! Judges an answer in constant time for each press.
//!
//! Read backwards, each press must add exactly one cell to those that later
//! presses cover: the cell that keeps its colour. While that holds, the covered
//! cells of every row and column are one interval, and a press adds a corner of
//! its own and so becomes the whole interval of that corner's row and column.
//! `docs/stamps.md` has the proof. A board whose cells fit in a word is simply painted.

use std::hint::select_unpredictable;

use super::numbers::{BadPress, Numbers};
use super::{Board, Boards, Press};
use crate::{FormatError, Judgement};

/// The longest side of a board that has a bit for each cell in one word.
const WORD_SIDE: u16 = 8;
/// Boards of one size are read together until they lack so many presses.
const BATCH: usize = 1024;

/// Where an answer goes wrong.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The board, from 0.
    pub board: usize,
    /// The press to blame, cut to the board, and how many come before it, given ones included.
    pub press: Option<(usize, Press)>,
    /// The row and column, from 1, of a cell whose colour is not its alone.
    pub cell: Option<(u16, u16)>,
    /// The verdict and its reason.
    pub judgement: Box<Judgement>,
}

impl Fault {
    fn unreadable(board: usize, error: FormatError) -> Self {
        Self {
            board,
            press: None,
            cell: None,
            judgement: Box::new(error.into()),
        }
    }
}

pub(super) fn check(boards: &Boards, numbers: &mut Numbers<'_>) -> Result<(), Fault> {
    let (mut answers, mut cover) = (Vec::new(), Cover::default());
    let (mut read, mut taken) = (Ok(()), 0);
    for (index, board) in boards.iter().enumerate() {
        if taken == answers.len() && read.is_ok() {
            answers.clear();
            taken = 0;
            let count = missing_in_batch(&boards.headers[index..]);
            read = numbers.presses(count, board.side, &mut answers);
        }
        let Some(answer) = answers.get(taken..taken + board.missing()) else {
            let sequence = Sequence {
                index,
                board,
                answer: &answers[taken..],
            };
            return Err(sequence.bad_press(read.expect_err("only a bad press ends a batch early")));
        };
        taken += answer.len();
        let is_right = match board.side {
            // A copy of its own, unrolled, for the size of which a file holds the most.
            2 => paints_every_cell(2, board.given, answer),
            side => side <= WORD_SIDE && paints_every_cell(side, board.given, answer),
        };
        if is_right {
            continue;
        }
        cover.clear(board.side);
        let fault = (cover.add_backwards(answer)).map(|place| board.given.len() + place);
        if let Some(place) = fault.or_else(|| cover.add_backwards(board.given)) {
            let sequence = Sequence {
                index,
                board,
                answer,
            };
            return Err(sequence
                .repeated_stamp()
                .unwrap_or_else(|| sequence.repeated_colour(place, &cover)));
        }
    }
    let last = boards.headers.len() - 1;
    numbers
        .finish()
        .map_err(|error| Fault::unreadable(last, error))
}

/// How many presses the first few boards lack: one board or more, all of one size.
fn missing_in_batch(headers: &[(u16, u32)]) -> usize {
    let mut missing = 0;
    for &(side, given) in headers {
        if side != headers[0].0 || missing >= BATCH {
            break;
        }
        missing += usize::from(side).pow(2) - given as usize;
    }
    missing
}

/// For each stamp, the cells that it covers at the top left, with a byte for each row.
static RECTANGLES: [u64; 64] = {
    let mut rectangles = [0; 64];
    let mut stamp = 0;
    while stamp < rectangles.len() {
        let rows = 0x0101_0101_0101_0101 >> (8 * (7 - stamp / 8));
        rectangles[stamp] = rows * (0xff >> (7 - stamp % 8));
        stamp += 1;
    }
    rectangles
};

/// Whether the stamps differ and each keeps a cell, on a board of at most [`WORD_SIDE`].
#[inline(always)]
fn paints_every_cell(side: u16, given: &[Press], answer: &[Press]) -> bool {
    // From a row and a column in the two halves of a word, by one multiplication.
    let bit = |pair: u32| ((pair - 0x1_0001).wrapping_mul(0x8_0001) >> 16) as usize % 64;
    let pair = |row: u16, column: u16| u32::from(row) | u32::from(column) << 16;
    let (mut covered, mut stamps, mut all_show) = (0u64, 0u64, true);
    // One loop over both lists has the same length on every board, so its end is predicted.
    for place in (0..usize::from(side).pow(2)).rev() {
        let (presses, place) = select_unpredictable(
            place < given.len(),
            (given, place),
            (answer, place.wrapping_sub(given.len())),
        );
        let press = presses[place];
        let stamp = bit(pair(press.height, press.width));
        let cells = RECTANGLES[stamp] << bit(pair(press.top, press.left));
        all_show &= cells & !covered != 0;
        covered |= cells;
        stamps |= 1 << stamp;
    }
    all_show && stamps == RECTANGLES[bit(pair(side, side))]
}

/// Rows or columns from `start` up to but not including `end`.
#[derive(Clone, Copy)]
struct Span {
    start: u16,
    end: u16,
}

impl Span {
    const EMPTY: Self = Self {
        start: u16::MAX,
        end: 0,
    };

    fn new(start: u16, length: u16) -> Self {
        Self {
            start,
            end: start + length,
        }
    }

    fn covers(self, other: Self) -> bool {
        (self.start <= other.start) & (other.end <= self.end)
    }

    /// Whether this is `whole` without its first line, or its last.
    fn lacks_one_end(self, whole: Self, last: bool) -> bool {
        if whole.end - whole.start == 1 {
            return self.end == Self::EMPTY.end;
        }
        self.start == whole.start + u16::from(!last) && self.end == whole.end - u16::from(last)
    }
}

/// What later presses cover of the row and the column with one number.
#[derive(Clone, Copy)]
struct Covered {
    row: Span,
    column: Span,
    /// The widest stamp so far with that number for its height.
    widest: u16,
}

/// The cells that later presses cover, indexed from 1.
#[derive(Default)]
struct Cover(Vec<Covered>);

impl Cover {
    fn clear(&mut self, side: u16) {
        let nothing = Covered {
            row: Span::EMPTY,
            column: Span::EMPTY,
            widest: 0,
        };
        self.0.clear();
        self.0.resize(usize::from(side) + 1, nothing);
    }

    /// Stops at the last press that does not add exactly one cell with a new stamp, and gives its place.
    #[inline]
    fn add_backwards(&mut self, presses: &[Press]) -> Option<usize> {
        let lines = &mut self.0[..];
        presses.iter().rposition(|press| {
            let (down, across) = (
                Span::new(press.top, press.height),
                Span::new(press.left, press.width),
            );
            let (top, bottom) = (usize::from(down.start), usize::from(down.end - 1));
            let (left, right) = (usize::from(across.start), usize::from(across.end - 1));

            // Which corner is new is a coin's toss, so no branch may depend on it.
            let (at_bottom, at_right) = (
                lines[top].row.covers(across),
                lines[left].column.covers(down),
            );
            let row = select_unpredictable(at_bottom, bottom, top);
            let column = select_unpredictable(at_right, right, left);
            let height = usize::from(press.height);
            // With both side columns covered over the other rows, so is all between them.
            let sound = lines[row].row.lacks_one_end(across, at_right)
                && lines[column].column.lacks_one_end(down, at_bottom)
                && (lines[left + right - column].column.covers(down) || left == right)
                && lines[height].widest + 1 == press.width;
            if sound {
                lines[row].row = across;
                lines[column].column = down;
                lines[height].widest = press.width;
            }
            !sound
        })
    }
}

/// One board's presses, given and answered, for putting a fault into words.
struct Sequence<'a> {
    index: usize,
    board: Board<'a>,
    answer: &'a [Press],
}

impl Sequence<'_> {
    fn presses(&self) -> impl Iterator<Item = Press> {
        self.board.given.iter().chain(self.answer).copied()
    }

    fn name(&self, place: usize) -> String {
        match place.checked_sub(self.board.given.len()) {
            None => format!("given press {}", place + 1),
            Some(place) => format!("press {} of the answer", place + 1),
        }
    }

    fn fault(
        &self,
        press: Option<(usize, Press)>,
        cell: Option<(u16, u16)>,
        reason: String,
    ) -> Fault {
        let message = format!("board {}: {reason}", self.index + 1);
        Fault {
            board: self.index,
            press,
            cell,
            judgement: Box::new(Judgement::wrong(message)),
        }
    }

    fn bad_press(&self, bad: BadPress) -> Fault {
        let (place, side) = (self.board.given.len() + self.answer.len(), self.board.side);
        let [height, width, top, left] = match bad {
            BadPress::OffBoard(numbers) => numbers,
            BadPress::Format(mut error) => {
                let (number, missing) = (self.answer.len() + 1, self.board.missing());
                error.expected += &format!(
                    " (press {number} of {missing} for board {})",
                    self.index + 1
                );
                return Fault::unreadable(self.index, error);
            }
        };
        let reason = format!(
            "{} ({height} x {width} at row {top}, column {left}) does not lie on the {side} x {side} board",
            self.name(place)
        );
        let cut = |start: i64, length: i64| {
            let [start, end] = [start, start.saturating_add(length)]
                .map(|edge| edge.clamp(1, i64::from(side) + 1) as u16);
            (start, end.saturating_sub(start))
        };
        let ((top, height), (left, width)) = (cut(top, height), cut(left, width));
        let press = Press {
            height,
            width,
            top,
            left,
        };
        self.fault(press.fits(side).then_some((place, press)), None, reason)
    }

    fn repeated_stamp(&self) -> Option<Fault> {
        let side = usize::from(self.board.side);
        let stamp =
            |press: Press| usize::from(press.height - 1) * side + usize::from(press.width - 1);
        let mut used = vec![false; side * side];
        let (place, press) = (self.presses().enumerate())
            .find(|&(_, press)| std::mem::replace(&mut used[stamp(press)], true))?;
        let first = self
            .presses()
            .position(|other| stamp(other) == stamp(press))?;
        let reason = format!(
            "{} ({press}) uses the same stamp as {}",
            self.name(place),
            self.name(first)
        );
        Some(self.fault(Some((place, press)), None, reason))
    }

    /// Distinct stamps cover at least one cell each, so the last press that fails keeps too many.
    fn repeated_colour(&self, place: usize, cover: &Cover) -> Fault {
        let press = self.presses().nth(place).expect("the place is a press's");
        let mut kept = (press.top..press.top + press.height).flat_map(|row| {
            let covered = cover.0[usize::from(row)].row;
            (press.left..press.left + press.width)
                .filter(move |&column| !covered.covers(Span::new(column, 1)))
                .map(move |column| (row, column))
        });
        let cells: Vec<_> = kept.by_ref().take(2).collect();
        let count = cells.len() + kept.count();
        let named: Vec<_> = cells
            .iter()
            .map(|(row, column)| format!("({row}, {column})"))
            .collect();
        let reason = format!(
            "cells {} end in the same colour: later presses leave {count} cells of {} ({press}) showing, not one",
            named.join(" and "),
            self.name(place)
        );
        self.fault(Some((place, press)), cells.first().copied(), reason)
    }
}
