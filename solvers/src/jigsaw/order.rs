//! The orders in which a board's cells are filled.
//!
//! All start at the top left, and reach a cell after its top and left
//! neighbours and before the other two.

use super::tiles::{BOTTOM, LEFT, RIGHT, TOP, shelf_index};

/// How many lines [`Pattern::Turn`] leaves to be filled across.
const TURNED_LINES: usize = 5;

/// A board's size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) rows: usize,
    pub(super) cols: usize,
}

/// A way through the board. Lines run along the shorter side unless they are `crosswise`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Order {
    pub(super) pattern: Pattern,
    pub(super) crosswise: bool,
}

/// Lines have the smallest whole tree. The others leave a compact corner for
/// last, so the last pieces have few fixed letters to meet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pattern {
    /// Line by line.
    Lines,
    /// Line by line, and then across the last few.
    Turn,
    /// Always the shorter side of the rectangle that is left.
    Hooks,
}

/// Where a seam lies, which says what sort of pieces meet at it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Zone {
    /// Between neighbours along the frame.
    Ring,
    /// At the inward edge of a side piece.
    Spoke,
    /// Between inner pieces.
    Inner,
}

/// One cell of an order.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// Its place in row-major order.
    pub(super) cell: usize,
    /// The seam on each side; none at the frame.
    pub(super) seams: [Option<Zone>; 4],
    /// Where each side's letter is kept while only one of its two cells is
    /// filled. Slots are reused, and slot 0 always holds the frame.
    slots: [u8; 4],
}

impl Step {
    /// The shelf that its tiles come from.
    #[inline]
    pub(super) fn shelf(&self) -> usize {
        shelf_index(self.seams[RIGHT].is_none(), self.seams[BOTTOM].is_none())
    }

    pub(super) fn is_inner(&self) -> bool {
        !self.seams.contains(&None)
    }

    #[inline]
    pub(super) fn slot(&self, side: usize) -> usize {
        usize::from(self.slots[side])
    }
}

/// How many slots `steps` use.
pub(super) fn slot_count(steps: &[Step]) -> usize {
    1 + usize::from(steps.iter().flat_map(|step| step.slots).fold(0, u8::max))
}

impl Order {
    pub(super) const LINES: Self = Self {
        pattern: Pattern::Lines,
        crosswise: false,
    };

    /// Line by line along the shorter side, and across it.
    pub(super) const BOTH_LINES: [Self; 2] = [
        Self::LINES,
        Self {
            crosswise: true,
            ..Self::LINES
        },
    ];

    pub(super) fn steps(self, size: Size) -> Vec<Step> {
        let Size { rows, cols } = size;
        let by_columns = (cols > rows) != self.crosswise;
        let (lines, length) = if by_columns {
            (cols, rows)
        } else {
            (rows, cols)
        };
        let mut cells = Vec::with_capacity(rows * cols);
        for line in 0..lines {
            cells.extend((0..length).map(|along| (line, along)));
        }
        cells.sort_by_key(|&(line, along)| {
            let (lines_left, cells_left) = (lines - line, length - along);
            match self.pattern {
                Pattern::Turn if lines_left <= TURNED_LINES => (1 + along, false),
                Pattern::Lines | Pattern::Turn => (0, false),
                Pattern::Hooks => (
                    lines + length - lines_left.max(cells_left),
                    cells_left > lines_left,
                ),
            }
        });
        let step = |(line, along)| {
            if by_columns {
                size.step(along, line)
            } else {
                size.step(line, along)
            }
        };
        cells.into_iter().map(step).collect()
    }
}

impl Size {
    pub(super) fn is_square(self) -> bool {
        self.rows == self.cols
    }

    /// Each column has a slot for its lowest letter, and each row for its rightmost.
    fn step(self, row: usize, col: usize) -> Step {
        let Self { rows, cols } = self;
        // A seam's zone follows from where it is along its own line, and whether that line is on the frame.
        let seam = |after: usize, cells: usize, line: usize, lines: usize| match after {
            _ if after == 0 || after == cells => None,
            _ if line == 0 || line + 1 == lines => Some(Zone::Ring),
            _ if after == 1 || after + 1 == cells => Some(Zone::Spoke),
            _ => Some(Zone::Inner),
        };
        let mut seams = [None; 4];
        let mut slots = [0; 4];
        for (side, after) in [(TOP, row), (BOTTOM, row + 1)] {
            seams[side] = seam(after, rows, col, cols);
            slots[side] = seams[side].map_or(0, |_| 1 + col as u8);
        }
        for (side, after) in [(LEFT, col), (RIGHT, col + 1)] {
            seams[side] = seam(after, cols, row, rows);
            slots[side] = seams[side].map_or(0, |_| (1 + cols + row) as u8);
        }
        Step {
            cell: row * cols + col,
            seams,
            slots,
        }
    }
}
