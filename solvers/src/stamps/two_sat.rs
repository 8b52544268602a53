//! The editorial's method: 2-SAT over the cell that each given press keeps.
//!
//! A press keeps one of its corners, so it has two variables: near or far row,
//! and near or far column. That cell must show its colour after the given presses.
//! And the cells just outside the press, in the kept cell's row and column, can
//! never be painted again, so earlier presses must keep them. Each such cell
//! depends on one of the two variables only, which makes every clause a pair.

use gradebench_checkers::stamps::{Board, Press};

use super::painting::top_colours;
use super::satisfy::{Formula, Literal};
use super::{Pace, Size};
use crate::Unsolved;

/// Past this, the formula could take gigabytes.
const MAX_SIDE: u16 = 2000;

/// A row and a column, from 1. An axis is an index into it.
type Cell = [u16; 2];

/// The near and far end of a press on each axis.
fn ends(press: Press) -> [[u16; 2]; 2] {
    [(press.top, press.height), (press.left, press.width)]
        .map(|(start, length)| [start, start + length - 1])
}

/// That the press numbered `index` keeps a cell at its near or `far` end on `axis`.
fn keeps_end(index: usize, axis: usize, far: bool) -> Literal {
    Literal::new(2 * index + axis, far)
}

/// Adds the board's plan to `plans`, if it has a completion.
pub(super) fn plan(
    board: Board<'_>,
    pace: &mut Pace<'_>,
    plans: &mut Vec<Size>,
) -> Result<bool, Unsolved> {
    let side = board.side;
    if side > MAX_SIDE {
        return Err(Unsolved::TooLarge(format!(
            "2-SAT takes sides up to {MAX_SIDE}, and this board has {side}; use the linear method"
        )));
    }
    let Some(unused) = unused_by_height(board) else {
        return Ok(false);
    };
    let colours = top_colours(board, pace)?;
    let formula = Painted { board, colours }.formula(pace)?;
    let Some(far) = formula.satisfy(pace)? else {
        return Ok(false);
    };

    let mut free = [(); 2].map(|()| vec![side; usize::from(side) + 1]);
    for (&press, far) in board.given.iter().zip(far.chunks(2)) {
        for (axis, ends) in ends(press).into_iter().enumerate() {
            free[axis][usize::from(ends[usize::from(far[axis])])] -= 1;
        }
    }
    let [tops, lefts] = free.map(|free| nested_starts(&free));
    plans.extend((1..=usize::from(side)).map(|size| Size {
        top: tops[size],
        left: lefts[size],
        unused: unused[size],
    }));
    Ok(true)
}

/// How many stamps of each height are left, unless one was pressed twice or before a wider one.
fn unused_by_height(board: Board<'_>) -> Option<Vec<u16>> {
    let mut unused = vec![board.side; usize::from(board.side) + 1];
    for press in board.given {
        let widest = &mut unused[usize::from(press.height)];
        *widest = (*widest == press.width).then(|| press.width - 1)?;
    }
    Some(unused)
}

/// Where each length starts, if the end line with fewer free cells is dropped again and again.
fn nested_starts(free: &[u16]) -> Vec<u16> {
    let mut starts = vec![1; free.len()];
    for length in (1..free.len() - 1).rev() {
        let first = starts[length + 1];
        let drop_first = free[usize::from(first)] < free[usize::from(first) + length];
        starts[length] = first + u16::from(drop_first);
    }
    starts
}

/// A board after its given presses.
struct Painted<'a> {
    board: Board<'a>,
    colours: Vec<u32>,
}

impl Painted<'_> {
    /// The press whose colour `cell` shows.
    fn shown(&self, [row, column]: Cell) -> Option<usize> {
        let cell = usize::from(row - 1) * usize::from(self.board.side) + usize::from(column - 1);
        (self.colours[cell] as usize).checked_sub(1)
    }

    fn formula(&self, pace: &mut Pace<'_>) -> Result<Formula, Unsolved> {
        let mut formula = Formula::new(2 * self.board.given.len());
        for (index, &press) in self.board.given.iter().enumerate() {
            pace.advance(1)?;
            let ends = ends(press);
            for (axis, far) in [(0, false), (0, true), (1, false), (1, true)] {
                let choice = keeps_end(index, axis, far);
                let line = ends[axis][usize::from(far)];
                let [first, last] = ends[1 - axis];
                let needs = [first - 1, last + 1].map(|outside| {
                    let cell = if axis == 0 {
                        [line, outside]
                    } else {
                        [outside, line]
                    };
                    self.needs_to_keep(cell, index)
                });
                if let [Some(before), Some(after)] = needs {
                    for need in before.into_iter().chain(after).flatten() {
                        formula.imply(choice, need);
                    }
                } else {
                    formula.forbid(choice);
                }
            }
            for (row, column) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                if self.shown([ends[0][row], ends[1][column]]) != Some(index) {
                    formula.imply(
                        keeps_end(index, 0, row == 1),
                        !keeps_end(index, 1, column == 1),
                    );
                }
            }
        }
        Ok(formula)
    }

    /// What must hold for `cell` to be off the board or kept by a press before `later`; `None` if nothing would do.
    #[inline(always)]
    fn needs_to_keep(&self, cell: Cell, later: usize) -> Option<[Option<Literal>; 2]> {
        if !cell.iter().all(|line| (1..=self.board.side).contains(line)) {
            return Some([None; 2]);
        }
        let keeper = self.shown(cell).filter(|&keeper| keeper < later)?;
        let ends = ends(self.board.given[keeper]);
        let need = |axis: usize| match ends[axis].map(|end| end == cell[axis]) {
            [false, false] => None,
            // A stamp one cell thick has the same line at both ends.
            [true, true] => Some(None),
            [_, far] => Some(Some(keeps_end(keeper, axis, far))),
        };
        Some([need(0)?, need(1)?])
    }
}
